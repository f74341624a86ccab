"""Marks the words of an English sentence without parsing it, so that a fragment tells as much as a clause."""

from collections.abc import Iterator
from datetime import UTC, datetime

from stratamem._language.english import words as w
from stratamem._language.english.phrases import keys
from stratamem._language.english.signals import DENIALS, mark_signals
from stratamem._language.english.tokens import Token, lows, tokenize
from stratamem._language.lexicon import BEINGS, CHANGE_WORDS, key
from stratamem._language.marks import Mark, Marked
from stratamem._text.word_lists import GIVEN_NAMES

_ANY_DAY = datetime(2024, 1, 1, tzinfo=UTC)  # dates are only told from other words
_BREAKS = frozenset((",", ";", ":", "—", "–", "-", "(", "but", "so", "because", "though", "although", "which"))
_NARROWS = frozenset(("for", "at", "on", "in", "when", "during", "after", "before"))


def mark(sentence: str) -> list[Marked]:
    tokens = [part for token in tokenize(sentence, _ANY_DAY) for part in _parts(token)]
    clauses = list(_clauses(tokens))
    found: list[Marked] = []
    carried = 0
    for clause in clauses:
        marks = _of_words(clause)
        whole = mark_signals(clause, marks)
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
    if token.low in DENIALS or token.low in w.PREPOSITIONS:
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
        denied = low in DENIALS or (denied and low != "and")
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
