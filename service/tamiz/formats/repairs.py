"""Undoes what programs do to text as they save it: escapes, ``b'...'``, mojibake and markup."""

import html
import re

from tamiz.limits import MAX_TEXT_CHARS

#: No longer text could come within the limit, even if it were all escapes.
_LONGEST_REPAIRED = 16 * MAX_TEXT_CHARS
_LITERAL_STARTS = frozenset({"b'", 'b"', "u'", 'u"'})
_LITERAL = re.compile(r"""[bu](?:'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)")\s*""")
_CODES = r"""
    (?P<bytes>(?:\\x[0-9a-fA-F]{2})++)
    | (?P<units>(?:\\u[0-9a-fA-F]{4})++)
    | \\U(?P<point>00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})
    | <U\+(?P<r_point>(?:00(?:0[0-9A-F]|10))?[0-9A-F]{4})>
"""
_CODE = re.compile(_CODES, re.VERBOSE)
_ESCAPE = re.compile(_CODES + r"""| \\(?P<letter>[nrt\\/'"])""", re.VERBOSE)
_LETTERS = {"n": "\n", "r": "\r", "t": "\t"}
_WINDOWS_PATH = re.compile(r"\b[A-Za-z]:\\\w")
_BREAK = re.compile(r"<br\b[^<>]*>|</(?:p|li|blockquote|h\d)>", re.I)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


def repaired(text: str, escapes_breaks: bool) -> str:
    """Return ``text`` itself unless it is damaged.

    A backslash and an ``n`` alone are a line break only with ``escapes_breaks``.
    """
    if len(text) > _LONGEST_REPAIRED:
        return text
    if "\\" in text or "<" in text or text[:2] in _LITERAL_STARTS:
        text = _without_escapes(text, escapes_breaks)
    # How UTF-8's accents, punctuation and emoji begin in Windows', the Mac's and DOS's encodings.
    # One search for each is several times quicker than a regular expression, and than ftfy.
    if not text.isascii() and (
        "Ã" in text
        or "Â" in text
        or "â" in text
        or "ð" in text
        or "√" in text
        or "‚" in text
        or "\uf8ff" in text
        or "├" in text
    ):
        import ftfy

        return ftfy.fix_encoding(text, fix_c1_controls=False)
    return text


def without_markup(markup: str) -> str:
    """Return the text of a post in HTML, with a line break after each paragraph."""
    return html.unescape(_TAG.sub("", _BREAK.sub("\n", markup))).strip()


def unescape(string: str) -> str:
    """Return what the inside of a string of Python or JSON stands for."""
    return _ESCAPE.sub(_character, string)


def _without_escapes(text: str, escapes_breaks: bool) -> str:
    if literal := _LITERAL.fullmatch(text):
        return unescape(literal[1] or literal[2] or "")
    if not _CODE.search(text):
        is_escaped = escapes_breaks and "\n" not in text and not _WINDOWS_PATH.search(text)
        return text.replace("\\r\\n", "\n").replace("\\n", "\n") if is_escaped else text
    return unescape(text)


def _character(escape: re.Match[str]) -> str:
    found = escape[str(escape.lastgroup)]
    if escape.lastgroup == "letter":
        return _LETTERS.get(found, found)
    if escape.lastgroup == "units":
        return bytes.fromhex(found.replace("\\u", "")).decode("utf-16-be", "replace")
    if escape.lastgroup != "bytes":
        return chr(int(found, 16))
    data = bytes.fromhex(found.replace("\\x", ""))
    try:
        return data.decode()
    except UnicodeDecodeError:  # Python writes the é of a string, as against bytes, as \xe9.
        return data.decode("latin-1")
