"""Finds the sentences of neighbouring turns that repeat what is being forgotten, by its distinctive words. Pure."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, takewhile

from stratamem._pipeline.word_overlap import LISTS
from stratamem._store.records import Record
from stratamem._store.sentence_cuts import Span
from stratamem._text.sentences import sentence_spans
from stratamem._text.terms import HAN, content_terms, fold

REACH = 20
"""No turn further away in its session than this is taken for a repeat."""

_HAN = re.compile(f"[{HAN}]")
_ADDRESS = re.compile(LISTS["address"])
_ASSENT = re.compile(LISTS["assent"])
_QUESTION = re.compile(r"[?？]|[吗呢]\W*$")
_NAME_OR_NUMBER = re.compile(r"(?<=[\w,] )[A-Z]\w+|\w*\d\w\w+")
_SHORT_NUMBER = re.compile(
    rf"(?:(?<![a-z])(?P<before>[a-z]{{2,20}}) )?(?<![a-z\d])(?P<number>\d{{2,3}})(?![a-z\d])"
    rf"(?=[ -]?(?P<after>[a-z]+|[{HAN}])?)"
)
# Jieba joins these to a noun of one character, as in 对虾过敏.
_PREPOSITIONS = "对在有"
_ROOT_CHARS = 6
_SHORT_STATEMENT_WORDS = 6
_MIN_RESTATED_WORDS = 2
_COMMON = frozenset(
    term for word in LISTS["common"].split() for term in ([word] if _HAN.match(word) else content_terms(word))
)


def echoes(
    source: Record, statements: Sequence[str], left: str, around: Sequence[Record], *, people: bool
) -> Iterator[tuple[Record, list[Span]]]:
    """`left` is what stays of the turn `source`, and `around` are its neighbours, in order.

    With `people`, what other speakers said back is searched too.
    """
    if not statements:
        return
    place = source.position or 0
    talk = [turn for turn in around if turn.role != "system" and abs((turn.position or 0) - place) <= REACH]
    later = [turn for turn in talk if (turn.position or 0) > place]
    asking = [turn for turn in talk if turn.position == place - 1 and _is_another(turn, source, people)]
    if asking and any(_ASSENT.match(fold(each)) and not _keys(each) for each in _sentences(statements[0])[:1]):
        # A bare "Yes." says what its question does.
        statements = [*statements, *list(filter(_QUESTION.search, _sentences(asking[0].text)))[-1:]]
    following = list(takewhile(_is_person, later))
    replies = {turn.key for turn in takewhile(lambda turn: not _is_person(turn), dropwhile(_is_person, later))}
    matcher = _Matcher(statements, source.speaker, " ".join([left, *(turn.text for turn in following)]))
    for turn in (*asking, *(turn for turn in later if _is_another(turn, source, people))):
        spans = []
        for start, end in sentence_spans(turn.text):
            sentence = fold(turn.text[start:end])
            addresses = bool(_ADDRESS.search(sentence))
            if not _is_person(source):
                # An assistant goes on about its subject, and only what says all of it again is a repeat.
                repeats = matcher.has_all(sentence, _MIN_RESTATED_WORDS)
            elif turn.key in replies:
                repeats = matcher.shares(sentence)
            elif turn in asking and not _is_person(turn):
                repeats = (addresses or bool(_QUESTION.search(sentence))) and matcher.shares(sentence)
            else:
                repeats = addresses and matcher.has_all(sentence)
            if repeats:
                spans.append((start, end))
        if spans:
            yield turn, spans


class _Matcher:
    def __init__(self, statements: Iterable[str], speaker: str | None, left: str) -> None:
        name = _keys(speaker or "")
        sentences = {sentence: _keys(sentence) - name for text in statements for sentence in _sentences(text)}
        self._wholes: defaultdict[str, list[set[str]]] = defaultdict(list)
        self._telling: set[str] = set()
        for sentence, keys in sentences.items():
            if keys:
                self._wholes[min(keys)].append(keys)
            # One word in common with a long sentence is chance, unless it is a name or a number.
            is_short = len(keys) <= _SHORT_STATEMENT_WORDS
            self._telling |= keys if is_short else keys & _keys(" ".join(_NAME_OR_NUMBER.findall(sentence)))
        # A word that the speaker also used in what stays may be the reply's answer to that.
        self._words = set[str]().union(*sentences.values()) - _keys(left)
        said = fold(" ".join(sentences))
        self._said = _found_in(said)
        self._counts = {each["number"] for each in _SHORT_NUMBER.finditer(said) if content_terms(each["after"] or "")}

    def shares(self, sentence: str) -> bool:
        shared = self._found_in(sentence) & self._words
        return len(shared) > 1 or not shared.isdisjoint(self._telling) or self.has_all(sentence)

    def has_all(self, sentence: str, least: int = 1) -> bool:
        found = self._found_in(sentence)
        wholes = (keys for key in found & self._wholes.keys() for keys in self._wholes[key])
        return any(len(keys) >= least and keys <= found for keys in wholes)

    def _found_in(self, sentence: str) -> set[str]:
        uses = [(each["number"], self._is_of_another_thing(each)) for each in _SHORT_NUMBER.finditer(sentence)]
        return _found_in(sentence) - ({number for number, _ in uses} - {number for number, other in uses if not other})

    def _is_of_another_thing(self, found: re.Match[str]) -> bool:
        """Neither "20 minutes" nor "bus 20" repeats "20 mg", but "34 years" repeats "I am 34"."""
        before, after = found["before"] or "", found["after"] or ""
        unit = set(map(_root, content_terms(after))) if found["number"] in self._counts else _keys(after)
        if unit:
            return unit.isdisjoint(self._said)
        return bool(_keys(before) - self._said) and not _ADDRESS.search(found.string)


def _keys(text: str) -> set[str]:
    """The distinctive words. A Chinese character counts only where it is a word of its own."""
    terms = set(content_terms(text))
    parts = {character for term in terms if len(term) > 1 and _HAN.match(term) for character in term}
    words = (term for term in terms - parts - _COMMON if len(term) > 1 or _HAN.match(term))
    return {word[1] if len(word) == 2 and word[0] in _PREPOSITIONS else _root(word) for word in words}


def _found_in(sentence: str) -> set[str]:
    """Every key that the sentence may hold, wherever its Chinese words begin."""
    pieces = (
        sentence[at.start() : at.start() + size] for at in _HAN.finditer(sentence) for size in range(1, _ROOT_CHARS + 1)
    )
    return {*map(_root, content_terms(sentence)), *pieces}


def _root(term: str) -> str:
    """Stems keep "allergic" and "allergy" apart."""
    return term[:_ROOT_CHARS] if term.isalpha() else term


def _sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def _is_person(turn: Record) -> bool:
    return turn.role == "user"


def _is_another(turn: Record, source: Record, people: bool) -> bool:
    return not _is_person(turn) or (people and turn.speaker != source.speaker)
