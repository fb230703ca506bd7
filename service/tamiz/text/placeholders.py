"""Mentions, links and the corpora's stand-ins for them. None is a word, so none moves a score."""

import numpy as np

from tamiz.kernels import inlined, routine, unsigned
from tamiz.text.characters import SPACE, Glyphs, folded, in_word, kind_of

_LINK_STARTS = ("http:", "https:", "www.", "pic.twitter.com/", "t.co/", "bit.ly/", "youtu.be/")
_STAND_INS = ("<url>", "<user>", "#url#", "#user#", "#hashtag#", "#retweet#", "url", "http")
_PATTERNS = np.array(_LINK_STARTS + _STAND_INS, "U17").view(np.int32).reshape(-1, 17)
_LINK_COUNT = len(_LINK_STARTS)
_OPENINGS = np.zeros((128, 128), np.bool_)
_OPENINGS[_PATTERNS[:, 0], _PATTERNS[:, 1]] = True
# X allows 15 characters in a handle; other networks allow more.
_MAX_HANDLE = 30


@inlined
def may_open_placeholder(glyphs: Glyphs, start: int) -> bool:
    first, second = folded(glyphs[unsigned(start)]), folded(glyphs[unsigned(start + 1)])
    return first | second < 128 and _OPENINGS[first, second]


@routine
def skip_placeholder(glyphs: Glyphs, start: int) -> int:
    """Return the end of the link or stand-in at ``start``, or ``start`` if there is none."""
    for row in range(len(_PATTERNS)):
        end = start
        while _PATTERNS[row, end - start] == folded(glyphs[end]):
            end += 1
        if _PATTERNS[row, end - start] != 0:
            continue
        if row < _LINK_COUNT:
            while kind_of(glyphs[end]) != SPACE and ord(" ") < folded(glyphs[end]) < 128:
                end += 1
            return end
        if not (in_word(glyphs[end - 1]) and in_word(glyphs[end])):
            return end
    return start


@routine
def skip_mention(glyphs: Glyphs, start: int) -> int:
    """Return the end of the mention whose "@" is at ``start``."""
    end = start + 1
    while end - start <= _MAX_HANDLE and (in_word(glyphs[end]) or folded(glyphs[end]) == ord("_")):
        end += 1
    return end
