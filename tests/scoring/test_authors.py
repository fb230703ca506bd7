from dataclasses import replace

import pytest

from tamiz.errors import InputError
from tamiz.models.author.timeline import TimelinePredictor
from tamiz.models.tweet.encoder import EncoderPredictor
from tamiz.scoring import Scorer
from tamiz.settings import Settings

HARMLESS = [
    f"{opening} {topic}"
    for opening in ("Hoy toca", "Ya quiero", "Me encanta", "Mañana hay", "Extraño")
    for topic in ("el cine", "la playa", "un café", "la lluvia", "el futbol", "la música")
]
HATEFUL = [
    f"Los {group} {slander}"
    for group in ("inmigrantes", "gays", "musulmanes")
    for slander in ("son una plaga", "me dan asco", "son basura y hay que expulsarlos")
]
RUDE = {
    "es": [
        f"{target} {insult}"
        for target in ("Los diputados", "Los del América", "Esos árbitros", "Los del gobierno")
        for insult in (
            "son unos pendejos",
            "son una plaga de ratas",
            "me dan asco, hijos de puta",
            "son basura y hay que echarlos",
            "que chinguen a su madre",
        )
    ],
    "en": [
        f"{target} {insult}"
        for target in ("Senators", "United fans", "These referees", "The Tories")
        for insult in (
            "are fucking idiots",
            "are vermin",
            "disgust me, sons of bitches",
            "are trash and should be kicked out",
            "can go fuck themselves",
        )
    ],
}
FRENCH = "Nous avons passé une très belle journée au bord de la mer avec les enfants"


def spreader(scorer, tweets):
    return scorer.profile_author(tweets, traits=["hate_spreader"])["hate_spreader"]


def test_counts_and_evidence(scorer):
    tweets = [*HARMLESS, FRENCH, {"text": "Eres un idiota", "id": 7}, "Cállate, pinche imbécil"]
    result = scorer.profile_author(tweets)
    assert (result["language"], result["tweet_count"], result["scored_count"]) == ("es", 33, 32)
    scores = scorer.score_tweets(["Eres un idiota", tweets[-1]]).scores["aggressive"]
    evidence = [{"index": 31, "score": scores[0], "id": 7}, {"index": 32, "score": scores[1]}]
    evidence.sort(key=lambda item: -item["score"])
    assert result["aggressiveness"] == {"count": 2, "share": 0.0625, "evidence": evidence}


@pytest.mark.parametrize("harmless", [5, 30])
def test_flags_a_spreader_with_the_hateful_tweets(scorer, harmless):
    verdict = spreader(scorer, HARMLESS[:harmless] + HATEFUL)
    assert verdict["flagged"] is True
    assert len(verdict["evidence"]) == 5
    assert all(item["index"] >= harmless for item in verdict["evidence"])


@pytest.mark.parametrize("times", [1, 10])
@pytest.mark.parametrize("language", RUDE)
def test_rudeness_alone_is_never_flagged(scorer, language, times):
    profile = scorer.profile_author(RUDE[language] * times)
    assert profile["aggressiveness"]["share"] > 0.5
    assert (profile["hate_spreader"]["flagged"], profile["hate_spreader"]["evidence"]) == (
        False,
        [],
    )


def test_one_hateful_tweet_among_rude_ones_is_no_flag(scorer):
    assert spreader(scorer, RUDE["es"] + HATEFUL[:1])["flagged"] is False


def spreader_of(scorer, **changes):
    """Return a scorer whose Spanish spreader has other settings."""
    [model] = [model for model in scorer.models if model.manifest.key == "hate_spreader-es"]
    return Scorer([*scorer.models, replace(model, predictor=replace(model.predictor, **changes))])


def test_a_suspect_tweet_backs_up_a_hateful_one_and_is_nothing_without_it(scorer):
    wary = spreader_of(scorer, suspect_score=0.0, bias=50.0)
    suspect = ["Hoy marchan las mujeres", "Hoy llegaron unos migrantes al albergue"]
    alone = spreader(wary, HARMLESS + suspect)
    assert (alone["flagged"], alone["evidence"]) == (False, [])
    backed = spreader(wary, HARMLESS + HATEFUL[:1] + suspect)
    assert backed["flagged"] is True
    assert [item["index"] > 30 for item in backed["evidence"]] == [False, True]
    needless = spreader(wary, HARMLESS + HATEFUL[:2] + suspect)
    assert {item["index"] for item in needless["evidence"]} == {30, 31}


