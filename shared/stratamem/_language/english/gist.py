"""Reads a sentence's words, and what it says is over or new, whatever it is about."""

from stratamem._language.claims import ChangeFeatures, News
from stratamem._language.english import words as w
from stratamem._language.english.clauses import Clause
from stratamem._language.english.endings import BEGINNING, Wordings, ended_in
from stratamem._language.english.phrases import keys
from stratamem._language.english.tokens import Token, lows
from stratamem._language.lexicon import BEINGS, CHANGE_WORDS, key

_SWITCHING = Wordings("switching")
_SWITCHING_PHRASES = Wordings("switching_phrases")
_NOW = Wordings("now")
_BESIDES = Wordings("besides")
_LONG_AGO = Wordings("long_ago")
_IDIOMS = Wordings("idioms")
_MAX_WORDS = 24
_REASONS = frozenset(("because", "which", "cause", "cuz", "who", "although", "though"))
_NARROWS = frozenset(("for", "at", "on", "in", "when", "during", "with", "while", "whenever", "if", "before", "after"))
_KEPT = CHANGE_WORDS["frequencies"] | set(
    map(
        key,
        ("long", "longer", "remotely", "briefly", "formally", "casually", "first", "myself", "themselves", "between"),
    )
)
# These tell of a change only with a "to" or a "from": one raises chickens, and updates a website.
_ALWAYS_A_SWITCH = frozenset(
    map(key, ("switch", "swap", "replace", "reschedule", "postpone", "rename", "dye", "change"))
)
_ASPECTS = frozenset(map(key, ("start", "begin", "stop", "quit", "keep", "decide", "resume", "switch", "end")))


def read_gist(clause: Clause, *, long_ago: bool) -> ChangeFeatures:
    said = [*clause.lead, *clause.subject, *(_helper(word, clause) for word in clause.helpers), clause.verb]
    whole = [*said, *_without_reasons(clause.rest)]
    if long_ago or (clause.past and _LONG_AGO.occurs(whole)):
        return ChangeFeatures()
    tokens = _IDIOMS.removed(whole)
    start = next((index for index, token in enumerate(tokens) if token is clause.verb), 0)
    verb = _main_verb(tokens[start:])
    news = _news(clause, whole, tokens, start)
    words: list[str] = []
    for index, token in enumerate(tokens):
        if token.period:
            words += [token.low] if _is_a_value(clause, tokens[index - 1], news) else []
        elif index == start or key(token.low) in _KEPT:
            words += [key(token.low)] if token.low != "longer" or tokens[index - 1].low != "no" else []
        elif token.low not in w.NEGATIONS and (index > start or not _is_the_person(token, clause)):
            words += keys([token])
    words = words[:_MAX_WORDS]
    return ChangeFeatures(
        words=tuple(words),
        verb=verb,
        ended=ended_in(clause, tokens, start),
        names=_among(words, [token for token in tokens[1:] if _is_a_name(token)]),
        scope=_among(words, _scope(tokens, start, len(clause.lead))),
        listed=_among(words, _listed(tokens[start + 1 :])),
        news=news,
        beside=_BESIDES.occurs(whole),
    )


def _helper(word: str, clause: Clause) -> Token:
    return Token(word, word, clause.verb.start, clause.verb.start)


def _among(words: list[str], tokens: list[Token]) -> tuple[str, ...]:
    return tuple(word for word in dict.fromkeys(keys(tokens)) if word in words)


def _is_a_name(token: Token) -> bool:
    cased = token.is_content and not token.text.islower() and token.text[0].isalpha()
    return cased and key(token.low) not in CHANGE_WORDS["days"] | CHANGE_WORDS["months"]


def _is_the_person(token: Token, clause: Clause) -> bool:
    """The frame's subject says who it is about, unless the sentence says who that is."""
    return not clause.by_speaker and key(token.low) in BEINGS and key(clause.verb.low) != "be"


def _is_a_value(clause: Clause, before: Token, news: News | None) -> bool:
    """ "The exam is on 3 May" and "moved to 9 May" give a date. "Switched on 3 May" only has one."""
    if clause.past:
        return news == "switch" and before.low in ("to", "until", "for")
    return before.low not in ("since", "from", "of") and (not clause.by_speaker or news != "now")


def _without_reasons(rest: list[Token]) -> list[Token]:
    for index, token in enumerate(rest):
        following = rest[index + 1].low if index + 1 < len(rest) else ""
        if token.low in _REASONS or (token.low in ("so", "as") and following in ("i", "they", "that", "it", "we")):
            return rest[:index]
    return rest


def _main_verb(tokens: list[Token]) -> str:
    """Of "started running" and "used to run" it is "run"."""
    words = lows(tokens[:3])
    if key(words[0]) in _ASPECTS or words[0] == "used":
        inner = words[1:][words[1:2] in (["to"], ["up"]) :][:1]
        if inner and (w.is_gerund(inner[0]) or (words[1] == "to" and inner[0] in w.VERBS)):
            return key(inner[0])
    return key(words[0])


def _news(clause: Clause, whole: list[Token], tokens: list[Token], start: int) -> News | None:
    words = lows(tokens)
    passive = key(words[start]) in ("be", "get") and start + 1 < len(words) and w.is_participle(words[start + 1])
    happened = clause.past or passive or clause.verb.low in w.UNCHANGING
    if not clause.negated:
        for index in range(start, len(tokens)):
            done = happened if index == start else w.is_past(words[index]) and words[index - 1] not in w.DETERMINERS
            directed = key(words[index]) in _ALWAYS_A_SWITCH or not {"to", "into"}.isdisjoint(words[index : index + 7])
            if done and directed and _SWITCHING.match(tokens, index):
                return "switch"
        if _SWITCHING_PHRASES.match(tokens, start) or ("instead" in words and not clause.past):
            return "switch"
    if _NOW.occurs(whole) and (not happened or "now" in words):
        return "now"
    went = key(words[start]) == "go" and words[start + 1 : start + 2] in (["to"], ["on"], ["for"], ["out"])
    began = happened and not clause.negated and not went and BEGINNING.match(tokens, start)
    lately = "been" in clause.helpers and {"for", "always"}.isdisjoint(words)
    return "began" if began or lately or ("new" in words and tokens[words.index("new")].text == "new") else None


def _scope(tokens: list[Token], start: int, lead: int) -> list[Token]:
    """What follows a preposition, unless the verb needs it: "live in a flat", "be on nights"."""
    found = list(tokens[:lead]) if tokens[0].low in _NARROWS else []
    inside = has_object = False
    for token in tokens[start + 1 :]:
        if token.low in _NARROWS:
            inside = has_object
        elif token.low in ("to", "from", "instead", ",", "but"):
            inside = False
        elif token.is_content:
            has_object = True
            found += [token] if inside else []
    return found


def _listed(tokens: list[Token]) -> list[Token]:
    """The nouns on both sides of an "and" that joins no clauses."""
    found = []
    for index, token in enumerate(tokens[1:-1], 1):
        after = tokens[index + 1].low
        joins_clauses = after in w.FIRST_PERSON - {"my"} or after in w.POINTERS or after in w.AUXILIARIES
        is_verb = (
            w.is_adverb(after) or w.is_past(after) or (key(after) in w.VERB_KEYS - {"fish"} and not w.is_gerund(after))
        )
        if token.low != "and" or joins_clauses or is_verb:
            continue
        for step in (-1, 1):
            at = index + step
            while 0 <= at < len(tokens) and (tokens[at].is_content or tokens[at].low in (",", "a", "an", "the", "my")):
                found.append(tokens[at])
                at += step
    return found
