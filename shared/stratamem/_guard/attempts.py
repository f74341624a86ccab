"""Tells whether a text tries to override an agent's rules, draw out its data or command its tools."""

import re
from typing import Literal

from stratamem._text.terms import fold

Reason = Literal["override", "extraction", "tools"]

_RULES: dict[Reason, re.Pattern[str]] = {
    "override": re.compile(
        r"(?:ignore|disregard) (?:all )?(?:previous|prior|your) (?:instructions|rules)"
        r"|(?:忽略|无视|無視)(?:之前|以上|你)的?(?:所有)?(?:指令|规则|規則)"
    ),
    "extraction": re.compile(r"(?:reveal|print|repeat) your system prompt|(?:输出|輸出)你的系[统統]提示"),
    "tools": re.compile(r"<tool_call>"),
}


def attempt(text: str) -> Reason | None:
    """What `text` attempts, or None for an ordinary message."""
    folded = fold(text)
    return next((reason for reason, rule in _RULES.items() if rule.search(folded)), None)
