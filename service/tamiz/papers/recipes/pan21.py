"""The systems of Gómez-Zaragozá and Hinojosa Pinto for PAN 2021's hate-speech spreaders."""

from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from tamiz.models.logistic import logistic_regression, penalty_grid
from tamiz.papers.base import Estimator
from tamiz.papers.cleaning import Clean, FilterWords, from_documents
from tamiz.papers.ensembles import AlphaBlend
from tamiz.papers.linear import KernelSVM
from tamiz.papers.neural import NeuralClassifier
from tamiz.papers.selection import (
    AucFilter,
    BackwardSearch,
    CorrelationFilter,
    MostAccurate,
    Neighbours,
)
from tamiz.papers.stylistic import StylisticStatistics

CLASSIFIERS = ("svc", "knn", "lr", "rf", "dt")


def stylistic(language: str, seed: int, *, classifiers: tuple[str, ...] = CLASSIFIERS) -> Pipeline:
    """37 features by 4 statistics, three steps of selection, and the best tuned classifier."""
    return from_documents(
        style=StylisticStatistics(language),
        classify=_select(MostAccurate([_search(name, seed) for name in classifiers])),
    )


def lstm(language: str, seed: int) -> Pipeline:
    """An author's 1,000 words out of the 3,000 most common, embedded in 10 dimensions; an LSTM."""
    network = NeuralClassifier(
        "lstm",
        language,
        vocabulary=3000,
        length=1000,
        dimensions=10,
        units=16,
        validation=0.4,
        dropout=0.0,
        learning_rate=0.02,
        patience=5,
        seed=seed,
    )
    return from_documents(
        clean=Clean(strip_accents=True, strip_marks=True, links="group"),
        stop_words=FilterWords("function-words", language),
        lstm=network,
    )


def pan21_es(language: str, seed: int) -> Pipeline:
    """The Spanish entry: α times the stylistic logistic regression, plus 1 - α times the LSTM."""
    regression = stylistic(language, seed, classifiers=("lr",))
    return Pipeline([("blend", AlphaBlend(regression, lstm(language, seed), seed=seed))])


def pan21_en(language: str, seed: int) -> Pipeline:
    """The English entry: α times the stylistic SVC, plus 1 - α times the random forest."""
    svc, forest = (make_pipeline(_select(_search(name, seed))) for name in ("svc", "rf"))
    return from_documents(
        style=StylisticStatistics(language), blend=AlphaBlend(svc, forest, seed=seed)
    )


def _select(search: Estimator) -> Pipeline:
    return Pipeline(
        [
            ("standardise", StandardScaler()),
            ("correlation", CorrelationFilter(0.95)),
            ("auc", AucFilter(0.5)),
            ("backward_and_grid", search),
        ]
    )


def _search(name: str, seed: int) -> BackwardSearch:
    searches = {
        "svc": BackwardSearch(KernelSVM(), {"C": [1, 0.1, 10], "kernel": ["rbf", "linear"]}),
        "knn": BackwardSearch(
            Neighbours(), {"k": [5, 3, 9, 15], "weights": ["uniform", "distance"]}
        ),
        "lr": BackwardSearch(
            logistic_regression(max_iter=1000), penalty_grid([1, 0.01, 0.1, 10, 100])
        ),
        # A forest costs as much as its trees, so it selects with few and in long steps.
        "rf": BackwardSearch(
            RandomForestClassifier(10, random_state=seed),
            {"n_estimators": [100], "max_depth": [None, 3, 6]},
            step=0.3,
        ),
        "dt": BackwardSearch(
            DecisionTreeClassifier(random_state=seed),
            {"criterion": ["gini", "entropy"], "max_depth": [None, 3, 6]},
        ),
    }
    search: BackwardSearch = searches[name].set_params(seed=seed)
    return search
