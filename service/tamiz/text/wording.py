"""A text's normalised words with their punctuation, which is what an encoder reads."""

from tamiz.text.tokens import Tokens
from tamiz.text.words import CLAUSE_START, QUESTION, QUOTED, SENTENCE_START

MARKS = (".", ",", "?", '"')


def punctuated(tokens: Tokens, first: int, end: int) -> list[str]:
    """Return ``words[first:end]``, each with the ``MARKS`` around it, set off by spaces.

    No full stop ends the text, so that a verdict does not depend on it.
    """
    flags = tokens.words["flags"][first:end].tolist()
    words = tokens.spell(first, end)
    for i, (before, own, after) in enumerate(
        zip([0, *flags], flags, [*flags[1:], 0], strict=False)
    ):
        if own & QUOTED:
            words[i] = '" ' * (not before & QUOTED) + words[i] + ' "' * (not after & QUOTED)
        if own & QUESTION and (after & SENTENCE_START or i == len(flags) - 1):
            words[i] += " ?"
        elif after & CLAUSE_START:
            words[i] += " ." if after & SENTENCE_START else " ,"
    return words
