"""What decisions and a policy's word lists cost, in the fast mode on one core.

    python benchmarks/policies.py ../shared/corpora

The listed words are real ones, drawn from those that other tweets use once. The rare lists
match about one tweet in a hundred, and the common ones one in five.
"""

import json
import random
import re
import time
from collections import Counter
from pathlib import Path

import click
import workload

from tamiz import Scorer
from tamiz.scoring.policies import PolicyFile
from tamiz.text import builtin_lexicon, tokenise
from tamiz.training.shipped.markdown import table

TWEETS, WORDS, ROUNDS = 5_000, 10_000, 40


def measure(corpora):
    tweets = workload.tweets(corpora, "es", 12 * TWEETS)
    counts = Counter(re.findall(r"(?<![\w@/.#])[a-zñ]{5,}\b", " ".join(tweets[TWEETS:])))
    once = [word for word, n in counts.items() if n == 1]
    random.Random(0).shuffle(once)
    used = {*" ".join(tokenise(tweets[:TWEETS], builtin_lexicon())).split()}
    unused = [word for word in once if word not in used]
    lists = {"rare": once[:300] + unused[-WORDS + 300 :], "common": once[:WORDS]}
    text = "\n".join(
        f"{name}-{kind}.{name}_words = {json.dumps(listed)}"
        for name in ("block", "allow")
        for kind, listed in lists.items()
    )
    scorer = Scorer.load(policy_file=PolicyFile("benchmark", text)).in_mode("fast")
    texts, seconds = tweets[:TWEETS], {}
    for _ in range(ROUNDS):
        for policy in scorer.policies:
            started = time.process_time()
            results = scorer.score_tweets(texts, policy=policy)
            scored = time.process_time()
            results.to_dicts()
            taken = scored - started, time.process_time() - started
            seconds[policy] = [*map(min, seconds.get(policy, taken), taken)]
    rows = []
    for policy, taken in seconds.items():
        blocked = (scorer.score_tweets(texts, policy=policy).actions == "block").mean()
        speeds = [
            f"{TWEETS / own:,.0f} ({usual / own:.0%})"
            for own, usual in zip(taken, seconds["default"], strict=True)
        ]
        rows.append((policy, f"{blocked:.1%}", *speeds))
    return table(("Policy", "Blocked", "Tweets/s as arrays", "As dicts"), rows)


@click.command(help=__doc__.splitlines()[0])
@click.argument("corpora", type=click.Path(exists=True, path_type=Path))
def main(corpora):
    click.echo(measure(corpora))


if __name__ == "__main__":
    main()
