"""The types of the results. Files' columns, Spark's schema and OpenAPI are derived from them.

A class's docstring is its description in OpenAPI.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NotRequired, TypeAlias, TypedDict, get_type_hints

MAX_EVIDENCE = 5
UNSUPPORTED = "unsupported_language"
Action: TypeAlias = Literal["allow", "review", "block"]
ACTIONS: tuple[Action, ...] = ("allow", "review", "block")
ProfileField: TypeAlias = Literal["bio", "profile_location"]
#: What an account says of itself beside its tweets.
PROFILE_FIELDS: tuple[ProfileField, ...] = ("bio", "profile_location")


class Keywords:
    """JSON Schema keywords, as an annotation of a type."""

    def __init__(self, **keywords: str | int) -> None:
        self.keywords = keywords


Id: TypeAlias = str | int
Language: TypeAlias = Literal["es", "en", "und"]
Count: TypeAlias = Annotated[int, Keywords(minimum=0)]
Score: TypeAlias = Annotated[float, Keywords(minimum=0, maximum=1)]
#: Words of the input. They may hold half a surrogate pair, which not every format can.
Quotation: TypeAlias = Annotated[str, Keywords(description="Words of a tweet, normalised.")]
Reason: TypeAlias = Annotated[
    str,
    Keywords(
        description="Why the model abstains, such as `too_few_tweets`, `weak_evidence`, "
        "`outside_mexico` or `unsupported_language`."
    ),
]
#: The name and type of each field of a result.
Fields: TypeAlias = dict[str, Any]


class Span(TypedDict):
    """Words that moved the score, by code points of the text as it was sent."""

    start: Count
    end: Count
    weight: Annotated[float, Keywords(description="What the span adds to the log-odds.")]


class Evidence(TypedDict):
    """What stands behind a verdict: a tweet, by `index`, or a field of the profile, by `source`."""

    index: NotRequired[Annotated[Count, Keywords(description="The tweet's place in the request.")]]
    source: NotRequired[ProfileField]
    id: NotRequired[Id]
    score: NotRequired[float]
    term: NotRequired[Quotation]


EvidenceList: TypeAlias = Annotated[
    list[Evidence], Keywords(maxItems=MAX_EVIDENCE, description="Strongest first.")
]


class FlagResult(TypedDict):
    """The answer of a model with a threshold. A tweet's has `spans`, an author's `evidence`."""

    score: Score | None
    flagged: Annotated[
        bool | None, Keywords(description="The score reaches the model's threshold.")
    ]
    reason: NotRequired[Reason]
    spans: NotRequired[list[Span]]
    evidence: NotRequired[EvidenceList]


class LabelResult(TypedDict):
    """The answer of a model that picks a label. A tweet's has `spans`, an author's `evidence`."""

    label: str | None
    scores: dict[str, Score]
    reason: NotRequired[Reason]
    spans: NotRequired[list[Span]]
    evidence: NotRequired[EvidenceList]


class ListedSpan(TypedDict):
    """Words that one of the policy's lists has, by code points of the text as it was sent."""

    start: Count
    end: Count
    list: Literal["review_words", "block_words"]


class Decision(TypedDict):
    """What the policy would do with a tweet."""

    action: Action
    priority: Annotated[Score, Keywords(description="Orders a queue by likely harm.")]
    reasons: Annotated[
        list[str],
        Keywords(
            description="Attributes that reach a threshold of the policy, `block_words`, "
            "`review_words` or `unsupported_language`. The first is the weightiest."
        ),
    ]
    spans: NotRequired[list[ListedSpan]]


class Aggressiveness(TypedDict):
    """How many of an author's tweets are flagged as aggressive."""

    count: Count
    share: Annotated[Score | None, Keywords(description="Of the scored tweets.")]
    reason: NotRequired[Reason]
    evidence: EvidenceList


class Location(TypedDict):
    """An author's country and, in Mexico, region."""

    country: LabelResult
    region: LabelResult


class TweetResult(TypedDict):
    """A tweet's result, which also has a field for each attribute in service."""

    language: Language
    decision: Decision


class AuthorResult(TypedDict):
    """An author's result, which also has a field for each trait asked for."""

    language: Language
    tweet_count: Count
    scored_count: Count


def fields_of(result: Any) -> Fields:
    """Return the fields of one of these classes, with their annotations."""
    return get_type_hints(result, include_extras=True)


def flag_result(score: float | None, flagged: bool | None, reason: str | None) -> FlagResult:
    result: FlagResult = {"score": score, "flagged": flagged}
    if reason:
        result["reason"] = reason
    return result


def label_result(labels: Sequence[str], scores: Sequence[float], best: int | str) -> LabelResult:
    """``best`` is the place of the label to give, or else the reason to give none."""
    named = dict(zip(labels, scores, strict=False))
    if isinstance(best, str):
        return {"label": None, "scores": named, "reason": best}
    return {"label": labels[best], "scores": named}
