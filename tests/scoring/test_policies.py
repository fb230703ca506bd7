import json
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamiz import Scorer
from tamiz.errors import InputError, SettingsError
from tamiz.models.tweet.base import TextChunk
from tamiz.scoring import TweetResults
from tamiz.scoring.attributes import Attribute
from tamiz.scoring.decisions import Rules
from tamiz.scoring.listed_words import ListedWords
from tamiz.scoring.policies import PolicyFile
from tamiz.settings import MODES, Settings
from tamiz.text import builtin_lexicon, tokenise

INSULT = "Eres un idiota y nadie te soporta"
KIND = "Qué bonito día hace hoy"
COARSE = "Qué puto calor hace hoy, chingada madre"
FRENCH = "Nous avons passé une très belle journée au bord de la mer avec les enfants"

POLICIES = """
[kids]
review = { aggressive = 0.0 }
block = { vulgar = true }

[lenient]
review = { aggressive = false, hateful = false }

[words]
review_words = [
    "sombrerudo", "el cacas", "plairo", "morenaco", "zurrumbo",
    "KKK", "pera", "🐀", "Sr. Zorrilla", "zorra",
]
block_words = ["compra seguidores", "idiota útil"]
allow_words = ["idiota", "zorra plateada"]
"""


def with_policies(scorer, text):
    return Scorer(scorer.models, policy_file=PolicyFile("policies.toml", text))


@pytest.fixture(scope="module")
def moderator(scorer):
    return with_policies(scorer, POLICIES)


def decide(scorer, text, policy=None, **options):
    return scorer.score_tweets([text], policy=policy, **options)[0]["decision"]


def listed(scorer, text):
    spans = decide(scorer, text, "words", explain=True)["spans"]
    return [text[span["start"] : span["end"]] for span in spans]


@pytest.mark.parametrize("mode", MODES)
def test_the_built_in_policy_reviews_abuse_and_what_it_cannot_score(scorer, mode):
    results = scorer.score_tweets([INSULT, FRENCH, KIND, ""], mode=mode)
    assert results.actions.tolist() == ["review", "review", "allow", "allow"]
    reasons = [result["decision"]["reasons"] for result in results]
    assert reasons == [["aggressive"], ["unsupported_language"], [], []]
    assert results.priorities.tolist() == [result["decision"]["priority"] for result in results]
    assert 1 >= results.priorities[0] > results.priorities[1] > results.priorities[2] >= 0


def test_a_likely_threat_comes_before_a_certain_insult():
    names = ["aggressive", "hateful", "vulgar", "threat", "sexual"]
    attributes = [Attribute(name, i, ("0", "1"), (0.4,) * 3) for i, name in enumerate(names)]
    rules = Rules(PolicyFile().policies(names)["default"], attributes, None)
    worst_first = [
        ([0.9, 0, 0, 0.9, 0], ["threat", "aggressive"]),
        ([0, 0, 0, 0.4, 0], ["threat"]),
        ([1, 1, 1, 0, 0], ["hateful", "aggressive"]),
        ([0, 0, 0, 0, 0.9], ["sexual"]),
        ([1, 0, 1, 0, 0], ["aggressive"]),
        ([0, 0, 0, np.nan, 0], ["unsupported_language"]),
        ([0, 0, 1, 0.39, 0], []),
    ]
    scores, reasons = zip(*worst_first, strict=True)
    results = TweetResults(attributes, np.zeros(7, np.int8), np.array(scores), None, rules)
    assert tuple(result["decision"]["reasons"] for result in results) == reasons
    assert (np.diff(results.priorities) < 0).all()


def test_a_policy_moves_the_decision_and_not_the_scores(moderator):
    assert decide(moderator, KIND, "kids")["action"] == "review"
    assert decide(moderator, INSULT, "lenient")["action"] == "allow"
    assert decide(moderator, FRENCH, "lenient")["action"] == "review"
    blocked = decide(moderator, COARSE, "kids")
    assert (blocked["action"], blocked["reasons"]) == ("block", ["vulgar", "aggressive"])
    usual, strict = (moderator.score_tweets([KIND], policy=name)[0] for name in (None, "kids"))
    assert usual | {"decision": None} == strict | {"decision": None}


def test_a_threshold_is_reached_by_a_score_equal_to_it(scorer):
    score = scorer.score_tweets([INSULT]).scores["aggressive"].item()
    text = f"at.block.aggressive = {score}\nabove.block.aggressive = {score + 0.00005}"
    moderator = with_policies(scorer, text)
    assert decide(moderator, INSULT, "at")["action"] == "block"
    assert decide(moderator, INSULT, "above")["action"] == "review"


