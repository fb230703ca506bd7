"""What 10,000 listed words cost on one core, as a share of the speed under the built-in policy.

The words are real ones that other tweets use once. The rare list matches about one tweet in fifty,
and the common list one in five. Times are of the processor, and the least of several turns.
"""

import json
import random
import re
import time
from collections import Counter

import workload

from tamiz import Scorer
from tamiz.api.app import create_app
from tamiz.scoring.policies import PolicyFile
from tamiz.text import builtin_lexicon, tokenise
from tamiz.training.shipped.markdown import table

TWEETS, WORDS = 5_000, 10_000


def policy_file(texts, others):
    counts = Counter(re.findall(r"(?<![\w@/.#])[a-zñ]{5,}\b", " ".join(others)))
    once = [word for word, n in counts.items() if n == 1]
    random.Random(0).shuffle(once)
    used = {*" ".join(tokenise(texts, builtin_lexicon())).split()}
    unused = [word for word in once if word not in used]
    lists = {"rare": once[:300] + unused[-WORDS + 300 :], "common": once[:WORDS]}
    lines = (
        f"{name}-{kind}.{name}_words = {json.dumps(listed)}"
        for name in ("block", "allow")
        for kind, listed in lists.items()
    )
    return PolicyFile("benchmark", "\n".join(lines))


def race(policies, score, texts, turns):
    """Return the built-in policy's speed, and each other's share of it."""
    seconds = dict.fromkeys(policies, float("inf"))
    for _ in range(turns):
        for policy in policies:
            started = time.process_time()
            score(texts, policy)
            seconds[policy] = min(seconds[policy], time.process_time() - started)
    usual, *others = seconds.values()
    return f"{len(texts) / usual:,.0f}", *(f"{usual / each:.0%}" for each in others)


def measure(corpora):
    tweets = workload.tweets(corpora, "es", 12 * TWEETS)
    texts = tweets[:TWEETS]
    scorer = Scorer.load(policy_file=policy_file(texts, tweets[TWEETS:]))
    client = create_app(scorer, access_log=False).test_client()

    def in_python(mode):
        return lambda texts, policy: scorer.score_tweets(texts, mode=mode, policy=policy)

    def in_flask(texts, policy):
        client.post("/v1/tweets/batch", json={"tweets": texts, "mode": "fast", "policy": policy})

    rows = [
        ("Python, accurate", *race(scorer.policies, in_python("accurate"), texts[:1_000], 5)),
        ("Python, fast", *race(scorer.policies, in_python("fast"), texts, 30)),
        ("The batch route, fast", *race(scorer.policies, in_flask, texts, 30)),
    ]
    return table(("Through", "Built-in, tweets/s", *[*scorer.policies][1:]), rows)
