"""Tamiz's Python interface beside its peers, on one core.

Each peer gives one score; Tamiz finds the language and gives one for each attribute. The contenders
take turns, on the same texts, and no text is scored twice by one of them in a row of the table.
"""

import random
import time
import warnings
from functools import partial

import numpy as np
import torch
import workload
from threadpoolctl import threadpool_limits

import tamiz
from tamiz.limits import MAX_TEXT_CHARS
from tamiz.training.shipped.corpora import read_rows
from tamiz.training.shipped.detoxify import Detoxify
from tamiz.training.shipped.markdown import table

ROUNDS = 5
# Detoxify takes ten seconds a call, so it scores only the first call of every other round.
_SAMPLED = "Detoxify"
# The default mode's speed depends on how many texts pass the encoder's gate.
SECOND_STAGE = {
    "100 ordinary Spanish tweets": "authors/ordinary/pan19_es.test",
    "100 ordinary English tweets": "authors/ordinary/pan19_en.test",
    "100 tweets of HatEval, 40% hateful": "tweets/es/hateval.test",
}


def race(contenders, calls):
    """Time each contender on each call's texts. Return the seconds of each call, by name."""
    seconds = {name: [] for name in contenders}
    for score in contenders.values():
        score(["para entrar en calor", "just warming up"])
    for number, turn in enumerate(np.array_split(np.arange(len(calls)), ROUNDS)):
        for name, score in contenders.items():
            for i in turn[: number % 2] if name == _SAMPLED else turn:
                started = time.perf_counter()
                score(calls[i])
                seconds[name].append(time.perf_counter() - started)
    return {name: np.array(each) for name, each in seconds.items()}


def split(texts, size):
    return [texts[i : i + size] for i in range(0, len(texts) - size + 1, size)]


def peers(corpora):
    # Their imports and pickles warn about versions.
    with warnings.catch_warnings(action="ignore"):
        import profanity_check
        from microtc import TextModel
    from sklearn.svm import LinearSVC

    texts, labels = workload.training_set(corpora)
    words = TextModel(token_list=[-1, 3, 4]).fit(texts)
    svm = LinearSVC().fit(words.transform(texts), labels)
    return {
        "stock pipeline": workload.stock_pipeline(corpora).predict_proba,
        "microtc": lambda texts: svm.decision_function(words.transform(texts)),
        "alt-profanity-check": profanity_check.predict_prob,
    }


def races(corpora):
    """Yield the name, contenders and calls of each race. The first contender is the yardstick."""
    scorer, others = tamiz.Scorer.load(), peers(corpora)
    spanish, english = (
        workload.tweets(corpora, "es", 64_000),
        workload.tweets(corpora, "en", 25_000),
    )
    default = {"Tamiz": scorer.score_tweets}
    fast = {"Tamiz, fast": partial(scorer.score_tweets, mode="fast")}
    detoxify = {_SAMPLED: Detoxify().score}
    stock = {name: others[name] for name in ("stock pipeline", "microtc")}
    profanity = {"alt-profanity-check": others["alt-profanity-check"]}
    dicts = {"Tamiz, fast, as dicts": lambda t: scorer.score_tweets(t, mode="fast").to_dicts()}
    explained = {"Tamiz, explained": lambda texts: scorer.score_tweets(texts, explain=True)[0]}
    profile = {"Tamiz, fast, all traits": partial(scorer.profile_author, mode="fast")}
    for work, name in SECOND_STAGE.items():
        rows = read_rows(corpora, name)
        texts = [text for row in rows for text in row.get("tweets") or [row["text"]]]
        random.Random(0).shuffle(texts)
        yield work, detoxify | default, split(texts, 100)[:30]
    yield "5,000 Spanish tweets", stock | fast | dicts, split(spanish[:25_000], 5_000)
    yield "5,000 English tweets", profanity | fast, split(english, 5_000)
    yield "One tweet", stock | dicts | default | explained, split(spanish[25_000:26_500], 1)
    accurate_profile = {"Tamiz, all traits": scorer.profile_author}
    yield "200 tweets of an author", profile | accurate_profile | fast, split(spanish, 200)[:20]
    yield "3,200 tweets of an author", profile | fast, split(spanish, 3_200)
    stream = " ".join(spanish)
    for size in (MAX_TEXT_CHARS // 10, MAX_TEXT_CHARS):
        calls = [[text] for text in split(stream, size)[:50]]
        yield f"One text of {size:,} characters", default | fast, calls


def measure(corpora):
    rows = []
    torch.set_num_threads(1)
    with threadpool_limits(1):
        for work, contenders, calls in races(corpora):
            seconds = race(contenders, calls)
            yardstick = np.median(next(iter(seconds.values())))
            for name, each in seconds.items():
                p50, p99 = np.percentile(each, [50, 99])
                rate = f"{len(calls[0]) / p50:,.0f}"
                times = f"{p50 * 1e3:.3f}", f"{p99 * 1e3:.3f}"
                rows.append((work, name, rate, *times, f"{yardstick / p50:.2f}x"))
    return table(("Each call", "Scorer", "Texts/s", "p50, ms", "p99, ms", "Speed"), rows)
