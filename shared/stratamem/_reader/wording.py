"""Words a fact. It keeps the speaker's words: in the third person where that is safe, and otherwise as a quotation."""

import re
from collections.abc import Sequence

from stratamem._reader.spans import Statement
from stratamem._reader.third_person import third_person
from stratamem._text.dates import Period
from stratamem._text.scripts import is_chinese

_KANA = re.compile("[\u3041-\u30ff]")
_STOPS = ".!。！ "
_MAX_QUESTION_CHARS = 160


def in_chinese(text: str) -> bool:
    return is_chinese(text) and not _KANA.search(text)


def name_of(speaker: str | None, text: str, *, assistant: bool = False) -> str:
    return speaker or (("助手", "用户") if in_chinese(text) else ("Assistant", "User"))[not assistant]


def as_user(text: str, speaker: str | None) -> str:
    """The model takes any other name for someone whom the speaker tells of."""
    return re.sub(rf"^{re.escape(speaker)}(?![a-z])", name_of(None, text), text) if speaker else text


def judged_words(statement: Statement, question: str) -> str:
    """What the judge reads: its own words, after those that it leans on."""
    lead = f"{statement.words(statement.lead)}{' ' if statement.joins else ': '}" if statement.lead else ""
    return f"{question} {lead}{statement.words().rstrip(_STOPS)}".strip()


def fact_text(statement: Statement, name: str, question: str, periods: Sequence[Period], *, assistant: bool) -> str:
    """`periods` count from the start of its own words. A relative one is followed by its date."""
    own = statement.words()
    chinese = in_chinese(statement.passage)
    for period in reversed([period for period in periods if period.relative]):
        own = own[: period.end] + (f"（{period.label}）" if chinese else f" ({period.label})") + own[period.end :]
    own = " ".join(own.split()).rstrip(_STOPS)
    lead = " ".join(statement.words(statement.lead).split()) if statement.lead else ""
    space, stop = ("", "。") if chinese else (" ", ".")
    if not (assistant or question) and (statement.joins or not lead):
        turned = third_person(f"{lead}{space}{own}".strip(), name)
        if turned:
            return turned + stop
    if statement.lead:
        gap = statement.passage[statement.lead[1] : statement.span[0]]
        own = f"{lead}{f'{space}…{space}' if any(map(str.isalnum, gap)) else gap.replace(chr(10), ' ')}{own}"
    if len(question := " ".join(question.split())) > _MAX_QUESTION_CHARS:
        question = "…" + question[-_MAX_QUESTION_CHARS:]
    if chinese:
        return f"{name}回应“{question}”时说：“{own}”" if question else f"{name}说：“{own}”"
    return f'{name} replied to "{question}": "{own}"' if question else f'{name} said: "{own}"'
