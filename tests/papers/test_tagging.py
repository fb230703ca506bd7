import pickle

import numpy as np
import pytest

from tamiz.errors import ModelError
from tamiz.papers.tagging import Lemmas, MeanVector, PartsOfSpeech

pytestmark = pytest.mark.usefixtures("pos")


def test_tags_and_lemmas_keep_documents_and_tweets_apart():
    texts = ["los perros comen\n\nla casa", "", "ella canta"]
    tags = PartsOfSpeech("es").fit_transform(texts)
    assert tags == ["DET NOUN VERB\n\nDET NOUN", "", "PRON VERB"]
    assert Lemmas("es").fit_transform(texts)[0] == "el perro comer\n\nel casa"


def test_like_words_have_like_vectors_and_unknown_ones_have_none():
    dog, cat, tax, *nothing = MeanVector("es").fit_transform(
        ["perro", "gato", "impuesto", "zzqxk", ""]
    )
    assert np.linalg.norm(dog) == pytest.approx(1)
    assert dog @ cat > dog @ tax + 0.3
    assert not np.any(nothing)


def test_another_version_of_the_tagger_is_refused():
    step = Lemmas("es").fit([])
    step.tagger_.version = "1.0.0"
    with pytest.raises(ModelError, match=r"es_core_news_md 1\.0\.0, but 3\.\S+ is installed"):
        pickle.loads(pickle.dumps(step)).transform(["hola"])
