import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamiz import text
from tamiz.text import builtin_lexicon, classes, tokenise

# Any character, lone surrogates too, among the pieces that the scanner treats specially.
PIECES = ["#", "@", "*", "&amp;", "&#", "'", '"', " ", ".", "-", "p", "u", "ta", "idi", "ﬁ", "RT "]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(exclude_categories=()), max_size=60).map(
    "".join
)


def read(*texts):
    return tokenise(texts, builtin_lexicon())


def classes_of(sentence):
    return [classes.NAMES[i] for i in read(sentence).words["word_class"]]


@pytest.mark.parametrize(
    ("written", "normalised"),
    [
        ("¡CANCIÓN Pingüino!", "cancion pinguino"),
        ("Año ano An\u0303o", "año ano año"),
        ("sal &amp; caf&eacute; &amp;amp; &#241;u &#x1F602;", "sal cafe ñu 😂"),
        ("holaaaaa perrrrooo", "hola perro"),
        ("1000 pesos a las 10am", "1000 pesos a las 10am"),
        ("ho\u200bla a\u00admigo", "hola amigo"),
        ("𝐡𝐨𝐥𝐚 ｈｏｌａ ⓗⓞⓛⓐ hоlа", "hola hola hola hola"),
        ("ﬂor Straße", "flor strasse"),
        ("bien👍🏽👍🏽 🇲🇽", "bien 👍 🇲🇽"),
        ("hola \ud83d amigo", "hola amigo"),
        ("don't he'll who're", "dont he ll who re"),
        ("#BuenosDías #viva_México #Veracruz", "buenos dias viva mexico veracruz"),
        ("hola,amigo.bien", "hola amigo bien"),
        ("", ""),
    ],
)
def test_folds(written, normalised):
    assert read(written)[0] == normalised


@pytest.mark.parametrize(
    "stand_in",
    [
        *("@chairo", "@pendejo", "@Asqueroso", "@zorra_", "@bitch"),
        *("@ana_99", "@USUARIO", "@user", "#USER#", "#HASHTAG#", "#URL#", "<URL>", "URL"),
        *("https://t.co/Ab3", "www.example.com/a?b=1", "pic.twitter.com/x"),
    ],
)
def test_mentions_and_links_are_no_words(stand_in):
    assert read(f"{stand_in} hola {stand_in} amigo {stand_in}")[0] == "hola amigo"


@pytest.mark.parametrize(
    "disguise",
    [
        *("1d10t4", "id!ota", "IDIOTAAAA", "iiidiota", "i d i o t a", "i.d.i.o.t.a", "i-d-i-o-t-a"),
        *("i. d. i. o. t. a", "id*ot*", "i****a", "idiot@", "i-dio-ta", "idio ta", "іdіоtа"),
    ],
)
def test_sees_through_disguises(disguise):
    assert read(f"eres un {disguise} total")[0] == "eres un idiota total"


@pytest.mark.parametrize(
    "joined",
    ["#eresunidiota", "#EresUnIdiota", "e r e s u n i d i o t a", "eres unidiota", "EresUnIdiota"],
)
def test_separates_joined_words(joined):
    assert read(joined)[0] == "eres un idiota"


@pytest.mark.parametrize("slip", ["imbeicl", "imbcil", "estpuido"])
def test_a_slip_keeps_its_class(slip):
    assert classes_of(slip) == ["insult"]


@pytest.mark.parametrize(
    "harmless", ["#computadora", "diputados", "volador", "lámina", "*sonríe*", "a.m.", "put a pin"]
)
def test_finds_no_insult_inside_harmless_words(harmless):
    found = read(harmless).words["word_class"]
    assert not ((found >= classes.RUDE_FIRST) & (found < classes.HOSTILE_END)).any()


def test_a_phrase_gives_its_class_to_its_last_word():
    assert classes_of("hijo de puta") == ["plain", "plain", "curse"]
    assert classes_of("hijo de. Puta")[-1] == "swear_or_insult"


def test_flags():
    flags = read('Dijo "muy bien", #hoy. ¿verdad?').words["flags"]

    def where(flag):
        return np.flatnonzero(flags & flag).tolist()

    assert where(text.CAPITALISED) == [0]
    assert where(text.QUOTED) == [1, 2]
    assert where(text.HASHTAG) == [3]
    assert where(text.CLAUSE_START) == [0, 3, 4]
    assert where(text.SENTENCE_START) == [0, 4]
    assert where(text.QUESTION) == [4]


def test_knows_retweets():
    tokens = read("RT @ana: hola", "RT #USER#: hola", "rt si te gusta", "hola RT @ana")
    assert tokens.retweets.tolist() == [True, True, False, False]
    assert tokens[0] == "hola"


def test_offsets_slice_the_original():
    original = "😂 caf&eacute; con\u200bmigo 👍🏽 p.u.t.a"
    spans = read(original).words[["start", "end"]].tolist()
    expected = ["😂", "caf&eacute;", "con\u200bmigo", "👍🏽", "p.u.t.a"]
    assert [original[start:end] for start, end in spans] == expected


@given(TEXTS)
def test_words_stay_in_order_and_inside_the_text(original):
    words = read(original).words
    assert (words["start"] <= words["end"]).all()
    assert (words["end"][:-1] <= words["start"][1:]).all()
    assert (words["end"] <= len(original)).all()
    assert (words["length"] > 0).all()


@given(st.lists(TEXTS, max_size=5))
def test_neighbours_make_no_difference(texts):
    assert list(read(*texts)) == [read(each)[0] for each in texts]


def test_select_keeps_the_chosen_texts():
    assert list(read("uno dos", "tres", "").select(np.array([False, True, True]))) == ["tres", ""]


@pytest.mark.parametrize(("written", "meant"), [("@nimal", "animal"), ("@sshole", "asshole")])
def test_an_at_sign_that_stands_for_a_letter_opens_no_mention(written, meant):
    tokens = tokenise([written], builtin_lexicon())
    assert tokens.spell(0, len(tokens.words)) == [meant]
