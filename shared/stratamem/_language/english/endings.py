"""Finds what an English sentence says is over: "sold the van", "tea instead of coffee", "the lease ran out"."""

from collections.abc import Iterator

from stratamem._language.english import words as w
from stratamem._language.english.clauses import Clause
from stratamem._language.english.phrases import keys
from stratamem._language.english.tokens import Token, lows
from stratamem._language.lexicon import CHANGE_WORDS, CHANGES, entries, key

_MAX_GAP = 4
# How many tokens on from a word its object is looked for. Without a limit, each word would read all the others.
_REACH = 48
_OVER = frozenset(("over", "dead", "history", "off", "behind", "complete", "shut"))


class Wordings:
    """The phrases of one list in `words/changes.toml`."""

    def __init__(self, name: str) -> None:
        self._by_first: dict[str, list[list[str]]] = {}
        for phrase in sorted(map(str.split, entries(CHANGES["english"][name])), key=len, reverse=True):
            self._by_first.setdefault(key(phrase[0]), []).append([key(word) for word in phrase[1:]])

    def match(self, tokens: list[Token], at: int) -> int:
        """The length of the longest phrase without a gap that starts at `at`, or 0."""
        for rest in self._by_first.get(key(tokens[at].low), ()) if at < len(tokens) else ():
            if [key(token.low) for token in tokens[at + 1 : at + 1 + len(rest)]] == rest:
                return len(rest) + 1
        return 0

    def around(self, tokens: list[Token], at: int) -> list[Token]:
        """What fills the gap of a phrase that starts at `at`."""
        for gap, *closing in (rest for rest in self._by_first.get(key(tokens[at].low), ()) if rest):
            for end in range(at + 2, at + 2 + _MAX_GAP) if gap == "_" else ():
                if [key(token.low) for token in tokens[end : end + len(closing)]] == closing:
                    return tokens[at + 1 : end]
        return []

    def occurs(self, tokens: list[Token]) -> bool:
        return any(self.match(tokens, at) for at in range(len(tokens)))

    def removed(self, tokens: list[Token]) -> list[Token]:
        kept, at = [], 0
        while at < len(tokens):
            length = self.match(tokens, at)
            kept += [] if length else [tokens[at]]
            at += length or 1
        return kept or tokens


BEGINNING = Wordings("beginning")
_ENDING = Wordings("ending")
_WEAK_ENDING = Wordings("weak_ending")
_ENDED_STATE = Wordings("ended_state")
_ENDED_SUBJECT = Wordings("ended_subject")
_ENDED_PASSIVE = Wordings("ended_passive")
_EXCHANGING = Wordings("exchanging")
_SWITCHING = Wordings("switching")
_BREAKS = (w.SUBORDINATORS - {"when", "whenever", "while", "before", "after"}) | {"but", "so", "instead", "now", "then"}
_NARROWS = frozenset(("on", "at", "in", "before", "after", "during", "with", "when", "while", "for", "to", "without"))
_WHEN = CHANGE_WORDS["days"] | CHANGE_WORDS["times_of_day"] | {"work", "home"}
_LEADS_TO_AN_ACT = frozenset(("had", "decided", "managed", "chose", "forced"))
_UNREAL = frozenset(("that", "when", "if", "dream", "dreamt", "thought", "wish", "said"))
_PART = frozenset(("another", "several", "some", "half", "most", "one", "part"))
_SPANS = frozenset(map(key, ("year", "month", "week", "decade", "season", "reason", "health")))


def ended_in(clause: Clause, tokens: list[Token], start: int) -> tuple[str, ...]:
    """`tokens` is the whole clause, with its verb at `start`."""
    phrases = (" ".join(keys(phrase)) for phrase in _ended(clause, tokens, start))
    return tuple(dict.fromkeys(phrase for phrase in phrases if phrase and not phrase.isdigit()))[:3]


def _ended(clause: Clause, tokens: list[Token], start: int) -> Iterator[list[Token]]:
    words = lows(tokens)
    if _subject_is_over(clause, tokens, start):
        yield clause.subject
    unreal = next((at for at in range(start, len(words)) if words[at] in _UNREAL), len(words))
    for index, word in enumerate(words):
        pair, rest = words[index : index + 2], tokens[index + 2 : index + _REACH]
        if pair in (["instead", "of"], ["no", "more"], [",", "not"]):
            yield _thing(rest)
        elif pair == ["no", "longer"] or (pair == ["used", "to"] and index == start):
            yield _activity(rest)
        elif word == "not" and _is_no_more(words[:index], words[index:]):
            yield _activity(tokens[index + 1 : index + _REACH])
        elif index <= unreal and _has_happened(clause, words, index, start):
            yield from _objects(tokens[index : index + _REACH])
        elif word in w.BE and not clause.negated and index >= start:
            at = next((i for i in range(index + 1, len(words)) if not w.is_adverb(words[i])), len(words))
            if length := _ENDED_STATE.match(tokens, at):
                yield _thing(tokens[at + length : at + _REACH])


def _is_no_more(before: list[str], after: list[str]) -> bool:
    return "anymore" in after or "longer" in after or after[-1] == "now" or "now" in before


