"""Puts what was named earlier in the place of "it", "they", "she", "there" and "this class"."""

from dataclasses import dataclass, field
from itertools import pairwise

from stratamem._language.english import words as w
from stratamem._language.english.clauses import parse
from stratamem._language.english.leaning import first_dangling, is_demonstrative
from stratamem._language.english.tokens import Token, lows, supplied
from stratamem._language.english.topics import Topic, is_plural, noun_phrases, topic_of
from stratamem._language.lexicon import key


@dataclass(slots=True)
class Talk:
    """What a turn has named so far."""

    listener: str | None = None
    brief: bool = False
    """The turn is as short as a chat message, so what it states is not likely to be pasted."""
    terse: bool = False
    """The turn is one line, so what it states is its point and no padding."""
    asking: bool = False
    among_people: bool = False
    """The speaker has a name, so the listener is taken to be a person too."""
    pictured: bool = False
    answering: bool = False
    """The turn before it asked something."""
    begun: bool = False
    heard: bool = False
    topic: Topic = field(default_factory=Topic)
    named: dict[str, list[Token]] = field(default_factory=dict)
    """The fullest phrase for each noun."""

    def hear(self, tokens: list[Token]) -> None:
        """Take in one statement, whether or not it gave a fact."""
        self.heard = True
        for _, phrase in noun_phrases(tokens[1:] if tokens[0].is_content else tokens):
            if phrase[0].low in ("a", "an", "my", "our", "the", "some") and sum(t.is_content for t in phrase) > 1:
                self.named[phrase[-1].low] = phrase
        clause = parse(tokens)
        if clause and w.SECOND_PERSON.isdisjoint(lows(tokens)):
            remark = clause.subject[0].low in ("it", "that") and not noun_phrases(clause.rest[1:])
            self.topic = self.topic if remark else topic_of(clause)
        elif len(tokens) > 2:
            self.topic = Topic()


def resolved(tokens: list[Token], talk: Talk) -> list[Token]:
    """The statement with its first loose pronoun, and its demonstratives, spelled out where that is safe."""
    tokens = _spelled_out(tokens, talk)
    index = first_dangling(tokens)
    if index is None:
        return tokens
    if not (phrase := _referent(tokens, index, talk.topic)):
        return _left_open(tokens, index) if index else _without_agent(tokens)
    pronoun = tokens[index]
    if index and phrase[0].low in ("a", "an"):
        phrase = [*supplied("the", pronoun), *phrase[1:]]
    before, after = tokens[:index], tokens[index + 1 :]
    if pronoun.low in ("his", "their", "its") or (pronoun.low == "her" and after and after[0].is_content):
        phrase = [*phrase, Token("'" if is_plural(phrase) and phrase[-1].low[-1] == "s" else "'s", "'s", 0, 0, False)]
    elif after and after[0].low in w.PARTICLES and before:
        before, after = [*before, after[0]], after[1:]  # "gave it up"
    elif pronoun.low == "there" and before and key(before[-1].low) in w.MOTION:
        phrase = [*supplied("to", pronoun), *phrase[1:]]
    return [*before, *_in_place_of(phrase, pronoun), *after]


def with_listener(tokens: list[Token], listener: str | None) -> list[Token]:
    """ "The book you lent me" names the listener. Any other "you" leaves its sentence about them."""
    named = list(tokens)
    for index, token in enumerate(tokens[2:-1], 2):
        if listener and token.low == "you" and w.is_past(tokens[index + 1].low) and tokens[index + 1].low != "were":
            noun = tokens[index - 1 - (tokens[index - 1].low == "that")]
            if noun.is_content and key(noun.low) not in w.DISCOURSE | w.HEDGES and noun.low not in w.VAGUE:
                named[index] = token._replace(text=listener, low="someone")
    return named


def _left_open(tokens: list[Token], index: int) -> list[Token]:
    """ "I made it in pottery class" as "I made something in pottery class", if the rest is worth knowing."""
    word, verb, rest = tokens[index].low, tokens[index - 1].low, tokens[index + 1 :]
    placed = len(rest) > 1 and (rest[0].low in w.PREPOSITIONS - {"to", "through", "into"} or bool(rest[0].period))
    telling = sum(bool(t.period) or (t.is_content and t.low not in w.VAGUE) for t in rest) > 1
    acquired = w.is_past(verb) and key(verb) in w.BRINGS_IN and key(verb) not in ("have", "find", "tri", "take")
    if (
        word not in ("it", "this", "that")
        or not (placed and telling and acquired)
        or not w.NEGATIONS.isdisjoint(lows(tokens))
    ):
        return tokens
    return [*tokens[:index], tokens[index]._replace(text="something", low="something"), *rest]


