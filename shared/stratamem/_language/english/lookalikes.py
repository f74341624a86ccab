"""Tells a small word from the acronym, numeral or part of a title that is spelled like it."""

import re

_NUMBERED = "Type|War|Phase|Stage|Part|Grade|Level|Class|Tier|Division|Volume|Chapter|Act|Charles|Elizabeth|James"
_ONE_OF_A_TITLE = re.compile(
    r"(?<=\w )(?:(?:My|Our|Your|We|You)(?= [A-Z][a-z])|(?:(?<= of )|(?<= Is )|(?<= and ))(?:Us|You)\b"
    r"|(?P<after_a_name>Me|Us|You)\b)"
)
_AFTER_A_NAME = re.compile(r"\w [A-Z][a-z]{1,20} $")
_NO_TITLE = re.compile(r"(?<![\w'’])[a-z]{3}")
# What comes before the word, and the word with what follows it.
_SET_APART = [
    (re.compile(f"(?:{before})$"), re.compile(word))
    for before, word in (
        (r"\b(?:in|an|the|for|of|from|with|to|[Mm]y|[Oo]ur|senior|junior) ", r"IT\b"),
        (r"\b(?:at|for|the) ", r"WHO\b"),
        (r"\b(?:an|registered|ICU|ER) ", r"RN\b"),
        (r"\b[A-Z][a-z]{2,20},? ", r"(?:ME|OR|IN|OK|HI|OH)(?: \d{5}| ?[.,;!)]|$| (?:and|with|since|now)\b)"),
        (r"\b(?:have|has|with|and) ", r"ME(?:/CFS|\.|$)"),
        (rf"\w (?:{_NUMBERED}) ", r"I\b(?!['’])"),
        (r"\b(?:type|stage) ", r"I (?:diabet|cancer|hypertens)"),
    )
]
_REACH = 60

LOOKALIKES = frozenset(
    ("i", "it", "who", "rn", "me", "or", "in", "ok", "hi", "oh", "my", "our", "your", "we", "you", "us")
)


def is_no_function_word(text: str, start: int, end: int) -> bool:
    """As in "work in IT", "Portland, OR", "Type I diabetes" and "The Last of Us"."""
    if not start:
        return False
    before = text[max(0, start - _REACH) : start]
    if text[start:end].isupper():
        return any(word.match(text, start) and lead.search(before) for lead, word in _SET_APART)
    # Some people give every word a capital.
    found = _NO_TITLE.search(before) and _ONE_OF_A_TITLE.match(text, start)
    return bool(found and (not found["after_a_name"] or _AFTER_A_NAME.search(before)))
