"""What each character is and what it folds to: the first step of reading a text.

A *glyph* is a folded character packed with its kind, so that one table look-up does both jobs.
"""

import unicodedata
from codecs import utf_32_le_encode
from html.entities import name2codepoint
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined, routine, unsigned, widen

Glyphs = NDArray[np.int32]
Positions = NDArray[np.int32]

# The kinds. Those up to DIGIT make words; FOREIGN is a letter of a script other than Latin.
LETTER, FOREIGN, DIGIT, SPACE, EMOJI, STOP, PAUSE, QUOTE, APOSTROPHE, SYMBOL, INVISIBLE = range(11)

# A glyph's bits: 0-3 kind, 4 upper case, 5-22 folded character, 23-29 a ligature's second letter.
_UPPER = 1 << 4
_FIRST_SHIFT = 5
_SECOND_SHIFT = 23
_TABLE_SIZE = 0x20000
_TILDE = 0x303

_PUNCTUATION = {STOP: ".!?¡¿…\n。", PAUSE: ",;:()[]—|", QUOTE: '"“”„«»', APOSTROPHE: "'‘’´`ʼ"}
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"
_ENCLOSED_ALPHABETS = (0x1F150, 0x1F170)
# Outside these blocks, a character is a letter of another script or a symbol.
_FOLDED_BLOCKS = (
    range(0x0700),
    range(0x1800, 0x1810),
    range(0x1AB0, 0x1B00),
    range(0x1D00, 0x2C00),
    range(0x3000, 0x3004),
    range(0xFB00, 0xFB07),
    range(0xFE00, 0xFF66),
    range(0x1D400, 0x1D800),
    range(0x1F100, 0x1F190),
)


def _glyph(kind: int, folded: str, upper: bool = False) -> int:
    second = ord(folded[1]) if len(folded) > 1 else 0
    return kind | _UPPER * upper | ord(folded[0]) << _FIRST_SHIFT | second << _SECOND_SHIFT


def _classify(character: str) -> int:
    category = unicodedata.category(character)
    if character in "ñÑ":
        return _glyph(LETTER, "ñ", character.isupper())
    if category in ("Mn", "Me", "Cf", "Cc") and not character.isspace():
        return INVISIBLE
    bare = "".join(
        c for c in unicodedata.normalize("NFKD", character) if not unicodedata.combining(c)
    )
    if bare.isascii() and bare.isalpha() and len(bare) <= 2 and character not in "™℠ºª":
        return _glyph(LETTER, bare.lower(), bare[0].isupper())
    if category == "So":
        return _glyph(SPACE if character == "\u2800" else EMOJI, character)
    folded = bare.lower()[0] if bare.strip() else character
    for kind, marks in _PUNCTUATION.items():
        if character in marks or folded in marks:
            return _glyph(kind, folded)
    if folded.isdigit():
        return _glyph(DIGIT, folded)
    if folded.isalpha():
        return _glyph(LETTER if ord(folded) < 0x250 else FOREIGN, folded, character.isupper())
    return _glyph(SPACE if character.isspace() else SYMBOL, folded)