def _without_agent(tokens: list[Token]) -> list[Token]:
    """ "They moved me to nights" as "I was moved to nights", which holds whoever they are."""
    clause = parse(tokens)
    if not clause or tokens[0].low not in ("they", "it") or not w.is_participle(clause.verb.low) or clause.negated:
        return tokens
    plain = all(word in ("have", "has") or w.is_adverb(word) for word in clause.helpers)
    rest, done = clause.rest, w.participle(clause.verb.low)
    if not plain or key(done) not in w.DONE_TO or len(rest) < 3:
        return tokens
    if rest[0].low in ("me", "us"):
        return [*supplied(f"I was {done}", tokens[0]), *rest[1:]]
    owned = noun_phrases(rest)[:1]
    if tokens[0].low == "they" and rest[0].low in ("my", "our") and owned and owned[0][1][0] is rest[0]:
        phrase = owned[0][1]
        return [*phrase, *supplied(f"{'were' if is_plural(phrase) else 'was'} {done}", tokens[0]), *rest[len(phrase) :]]
    return tokens


def _referent(tokens: list[Token], index: int, topic: Topic) -> list[Token]:
    word = tokens[index].low
    following = tokens[index + 1].low if index + 1 < len(tokens) else ""
    if word in ("it", "that", "this") and index == 0:
        clause = parse([tokens[0]._replace(low="it"), *tokens[1:]])
        # "It's a long story" and "it was my turn" may stand for nothing.
        idle = not clause or (clause.verb.low in w.BE and not _is_about_me(lows(clause.rest)))
        return [] if idle else topic.matter
    if word == "it":
        idiom = key(tokens[index - 1].low) in w.TAKES_IDLE_IT and following not in ("up", "for")
        return [] if idiom else topic.thing
    if word in ("they", "them", "their"):
        return [] if following == "own" else topic.things
    if word in ("he", "she", "him", "her", "his"):
        return topic.person
    return topic.place if word == "there" else []


def _is_about_me(rest: list[str]) -> bool:
    return (
        rest[:1] == ["my"]
        or any(a in ("for", "to", "on") and b == "me" for a, b in pairwise(rest[:6]))
        or rest[1:4] == ["part", "of", "my"]
        or rest[2:5] == ["part", "of", "my"]
    )


def _spelled_out(tokens: list[Token], talk: Talk) -> list[Token]:
    for index, token in enumerate(tokens):
        if token.low not in w.POINTERS or not is_demonstrative(tokens, index):
            continue
        phrases = noun_phrases(tokens[index : index + 8])
        if not phrases or phrases[0][1][0] is not tokens[index]:
            continue
        phrase = phrases[0][1]
        if len(phrase) == 2 and (fuller := talk.named.get(phrase[1].low)):
            return [*tokens[:index], *_in_place_of(fuller, phrase[-1], phrase[0]), *tokens[index + 2 :]]
        # "I painted this vase" shows or introduces it.
        brings_in = index and key(tokens[index - 1].low) in w.BRINGS_IN and phrase[-1].low not in w.STAND_INS
        if brings_in and tokens[index].low in ("this", "these"):
            article = "some" if is_plural(phrase) else "an" if phrase[1].low[0] in "aeiou" else "a"
            return [*tokens[:index], tokens[index]._replace(text=article, low=article), *tokens[index + 1 :]]
    return tokens


def _in_place_of(phrase: list[Token], last: Token, first: Token | None = None) -> list[Token]:
    start = (first or last).start
    opening = phrase[0].low if phrase[0].low in w.FUNCTION_WORDS else phrase[0].text
    opening = "the" if opening in ("this", "that", "these", "those") else opening
    words = [phrase[0]._replace(text=opening, low=opening.lower(), gap=True), *phrase[1:]]
    return [token._replace(start=start, end=last.end) for token in words]