def test_a_table_named_default_decides_when_none_is_asked_for(scorer, tmp_path):
    (tmp_path / "p.toml").write_text("[default]\nblock.aggressive = 0.5\n[other]", "utf-8-sig")
    settings = Settings.from_env({"TAMIZ_POLICIES": str(tmp_path / "p.toml")})
    moderator = Scorer(scorer.models, settings)
    assert decide(moderator, INSULT)["action"] == "block"
    assert decide(moderator, INSULT, "other")["action"] == "review"
    with pytest.raises(InputError, match="The policies are: default, other"):
        decide(moderator, INSULT, "")


@pytest.mark.parametrize(
    "written",
    [
        "el cacas",
        "ÉL  CÁCAS",
        "el c4c4s",
        "el cacaaaas",
        "el c.a.c.a.s",
        "e l c a c a s",
        "elcacas",
        "plairo",
        "рlаirо",
        "pla\u200biro",
        "pl&aacute;iro",
        "pl41r0",
        "pl@iro",
        "pl*iro",
        "pl**ro",
        "pla!ro",
        "plai-ro",
        "plai.ro",
        "plai ro",
        "p l a i r o",
        "plairooooo",
        "zurrrrrumbo",
        "$ombrerudo",
        "5ombrerud0",
        "p1airo",
        "zu.rrum.bo",
        "zurr,rumbo",
        "pl#iro",
        "morenac@",
        "KKK",
        "🐀",
        "Sr. Zorrilla",
        "Sr Zorrilla",
    ],
)
def test_a_listed_word_is_found_through_its_disguise(moderator, written):
    for text in (
        written,
        f"Hoy por la tarde vino al mercado {written} con toda su gente del norte",
    ):
        assert listed(moderator, text) == [written]
        assert "review_words" in decide(moderator, text, "words")["reasons"]


def test_a_listed_word_is_found_in_a_hashtag(moderator):
    assert listed(moderator, "#FueraElCacas #todomorenaco #plairo") == [
        "ElCacas",
        "morenaco",
        "plairo",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "cacas",
        "el cacahuate",
        "Lo vio él. Cacas no había",
        "plairos",
        "espera un 4utobús",
        "la perra del vecino",
        "k onda",
        "@plairo",
        "un 4utobús @plairo",
        "https://example.com/plairo",
        "una zorra plateada",
    ],
)
def test_only_whole_words_and_phrases_match(moderator, text):
    assert listed(moderator, text) == []


def test_a_blocked_phrase_blocks_in_any_language_and_over_an_allowed_word(moderator):
    assert decide(moderator, f"{FRENCH}, compra seguidores", "words")["action"] == "block"
    decision = decide(moderator, "Es un idiota útil y un plairo", "words")
    assert decision["action"] == "block"
    assert (decision["reasons"][0], decision["reasons"][-1]) == ("block_words", "review_words")


@pytest.mark.parametrize("mode", MODES)
def test_an_allowed_word_is_harmless_and_the_rest_is_judged(moderator, mode):
    book, abuse = "Eres el idiota de la obra de teatro", "Idiota, eres un pendejo de mierda"
    assert decide(moderator, book, mode=mode)["action"] == "review"
    assert decide(moderator, book, "words", mode=mode)["action"] == "allow"
    [result] = moderator.score_tweets([abuse], explain=True, policy="words", mode=mode)
    assert result["decision"]["action"] == "review"
    marked = [abuse[span["start"] : span["end"]] for span in result["aggressive"]["spans"]]
    assert "pendejo" in " ".join(marked)
    assert "Idiota" not in " ".join(marked)


def test_the_default_policys_allowed_words_hold_in_a_profile(scorer):
    moderator = with_policies(scorer, "default.allow_words = ['idiota']")
    tweets = ["Eres el idiota de la obra de teatro"]
    counts = [
        each.profile_author(tweets)["aggressiveness"]["count"] for each in (scorer, moderator)
    ]
    assert counts == [1, 0]


def test_a_decision_does_not_depend_on_the_batch(moderator):
    texts = [INSULT, KIND, "1d10t4 pl@iro", FRENCH, "", "compra seguidores", "plai"] * 90
    options = {"explain": True, "policy": "words", "mode": "fast"}
    alone = [moderator.score_tweets([text], **options)[0] for text in texts[:7]]
    assert moderator.score_tweets(texts, **options).to_dicts() == alone * 90


PIECES = ["plairo", "pla", "iro", "idiota", "el", "cacas", "🐀", "\ud83d", "ﬁ", *" *@$#-.1a\n"]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=4)


@given(TEXTS)
def test_listed_spans_lie_within_their_text(moderator, texts):
    results = moderator.score_tweets(texts, explain=True, policy="words", mode="fast")
    for text, result in zip(texts, results, strict=True):
        spans = result["decision"]["spans"]
        assert all(0 <= span["start"] < span["end"] <= len(text) for span in spans)
        assert bool(spans) == ("review_words" in result["decision"]["reasons"])


