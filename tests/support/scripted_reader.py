"""A reader whose every answer is in one table, so that tests of the engine do not depend on how wordings are read."""

import re
from datetime import timedelta
from itertools import count
from types import MappingProxyType
from typing import NamedTuple

from stratamem._schemas.claims import Claim
from stratamem._schemas.reader import Attribute

VERSION = "scripted-1"


class Row(NamedTuple):
    said: str
    written: str
    attribute: str
    kind: str = "statement"
    section: str | None = None


SCRIPT = [
    Row("I live in|I moved to", "{} lives in", "home", section="identity"),
    Row("I work as", "{} works as", "job", section="identity"),
    Row("I work at", "{} works at", "employer", section="identity"),
    Row("I am allergic to|I'm allergic to", "{} is allergic to", "allergy", "constraint", "constraints"),
    Row("I love", "{} loves", "likes", "preference", "preferences"),
    Row("My (?:locker )?code word is", "{}'s code word is", "code"),
    Row("My budget is|Make it", "{}'s budget is", "budget", section="work"),
    Row("My shelf holds", "{}'s shelf holds", "shelf"),
    Row("My doctor forbids|My doctor now says", "{}'s doctor says", "diet", "constraint", "constraints"),
    Row("I visited", "{} visited", "visit", "event"),
    *(Row(f"I {verb}", f"{{}} {verb}s", verb) for verb in ("collect", "drive", "keep", "own", "play", "swim")),
]
SINGLE_VALUED = ("home", "job", "employer")
UNSURE = ("budget", "shelf", "diet")
"""A new value of these may replace the last."""
_SENTENCE = re.compile(r"\w[^.!?\n]*[.!?]?")


def _match(pattern, sentence):
    """The row that opens the sentence, and the rest of it."""
    found = ((row, re.fullmatch(rf"(?:{pattern(row)})\b([^.?]*)\.?", sentence)) for row in SCRIPT)
    return next(((row, match[1]) for row, match in found if match), (None, ""))


class ScriptedReader:
    """A fact's theme is its attribute. Its payload is the `script` key: that attribute, and its value."""

    version = problem = None
    areas = MappingProxyType({"travel": "travel"} | {row.attribute: row.attribute for row in SCRIPT})

    def own_sentences(self, text):
        return [match.span() for match in _SENTENCE.finditer(text)]

    def extract(self, turns):
        return [(key, claim) for key, turn in turns.items() if not turn.assistant for claim in self._claims(turn)]

    def _claims(self, turn):
        for start, end in self.own_sentences(turn.text) if turn.sentences is None else turn.sentences:
            row, rest = _match(lambda row: row.said, quote := turn.text[start:end])
            if not row and turn.previous == "Where do you live?":
                row, rest = SCRIPT[0], f" {quote.rstrip('.')}"
            if row:
                text = f"{row.written.format(turn.speaker or 'User')}{rest}."
                claim = self.parse_statement(text, kind=None, speaker=turn.speaker, at=turn.at)
                yield claim.model_copy(update={"quote": quote})

    def merge_parts(self, found):
        return list({claim.text: claim for claim in found}.values())

    def parse_statement(self, text, *, kind, speaker, at):
        row, rest = _match(lambda row: f"{row.said}|{row.written.format(re.escape(speaker or 'User'))}", text)
        core = {"text": text, "quote": text, "speaker": speaker, "said_at": at, "valid_from": at, "reader": VERSION}
        if not row:
            return Claim(**core, kind=kind or "statement")
        if days := re.search(r" for (\d+) days$", rest):
            core["until"], rest = at + timedelta(int(days[1])), rest[: days.start()]
        script = [row.attribute, rest.strip()]
        return Claim(**core, kind=kind or row.kind, section=row.section, cues=[row.attribute], script=script)

    def open(self, body):
        return Claim.model_validate(body)

    def convert(self, claim):
        own = self.parse_statement(claim.text, kind=None, speaker=claim.speaker, at=claim.said_at)
        return Claim(**vars(claim) | {"cues": own.cues, "reader": VERSION}, **own.model_extra)

    def attribute(self, claim):
        if claim.reader != VERSION or "script" not in claim.model_extra:
            return None
        name, value = claim.script
        return Attribute(claim.speaker or "user", name, (value,), single_valued=name in SINGLE_VALUED)

    def shortlist(self, claim, others):
        return range(len(others))

    def may_supersede(self, later, earlier):
        new, old = self.attribute(later), self.attribute(earlier)
        return bool(new and old and new.name == old.name in UNSURE and new.values != old.values)

    def overlap(self, new, old):
        alike = self.attribute(new) and self.attribute(new) == self.attribute(old)
        return "same" if alike or new.text == old.text else None

    def supersedes(self, later, earlier):
        new, old = self.attribute(later), self.attribute(earlier)
        if new and old and new.single_valued and (new.subject, new.name) == (old.subject, old.name) and new != old:
            return "replaced by a newer value"
        return None

    def entity_name(self, name):
        return name

    def themes(self, text):
        return {row.attribute: 1.0 for row in SCRIPT if row.written.format("") in text}

    def describe(self, claim):
        return {"themes": self.themes(claim.text), "phrases": [], "terms": [], "places": []}

    def scene_title(self, lines, previous, taken, group):
        theme = next(iter(lines[0]["gist"]["themes"]), "other")
        return next(title for number in count(1) if (title := f"{theme} {number}") not in taken)

    def scene_summary(self, lines, first_day, last_day):
        return f"From {first_day} to {last_day}."

    def session_summary(self, claims, said):
        return " ".join([claim.text for claim in claims] or [text for _, text in said])
