"""Marks the words of an English sentence without parsing it, so that a fragment tells as much as a clause."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import pairwise

from stratamem._language.english import words as w
from stratamem._language.english.endings import Wordings, is_for_good
from stratamem._language.english.phrases import keys
from stratamem._language.english.tokens import Token, lows, tokenize
from stratamem._language.lexicon import BEINGS, CHANGE_WORDS, GIVEN_NAMES, key
from stratamem._language.marks import Mark, Marked

_ANY_DAY = datetime(2024, 1, 1, tzinfo=UTC)  # dates are only told from other words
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
_BREAKS = frozenset((",", ";", ":", "—", "–", "-", "(", "but", "so", "because", "though", "although", "which"))
_BEFORE_THE_OLD = {("instead", "of"), ("rather", "than"), ("no", "more"), ("no", "longer")}
_BEFORE_THE_OLD |= {("place", "of"), ("over", "from"), ("away", "from"), ("not", "need"), ("no", "need")}
_NARROWS = frozenset(("for", "at", "on", "in", "when", "during", "after", "before"))
_STOPS_A_THING = frozenset(("to", "for", "with", "and", "as", "since", "after", "when", "into", "by"))
_DENIALS = w.NEGATIONS | {"without", "zero", "none", "nothing"}


def mark(sentence: str) -> list[Marked]:
    tokens = [part for token in tokenize(sentence, _ANY_DAY) for part in _parts(token)]
    clauses = list(_clauses(tokens))
    found: list[Marked] = []
    carried = 0
    for clause in clauses:
        marks = _of_words(clause)
        whole = _of_clause(clause, marks)
        first = clause[0].low
        if first in w.QUESTION_WORDS | w.AUXILIARIES - {"have", "had"} and sentence.rstrip().endswith("?"):
            whole |= Mark.QUESTION
        if first in ("he", "she") or key(first) in w.VERB_KEYS or w.is_past(first):
            whole |= carried  # it goes on with the subject, or the doubt, of the clause before
        carried = whole & (Mark.OTHERS | Mark.UNREAL | Mark.LONG_AGO)
        for token, own in zip(clause, marks, strict=True):
            found += [(word, own | whole) for word in _keys(token, own)]
    return found


def _parts(token: Token) -> list[Token]:
    """A date as it was said, since "Thursday" may stand for every Thursday, and "ex-" as a word."""
    if token.low.startswith("ex-"):
        return [token._replace(text="ex", low="ex"), token._replace(text=token.text[3:], low=token.low[3:])]
    if not token.period:
        return [token]
    return [Token(word, word.lower(), token.start, token.end) for word in token.text.replace(",", "").split()]


def _keys(token: Token, marks: int) -> tuple[str, ...]:
    if token.low in _DENIALS or token.low in w.PREPOSITIONS:
        return ()
    kept = marks & Mark.SIGNAL or (
        token.low.endswith("ly") and key(token.low) in CHANGE_WORDS["frequencies"] | {"remot"}
    )
    return keys([token]) or ((key(token.low),) if kept else ())


def _clauses(tokens: list[Token]) -> Iterator[list[Token]]:
    clause: list[Token] = []
    for index, token in enumerate(tokens):
        following = lows(tokens[index + 1 : index + 4])
        opens = bool(following) and (following[0] in ("i", "we", "it", "he", "she", "they") or w.is_past(following[0]))
        joins = token.low == "and" and (opens or not w.AUXILIARIES.isdisjoint(following))
        if token.low in _BREAKS or (joins and any(map(_is_verb, clause))) or (token.low in ("since", "as") and opens):
            yield from [clause] if clause else []
            clause = []
        elif token.low[0] in "$€£" and lows(clause[-1:]) == ["by"]:
            continue  # a difference, and no new amount
        elif token.is_word:
            clause.append(token)
    yield from [clause] if clause else []


def _is_verb(token: Token) -> bool:
    return token.low in w.AUXILIARIES or w.is_participle(token.low) or key(token.low) in w.VERB_KEYS


def _of_words(clause: list[Token]) -> list[int]:
    marks = [0] * len(clause)
    verb = _verb_position(clause)
    denied = narrowed = False
    for index, token in enumerate(clause):
        low = token.low
        denied = low in _DENIALS or (denied and low != "and")
        narrowed = (low in _NARROWS and any(t.is_content for t in clause[verb + 1 : index])) or (
            narrowed and low != "to"
        )
        word = key(low)
        is_name = token.is_content and not token.text.islower() and token.text[0].isalpha()
        if (
            is_name
            and (token.start or not _is_verb(token))
            and word not in CHANGE_WORDS["days"] | CHANGE_WORDS["months"]
        ):
            marks[index] |= Mark.NAME
        marks[index] |= (
            Mark.DENIED * denied | Mark.PURPOSE * narrowed | Mark.PERSON * (word in BEINGS or _is_given_name(token))
        )
        marks[index] |= Mark.SUBJECT * (index < verb) | Mark.VERB * (index == verb)
        is_a_verb = low.endswith("s") and word in w.VERB_KEYS
        if (
            index
            and verb not in (index, index - 1)
            and not is_a_verb
            and _is_noun(token)
            and _is_noun(clause[index - 1])
        ):
            marks[index - 1] |= Mark.MODIFIER
            marks[index] |= Mark.MODIFIED
    return marks


def _is_given_name(token: Token) -> bool:
    return token.low in GIVEN_NAMES and token.is_capitalised


def _is_noun(token: Token) -> bool:
    plain = token.is_content and token.low[0].isalpha() and len(token.low) > 1 and not w.is_past(token.low)
    return plain and key(token.low) not in CHANGE_WORDS["light"] and token.low not in w.VAGUE


def _verb_position(clause: list[Token]) -> int:
    for index, token in enumerate(clause):
        before = clause[index - 1].low if index else ""
        after_a_pronoun = before in ("i", "we", "they", "he", "she") and token.is_content
        if after_a_pronoun or (
            _is_verb(token) and before not in w.DETERMINERS and not (index and token.is_capitalised)
        ):
            later = (i for i in range(index, len(clause)) if clause[i].low not in w.AUXILIARIES | w.NEGATIONS)
            main = next((i for i in later if not w.is_adverb(clause[i].low)), index)
            return main if _is_verb(clause[main]) or w.is_gerund(clause[main].low) else index
    return -1


def _of_clause(clause: list[Token], marks: list[int]) -> int:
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
        elif word in _DENIALS and (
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
    happened = whole & Mark.PAST or not _DENIALS.isdisjoint(words)
    if happened and _DATED.occurs(clause) and not whole & (Mark.ENDING | Mark.SWITCH | Mark.BEGAN | Mark.NOW):
        whole |= Mark.BRIEF
    return whole | Mark.LONG_AGO * (("used", "to") in pairwise(words) and w.BE.isdisjoint(words))


def _of_verb(clause: list[Token], marks: list[int], index: int) -> int:
    words = lows(clause)
    before = [word for word in words[:index] if not w.is_adverb(word)][-2:]
    if before[-1:] and key(before[-1]) in ("be", "get"):
        if (length := _ENDED_STATE.match(clause, index)) and index + length < len(words):
            return _ends(marks, range(index, index + length), _thing(words, index + length))
        if length := _ENDED_PASSIVE.match(clause, index):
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
