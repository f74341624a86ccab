"""Keeps an answer that means nothing alone together with its question."""

from datetime import datetime

from stratamem._language.english import words as w
from stratamem._language.english.clauses import Clause, parse
from stratamem._language.english.interest import definite_words
from stratamem._language.english.leaning import first_dangling, is_anticipating, is_demonstrative
from stratamem._language.english.parts import MAX_WORDS, cut, is_request
from stratamem._language.english.questions import indirect, questions
from stratamem._language.english.references import Talk
from stratamem._language.english.tokens import Token, lows, supplied, tokenize
from stratamem._language.english.wording import speaker_first, third_person
from stratamem._language.english.worth import substance
from stratamem._language.lexicon import key
from stratamem._language.parse import Draft
from stratamem._text.sentences import sentence_spans

_MAX_SENTENCES = 4


def reply(text: str, spans: list[tuple[int, int]], previous: str, speaker: str | None, at: datetime) -> list[Draft]:
    """ "What keeps you going?" "My kids do." as "Ana said, when asked what keeps them going, that their kids do"."""
    asked = _asked(previous, at, among_people=speaker is not None)
    for start, end in spans[:_MAX_SENTENCES] if asked else ():
        said = _answering(tokenize(text[start:end], at), among_people=speaker is not None)
        if not said or (speaker and not definite_words(said)):
            continue
        # After "any books?", an "it" stands for something that was named in between.
        unnamed = said[0].low in w.POINTERS - {"there"} and not {"any", "anything"}.isdisjoint(lows(asked))
        if unnamed or first_dangling([*asked, *said]) is not None or _points_elsewhere(said, lows(asked)):
            break
        anchor = said[0]
        comma = Token(",", ",", anchor.start, anchor.start, False)
        clause = parse(said)
        whole = clause is not None and said[0].low not in w.NUMBERS and _is_whole(clause)
        link = [comma, *supplied("that", anchor)] if whole else [comma._replace(text=":", low=":")]
        opening = [*supplied("I said", anchor), comma, *supplied("when asked", anchor), *asked, *link]
        return [Draft(third_person([*opening, *_lowered(said, f"{text} {previous}")], speaker or "User"), start, end)]
    return []


def _points_elsewhere(said: list[Token], asked: list[str]) -> bool:
    """ "That world" explains nothing, unless the question named it."""
    return any(
        is_demonstrative(said, index) and said[index + 1].low not in asked and definite_words(said[index:]) < 2
        for index in range(len(said))
    )


def _is_whole(clause: Clause) -> bool:
    """False of "fun ones like tag", and of "Bo, she is kind"."""
    return clause.by_speaker or (clause.verb.low != "like" and all(token.is_word for token in clause.subject))


def _asked(previous: str, at: datetime, *, among_people: bool) -> list[Token]:
    for question in questions(previous, at):
        words = lows(question)
        # An assistant mostly asks in order to offer something, and what it offers is no part of a life.
        personal = not w.FIRST_PERSON.isdisjoint(words) and w.OFFERS.isdisjoint(words) and w.TASK.isdisjoint(words)
        if (among_people or (personal and words[0] not in w.MODALS)) and (
            asked := indirect(question, _before_the_question(previous, at))
        ):
            return asked
    return []


def _before_the_question(previous: str, at: datetime) -> Talk:
    """What the asker had just named: "Nice boots! Where did you get them?" """
    talk = Talk()
    tail = previous[-300:]
    for start, end in sentence_spans(tail)[-3:]:
        tokens = tokenize(tail[start:end].rstrip(".!"), at)
        if tail[end - 1] == "?":
            break
        if tokens and w.FIRST_PERSON.isdisjoint(lows(tokens)):
            mine = [t._replace(text="my", low="my") if t.low == "your" else t for t in tokens]
            opening = cut(mine, lows(mine))[:1]
            talk.hear(mine[opening[0].start if opening else 0 :])
        else:
            talk = Talk()
    return talk


def _answering(tokens: list[Token], *, among_people: bool) -> list[Token]:
    tokens = speaker_first(tokens)
    words = lows(tokens)
    parts = [part for part in cut(tokens, words) if part.end <= MAX_WORDS]
    if "?" in words or not parts or w.JESTS.occurs(words) or not w.TASK.isdisjoint(words):
        return []
    if (
        len(parts) > 1
        and parts[0].end - parts[0].start == 1
        and parts[0].joint
        and tokens[parts[0].start].is_capitalised
    ):
        parts = parts[1:]  # "Thanks, Bo, it went well"
    if (
        len(parts) == 2
        and parts[-1].end - parts[-1].start == 1
        and tokens[parts[-1].start].is_capitalised
        and parts[-1].joint == [","]
    ):
        parts = parts[:-1]  # "Fine, Bo"
    addressed = [i for i, part in enumerate(parts) if not w.SECOND_PERSON.isdisjoint(words[part.start : part.end])]
    parts = parts[: addressed[0]] if addressed else parts
    if not parts:
        return []
    said, opening = tokens[parts[0].start : parts[-1].end], words[parts[0].start : parts[0].end]
    thanks = not {"thanks", "thank", "sorry"}.isdisjoint(parts[0].joint) and opening[0] in ("for", "to", "about", "a")
    if thanks or is_request(opening) or w.PLEASANTRIES.match(opening) or opening[0] in w.CONDITIONALS:
        return []
    clause = parse(said)
    if clause and clause.by_speaker and key(clause.verb.low) in w.DISCOURSE - {"know", "recommend", "suggest"}:
        return []
    personal = not w.FIRST_PERSON.isdisjoint(lows(said))
    if not personal and opening[0] == "it" and is_anticipating(lows(said), 0):
        return []  # "it's normal to be nervous" is meant for the listener
    named = any(token.is_capitalised or token.period for token in said[1:]) or said[0].text[0] in '"“'
    if substance(said) < (1 if (among_people and (personal or named)) or opening[0] == "my" else 2) or not (
        among_people or personal
    ):
        return []
    return said


def _lowered(said: list[Token], text: str) -> list[Token]:
    """A first word keeps its capital unless it is known to be no name."""
    first = said[0]
    name = first.is_capitalised and (not first.text[1:].islower() or any(t.is_capitalised for t in said[1:2]))
    common = first.low in w.FUNCTION_WORDS or w.is_adverb(first.low) or first.low.removesuffix("s") in text
    common |= w.is_gerund(first.low) and len(first.low) > 6 and len(said) > 1 and said[1].low in w.PREPOSITIONS
    common |= key(first.low) in w.VERB_KEYS or first.low in w.VAGUE | w.NUMBERS
    return [first._replace(text=first.low if common and not name else first.text, gap=True), *said[1:]]
