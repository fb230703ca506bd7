"""The systems of MEX-A3T 2018 (Álvarez-Carmona et al., "Overview of MEX-A3T at IberEval 2018")."""

from typing import Literal

from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

from tamiz.models.logistic import logistic_regression
from tamiz.papers.cleaning import Clean, FilterWords, ReplacePatterns, ReplaceTokens, from_documents
from tamiz.papers.ensembles import Stack
from tamiz.papers.lexicons import HasVulgarity, ListCounts, PatternCounts
from tamiz.papers.linear import LinearSVM, PrincipalComponents, Smote
from tamiz.papers.microtc import TextModelSearch
from tamiz.papers.neural import NeuralClassifier
from tamiz.papers.ngrams import CharacterNgrams, TypedCharacterNgrams, WordNgrams
from tamiz.papers.stylistic import WritingStyle
from tamiz.papers.tagging import Lemmas, MeanVector, PartsOfSpeech
from tamiz.papers.terms import ChiSquared, PersonalPurity, SecondOrderAttributes

_LEXICONS = ("aggressive", "vulgar", "positive", "negative")


def bow(language: str, seed: int) -> Pipeline:
    """The first baseline: every word but the stop words, and a linear SVM with C = 1."""
    return from_documents(
        special_characters=Clean(strip_marks=True, strip_accents=True),
        stop_words=FilterWords("function-words", language),
        count=WordNgrams(),
        svm=LinearSVM(C=1.0),
    )


def trigrams(language: str, seed: int) -> Pipeline:
    """The second baseline: the same, with character 3-grams."""
    return bow(language, seed).set_params(count=CharacterNgrams((3,)))


def cic_gil(language: str, seed: int) -> Pipeline:
    """Typed character n-grams, function-word n-grams and regionalisms; logistic regression."""
    clean = Clean(
        numbers="group", mentions="group", hashtags="group", pictures="group", links="group"
    )
    features = [
        ("typed_characters", TypedCharacterNgrams((3, 4), min_df=2)),
        ("function_words", _listed_ngrams("function-words", language, (2,))),
        ("regionalisms", _listed_ngrams("regionalisms", language, (1,))),
    ]
    return from_documents(
        clean=clean,
        slang=ReplaceTokens("slang", language),
        count=FeatureUnion(features),
        tf=TfidfTransformer(use_idf=False, sublinear_tf=True),
        regression=logistic_regression(C=100, max_iter=2000),
    )


def nochebuena(language: str, seed: int, *, smote: bool = True) -> Pipeline:
    """Character, word, POS and aggressive-word n-grams; logistic regression, after SMOTE."""
    features = [
        ("patterns", PatternCounts("patterns", language)),
        ("characters", CharacterNgrams((3, 4, 5), min_df=2)),
        ("words", WordNgrams((1, 2, 3), min_df=2)),
        ("pos", make_pipeline(PartsOfSpeech(language), WordNgrams((2, 3), min_df=2))),
        ("aggressive_words", _listed_ngrams("aggressive", language, (1, 2))),
    ]
    regression = logistic_regression(max_iter=2000)
    return from_documents(
        clean=Clean(numbers="group", mentions="bare", pictures="group"),
        slang=ReplaceTokens("slang", language),
        count=FeatureUnion(features),
        regression=Smote(regression, seed=seed) if smote else regression,
    )


def seal_upv(language: str, seed: int) -> Pipeline:
    """One form for each insult, laugh and question mark; PCA of the word forms; an SVM."""
    return from_documents(
        clean=Clean(strip_accents=True),
        insults=ReplacePatterns("insult-phrases", language),
        laughs_and_questions=ReplacePatterns("laughs-and-questions", language),
        count=WordNgrams(min_df=2),
        tf_idf=TfidfTransformer(),
        pca=PrincipalComponents(1000, seed=seed),
        svm=LinearSVM(),
    )


def microtc(language: str, seed: int) -> Pipeline:
    """A search over preprocessing, tokenisers and weighting, always with a linear SVM."""
    return from_documents(search=TextModelSearch(language, seed=seed))


def evomsa(language: str, seed: int) -> Pipeline:
    """A stack of microTC, a lexicon model and a model of fastText vectors."""
    members = [
        ("microtc", make_pipeline(TextModelSearch(language, seed=seed))),
        ("lexicon", make_pipeline(ListCounts(_LEXICONS, language), StandardScaler(), LinearSVM())),
        ("vectors", make_pipeline(Clean(), MeanVector(language), Normalizer(), LinearSVM())),
    ]
    return from_documents(stack=Stack(members, seed=seed))


def aragon_lopez(language: str, seed: int) -> Pipeline:
    """Second-order attributes beside word and character n-grams, each size chosen by χ²."""
    counters = {f"words_{size}": WordNgrams((size,), min_df=2) for size in (1, 2, 3)} | {
        f"characters_{size}": CharacterNgrams((size,), min_df=2) for size in (3, 4, 5)
    }
    features = [
        (name, make_pipeline(counter, ChiSquared(5000), TfidfTransformer(sublinear_tf=True)))
        for name, counter in counters.items()
    ]
    second_order = make_pipeline(WordNgrams(), SecondOrderAttributes(seed), StandardScaler())
    return from_documents(
        clean=Clean(links="group"),
        features=FeatureUnion([*features, ("second_order", second_order)]),
        svm=LinearSVM(),
    )


def aragon_lopez_cnn(
    language: str, seed: int, *, embeddings: Literal["random", "static", "non-static"] = "random"
) -> Pipeline:
    """CNN-Rand, CNN-Static and CNN-NonStatic."""
    return from_documents(
        clean=Clean(links="group"), cnn=NeuralClassifier("cnn", language, embeddings, seed=seed)
    )


def mxaa(language: str, seed: int) -> Pipeline:
    """Words, marks and emoticons, chosen and weighted by personal purity; L2 norm; an SVM."""
    return from_documents(
        clean=Clean(links="group"),
        purity=PersonalPurity(language, terms=5000),
        l2=Normalizer(),
        svm=LinearSVM(),
    )


def cgp(language: str, seed: int, *, vulgarity: bool = True) -> Pipeline:
    """Lemmas' vectors into a Bi-LSTM, attention and a second LSTM, with a vulgar-phrase flag."""
    network = NeuralClassifier(
        "attention",
        language,
        "static",
        preprocess=Lemmas(language),
        features=HasVulgarity(language) if vulgarity else None,
        learning_rate=0.005,
        seed=seed,
    )
    return from_documents(
        clean=Clean(pictures="drop", links="drop"),
        emoticons=ReplaceTokens("emoticons", language),
        network=network,
    )


def simsom(language: str, seed: int, *, stylistic: bool = True) -> Pipeline:
    """A deep network over features that it learns and, beside them, style, lists and patterns."""
    features = [
        ("style", WritingStyle()),
        ("aggressive_and_affective", ListCounts(_LEXICONS, language)),
        ("patterns", PatternCounts("patterns", language)),
    ]
    network = NeuralClassifier(
        "cnn",
        language,
        dense=(64, 32),
        preprocess=Clean(links="group"),
        features=make_pipeline(FeatureUnion(features), StandardScaler()) if stylistic else None,
        seed=seed,
    )
    return from_documents(network=network)


def _listed_ngrams(words: str, language: str, sizes: tuple[int, ...]) -> Pipeline:
    return make_pipeline(FilterWords(words, language, keep=True), WordNgrams(sizes))