WORDS = ["hijo", "de", "puta", "idiota", "idiota.", "¿idiota?", "no,", "eres", "vete", "1d10t4"]


@pytest.fixture(scope="module")
def allowing():
    lists = {"allow_words": ["idiota", "de puta", "no eres"], "review_words": [], "block_words": []}
    return ListedWords(lists, builtin_lexicon())


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join), max_size=4))
def test_the_models_read_a_text_as_if_it_had_spaces_for_its_allowed_words(allowing, texts):
    lexicon, (chunk, _) = builtin_lexicon(), allowing.apply(TextChunk(texts))
    hidden, fresh = chunk.tokens(lexicon), tokenise(chunk.texts, lexicon)
    assert list(hidden) == list(fresh)
    assert "idiota" not in " ".join(hidden)
    fields = ["key", "start", "end", "flags", "word_class"]
    assert hidden.words[fields].tolist() == fresh.words[fields].tolist()


@pytest.mark.parametrize(
    ("entry", "matched", "others"),
    [
        ("KKK", ["kkk", "KKKKK"], ["k"]),
        ("queee", ["queee", "quéééé"], ["que", "#porque"]),
        ("Isaac", ["Isaac", "Isa.ac"], ["isac"]),
        ("a la ve", ["a la ve", "y a a la ve la ve"], ["la ve", "a la"]),
        ("ja ja", ["ja " * 40], ["ja"]),
    ],
)
def test_a_list_of_one_unusual_entry_works(scorer, entry, matched, others):
    moderator = with_policies(scorer, f"default.block_words = ['{entry}']")
    actions = moderator.score_tweets([*matched, *others], mode="fast").actions.tolist()
    assert [each == "block" for each in actions] == [True] * len(matched) + [False] * len(others)


def test_ten_thousand_words_are_all_found(scorer):
    words = ["zu{}e{}o{}i{}".format(*letters) for letters in product("bcdfghjklm", repeat=4)]
    moderator = with_policies(scorer, f"default.block_words = {json.dumps(words)}")
    results = moderator.score_tweets([f"hola {word}" for word in words] + [KIND], mode="fast")
    assert results.actions.tolist() == ["block"] * 10_000 + ["allow"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[a]\nreview = { aggressive = }", "line 2: not valid TOML: Invalid value"),
        ("[a]\n[a]", "line 2: not valid TOML"),
        ("[a]\nblock_words = ['x',\n", "line 2: not valid TOML"),
        ("\nreview = { aggressive = 0.4 }", "line 2: review: rules belong under a policy's name"),
        ("[a]\nblock = {}\n\n[b]\n# blok = 1\nblok = {}", "line 6: b.blok: unknown setting"),
        ("[a]\nblock.vulgar = 1\n[b.block]\nvulgar = 70", "line 4: b.block.vulgar: 70 is not a"),
        ("[a]\nblock = { vulgar = nan }", "line 2: a.block.vulgar: NaN is not"),
        ("[a]\nblock = { vulgar = '0.5' }", 'line 2: a.block.vulgar: "0.5" is not'),
        ("[a]\nreview = { agresive = 0.4 }", "line 2: a.review.agresive: no such attribute"),
        ("[a]\nreview = { hate_spreader = 0.4 }", "no such attribute"),
        ("[a]\nreview = 0.4", "line 2: a.review: write it like"),
        ("[a]\nblock_words = 'x'", "line 2: a.block_words: write a list"),
        ("[a]\nblock_words = [\n'x',\n'',\n]", "line 4: a.block_words: '' has no word"),
        ("[a]\nblock_words = ['@ana']", "'@ana' has no word"),
        ("[a]\nblock_words = ['hola @ana']", "'hola @ana' can't be matched"),
        (f"[a]\nblock_words = ['{'uno ' * 17}']", "has more than 16 words"),
        ("[a]\nallow_words = ['Oso']\nblock_words = ['osó']", "line 3: .* also among allow_words"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(scorer, text, message):
    with pytest.raises(SettingsError, match=f"policies.toml, .*{message}"):
        with_policies(scorer, text)


def test_a_file_that_cannot_be_read_is_refused(tmp_path):
    with pytest.raises(SettingsError, match="can't be read: No such file"):
        PolicyFile.read(tmp_path / "p.toml")
    (tmp_path / "p.toml").write_text("[a]\nblock_words = ['ñ']", "cp1252")
    with pytest.raises(SettingsError, match="line 2: not UTF-8"):
        PolicyFile.read(tmp_path / "p.toml")
