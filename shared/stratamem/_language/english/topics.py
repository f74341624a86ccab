"""Finds what a clause is about, in the forms that a later "it", "they", "she" or "there" could stand for."""

from dataclasses import dataclass, field

from stratamem._language.english import words as w
from stratamem._language.english.clauses import Clause
from stratamem._language.english.tokens import Token, lows, supplied
from stratamem._language.lexicon import BEINGS, key

_MAX_PHRASE = 6
_MAX_ACTION = 9
_ARTICLES = frozenset(("a", "an", "the", "my", "our", "some", "this", "that", "these", "those", "another"))
_ENDS_AN_ACTION = w.SUBORDINATORS | w.COORDINATORS | w.CONDITIONALS | w.QUESTION_WORDS | {"i", "we"}
_STATES = frozenset(map(key, ("be", "have", "love", "like", "enjoy", "own", "prefer", "adore", "use", "hate", "get")))
_BEFORE_A_TOPIC = frozenset(("to", "into", "on", "about", "at"))
_NO_TOPIC = w.POINTERS | w.SECOND_PERSON
_NO_NOUN = w.VAGUE | w.ADJECTIVES | {"'s"}
_SPEECH = w.DISCOURSE | w.HEDGES | w.PLANS | {"feel", "find"}
_PHASES = frozenset(map(key, ("start", "begin", "keep", "try", "go")))


@dataclass(frozen=True, slots=True)
class Topic:
    """Each is empty unless there is just one candidate, since a wrong guess would make a false fact."""

    matter: list[Token] = field(default_factory=list)
    """What "it" means as a subject. That is often a deed: "I lost my job. It scares me." """
    thing: list[Token] = field(default_factory=list)
    things: list[Token] = field(default_factory=list)
    person: list[Token] = field(default_factory=list)
    place: list[Token] = field(default_factory=list)


def noun_phrases(tokens: list[Token]) -> list[tuple[str, list[Token]]]:
    """Each phrase that names something, with the word before it."""
    found = []
    index = 0
    while index < len(tokens):
        start = index + (tokens[index].low in _ARTICLES)
        end = start
        while end < len(tokens) and _continues(tokens, start, end):
            end += 1
        before = tokens[index - 1].low if index else ""
        if end > start and end - index <= _MAX_PHRASE and tokens[end - 1].low not in _NO_NOUN:
            marked = (
                start > index or tokens[start].is_capitalised or (tokens[start].low in w.NUMBERS and end > start + 1)
            )
            if marked or not before or (before in w.PREPOSITIONS and before != "to"):
                found.append((before, tokens[index:end]))
        index = max(end, index + 1)
    return found


def _continues(tokens: list[Token], start: int, index: int) -> bool:
    token = tokens[index]
    if index == start:
        return token.is_content
    if token.low == "'s":
        return True
    verbal = w.is_past(token.low) or token.low in ("doing", "going", "coming")
    return token.is_content and not verbal and token.low not in w.PARTICLES


def is_plural(phrase: list[Token]) -> bool:
    head = phrase[-1]
    regular = head.low.endswith("s") and not head.low.endswith(("ss", "us", "is", "ics"))
    return (regular and not (head.is_capitalised and len(phrase) == 1)) or head.low in w.PLURALS


def is_being(phrase: list[Token]) -> bool:
    heads = [token.low for token in phrase if not token.is_capitalised][-1:] or [phrase[-1].low]
    return key(heads[0]) in BEINGS or heads[0] in w.PERSONS


