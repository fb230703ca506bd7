"""Which of a record's fields hold the text, the id and the author."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from tamiz.formats import fields, networks, x
from tamiz.formats.rows import Problem, ReadOptions

NO_TEXT_FIELD = "missing_text"


@dataclass(frozen=True)
class Layout:
    """Where records with one set of field names keep each thing; alternatives best first."""

    text: str | None
    #: Where the text is when ``text`` is a field that only long posts fill, and the reverse.
    short_text: str | None
    long_texts: Sequence[str]
    no_text: Problem | None
    ids: Sequence[str]
    authors: Sequence[str]
    languages: Sequence[str]
    #: The fields that may mark a retweet, each with its role in ``fields.toml``.
    retweets: Mapping[str, str]
    tweet_lists: Sequence[str]
    #: Whether the text's field has a name such as ``tweets``.
    may_hold_list: bool
    is_x_tweet: bool
    #: Whether twarc flattened the tweet, which escapes its line breaks.
    is_flattened: bool
    #: Set for the records of another network than X.
    read_post: networks.PostReader | None
    has_handles: bool


@lru_cache(maxsize=256)
def layout_of(names: tuple[str, ...], options: ReadOptions) -> Layout:
    def for_role(role: str, chosen: str | None) -> list[str]:
        return fields.usual_names(names, role) if chosen is None else [chosen]

    chosen = options.text_field
    found = fields.text_candidates(names, chosen)
    if not found and chosen is not None and fields.has_field(names, chosen):
        found = [chosen]
    is_x_tweet = (
        chosen in (None, "text", "full_text")
        and not x.TWEET_MARKS.isdisjoint(names)
        and ("text" in names or "full_text" in names)
    )
    if is_x_tweet:
        found = ["full_text" if "full_text" in names else "text"]
    authors = for_role("author", options.author_field)
    return Layout(
        text=found[0] if len(found) == 1 else None,
        short_text=_short_text(names, found) if chosen is None else None,
        long_texts=for_role("long_text", None) if chosen in (None, "text", "full_text") else (),
        no_text=None if len(found) == 1 else _no_text(names, found, chosen),
        ids=for_role("id", options.id_field),
        authors=authors,
        languages=for_role("language", options.language_field),
        retweets={
            name: role for role in ("retweet", "retweeted", "kind") for name in for_role(role, None)
        },
        tweet_lists=[*found, *for_role("tweets", None)],
        may_hold_list=any(map(fields.names_a_list, found)),
        is_x_tweet=is_x_tweet,
        is_flattened="referenced_tweets.retweeted.id" in names,
        read_post=networks.reader_for(names, found, chosen),
        has_handles=all(
            fields.fold(name.rpartition(".")[2]) in fields.USUAL["handle"] for name in authors
        ),
    )


def _short_text(names: Sequence[str], found: Sequence[str]) -> str | None:
    whole, short = fields.TEXT_GROUPS[:2]
    if len(found) != 1 or fields.fold(found[0]) not in whole:
        return None
    others = [name for name in names if fields.is_usual(name) and fields.fold(name) in short]
    return others[0] if len(others) == 1 else None


def _no_text(names: Sequence[str], found: Sequence[str], chosen: str | None) -> Problem:
    if len(set(found)) > 1:
        cause = f"The text could be in any of {fields.list_names(found)}"
    elif found:
        cause = f"Several fields are called {found[0]!r}, so rename all but the text's"
    elif chosen is not None:
        cause = f"No field is called {chosen!r}"
    else:
        cause = "No field has a usual name for the text"
    advice = f"The fields are: {fields.list_names(names)}. Choose one with --text-field."
    return Problem(NO_TEXT_FIELD, f"{cause}. {advice}")
