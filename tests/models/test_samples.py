import pytest

from tamiz.errors import InputError
from tamiz.estimators import HashedNgrams, Normaliser
from tamiz.papers.cleaning import Documents

TEXTS = ["Eres un idiota", "Qué bonito día"]


@pytest.fixture(params=["pandas", "pyarrow", "dict"])
def table(request):
    if request.param == "dict":
        return {"text": TEXTS}
    library = pytest.importorskip(request.param)
    return (library.DataFrame if request.param == "pandas" else library.table)({"text": TEXTS})


def test_the_scorer_refuses_a_table_and_names_the_remedy(scorer, table):
    for method in (scorer.score_tweets, scorer.profile_author):
        with pytest.raises(InputError, match=r"df\['text'\]"):
            method(table)


@pytest.mark.parametrize("step", [Normaliser, HashedNgrams, Documents])
def test_a_pipeline_refuses_a_table_of_tweets_or_for_an_author(step, table):
    for X in (table, [table]):
        with pytest.raises(InputError, match="Expected"):
            step().fit(TEXTS).transform(X)


def test_a_column_is_read_in_its_order_whatever_its_index(scorer):
    frame = pytest.importorskip("pandas").DataFrame({"text": TEXTS}, index=["columns", "b"])
    assert scorer.score_tweets(frame["text"]).to_dicts() == scorer.score_tweets(TEXTS).to_dicts()
    assert scorer.profile_author(frame["text"]) == scorer.profile_author(TEXTS)
