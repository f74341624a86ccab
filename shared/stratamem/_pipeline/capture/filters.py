"""What is done to a request before any of it is stored: exclusions, redaction and the guard."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from typing import TypeVar

from stratamem._guard.injection import attempt
from stratamem._guard.off_record import off_record
from stratamem._guard.secrets import as_a_password, redact, redact_answer, redact_broadly
from stratamem._schemas.fields import MAX_NAME_CHARS
from stratamem._schemas.messages import Message
from stratamem._schemas.requests import AddRequest, UpdateRequest, WriteRequest
from stratamem._schemas.results import Triple
from stratamem._schemas.settings import CaptureSettings
from stratamem._text.delimiters import without_echo

_Worded = TypeVar("_Worded", WriteRequest, UpdateRequest)


@dataclass(frozen=True, slots=True)
class Screened:
    """A message that is to be stored."""

    index: int
    message: Message
    text: str
    """As it will be stored."""
    forms: tuple[str, str, str]
    """What else it may have been stored as: redacted whatever came before it, redacted broadly, and as said."""
    redacted: bool
    held: str | None

    @property
    def texts(self) -> list[str]:
        return list(dict.fromkeys([self.text, *self.forms]))


class Screening(list[Screened]):
    """The messages of a request that are to be stored, and what became of the others."""

    def __init__(
        self, request: AddRequest, kept: list[Screened], left_out: Counter[str], *, ends_off_record: bool = False
    ) -> None:
        super().__init__(kept)
        # Without the words that are off the record, so that not even a hash of them is kept.
        self.request = request
        self.left_out = left_out
        # Whether the user's last message is among them.
        self.ends_off_record = ends_off_record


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
            forms = _forms(said, message)
            text = forms[0] if settings.redact else said
            if text != said and message.role == "user":
                text = redact_answer(said, partial(_said_before, request, index, last_stored))
            # A system prompt commands the agent by right.
            held = None if message.role in ("system", "developer") else suspicion(settings, text, message.name)
            screened.append(Screened(index, message, text, forms, text != said, held))
    last = max((index for index, message in enumerate(request.messages) if message.role == "user"), default=None)
    request = _reworded(request, dict.fromkeys(private, ""))
    return Screening(request, screened, left_out, ends_off_record=last in private)


def request_identities(request: AddRequest, screened: list[Screened]) -> Iterator[str]:
    """The request's, in each form of its messages. The first lets no short secret be guessed from its hash."""
    changed = [each for each in screened if len(each.texts) > 1]
    for form in range(2):
        yield _reworded(request, {each.index: each.forms[form] for each in changed}).identity()
    yield request.identity()


def _forms(said: str, message: Message) -> tuple[str, str, str]:
    bare = (message.role == "user" and as_a_password(said)) or said
    broad = redact_broadly(said)
    return (bare, bare, said) if broad == said else (redact(said), broad, said)


def _said_before(request: AddRequest, index: int, last_stored: Callable[[], str]) -> str:
    return request.messages[index - 1].content if index else last_stored()


def _reworded(request: AddRequest, texts: dict[int, str]) -> AddRequest:
    messages = [
        message.model_copy(update={"content": texts[index]}) if index in texts else message
        for index, message in enumerate(request.messages)
    ]
    return request.model_copy(update={"messages": messages})


def without_secrets(request: _Worded, settings: CaptureSettings) -> _Worded:
    return _cleaned(request, redact) if settings.redact else request


def other_forms(request: WriteRequest) -> list[WriteRequest]:
    """What else a note may have been stored as."""
    return [_cleaned(request, redact), _cleaned(request, redact_broadly), request]


def _cleaned(request: _Worded, clean: Callable[[str], str]) -> _Worded:
    worded = {"text": request.text, "summary": request.summary}
    changes: dict[str, object] = {name: clean(text) for name, text in worded.items() if text}
    if request.relations:
        changes["relations"] = [each if isinstance(each, str) else _redacted(each, clean) for each in request.relations]
    return request.model_copy(update=changes)


def _redacted(triple: Triple, clean: Callable[[str], str]) -> Triple:
    """Only its predicate may tell that the object is a password."""
    lead = f"my {triple.predicate.replace('_', ' ')} is "
    told = clean(lead + triple.object)
    thing = told.removeprefix(lead) if told.startswith(lead) else clean(triple.object)
    ends = {"subject": clean(triple.subject), "object": thing}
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