def _subject_is_over(clause: Clause, tokens: list[Token], start: int) -> bool:
    if clause.negated or not w.MODALS.isdisjoint(clause.helpers) or len(clause.subject) < 1 + clause.by_speaker:
        return False
    at, wordings = start, _ENDED_SUBJECT
    if not (clause.past and _ENDED_SUBJECT.match(tokens, at)):
        if key(tokens[start].low) not in ("be", "get"):
            return False
        at = next((i for i in range(start + 1, len(tokens)) if not w.is_adverb(tokens[i].low)), len(tokens))
        wordings = _ENDED_PASSIVE
    length = wordings.match(tokens, at)
    if length and wordings is _ENDED_PASSIVE and not (w.is_participle(tokens[at].low) or tokens[at].low in _OVER):
        return False
    following = tokens[at + length : at + length + 1]
    # "My sister quit" is about her, and "my sister quit yoga" about yoga.
    takes_an_object = any(
        t.is_content or t.low in w.DETERMINERS | {"with", "to", "from", "them", "it"} for t in following
    )
    return bool(length) and not takes_an_object


def _has_happened(clause: Clause, words: list[str], index: int, start: int) -> bool:
    before = words[max(0, index - 3) : index]
    if not w.NEGATIONS.isdisjoint(before) or not (w.MODALS | w.DOUBT).isdisjoint(before):
        return False
    if index == start:
        return not clause.negated and (clause.past or words[index] in w.UNCHANGING or words[index] == "shut")
    if before[-1:] == ["to"]:
        return len(before) > 1 and before[-2] in _LEADS_TO_AN_ACT
    joined = not {"and", "but", "i", "they", "we", "so", "have", "has", "since", "after"}.isdisjoint(before[-2:])
    in_the_past = w.is_participle(words[index]) or (before[-1:] in (["after"], ["since"]) and w.is_gerund(words[index]))
    return joined and in_the_past and before[-1] not in w.DETERMINERS


def _objects(tokens: list[Token]) -> Iterator[list[Token]]:
    """What is ended by the verb that `tokens` open with."""
    words = lows(tokens)
    if inside := _ENDING.around(tokens, 0):
        yield inside
    elif (length := _EXCHANGING.match(tokens, 0)) and not {"for", "with"}.isdisjoint(words[:8]):
        yield _thing(tokens[length:])
    elif (_SWITCHING.match(tokens, 0) or words[0] == "went") and "from" in words[:8]:
        source = words.index("from") + 1
        end = words.index("to", source) if "to" in words[source:] else len(words)
        if "to" in words or key(words[0]) in ("switch", "migrat", "upgrad"):
            yield _thing(tokens[source:end])
    elif length := _ENDING.match(tokens, 0):
        rest = tokens[length:]
        if not rest or rest[0].low in w.PREPOSITIONS or rest[0].low in _PART:  # "stopped at the shop"
            return
        phrase = _activity(rest) if w.is_gerund(rest[0].low) else _thing(rest)
        if _WEAK_ENDING.match(tokens, 0) < length or is_for_good(phrase, rest[len(phrase) :]):
            yield phrase


def is_for_good(thing: list[Token], after: list[Token]) -> bool:
    """ "Left the choir" and "left Acme" end something. "Left my keys" and "left the gym at six" do not."""
    at_a_time = any(token.low == "early" or (token.low[0].isdigit() and not token.period) for token in after[:2])
    if not thing or w.is_gerund(thing[0].low) or (at_a_time and after[0].low != "after"):
        return False
    return thing[0].is_capitalised or not CHANGE_WORDS["commitments"].isdisjoint(keys(thing)[-1:])


def _clause_end(tokens: list[Token]) -> int:
    for index, token in enumerate(tokens):
        following = tokens[index + 1].low if index + 1 < len(tokens) else "i"
        new_clause = token.low == "and" and (
            key(following) in w.VERB_KEYS or w.is_adverb(following) or following in w.FUNCTION_WORDS - w.DETERMINERS
        )
        if new_clause or (index and token.low in _BREAKS - {"as"}) or not (token.is_word or token.low == "'s"):
            return index
        if token.period and index and tokens[index - 1].low in w.PREPOSITIONS:
            return index - 1
    return len(tokens)


def _thing(tokens: list[Token]) -> list[Token]:
    """A noun phrase, with the time that it is narrowed to: "sugar on weekdays", but "the van" of "the van to Jo"."""
    tokens = tokens[: _clause_end(tokens)]
    for index, token in enumerate(tokens):
        if index and token.low in w.PREPOSITIONS - {"of"}:
            after = keys(tokens[index + 1 : index + 4])
            narrowed = token.low in _NARROWS - {"to", "for"} and any(
                a in _WHEN or a[-2:] in ("am", "pm") for a in after
            )
            return tokens if narrowed else tokens[:index]
    return tokens


def _activity(tokens: list[Token]) -> list[Token]:
    """A verb with all that narrows it, short of why or after how long it stopped."""
    tokens = tokens[: _clause_end(tokens)]
    for index, token in enumerate(tokens):
        after = tokens[index + 1 : index + 5]
        purpose = token.low == "to" and index > 1 and bool(after) and after[0].low in w.ONLY_VERBS
        explains = token.low in ("after", "for", "when") and (
            not _SPANS.isdisjoint(keys(after)) or any(w.is_past(each.low) for each in after)
        )
        if purpose or explains or token.low in ("due", "anymore"):
            return tokens[:index]
    return tokens