def _build_table() -> Glyphs:
    points = np.arange(_TABLE_SIZE, dtype=np.int32)
    kinds = np.where(np.strings.isalpha(points.view("U1")), FOREIGN, SYMBOL)
    kinds[0x1F000:0x1FB00] = EMOJI
    table: Glyphs = (points << _FIRST_SHIFT | kinds).astype(np.int32)
    for point in chain(*_FOLDED_BLOCKS):
        table[point] = _classify(chr(point))
    table[0x1F3FB:0x1F400] = INVISIBLE  # skin tones
    table[[ord(blank) for blank in _BLANK_LETTERS]] = _glyph(SPACE, " ")
    for start in _ENCLOSED_ALPHABETS:
        table[start : start + 26] = table[ord("A") : ord("Z") + 1]
    for line in Path(__file__).with_name("lookalikes.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            letter, lookalikes = line.split()
            for lookalike in lookalikes:
                table[ord(lookalike)] = _glyph(LETTER, letter, lookalike.isupper())
    table[ord("ß")] = _glyph(LETTER, "ss")
    return table


GLYPHS = _build_table()

# Entity names have eight letters at most, so each is known by its bytes as one number.
_ENTITIES = sorted(
    (int.from_bytes(name.encode()), point)
    for name, point in {**name2codepoint, "apos": ord("'")}.items()
)
_ENTITY_NAMES = np.array([name for name, _ in _ENTITIES])
_ENTITY_POINTS = np.array([point for _, point in _ENTITIES])


@inlined
def kind_of(glyph: int) -> int:
    return glyph & 15


@inlined
def folded(glyph: int) -> int:
    """Return the code point that a glyph folds to."""
    return (glyph >> _FIRST_SHIFT) & 0x3FFFF


@inlined
def is_upper(glyph: int) -> bool:
    return glyph & _UPPER != 0


@inlined
def in_word(glyph: int) -> bool:
    return kind_of(glyph) <= DIGIT


@routine
def _numeric_entity(points: NDArray[np.uint32], start: int, end: int) -> int:
    base = 16 if points[start] | 32 == ord("x") else 10
    value = 0
    for i in range(start + (base == 16), end):
        digit = points[i] - ord("0") if points[i] <= ord("9") else (points[i] | 32) - ord("a") + 10
        if not 0 <= digit < base:
            return 0
        value = value * base + digit
    return value


@routine
def _entity(points: NDArray[np.uint32], start: int, stop: int) -> tuple[int, int]:
    """Return the character of the entity whose name begins at ``start`` (or 0), and its end."""
    end, name = start, 0
    while end < min(stop, start + 9) and points[end] != ord(";") and points[end] < 128:
        name = name << 8 | points[end]
        end += 1
    if end == stop or points[end] != ord(";"):
        return 0, start
    if points[start] == ord("#"):
        return _numeric_entity(points, start + 1, end), end + 1
    for i in range(len(_ENTITY_NAMES)):
        if _ENTITY_NAMES[i] == name:
            return _ENTITY_POINTS[i], end + 1
    return 0, start


@routine
def fold(
    points: NDArray[np.uint32],
    start: int,
    stop: int,
    table: Glyphs,
    glyphs: Glyphs,
    origins: Positions,
) -> int:
    """Write the visible glyphs of ``points[start:stop]``, and return how many there are.

    ``origins`` gets each glyph's offset in the text. Both end with two spaces, so that a reader
    may look ahead unchecked. They need room for twice the text, and those spaces.
    """
    count, i = 0, start
    while i < stop:
        origin, point = i - start, widen(points[unsigned(i)])
        i += 1
        while point == ord("&"):  # a loop, since exports escape "&amp;" again
            escaped, end = _entity(points, i, stop)
            if escaped == 0:
                break
            point, i = widen(escaped), end
        glyph = widen(table[unsigned(point)]) if point < _TABLE_SIZE else INVISIBLE
        if kind_of(glyph) == INVISIBLE:
            if point == _TILDE and count > 0 and folded(glyphs[count - 1]) == ord("n"):
                glyphs[count - 1] += (ord("ñ") - ord("n")) << _FIRST_SHIFT
            continue
        glyphs[unsigned(count)], origins[unsigned(count)] = glyph, origin
        count += 1
        if glyph >> _SECOND_SHIFT:
            glyphs[count], origins[count] = table[glyph >> _SECOND_SHIFT], origin
            count += 1
    for end in range(count, count + 2):
        glyphs[end], origins[end] = table[ord(" ")], stop - start
    return count


def code_points(text: str) -> NDArray[np.uint32]:
    """Return a text's code points, lone surrogates included."""
    return np.frombuffer(utf_32_le_encode(text, "surrogatepass")[0], np.uint32)
