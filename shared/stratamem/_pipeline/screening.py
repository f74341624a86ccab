"""What is done to a request before any of it is stored: exclusions, redaction and the guard."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TypeVar

from stratamem._contract.fields import MAX_NAME_CHARS
from stratamem._contract.messages import Message
from stratamem._contract.requests import AddRequest, UpdateRequest, WriteRequest
from stratamem._contract.results import Triple
from stratamem._contract.settings import CaptureSettings
from stratamem._guard.attempts import attempt
from stratamem._guard.off_record import off_record
from stratamem._guard.secrets import as_a_password, asks_for_password, redact
from stratamem._text.frame import without_echo

_Worded = TypeVar("_Worded", WriteRequest, UpdateRequest)


@dataclass(frozen=True, slots=True)
class Screened:
    """A message that is to be stored."""

    index: int
    message: Message
    text: str
    """As it will be stored."""
    other_text: str | None
    """As it would be stored with redaction the other way, if that differs."""
    redacted: bool
    held: str | None


class Screening(list[Screened]):
    """The messages of a request that are to be stored, and what became of the others."""

    def __init__(self, request: AddRequest, kept: list[Screened], left_out: Counter[str]) -> None:
        super().__init__(kept)
        # Without the words that are off the record, so that not even a hash of them is kept.
        self.request = request
        self._left_out = left_out

    def counts(self, turns: int) -> dict[str, int]:
        """`Added.left_out`. A kept message that none of the `turns` holds was forgotten."""
        return dict(self._left_out + Counter(forgotten=len(self) - turns))


def screen(request: AddRequest, settings: CaptureSettings, last_stored: Callable[[], str]) -> Screening:
    """Takes time in proportion to the text, so it runs before the space is locked.

    `last_stored` gives the text of the session's latest turn, and is seldom called.
    """
    if _among(request.agent_id, settings.exclude_agents) or _among(request.session_id, settings.exclude_sessions):
        return Screening(request, [], Counter(excluded=len(request.messages)))
    screened, left_out, private = [], Counter[str](), off_record(request.messages)
    for index, message in enumerate(request.messages):
        said = without_echo(message.content)
        if not said.strip():
            left_out["empty"] += 1
        elif _is_excluded(message, said, settings):
            left_out["excluded"] += 1
        elif index in private:
            left_out["off_record"] += 1
        else:
            safe, redacts = redact(said), settings.redact
            if safe == said and message.role == "user" and (bare := as_a_password(said)):
                safe = bare
                redacts = redacts and asks_for_password(request.messages[index - 1].content if index else last_stored())
            text, other = (safe, said) if redacts else (said, safe)
            # A system prompt commands the agent by right.
            held = None if message.role in ("system", "developer") else suspicion(settings, text, message.name)
            screened.append(Screened(index, message, text, None if other == text else other, text != said, held))
    return Screening(_reworded(request, dict.fromkeys(private, "")), screened, left_out)


def as_screened(request: AddRequest, screened: list[Screened]) -> AddRequest:
    """The request without its secrets, whose hash would otherwise let a short one be guessed."""
    cleaned = {each.index: each.text if each.redacted else each.other_text for each in screened if each.other_text}
    return _reworded(request, cleaned)


def _reworded(request: AddRequest, texts: dict[int, str]) -> AddRequest:
    messages = [
        message.model_copy(update={"content": texts[index]}) if index in texts else message
        for index, message in enumerate(request.messages)
    ]
    return request.model_copy(update={"messages": messages})


def without_secrets(request: _Worded, settings: CaptureSettings) -> _Worded:
    if not settings.redact:
        return request
    worded = {"text": request.text, "summary": request.summary}
    changes: dict[str, object] = {name: redact(text) for name, text in worded.items() if text}
    if request.relations:
        changes["relations"] = [each if isinstance(each, str) else _redacted(each) for each in request.relations]
    return request.model_copy(update=changes)


def _redacted(triple: Triple) -> Triple:
    """Only its predicate may tell that the object is a password."""
    lead = f"my {triple.predicate.replace('_', ' ')} is "
    told = redact(lead + triple.object)
    thing = told.removeprefix(lead) if told.startswith(lead) else redact(triple.object)
    ends = {"subject": redact(triple.subject), "object": thing}
    return triple.model_copy(update={name: text[:MAX_NAME_CHARS] for name, text in ends.items()})


def relations_text(request: WriteRequest | UpdateRequest) -> str:
    triples = (each for each in request.relations or () if not isinstance(each, str))
    return "\n".join(part for each in triples for part in (each.subject, each.predicate, each.object))


def suspicion(settings: CaptureSettings, *texts: str | None) -> str | None:
    """Why the guard would hold these back."""
    reasons = (attempt(text) for text in texts if text and settings.guard)
    return next(filter(None, reasons), None)


def _among(name: str | None, patterns: list[str]) -> bool:
    # Only `*` is special, since ids often hold brackets and question marks.
    return name is not None and any(fnmatchcase(name, p.replace("[", "[[]").replace("?", "[?]")) for p in patterns)


def _is_excluded(message: Message, text: str, settings: CaptureSettings) -> bool:
    return message.role in settings.exclude_roles or any(pattern.search(text) for pattern in settings.exclude_patterns)