def test_a_word_for_a_group_counts_though_the_lexicon_lacks_it(scorer):
    tweets = ["Illegals are vermin, deport them all", "These illegals are filthy parasites"]
    evidence = spreader(scorer, tweets + ["Lovely weather this morning"] * 8)["evidence"]
    assert {item["index"] for item in evidence} == {0, 1}


def test_all_the_evidence_is_hateful_tweets(scorer):
    tweets = HATEFUL[:4] + RUDE["es"] + HARMLESS
    verdict = spreader(scorer, tweets)
    indexes = [item["index"] for item in verdict["evidence"]]
    assert verdict["flagged"] is True
    assert len(indexes) >= 2
    assert set(indexes) <= {0, 1, 2, 3}
    results = scorer.score_tweets([tweets[i] for i in indexes], mode="fast")
    assert results.flagged["hateful"].all()
    assert [item["score"] for item in verdict["evidence"]] == results.scores["hateful"].tolist()


def test_a_tweet_is_hateful_from_its_own_models_threshold(scorer):
    [model] = [model for model in scorer.models if model.manifest.key == "hate_spreader-es"]
    inputs = [
        each.revised(threshold=1.0) if each.manifest.key == "hateful-es" else each
        for each in model.inputs
    ]
    strict = Scorer([*scorer.models, replace(model, inputs=tuple(inputs)).revised()])
    evidence = spreader(strict, HARMLESS + HATEFUL)["evidence"]
    assert not evidence or evidence[0]["score"] == 1
    assert evidence != spreader(scorer, HARMLESS + HATEFUL)["evidence"]


@pytest.mark.parametrize("mode", ["fast", "accurate"])
def test_neither_the_mode_nor_a_threshold_for_tweets_changes_the_verdict(scorer, mode):
    tuned = Scorer(scorer.models, Settings(thresholds={"hateful": 0}, mode=mode))
    tweets = [*HARMLESS, "Hoy marchan las mujeres", *HATEFUL[:3]]
    assert spreader(tuned, tweets) == spreader(scorer, tweets)


def test_flags_an_english_spreader(scorer):
    groups, slanders = ("Immigrants", "Muslims", "Gay people"), ("are vermin", "disgust me")
    tweets = [f"{group} {slander}" for group in groups for slander in slanders]
    assert spreader(scorer, tweets + ["Lovely weather this morning"] * 8)["flagged"] is True


@pytest.mark.parametrize(
    "subject", ["Vox 🇪🇸", "Podemos", "Morena", "el PAN 🇲🇽", "los gays 🏳️‍🌈", "los musulmanes"]
)
def test_parties_flags_and_identities_sway_no_verdict(scorer, subject):
    tweets = [f"{tweet}, y leí una nota sobre {subject}" for tweet in HARMLESS]
    assert spreader(scorer, tweets * 7)["flagged"] is False


def test_the_number_of_tweets_alone_changes_nothing(scorer):
    tweets = (HARMLESS * 4) + HATEFUL[:1]
    scores = [spreader(scorer, tweets * times)["score"] for times in (1, 5, 30)]
    assert scores == pytest.approx([scores[0]] * 3, abs=1e-3)


def test_one_tweet_repeated_is_too_little_for_a_flag(scorer):
    verdict = spreader(scorer, HATEFUL[:1] * 40)
    assert (verdict["flagged"], verdict["reason"]) == (None, "weak_evidence")


def test_no_threshold_flags_without_evidence(scorer):
    eager = Scorer(scorer.models, Settings(thresholds={"hate_spreader": 0}))
    assert spreader(eager, HARMLESS)["flagged"] is None


def test_only_aggressiveness_needs_the_encoder(scorer, monkeypatch):
    tweets = ["Soy enfermera y vivo en Tepic", FRENCH, *HARMLESS, *HATEFUL]
    whole = scorer.profile_author(tweets)
    del whole["aggressiveness"]
    monkeypatch.delattr(EncoderPredictor, "encode")
    traits = ["hate_spreader", "location", "occupation"]
    assert scorer.profile_author(tweets, traits=traits) == whole


