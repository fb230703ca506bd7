"""Scores a Parquet file on Spark in the fast mode, twice, and writes down the second's seconds.

With ``--idle``, the rows pass through Python once and unscored, which leaves Spark's own cost.
"""

import sys
import time
from pathlib import Path

from pyspark.sql import SparkSession

source, target, *idle = sys.argv[1:]
spark = SparkSession.builder.appName("tamiz").getOrCreate()


def write(rows, name):
    rows.drop("text", "author").write.parquet(f"{target}/{name}")


if idle:
    tweets = spark.read.parquet(source)
    write(tweets.mapInArrow(lambda batches: batches, tweets.schema), "idle")
else:
    from tamiz.spark import score_tweets

    write(score_tweets(spark.read.parquet(source), mode="fast"), "first")
    started = time.perf_counter()
    write(score_tweets(spark.read.parquet(source), mode="fast"), "second")
    Path(target, "seconds").write_text(str(time.perf_counter() - started))
spark.stop()
