"""Scores the answers that need no judge, and reads a judge's verdict. Pure functions."""

import re
import string
from collections.abc import Callable, Sequence

_LETTER = re.compile(r"\(([a-z])\)")
_BARE_LETTER = re.compile(r"\W*([a-z])(?:\W*\Z|[.):]\s)")
_LEAD = re.compile(r"\A\W*(?:(?:the )?(?:final |correct )?answer(?: is\b:?|\W{0,2}:)|label:|verdict\W{0,2}:)")
_LIST_MARK = re.compile(r"\A\s*\d{1,2}[.)](?!\d)")
_ASIDE = re.compile(r"\([^()]*\)")
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = frozenset({"a", "an", "the"})


def _plain(text: str) -> str:
    words = text.lower().translate(_NO_PUNCTUATION).split()
    # An answer of articles alone must not become the empty text, which everything contains.
    return " ".join([word for word in words if word not in _ARTICLES] or words) or text.strip()


def _unled(text: str) -> str:
    return _LEAD.sub("", text.strip().lower()).strip()


def _letter(answer: str, gold: Sequence[str]) -> float:
    """Naming several options, or none, is wrong."""
    text = _unled(answer)
    bare = _BARE_LETTER.match(text)
    return float({*_LETTER.findall(text), *([bare[1]] if bare else [])} == set(gold))


def _contains(answer: str, gold: Sequence[str]) -> float:
    return float(any(_plain(right) in _plain(answer) for right in gold))


def _equals(answer: str, gold: Sequence[str]) -> float:
    return float(_plain(_unled(answer).partition("\n")[0]) in map(_plain, gold))


def _top_five(answer: str, gold: Sequence[str]) -> float:
    lines = [line for line in answer.splitlines() if line.strip()]
    listed = [_LIST_MARK.sub("", line) for line in lines if _LIST_MARK.match(line)] or lines
    named = {_title(line) for line in listed[:5]}
    return sum(_title(film) in named for film in gold) / len(gold)


def _title(film: str) -> str:
    return _plain(_ASIDE.sub("", film).replace("-", " "))


MATCHERS: dict[str, Callable[[str, Sequence[str]], float]] = {
    "letter": _letter,
    "contains": _contains,
    "equals": _equals,
    "top five": _top_five,
}


def read_verdict(reply: str, allowed: Sequence[str]) -> str | None:
    """The one verdict that stands alone as a line or the first sentence. In prose it may be negated, or quoted."""
    parts = [*reply.splitlines(), reply.partition(". ")[0]]
    found = {_unled(part).strip(" \t*_`'\".!#{}") for part in parts} & set(allowed)
    return found.pop() if len(found) == 1 else None
