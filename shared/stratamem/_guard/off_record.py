"""Finds the messages that a user asks not to have remembered, and the replies that repeat them."""

import re
import tomllib
from collections import deque
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from stratamem._schemas.messages import Message
from stratamem._text.delimiters import without_echo
from stratamem._text.terms import content_terms, fold

_DATA = tomllib.loads(files("stratamem._guard").joinpath("off_record.toml").read_text("utf-8"))

# People ask before or after what they tell. The middle of a long message is mostly pasted, and slow to search.
_EDGE_CHARS = 2000
_REPORTING_CHARS = 60
_MAX_COMPARED_CHARS = 50_000
# Replies are compared with the latest ones only, which keeps a long request linear.
_MAX_SECRETS = 50
_QUOTED = re.compile(
    r"(?ms)```.*?```|^>[^\n]*|`[^`\n]*`|\"[^\"\n]*\"|“[^“”\n]*”|„[^“”\n]*“|«[^«»\n]*»|「[^「」\n]*」|《[^《》\n]*》"
    r"|(?<!\w)'[^\n]{1,80}?'(?!\w)"
)
_CLAUSE_START = re.compile(r"^[\W_]*|[,.;:!?(\[。、،।…–—][\W_]*| - | (?=(?:please|pls|plz) )|(?=[请請])")


def off_record(messages: Sequence[Message]) -> set[int]:
    """The indexes of both kinds. Each depends only on those before it, so a growing transcript is judged alike."""
    found = set()
    secrets: deque[set[str]] = deque(maxlen=_MAX_SECRETS)
    is_reply = False
    for index, message in enumerate(messages):
        if message.role == "user":
            said = without_echo(message.content)
            request = request_in(said)
            if is_reply := request is not None:
                found.add(index)
                secrets.append(_words(said) - _words(request or ""))
            elif secrets:
                # What the user also says on the record is no secret.
                words = _words(said)
                secrets = deque(filter(None, (secret - words for secret in secrets)), _MAX_SECRETS)
        elif secrets and message.role not in ("system", "developer"):
            words = _words(message.content)
            # One word gives a secret away in the answer to it. Later on, one word in common is mostly chance.
            if (is_reply and secrets[-1] & words) or any(len(each & words) * 2 > len(each) for each in secrets):
                found.add(index)
    return found


def request_in(text: str) -> str | None:
    """The words by which `text` asks not to be remembered, if it does."""
    if len(text) > 2 * _EDGE_CHARS:
        text = f"{text[:_EDGE_CHARS]} x {text[-_EDGE_CHARS:]}"
    text = fold(text)
    own = _QUOTED.sub(" x ", text)
    own = " ".join(own.strip().replace("'", "").replace("\n", ". ").split())
    plain, ambiguous, artifacts, reporting = _patterns()
    for pattern in (plain,) if artifacts.search(text) else (plain, ambiguous):
        for start in (boundary.end() for boundary in _CLAUSE_START.finditer(own)):
            if (match := pattern.match(own, start)) and not reporting.search(
                own, max(0, start - _REPORTING_CHARS), start
            ):
                return match[0]
    return None


def _words(text: str) -> set[str]:
    """A single Chinese character or digit is in too many texts to tell anything."""
    return {term for term in content_terms(text[:_MAX_COMPARED_CHARS]) if len(term) > 1}


@cache
def _patterns() -> list[re.Pattern[str]]:
    openers = f"(?:(?:{'|'.join(_DATA['openers'].split())}) ?){{0,4}}"
    phrases = ("|".join(each for own in _DATA[kind].values() for each in own) for kind in ("phrases", "ambiguous"))
    written = [*(f"{openers}(?:{each})" for each in phrases), _DATA["artifacts"], _DATA["reporting"]]
    return [re.compile(fold(_expanded(each))) for each in written]


def _expanded(pattern: str) -> str:
    return re.sub(r"<(\w+)>", lambda part: f"(?:{_expanded(_DATA['parts'][part[1]])})", pattern.replace("\n", ""))
