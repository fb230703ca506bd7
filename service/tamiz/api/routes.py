"""The scoring routes."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from flask import Blueprint, Response, request
from marshmallow import ValidationError

from tamiz.api import metrics, schemas
from tamiz.api.bodies import json_array, json_response, parse_json, read_body
from tamiz.api.errors import Refusal
from tamiz.api.state import current_request, current_scorer
from tamiz.errors import InputError
from tamiz.scoring import Scorer
from tamiz.scoring.author_batch import BATCH_AUTHORS
from tamiz.yield_points import yield_point

_PIECE_TWEETS = 512

blueprint = Blueprint("v1", __name__, url_prefix="/v1")


@blueprint.post("/tweets/score")
def score_tweet() -> Response:
    body = schemas.load_tweet_request(_read_json())
    scorer = _scorer_for(body)
    _choose_policy(scorer, body)
    [result] = _score(scorer, [body], body)
    result["models"] = scorer.tweet_versions
    return json_response(result)


@blueprint.post("/tweets/batch")
def score_tweets() -> Response:
    body = schemas.TWEET_BATCH.load(_read_json())
    scorer = _scorer_for(body)
    schemas.check_count(len(body["tweets"]), "tweets")
    _choose_policy(scorer, body)
    score = partial(_score, scorer, body=body)
    results = json_array(_in_pieces(body, "tweets", _PIECE_TWEETS, schemas.load_tweet, score))
    return json_response({"results": results, "models": scorer.tweet_versions})


@blueprint.post("/authors/profile")
def profile_author() -> Response:
    body = schemas.AUTHOR_REQUEST.load(_read_json())
    scorer = _scorer_for(body)
    schemas.check_count(len(body["tweets"]), "tweets")
    [result] = _profile(scorer, [_with_timeline(body)], {})
    return json_response({**result, "models": scorer.author_versions})


@blueprint.post("/authors/batch")
def profile_authors() -> Response:
    body = schemas.AUTHOR_BATCH.load(_read_json())
    scorer = _scorer_for(body)
    schemas.check_count(len(body["authors"]), "authors", "authors")
    schemas.check_count(sum(map(_count_tweets, body["authors"])), "authors")
    _check_traits(body)
    profile = partial(_profile, scorer, defaults=body)
    results = json_array(_in_pieces(body, "authors", BATCH_AUTHORS, _load_author, profile))
    return json_response({"results": results, "models": scorer.author_versions})


@blueprint.get("/models")
def list_models() -> Response:
    scorer = _scorer_for(schemas.MODELS_QUERY.load(request.args))
    return json_response({"models": scorer.describe()})


@blueprint.get("/policies")
def list_policies() -> Response:
    policies = current_scorer().policies.values()
    return json_response({"policies": [policy.to_dict() for policy in policies]})


def _choose_policy(scorer: Scorer, body: dict[str, Any]) -> None:
    try:
        body["policy"] = scorer.chosen_policy(body.get("policy"))
    except InputError as error:
        raise ValidationError({"policy": [f"No such policy. {error}"]}) from None


def _scorer_for(body: dict[str, Any]) -> Scorer:
    return current_scorer().in_mode(body.get("mode"))


def _read_json() -> Any:
    environ = current_request().environ
    is_json = environ.get("CONTENT_TYPE") == "application/json" or request.is_json
    if not is_json or environ.get("HTTP_CONTENT_ENCODING", "identity") != "identity":
        raise Refusal.from_status(415)
    return parse_json(read_body())


def _in_pieces(
    body: dict[str, Any],
    field: str,
    size: int,
    load: Callable[[Any], dict[str, Any]],
    answer: Callable[[list[dict[str, Any]]], list[dict[str, Any]]],
) -> Iterator[list[dict[str, Any]]]:
    """Answer a list's items ``size`` at a time. One that fails to load gets an error instead."""
    for start in range(0, len(body[field]), size):
        yield_point()
        loaded, failures = [], {}
        for index, item in enumerate(body[field][start : start + size], start):
            try:
                loaded.append(load(item))
            except ValidationError as error:
                failures[index] = _failure(item, error, f"{field}[{index}]")
        results = answer(loaded)
        for index, failure in failures.items():
            results.insert(index - start, failure)
        yield results


def _score(
    scorer: Scorer, tweets: list[dict[str, Any]], body: dict[str, Any]
) -> list[dict[str, Any]]:
    language, explain, policy = body.get("language"), bool(body.get("explain")), body["policy"]
    texts = [tweet["text"] for tweet in tweets]
    hints = [tweet.get("language") or language for tweet in tweets]
    # One hint for all is the usual case, and the quicker one.
    hint = hints[0] if len(set(hints)) == 1 else hints
    results = scorer.score_tweets(texts, hint, explain=explain, policy=policy).to_dicts()
    metrics.count_tweets(results, scorer.attributes)
    metrics.count_decisions(results, policy)
    return list(map(_with_id, tweets, results))


def _load_author(item: Any) -> dict[str, Any]:
    return _with_timeline(schemas.load_author(item))


def _with_timeline(author: dict[str, Any]) -> dict[str, Any]:
    if author.get("traits"):
        _check_traits(author)
    return author | {"tweets": schemas.load_timeline(author["tweets"])}


def _profile(
    scorer: Scorer, authors: list[dict[str, Any]], defaults: dict[str, Any]
) -> list[dict[str, Any]]:
    results = [*scorer.profile_authors(authors, defaults.get("language"), defaults.get("traits"))]
    metrics.count_authors(results)
    return results


def _check_traits(body: dict[str, Any]) -> None:
    allowed = current_scorer().traits
    for index, trait in enumerate(body.get("traits") or ()):
        if trait not in allowed:
            message = f"Not a trait that this service computes ({', '.join(allowed) or 'none'})."
            raise ValidationError({"traits": {index: [message]}})


def _count_tweets(author: Any) -> int:
    tweets = author.get("tweets") if isinstance(author, dict) else None
    return len(tweets) if isinstance(tweets, list) else 0


def _with_id(item: dict[str, Any], result: dict[str, Any]) -> dict[str, Any]:
    return {"id": item["id"], **result} if "id" in item else result


def _failure(item: Any, error: ValidationError, path: str) -> dict[str, Any]:
    refusal = Refusal.from_validation(error, path)
    metrics.count_error(str(request.url_rule), refusal.code)
    item_id = item.get("id") if isinstance(item, dict) else None
    return {
        "id": item_id if type(item_id) in schemas.ID_TYPES else None,
        "error": refusal.to_dict(),
    }