def test_the_fewest_tweets(scorer):
    assert spreader(scorer, HARMLESS[:9])["reason"] == "too_few_tweets"
    assert spreader(scorer, HARMLESS[:10])["flagged"] is False


@pytest.mark.parametrize(
    ("tweets", "language", "reason"),
    [([], "es", "too_few_tweets"), ([FRENCH] * 20, "und", "unsupported_language")],
)
def test_abstains_on_everything(scorer, tweets, language, reason):
    result = scorer.profile_author(tweets)
    answers = [result[trait] for trait in ("aggressiveness", "hate_spreader", "occupation")]
    assert result["language"] == language
    assert {each["reason"] for each in [*answers, *result["location"].values()]} == {reason}


def test_location_and_occupation_are_for_spanish_only(scorer):
    result = scorer.profile_author(["I am a nurse and I live in Monterrey"] * 12)
    assert result["language"] == "en"
    assert result["occupation"]["reason"] == "unsupported_language"
    assert result["location"]["country"]["reason"] == "unsupported_language"


def test_a_long_timeline_keeps_indexes_and_ids(scorer):
    texts = HARMLESS * 60 + HATEFUL
    result = scorer.profile_author({"text": text, "id": f"t{i}"} for i, text in enumerate(texts))
    evidence = result["hate_spreader"]["evidence"]
    assert [item["id"] for item in evidence] == [f"t{item['index']}" for item in evidence]
    assert min(item["index"] for item in evidence) >= 1800


@pytest.mark.parametrize(
    ("tweets", "traits", "message"),
    [
        (["hola", {"id": 1}], None, "Tweet 1 has no 'text'"),
        (["hola", 3], None, "Tweet 1 must be a string"),
        ("hola", None, "not one text"),
        (["hola"], ["age"], "traits on offer"),
    ],
)
def test_refuses_bad_arguments(scorer, tweets, traits, message):
    with pytest.raises(InputError, match=message):
        scorer.profile_author(tweets, traits=traits)


def test_a_short_timeline_with_a_hateful_tweet_is_not_cleared(scorer):
    verdict = spreader(scorer, HARMLESS[:9] + HATEFUL[:1])
    assert (verdict["flagged"], verdict["reason"]) == (None, "too_few_tweets")


@pytest.mark.parametrize("field", ["bio", "profile_location"])
def test_the_profile_is_evidence_and_no_tweet(scorer, field):
    tweets = ["Buenos días a todos"]
    plain, found = (
        scorer.profile_author(tweets),
        scorer.profile_author(tweets, **{field: "Vivo en Tepic"}),
    )
    assert found["location"]["region"]["evidence"] == [{"source": field, "term": "tepic"}]
    assert found | {"location": None, "occupation": None} == plain | {
        "location": None,
        "occupation": None,
    }
    assert scorer.profile_author(tweets, **{field: ""}) == plain


@pytest.mark.parametrize("bio", [7, "a" * 32_769], ids=["number", "long"])
def test_a_bad_bio_is_refused(scorer, bio):
    assert scorer.profile_author([], bio="a" * 32_768)["tweet_count"] == 0
    with pytest.raises(InputError, match="bio must be a string"):
        scorer.profile_author([], bio=bio)


def test_a_timeline_that_waits_on_disk_gets_the_same_profile(scorer, monkeypatch):
    texts = ["Soy enfermera y vivo en Monterrey, wey", *HARMLESS * 60, *HATEFUL]
    tweets = [{"text": text, "id": f"t{i}"} for i, text in enumerate(texts)]
    in_memory = scorer.profile_author(tweets)
    monkeypatch.setattr("tamiz.scoring.spool.HELD_CHUNKS", 1)
    monkeypatch.setattr("tamiz.scoring.spool._HELD_BYTES", 1)
    assert scorer.profile_author(tweets) == in_memory
    assert in_memory["hate_spreader"]["evidence"][0]["id"]


def test_a_word_is_kept_once_however_long_the_timeline(scorer, monkeypatch):
    kept, project = [], TimelinePredictor.project_each

    def counting(predictor, uses, author_count):
        kept.append(len(uses))
        return project(predictor, uses, author_count)

    monkeypatch.setattr(TimelinePredictor, "project_each", counting)
    scorer.profile_author(HARMLESS * 60)
    shorter, kept[:] = sum(kept), []
    scorer.profile_author(HARMLESS * 240)
    assert sum(kept) == shorter > 0
