import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tamiz.models.tweet.passages import WeightTable, place
from tamiz.text import builtin_lexicon, tokenise
from tamiz.text.features import list_features


@given(st.text("bcdfgñ", min_size=1, max_size=2) | st.sampled_from(["eres", "idiota", "😂"]))
def test_a_key_is_the_hash_that_saved_models_expect(word):
    key = 0x2545F4914F6CDD1D
    for letter in word:
        key = (key ^ ord(letter)) * 0x5851F42D4C957F2D % 2**64
    assert tokenise([word], builtin_lexicon()).words["key"].astype(np.uint64).tolist() == [key]


def test_serving_reads_the_features_that_training_lists(scorer):
    model = next(m for m in scorer.in_mode("fast").answering if m.manifest.key == "aggressive-es")
    text = 'No dije "puto calor". Eres un idiota, y los inmigrantes no son una plaga, güey 😂'
    tokens, predictor = tokenise([text], model.lexicon), model.predictor
    keys, bounds = list_features(tokens)
    rows, checks = place.py_func(keys, len(predictor.checks))
    weights = predictor.weights[rows, 0] * (predictor.checks[rows] == checks)
    served = WeightTable([predictor]).weigh(
        tokens, np.ones(1, bool), np.empty((1, 1)), np.arange(1)
    )
    assert served.weights[:, 0].tolist() == np.add.reduceat(weights, bounds[:-1]).tolist()
