"""Scores a Parquet file on Spark in the fast mode, twice, and writes down the second's seconds."""

import sys
import time
from pathlib import Path

from pyspark.sql import SparkSession

from tamiz.spark import score_tweets

source, target = sys.argv[1:]
spark = SparkSession.builder.appName("tamiz").getOrCreate()
ends = []
for run in range(2):
    scored = score_tweets(spark.read.parquet(source), mode="fast")
    scored.drop("text", "author").write.parquet(f"{target}/{run}")
    ends.append(time.perf_counter())
Path(target, "seconds").write_text(str(ends[1] - ends[0]))
spark.stop()
