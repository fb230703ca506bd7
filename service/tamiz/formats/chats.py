"""WhatsApp's exported chats: each message begins with its time and its sender."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tamiz.formats.lines import OVERSIZE, UNDECODABLE, Parsed, is_undecodable, whole_lines
from tamiz.formats.rows import NOT_A_POST, Problem

# The order of the date and the words for morning and evening follow the phone's language.
_DATE = r"\d{1,4}[./-]\s?\d{1,2}[./-]\s?\d{1,4}\.?"
_TIME = _DATE + r",?\s\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:\s?[^\W\d][\w.\s]{0,14}?)?"
_STAMP = re.compile(rf"[\u200e\u200f]?(?:\[(?P<ios>{_TIME})\]|(?P<android>{_TIME})\s[-–])\s")
_SENDER = re.compile(r"([^:\n]{1,100}):(?:\s|$)")
# iOS begins its own notices with a direction mark, and Android puts its in angle brackets.
_NOTICE = re.compile(r"\u200e.*|<(?:Multimedia omitido|Media omitted|Archivo omitido)>")
_NO_STAMP = Problem("invalid_row", "The line comes before the chat's first message.")


def is_chat(lines: list[str]) -> bool:
    stamps = [_STAMP.match(line) for line in lines]
    has_sender = any(stamp and _SENDER.match(stamp.string, stamp.end()) for stamp in stamps)
    return bool(has_sender and (stamps[0] or 2 * sum(map(bool, stamps)) >= len(stamps)))


def split_chat(texts: Iterable[str], is_paused: Callable[[], bool]) -> Iterator[Parsed]:
    number = first = 0
    message: list[str] = []
    for text in whole_lines(texts):
        if text is None:
            number += 1
            yield Parsed([(number, OVERSIZE)])
            continue
        records = []
        for line in text.removesuffix("\n").split("\n") if text else ():
            number += 1
            if message and _STAMP.match(line):
                records.append((first, _record(message)))
                message = []
            if message or line.strip():
                first = first if message else number
                message.append(line)
        if message and is_paused():
            records.append((first, _record(message)))
            message = []
        yield Parsed(records)
    yield Parsed([(first, _record(message))] if message else [])


def _record(lines: list[str]) -> Any:
    whole = "\n".join(lines).rstrip()
    if is_undecodable(whole):
        return UNDECODABLE
    if not (stamp := _STAMP.match(whole)):
        return _NO_STAMP
    sender = _SENDER.match(whole, stamp.end())
    if not sender or _NOTICE.fullmatch(whole, sender.end()):
        return NOT_A_POST
    time = stamp["ios"] or stamp["android"]
    return {"time": time, "author": sender[1], "text": whole[sender.end() :]}
