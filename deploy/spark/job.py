"""Score a Parquet data set and profile its authors.

spark-submit --master 'local[2]' deploy/spark/job.py tweets.parquet results
"""

import sys

from pyspark.sql import SparkSession

from tamiz.spark import profile_authors, score_tweets

source, target = sys.argv[1:]
spark = SparkSession.builder.appName("tamiz").getOrCreate()
tweets = spark.read.parquet(source)
score_tweets(tweets).write.parquet(f"{target}/tweets")
profile_authors(tweets).write.parquet(f"{target}/authors")
spark.stop()