def topic_of(clause: Clause) -> Topic:
    subject = lows(clause.subject)
    if clause.verb.low == "shared" and lows(clause.rest[2:3]) == ["of"] and clause.rest[1].low in w.PICTURES:
        return among(noun_phrases(clause.rest[3:]))
    phrases = noun_phrases(clause.rest)
    if clause.verb.low in w.BE and phrases and not phrases[0][0] and phrases[0][1][0].low not in ("my", "our"):
        phrases = phrases[1:]  # "is a nurse" names nobody new
    own = not clause.by_speaker and (subject[0] not in _NO_TOPIC or (len(subject) > 1 and subject[0] in _ARTICLES))
    if own and subject[-1] in w.STAND_INS | w.AIMS:
        return Topic()
    if own and len(subject) <= _MAX_PHRASE and any(t.is_content and t.low not in w.VAGUE for t in clause.subject):
        return _led_by(_uncapitalised(clause.subject), among(phrases))
    topic = among(phrases)
    if not clause.by_speaker:
        return topic if clause.verb.low in w.BE and lows(clause.rest[:1]) == ["my"] else Topic()
    if clause.negated:
        return Topic([], topic.thing, topic.things, topic.person, topic.place)
    return Topic(_deed(clause, topic.thing), topic.thing, topic.things, topic.person, topic.place)


def among(phrases: list[tuple[str, list[Token]]]) -> Topic:
    named = [phrase for _, phrase in phrases]
    places = [[*supplied("in" if before == "to" else before, p[0]), *p] for before, p in phrases if _places(before, p)]
    people = [phrase for phrase in named if is_being(phrase) and not is_plural(phrase)]
    people = people or [
        p for before, p in phrases if before not in ("in", "at", "from") and len(p) == 1 and p[0].is_capitalised
    ]
    thing = _only([phrase for phrase in named if not is_plural(phrase) and not is_being(phrase)])
    if any(phrase is thing and before in w.PREPOSITIONS - _BEFORE_A_TOPIC for before, phrase in phrases):
        thing = []  # "a map of the world"
    return Topic(thing, thing, _only([phrase for phrase in named if is_plural(phrase)]), _only(people), _only(places))


def _led_by(subject: list[Token], others: Topic) -> Topic:
    """A subject outranks whatever else its clause names."""
    if is_plural(subject) and not w.is_gerund(subject[0].low):
        return Topic(things=subject, place=others.place)
    if is_being(subject) and not w.is_gerund(subject[0].low):
        return Topic(person=subject, place=others.place)
    return Topic(subject, subject, place=others.place)


def _places(before: str, phrase: list[Token]) -> bool:
    return before in ("in", "at", "to") and phrase[-1].is_capitalised and not is_being(phrase)


def _only(phrases: list[list[Token]]) -> list[Token]:
    return phrases[0] if len(phrases) == 1 else []


def _deed(clause: Clause, thing: list[Token]) -> list[Token]:
    """ "I joined a choir last week" as "joining a choir"."""
    verb = key(clause.verb.low)
    end = next((i for i, t in enumerate(clause.rest) if not t.is_word or t.low in _ENDS_AN_ACTION), len(clause.rest))
    rest = [token for token in clause.rest[:end] if not w.is_adverb(token.low)]
    rest = rest[: next((index for index, token in enumerate(rest) if token.period), len(rest))]
    while rest and rest[-1].low in w.FUNCTION_WORDS:
        rest.pop()
    continued = end + 1 < len(clause.rest) and clause.rest[end].low != "," and clause.rest[end].is_word
    if continued or len(rest) > _MAX_ACTION or not w.MODALS.isdisjoint(clause.helpers):
        return []
    if rest and w.is_gerund(rest[0].low) and verb in _STATES | _PHASES and clause.verb.low not in w.BE:
        return rest
    if verb in _STATES:
        return thing if rest and rest[0].low != "to" else []
    if verb in _SPEECH or (rest[1:] and rest[1].low in w.ONLY_VERBS):
        return []
    return [*supplied(w.gerund(clause.verb.low), clause.verb), *rest]


def _uncapitalised(phrase: list[Token]) -> list[Token]:
    first = phrase[0]
    common = first.low in w.FUNCTION_WORDS or w.is_gerund(first.low) or key(first.low) in BEINGS
    return [first._replace(text=first.low), *phrase[1:]] if common else phrase
