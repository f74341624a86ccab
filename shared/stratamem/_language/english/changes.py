"""Recognises news that something has changed. However short, it must give a fact, or the old one would stand."""

from stratamem._language.english import words as w
from stratamem._language.english.clauses import Clause
from stratamem._language.english.tokens import lows
from stratamem._language.lexicon import key

_OVER = frozenset(("anymore", "longer"))
_ANEW = frozenset(("now", "again", "instead", "nowadays"))
_MAX_SUBJECT = 6


def tells_of_change(clause: Clause, *, in_chat: bool = False) -> bool:
    """Only `in_chat` is a change in something that is not said to be "my" taken for the speaker's news."""
    subject, rest = lows(clause.subject), lows(clause.rest)
    if subject[0] in w.POINTERS or not w.TASK.isdisjoint(subject) or not w.MODALS.isdisjoint(clause.helpers):
        return False
    said = {*lows(clause.lead), *clause.helpers, *rest[:10]}
    named = any(token.is_content and token.low not in w.VAGUE for token in clause.rest) or any(
        token.period for token in clause.rest
    )
    turned = w.TURNS.occurs([clause.verb.low, *rest[:3]])
    ended = clause.negated and not _OVER.isdisjoint(said)
    if clause.by_speaker:
        acts = clause.verb.low not in w.AUXILIARIES and key(clause.verb.low) not in w.DISCOURSE | w.HEDGES
        whole = (
            named
            or rest[:1] in (["up"], ["married"], ["engaged"], ["together"])
            or (not rest and clause.verb.low != "stopped")
        )
        return w.TASK.isdisjoint(rest[:3]) and ((turned and whole) or (ended and (named or acts)))
    if len(subject) > _MAX_SUBJECT or not any(token.is_content for token in clause.subject):
        return False
    personal = subject[0] in ("my", "our") or not w.OWN_WORLD.isdisjoint(map(key, subject))
    a_name = all(token.is_capitalised for token in clause.subject) and not w.is_gerund(subject[0])
    if turned:
        return personal or (a_name and in_chat and not is_history(clause))
    if not in_chat and subject[0] not in ("my", "our"):
        return False
    marked = ended or not _ANEW.isdisjoint(said) or "new" in subject or "not" in rest[1:6] or "actually" in said
    concerns_me = a_name and not w.FIRST_PERSON.isdisjoint(rest)
    return marked and (personal or concerns_me) and (named or subject[0] == "my")


def is_history(clause: Clause) -> bool:
    """A stranger's name with a year is more likely trivia than news."""
    return any(token.period and token.period.year_known and not token.period.relative for token in clause.rest) or any(
        len(token.low) == 4 and token.low.isdigit() for token in clause.rest[-1:] if lows(clause.rest[-2:-1]) == ["in"]
    )
