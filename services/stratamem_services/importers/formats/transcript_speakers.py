"""Works out who speaks in a transcript. The hard part is a `Label:` inside a message."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from stratamem._schemas.errors import InvalidInputError
from stratamem._text.word_lists import GIVEN_NAMES, REPORTING_VERBS
from stratamem_services.importers import limits
from stratamem_services.importers.entries import Choices
from stratamem_services.importers.formats.speakers import name_key, role_of
from stratamem_services.importers.formats.transcript_lines import Start

_LABEL = re.compile(
    r"(?:note|nb|ps|edit|update|warning|error|tip|hint|example|step|option|day|summary|todo|important|reason|result"
    r"|title|subject|topic|date|time|source|link|url|participants|attendees|exported(?:on|at|by)?|transcript"
    r"|注意|注|备注|例如|提示|标题|主题|日期|时间)\d*"
)
_PARTICLES = frozenset(["de", "da", "di", "du", "del", "la", "le", "van", "von", "der", "bin", "al"])
# A title may have a few labels of its own above the first message.
_OPENING = 5


@dataclass(frozen=True)
class Speakers:
    # The first spelling of each speaker's name, by its plain form.
    names: dict[str, str]
    timed: bool

    def starts(self, start: Start) -> bool:
        return name_key(start.name) in self.names or (self.timed and start.at is not None)


def cast_from(found: Iterable[Start], choices: Choices) -> Speakers:
    starts: list[Start] = []
    for start in found:
        starts.append(Start(start.name, start.at and "", start.text[:1], start.spaced))
        if len(starts) > limits.MAX_ENTRIES:
            raise InvalidInputError(f"holds more than {limits.MAX_ENTRIES:,} messages")
    roles = {name: role_of(name, choices) for name in {start.name for start in starts}}
    given = set(map(name_key, (*choices.speakers, *choices.assistants)))
    known = {name for name, role in roles.items() if role or name_key(name) in given}
    likely = _in_style([start for start in starts if start.name in known or is_name(start)], known)
    stamped = [start for start in likely if start.at is not None]
    timed = any(start.at is not None for start in likely[:_OPENING]) and (
        len(stamped) * 2 >= len(likely) or (likely[0].at is not None and len(stamped) > 1)
    )
    if timed:
        speaking = {name_key(start.name) for start in stamped}
    else:
        labels = [(name_key(start.name), roles[start.name]) for start in likely]
        chosen = _one_for_each_role(labels) | given
        labels = [(name, role) for name, role in labels if name in chosen or role is None]
        speaking = chosen if choices.speakers else chosen | _people(labels)
    # Read backwards, so that the first spelling is the one that stays.
    return Speakers(
        {name_key(start.name): start.name for start in reversed(starts) if name_key(start.name) in speaking}, timed
    )


def is_name(start: Start) -> bool:
    if start.at is not None:
        return True
    # "Things to bring:" and "Here is the plan:" are prose.
    first, *others = start.name.split()
    capitals = all(not word[0].islower() or word in _PARTICLES for word in others)
    capitals |= first in GIVEN_NAMES and len(others) == 1 and others[0] not in REPORTING_VERBS
    is_sentence = len(start.name) > 8 and all(unicodedata.east_asian_width(char) == "W" for char in start.name)
    return capitals and not (is_sentence or _LABEL.fullmatch(name_key(start.name)))


def _in_style(starts: list[Start], known: set[str]) -> list[Start]:
    """A name alone on its line, or with no space after its colon, counts only if the file opens that way."""
    return [
        start
        for start in starts
        if start.name in known
        or start.at is not None
        or ((start.text or not starts[0].text) and (start.spaced or not starts[0].spaced))
    ]


def _one_for_each_role(labels: list[tuple[str, str | None]]) -> set[str]:
    """Where "Assistant:" speaks, a rarer "Model:" is a line of someone's message."""
    commonest = Counter(label for label in labels if label[1]).most_common()
    return {*{role: name for (name, role), _ in reversed(commonest)}.values()} | {
        name for name, role in labels if name == role
    }


def _people(labels: list[tuple[str, str | None]]) -> set[str]:
    """An assistant's replies are full of labels. A person is answered, or also speaks outside those replies."""
    if {"user", "assistant"} <= {role for _, role in labels}:
        return set()
    people = {name for (name, role), (_, following) in pairwise(labels) if role is None and following == "assistant"}
    in_reply = False
    for name, role in labels:
        in_reply = role == "assistant" or (in_reply and role is None and name not in people)
        if role is None and not in_reply:
            people.add(name)
    return people
