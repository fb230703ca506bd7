"""The program that test_spark.py submits. It reads and writes in its working folder."""

import json
import os
import runpy
import sys
import time
from contextlib import suppress
from pathlib import Path

from pyspark import TaskContext
from pyspark.sql import SparkSession, functions

from tamiz.errors import InputError
from tamiz.settings import MODES, Settings
from tamiz.spark import profile_authors, score_tweets

folder = Path.cwd()
spark = SparkSession.builder.getOrCreate()
tweets = spark.read.parquet("tweets")


def as_json(df):
    return df.select(functions.to_json(functions.struct("*")).alias("row"))


def stall_once(batches):
    """Stop a late task half way, and name its worker for the test to kill."""
    worker = os.environ["TEST_WORKER"]
    (folder / f"used-{worker}").touch()
    for batch in batches:
        yield batch
        if TaskContext.get().partitionId() >= 2 and not (folder / "victim").is_symlink():
            with suppress(FileExistsError):
                (folder / "victim").symlink_to(worker)
                time.sleep(600)


both = as_json(score_tweets(tweets)).union(as_json(profile_authors(tweets)))
report = {
    "survived": [json.loads(r.row) for r in both.mapInArrow(stall_once, both.schema).collect()]
}

odd = spark.createDataFrame(
    [("hola", "en", 1), (None, None, 2)], "Texto string, language string, `a.b` int"
).coalesce(1)
report["odd"] = [row.asDict(True) for row in score_tweets(odd, explain=True).collect()]
(folder / "policies.toml").write_text('kids.block_words = ["hola"]')
decided = score_tweets(odd, policy="kids", settings=Settings(policies=folder / "policies.toml"))
(folder / "policies.toml").unlink()
report["decisions"] = [row.asDict(True)["decision"] for row in decided.collect()]
timelines = spark.createDataFrame([(7, ["a", "b"]), (8, [])], "author long, tweets array<string>")
report["timelines"] = sorted(profile_authors(timelines).select("id", "tweet_count").collect())
own, few = Settings(models=(Path("adapted"),)), spark.read.parquet("few.parquet")
for mode in MODES:
    jobs = [
        score_tweets(few, explain=mode == "accurate", mode=mode, settings=own),
        profile_authors(few, mode=mode, settings=own),
    ]
    report[mode] = [row.asDict(True) for job in jobs for row in job.collect()]
try:
    score_tweets(odd.drop("Texto"))
except InputError as error:
    report["refusal"] = str(error)
Path("report.json").write_text(json.dumps(report))

example = Path(__file__).parents[2] / "deploy" / "spark" / "job.py"
sys.argv[1:] = ["tweets", "example"]
runpy.run_path(str(example))
