from importlib import import_module

import pytest

# Users' saved models name these classes. Add to the list; never take from it.
SAVED = {
    "cleaning": "Clean Documents FilterWords ReplacePatterns ReplaceTokens Stem",
    "ensembles": "AlphaBlend Named Stack log_odds",
    "lexicons": "HasVulgarity ListCounts PatternCounts",
    "linear": "KernelSVM LinearSVM PrincipalComponents Smote",
    "microtc": "TextModelSearch",
    "neural": "NeuralClassifier",
    "ngrams": "CharacterNgrams TypedCharacterNgrams WordNgrams",
    "selection": "AucFilter BackwardSearch CorrelationFilter MostAccurate Neighbours",
    "stylistic": "StylisticStatistics WritingStyle",
    "tagging": "Lemmas MeanVector PartsOfSpeech Tagger",
    "terms": "ChiSquared PersonalPurity SecondOrderAttributes",
}


@pytest.mark.parametrize(("module", "names"), SAVED.items())
def test_a_class_in_a_saved_model_keeps_its_name(module, names):
    assert set(names.split()) <= set(dir(import_module(f"tamiz.papers.{module}")))
