"""Reads LoCoMo's file: a list of samples, each a conversation between two people over dated sessions."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from stratamem._schemas.errors import InvalidInputError
from stratamem_services.importers.entries import ImportedMessage, LeftOut

_SESSION = re.compile(r"session_([0-9]{1,9})")
_DATE = re.compile(r"(\d{1,2}):(\d\d) ([ap])m on (\d{1,2}) ([a-z]{3})[a-z]*,? (\d{4})")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def read(sample: Mapping[str, Any], name: str) -> Iterator[ImportedMessage]:
    try:
        sessions = sessions_of(sample)
    except InvalidInputError as error:
        raise InvalidInputError(f"sample {name}, {error}") from None
    for session, messages in sessions.items():
        for number, message in enumerate(messages, 1):
            place = f"sample {name}, {session}, turn {number}"
            yield ImportedMessage(place, message, f"{name}:{session}", at=message["at"], plain=True)


def skip(sample: Mapping[str, Any]) -> Iterator[LeftOut]:
    for key, turns in sample["conversation"].items():
        if _SESSION.fullmatch(key) and isinstance(turns, list):
            yield from [LeftOut.OTHER_SAMPLE] * len(turns)


def sessions_of(sample: Mapping[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """A sample's sessions in order, by name (`session_1`, ...), as chat messages whose ids are the `dia_id`s."""
    conversation = sample["conversation"]
    numbered = sorted((int(match[1]), key) for key in conversation if (match := _SESSION.fullmatch(key)))
    sessions = {}
    for _, name in numbered:
        turns = conversation[name]
        if not isinstance(turns, list):
            raise InvalidInputError(f"{name}: must be a list of turns")
        if turns:
            at = _moment(name, conversation.get(f"{name}_date_time"))
            sessions[name] = [_message(turn, at, f"{name}, turn {number}") for number, turn in enumerate(turns, 1)]
    return sessions


def is_sample(value: object) -> bool:
    conversation = value.get("conversation") if isinstance(value, Mapping) else None
    return isinstance(conversation, Mapping) and any(_SESSION.fullmatch(key) for key in conversation)


def _message(turn: object, at: str, place: str) -> dict[str, Any]:
    if not isinstance(turn, Mapping) or not isinstance(turn.get("text"), str):
        raise InvalidInputError(f"{place}: must be an object with a text")
    caption = turn.get("blip_caption")
    content = f"{turn['text']} [image: {caption}]" if caption else turn["text"]
    # Both speakers are people, so neither is the assistant.
    return {"role": "user", "name": turn.get("speaker"), "id": turn.get("dia_id"), "at": at, "content": content}


def _moment(session: str, value: object) -> str:
    # Not strptime, whose month names follow the process's locale.
    match = _DATE.fullmatch(" ".join(str(value).lower().split()))
    try:
        if match is None or not 1 <= int(match[1]) <= 12:
            raise ValueError
        hour = int(match[1]) % 12 + (12 if match[3] == "p" else 0)
        month = _MONTHS.index(match[5]) + 1
        return datetime(int(match[6]), month, int(match[4]), hour, int(match[2]), tzinfo=UTC).isoformat()
    except ValueError:
        raise InvalidInputError(f"{session}_date_time: must read like '1:56 pm on 8 May, 2023'") from None
