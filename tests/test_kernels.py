import subprocess
import sys

# Compiling in the middle of a request would stall it for seconds.
SCRIPT = """
import numba.core.event, tamiz
scorer = tamiz.Scorer.load()
texts = ["", "😂", "Soy enfermera y vivo en Mérida", "RT @a: eres un idiota", "I hate you " * 99,
         "Nous avons passé une très belle journée au bord de la mer"]
with numba.core.event.install_recorder("numba:compiler_lock") as recorder:
    for batch in ([], texts[:1], texts[-1:], texts, texts * 200):
        scorer.score_tweets(batch, "es", explain=True).to_dicts()
        scorer.score_tweets(tuple(batch), [None] * len(batch))
        scorer.profile_author(batch)
print(len(recorder.buffer))
"""


def test_loading_the_scorer_readies_every_kernel():
    assert subprocess.check_output([sys.executable, "-c", SCRIPT], text=True).strip() == "0"
