"""Finds the words by which an English clause tells of a change, and marks what they end."""

from itertools import pairwise

from stratamem._language.english import words as w
from stratamem._language.english.endings import Wordings, is_for_good
from stratamem._language.english.tokens import Token, lows
from stratamem._language.lexicon import CHANGE_WORDS, key
from stratamem._language.marks import Mark

_ENDING = Wordings("ending")
_ENDED_STATE = Wordings("ended_state")
_ENDED_SUBJECT = Wordings("ended_subject")
_ENDED_PASSIVE = Wordings("ended_passive")
_EXCHANGING = Wordings("exchanging")
_SWITCHING = Wordings("switching")
_BEGINNING = Wordings("beginning")
_ANYWHERE = {
    Mark.SWITCH: Wordings("switching_phrases"),
    Mark.NOW: Wordings("now"),
    Mark.UNREAL: Wordings("unreal"),
    Mark.BRIEF: Wordings("brief"),
    Mark.BESIDE: Wordings("besides"),
    Mark.LONG_AGO: Wordings("long_ago"),
}
_DATED = Wordings("dated")
_WEAK_ENDING = Wordings("weak_ending")
_BEFORE_THE_OLD = {("instead", "of"), ("rather", "than"), ("no", "more"), ("no", "longer")}
_BEFORE_THE_OLD |= {("place", "of"), ("over", "from"), ("away", "from"), ("not", "need"), ("no", "need")}
_STOPS_A_THING = frozenset(("to", "for", "with", "and", "as", "since", "after", "when", "into", "by"))
DENIALS = w.NEGATIONS | {"without", "zero", "none", "nothing"}


def mark_signals(clause: list[Token], marks: list[int]) -> int:
    """What holds for the whole clause. The words that say so, and what they end, are marked on the way."""
    whole, words = 0, lows(clause)
    for index, word in enumerate(words):
        for each, wordings in _ANYWHERE.items():
            if length := wordings.match(clause, index):
                whole |= each
                _add(marks, range(index, index + length), Mark.SIGNAL)
        if tuple(words[index : index + 2]) in _BEFORE_THE_OLD:
            whole |= _ends(marks, range(index, index + 2), _thing(words, index + 2))
        elif (word in ("former", "ex") and words[index - 1] not in w.POSSESSIVES) or (
            word in ("last", "final") and _is_own_last(words, index)
        ):
            whole |= _ends(marks, range(index, index + 1), _thing(words, index + 1))
        elif word in DENIALS and (
            "anymore" in words[index:] or words[-2:] == ["any", "more"] or _is_long(words[index:])
        ):
            whole |= _ends(marks, range(0), range(index + 1, len(words)))
        elif word == "not" and index + 3 >= len(words) and (not index or clause[index - 1].is_content):
            _add(marks, range(index + 1, len(words)), Mark.OVER)  # "Tuesday, not Monday"
        elif not marks[index] & Mark.DENIED and (index == 0 or words[index - 1] not in w.DETERMINERS):
            whole |= _of_verb(clause, marks, index)
    subject = [mark for mark in marks if mark & Mark.SUBJECT and not mark & Mark.MODIFIER]
    if (any(mark & Mark.PERSON for mark in subject) and {"i", "we"}.isdisjoint(words[: len(subject)])) or words[0] in (
        "he",
        "she",
    ):
        whole |= Mark.OTHERS
    whole |= Mark.MINE * (not w.FIRST_PERSON.isdisjoint(words[max(len(subject), 1) + 1 :]))
    if any(w.is_past(word) and mark & Mark.VERB for word, mark in zip(words, marks, strict=True)):
        whole |= Mark.PAST
    else:
        whole &= ~Mark.LONG_AGO  # "back in Leeds"
    happened = whole & Mark.PAST or not DENIALS.isdisjoint(words)
    if happened and _DATED.occurs(clause) and not whole & (Mark.ENDING | Mark.SWITCH | Mark.BEGAN | Mark.NOW):
        whole |= Mark.BRIEF
    return whole | Mark.LONG_AGO * (("used", "to") in pairwise(words) and w.BE.isdisjoint(words))


