"""Finds the statements that an English sentence makes about the speaker."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from math import inf

from stratamem._language.english import words as w
from stratamem._language.english.changes import tells_of_change
from stratamem._language.english.clauses import Clause, is_a_fragment, parse
from stratamem._language.english.ellipsis import (
    has_lead,
    introduced,
    presupposed,
    unembedded,
    with_move_told,
    with_own_job,
    with_subject,
)
from stratamem._language.english.generality import asks_how
from stratamem._language.english.haste import mended
from stratamem._language.english.impressions import as_own
from stratamem._language.english.instructions import decision, instruction
from stratamem._language.english.interest import definite_words
from stratamem._language.english.leaning import first_dangling, trimmed_to_sense
from stratamem._language.english.limits import plainly
from stratamem._language.english.merit import FIRM, SMALL_TALK, is_exact, merit, overrules
from stratamem._language.english.parts import MAX_WORDS, SUBJECTS, Part, cut, extent, is_for_the_assistant, is_request
from stratamem._language.english.reach import is_no_statement, with_shared_verbs
from stratamem._language.english.references import Talk, resolved, with_listener
from stratamem._language.english.showing import as_done, as_recommended, as_shown, unpointed
from stratamem._language.english.slots import slot_of
from stratamem._language.english.surroundings import is_a_policy, is_about_own_world
from stratamem._language.english.temporary import with_dates
from stratamem._language.english.tokens import Token, lows, supplied, tokenize
from stratamem._language.english.topics import Topic, among, noun_phrases
from stratamem._language.english.wishes import refusal
from stratamem._language.english.wording import speaker_first, third_person
from stratamem._language.english.worth import is_worth_keeping, substance
from stratamem._language.lexicon import VITAL_SLOTS, key
from stratamem._language.parse import Draft

_REASONS = frozenset(("because", "since", "as", "cause", "cuz"))


@dataclass(frozen=True, slots=True)
class Faint(Draft):
    """A statement that is vague, or points at something outside it: "User enjoys these sessions"."""

    interest: float


def statements(sentence: str, speaker: str | None, at: datetime, talk: Talk) -> list[Draft]:
    return drafts(tokenize(sentence, at), speaker, at, talk)


def drafts(tokens: list[Token], speaker: str | None, at: datetime, talk: Talk) -> list[Draft]:
    tokens = with_listener(speaker_first(with_move_told(unembedded(plainly(mended(tokens))))), talk.listener)
    words = lows(tokens)
    if w.JESTS.occurs(words) or _is_an_interjection(tokens):
        return []
    parts = cut(tokens, words)
    found: list[Draft] = []
    alone, talk.begun = talk.terse and not talk.begun, True
    if alone and not talk.among_people and not talk.answering and (refused := refusal(tokens)):
        found.append(Draft(third_person(refused, "User"), tokens[0].start, refused[-1].end))
        parts = parts[1:]
    before: Clause | None = None
    index = 0
    while index < len(parts):
        part = parts[index]
        # An instruction runs on to the end of its sentence: "When I ask for code, always add tests."
        refuses = part.joint[-1:] == ["no"] and words[part.start] in {"more", *w.REPLY_NOUNS}
        start = part.start - refuses
        said = _trimmed(tokens[start : part.start + MAX_WORDS])
        # "They were a gift and always remind me of home" gives no order.
        goes_on = index and part.joint == ["and"] and not is_request(words[parts[index - 1].start : part.start])
        ordered = bool(said) and not (goes_on and words[parts[index - 1].start] not in ("i", "my"))
        ordered = ordered and not (part.joint[-1:] in (["and"], ["or"]) and asks_how(words[: part.start]))
        asked = not {"please", "pls"}.isdisjoint(part.joint) or is_for_the_assistant(lows(said[:4]))
        needed = "so" in part.joint and asked and before is not None and _is_a_limit(before)
        read = partial(instruction, among_people=speaker is not None, needed=needed, alone=alone and not index)
        last = _before_own_news(words, parts, index)
        order = _trimmed(tokens[start : parts[last].end]) if ordered and last < len(parts) else []
        if order and (kept := read(order)):
            said = order
        else:
            kept, last = read(said) if ordered else [], len(parts)
        score = inf
        if kept:
            before = None
        elif words[part.start] in w.CONDITIONALS or _opens_a_fiction(words[part.start : part.end + 1]):
            break
        elif is_no_statement(tokens, words, parts, index):
            last = index
        else:
            opening = parse(with_subject(tokens[part.start : part.end], before))
            last = with_shared_verbs(words, parts, index, extent(tokens, words, parts, index, opening))
            said = _trimmed(tokens[part.start : parts[last].end])
            if said and (part.given or "?" not in words[part.start : parts[last].end + 1]):
                kept = _statement(said, before, part, talk)
                score = merit(kept, among_people=talk.among_people) if kept and not part.remember else inf
            else:
                # "Have you been to Peru? I was there in May."
                talk.topic = Topic(place=among(noun_phrases(said)).place)
            if kept and _is_taken_back(lows(kept), words[parts[last].end : parts[last].end + 6]):
                kept = []
            before = opening or (parse(kept) if kept else before)
        if not kept and not found and (owned := presupposed(tokens[part.start : part.end], part.joint)):
            kept, said, last, score = owned, tokens[part.start : part.end], index, inf
        if kept and (score >= SMALL_TALK or not talk.among_people or (talk.terse and definite_words(kept))):
            text, start, end = third_person(with_dates(kept, at), speaker or "User"), said[0].start, said[-1].end
            found.append(Draft(text, start, end) if score >= FIRM else Faint(text, start, end, score))
        # What is not worth keeping as a whole may end in something that is: "I need a recipe because I'm vegan."
        index = last + 1 if kept else index + 1
    if found and len(tokens) > 1 and words[-1] in (".", "!") and found[-1].end == tokens[-2].end:
        found[-1] = replace(found[-1], end=tokens[-1].end)
    return found


def _statement(said: list[Token], before: Clause | None, part: Part, talk: Talk) -> list[Token]:
    """The tokens of the statement, with its subject if that was left out, or nothing."""
    if len(said) > 1 and said[0].low in _REASONS and said[1].low in SUBJECTS and not has_lead(said):
        said = said[1:]
    if not talk.among_people and not talk.heard and (named := introduced(said, part.joint)):
        return named
    if lows(said[-1:]) == ["one"] and decision(said) and not any(token.is_capitalised for token in said[-3:]):
        return []  # "let's go with the blue one"
    if decided := decision(said):
        return decided
    if before and _is_an_order(said, part.joint) and not talk.among_people:
        return []
    if said[0].low == "like" and not {"and", "but"} & set(part.joint):
        return []  # "..., like my old one"
    if said[0].low == "love" and len(said) < 3 and part.joint == ["and"] and _lists_nouns(before):
        return []
    if part.joint[-1:] == ["no"] and said[0].low == "more":
        given_up = lows(said[-2:]) in (["for", "me"], ["for", "us"]) and len(said) > 3
        return [*supplied("I am done with", said[0]), *said[1:-2]] if given_up else []
    if part.joint[-1:] == ["no"] and lows(said[1:]) == ["here"] and said[0].low in ("pets", "kids", "children"):
        return [*supplied("I have no", said[0]), said[0]]
    completed = with_subject(with_own_job(said), before)
    if before is None and part.joint == ["and"] and part.start > 2 and len(completed) > len(said):
        return []  # its subject is in a clause that could not be read
    said = as_done(as_shown(completed) if talk.pictured and len(completed) == len(said) else completed)
    if is_request(lows(said)) and not _has_a_noun_for_subject(said):
        talk.topic = Topic()
        return []
    said = resolved(as_own(as_recommended(said) if talk.among_people else said), talk)
    said = unpointed(said) if talk.among_people else said
    opens_chat = talk.brief and not talk.heard
    talk.hear(said)
    said = trimmed_to_sense(said)
    clause = parse(said)
    if not clause:
        return []
    at_home = (
        talk.brief and w.SECOND_PERSON.isdisjoint(lows(said)) and not clause.by_speaker and not is_a_fragment(clause)
    )
    if not (
        is_worth_keeping(clause, asked_to_remember=part.remember, opens_chat=opens_chat)
        or (at_home and (tells_of_change(clause, in_chat=True) or is_about_own_world(clause, asking=talk.asking)))
        or (at_home and not (talk.among_people or talk.asking) and is_a_policy(clause))
        or (talk.among_people and overrules(said, clause))
    ):
        return []
    return said if part.remember or _makes_sense(said, clause) else []


def _before_own_news(words: list[str], parts: list[Part], first: int) -> int:
    """The last part of the order in "don't call me, I work nights", or past all parts if no statement follows."""
    for index, part in enumerate(parts[first + 1 : first + 6], first + 1):
        said = words[part.start : part.end]
        if said[0] in SUBJECTS and part.joint[-1:] in ([","], [";"], ["-"], ["—"]) and w.SECOND_PERSON.isdisjoint(said):
            return index - 1
    return len(parts)


def _is_a_limit(clause: Clause) -> bool:
    return clause.by_speaker and not clause.past and slot_of(clause) in VITAL_SLOTS


def _is_an_order(said: list[Token], joint: list[str]) -> bool:
    """In "I hate forms, just send a link", it is not the speaker who sends."""
    words = lows(said[:4])
    if words[0] in SUBJECTS or "and" in joint:
        return False
    softened = words[0] == "just" or "so" in joint
    return not {"please", "pls"}.isdisjoint(joint) or (softened and is_for_the_assistant(words))


def _is_an_interjection(tokens: list[Token]) -> bool:
    """ "Wow!", "Thanks, Bo." """
    words = [token for token in tokens if token.is_word and token.low not in w.FILLERS] if len(tokens) < 7 else tokens
    return not words or (len(words) == 1 and words[0].is_capitalised and words[0] is not tokens[0])


def _has_a_noun_for_subject(said: list[Token]) -> bool:
    """ "Show rehearsal is on Friday" gives no order."""
    return said[0].low in w.ALSO_NOUNS and len(said) > 2 and said[1].is_content and said[2].low in ("is", "are")


def _makes_sense(said: list[Token], clause: Clause) -> bool:
    """A loose pronoun is borne only far into a statement that has said its piece, or in one too costly to lose."""
    loose = first_dangling(said)
    if loose is None:
        return True
    if said[loose].low in ("here", "there"):
        return substance(clause.rest) > 1
    return substance(said[:loose]) > (1 if is_exact(said) else 4)


def _lists_nouns(before: Clause | None) -> bool:
    """After "the peace and", a word that could be a verb is the second of two nouns."""
    return before is None or (len(before.rest) < 3 and lows(before.rest[:1]) == ["the"])


def _opens_a_fiction(words: list[str]) -> bool:
    return bool(w.UNREAL.match(words)) or (
        words[0] == "in" and len(words) < 6 and not w.FICTIONS.isdisjoint(words[-2:])
    )


def _is_taken_back(said: list[str], following: list[str]) -> bool:
    """ "..., right?" only asks. A denial with "I think" after it is too weak to retire anything."""
    tag = [word for word in following if word.isalpha()]
    if tag == ["i", "wish"] or ("?" in following and " ".join(tag) in w.QUESTION_TAGS):
        return True
    hedged = len(tag) < 3 and any(key(word) in w.HEDGES or word in w.DOUBT or word == "hope" for word in tag)
    return hedged and not w.NEGATIONS.isdisjoint(said)


def _trimmed(tokens: list[Token]) -> list[Token]:
    end = len(tokens)
    while end:
        last = tokens[end - 1]
        if last.low == "way" and lows(tokens[max(0, end - 3) : end]) == ["by", "the", "way"]:
            end -= 3
        elif last.low in w.TRAILING or not (last.is_word or last.low in ")]%"):
            end -= 1
        else:
            break
    return tokens[:end]