def _of_verb(clause: list[Token], marks: list[int], index: int) -> int:
    words = lows(clause)
    before = [word for word in words[:index] if not w.is_adverb(word)][-2:]
    if before[-1:] and key(before[-1]) in ("be", "get"):
        if (length := _ENDED_STATE.match(clause, index)) and index + length < len(words):
            return _ends(marks, range(index, index + length), _thing(words, index + length))
        if (length := _ENDED_PASSIVE.match(clause, index)) and not _has_object(clause[index + length :]):
            return _ends(marks, range(index, index + length), range(index))
    ordered = (
        not before or before[-1] in ("please", "can") or before in (["had", "to"], ["decided", "to"], ["me", "to"])
    )
    if not (ordered or w.is_participle(words[index]) or words[index] in ("shut", "wound")):
        return 0
    found = 0
    exchanges = 0 if _WEAK_ENDING.match(clause, index) else _EXCHANGING.match(clause, index)
    if length := _SWITCHING.match(clause, index) or exchanges:
        found |= Mark.SWITCH * bool(_SWITCHING.match(clause, index) or not {"for", "with"}.isdisjoint(words[index:]))
        marks[index] |= Mark.SIGNAL
        if "from" in words[index:]:
            _add(marks, _thing(words, words.index("from", index) + 1), Mark.OVER)
        elif found and exchanges:
            found |= _ends(marks, range(0), _thing(words, index + length))
        elif found and not {"to", "into"}.isdisjoint(words[index + 2 :]) and words[index + 1] != "to":
            _add(marks, _thing(words, index + 1), Mark.CHANGED)
    if inside := _ENDING.around(clause, index):
        end = index + 1 + len(inside)
        found |= _ends(marks, range(index, index + 1), range(index + 1, end))
        _add(marks, _thing(words, end + 1) if words[end] == "off" else range(0), Mark.OVER)
    elif (length := _ENDED_SUBJECT.match(clause, index)) and not _has_object(clause[index + length :]):
        found |= _ends(marks, range(index, index + length), range(index))
    elif index and _ENDING.match(clause, index) and words[index + 1 : index + 2] in (["me"], ["us"]):
        found |= _ends(marks, range(index, index + 1), range(index))  # "the agency dropped me"
    elif length := _ENDING.match(clause, index):
        thing = _thing(words, index + length)
        if _WEAK_ENDING.match(clause, index) < length or _is_for_good(clause, index, thing):
            found |= _ends(marks, range(index, index + length), thing)
    elif words[index] in ("gave", "given", "handed", "sent") and "to" in words[index + 2 :]:
        if words[index + 1] in ("my", "our", "the"):
            found |= _ends(marks, range(index, index + 1), _thing(words, index + 1))
    elif words[index] in ("bye", "goodbye", "rip"):
        found |= _ends(marks, range(index, index + 1), _thing(words, index + 1))
    return found or Mark.BEGAN * bool((_BEGINNING.match(clause, index) and not ordered) or words[index] == "new")


def _is_for_good(clause: list[Token], verb: int, thing: range) -> bool:
    """Not of "two people left my team", "left the gym at 7" or "lost my key on the bus"."""
    words = lows(clause)
    if {"i", "we"}.isdisjoint(words[:verb]) and any(token.is_content for token in clause[:verb]):
        return False
    for index, (word, following) in enumerate(pairwise(words[verb:]), verb):
        if word in ("at", "on", "in", "for") and key(words[verb]) in ("leav", "drop", "return"):
            is_a_trip = word == "for" and following in ("a", "an", "the", "work")
            return (
                is_for_good(clause[thing.start : index], clause[index:])
                and not is_a_trip
                and "for" not in words[index + 1 :]
            )
        if (
            word in ("at", "on", "in")
            and (following == "the" or following[0].isdigit())
            and key(words[verb]) != "close"
        ):
            return key(words[index - 1]) in CHANGE_WORDS["commitments"]
    return key(words[verb]) not in ("leav", "drop") or is_for_good(clause[thing.start : thing.stop], [])


def _is_own_last(words: list[str], index: int) -> bool:
    """ "Made my last payment" ends the payments. "My last name" and "in my last job" end nothing."""
    owned = "my" in words[max(0, index - 2) : index] and "name" not in words[index:]
    return owned and any(w.is_past(word) for word in words[max(0, index - 3) : index])


def _is_long(words: list[str]) -> bool:
    """ "Since March", "in months"."""
    return "since" in words or (
        words[-1] in ("weeks", "months", "years", "ages") and not {"in", "for"}.isdisjoint(words)
    )


def _has_object(rest: list[Token]) -> bool:
    return bool(rest) and (
        rest[0].low in (w.DETERMINERS | {"me", "us", "them", "it"}) - {"this"}
        or (rest[0].is_content and rest[0].low != "last")
    )


def _thing(words: list[str], start: int) -> range:
    skip = 2 if start < len(words) and w.is_gerund(words[start]) else 1  # "going to the gym"
    end = next((index for index in range(start + skip, len(words)) if words[index] in _STOPS_A_THING), len(words))
    return range(start, min(end, start + 7))


def _ends(marks: list[int], signal: range, over: range) -> int:
    _add(marks, signal, Mark.SIGNAL)
    _add(marks, over, Mark.OVER)
    return Mark.ENDING


def _add(marks: list[int], positions: range, mark: int) -> None:
    for index in positions:
        marks[index] |= mark
