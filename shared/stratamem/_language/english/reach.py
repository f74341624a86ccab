"""Mends cuts that would fall inside one statement."""

from itertools import pairwise

from stratamem._language.english import words as w
from stratamem._language.english.clauses import parse
from stratamem._language.english.parts import MAX_WORDS, SUBJECTS, Part
from stratamem._language.english.tokens import Token

_OTHER_SUBJECTS = frozenset(("that", "which", "who", "they"))


def with_shared_verbs(words: list[str], parts: list[Part], first: int, last: int) -> int:
    """In "it helps me relax and sleep", the second verb has no subject of its own."""
    while last + 1 < len(parts) and parts[last + 1].end - parts[first].start <= MAX_WORDS:
        part = parts[last + 1]
        said, following = words[parts[first].start : parts[last].end], words[part.start : part.end]
        asks = words[part.end : part.end + 1] == ["?"] or not w.SECOND_PERSON.isdisjoint(following)
        if asks or not _goes_on(said, part.joint, following[0]):
            break
        last += 1
    return last


def _goes_on(said: list[str], joint: list[str], verb: str) -> bool:
    if said[-1] in w.PREPOSITIONS and joint[:1] and w.is_gerund(joint[0]):
        return True  # "I take comfort in knowing that ..."
    if joint not in (["and"], [",", "and"], [","]):
        return False
    if w.is_past(verb):
        return joint == [",", "and"] and "," in said and said[0] in ("i", "we")  # the last of a series
    if verb.endswith("s") and verb[:-1] in w.VERBS:
        return not _OTHER_SUBJECTS.isdisjoint(said[1:])
    if verb not in w.VERBS and verb != "be":
        return False
    causes = any(a in w.CAUSING and b in ("me", "us") for a, b in pairwise(said))
    others = said[0] not in ("i", "we") and joint != [","] and ("to" in said or "they" in said)
    return (causes and (joint != [","] or verb not in w.IMPERATIVES)) or others


def is_cut_off(tokens: list[Token], words: list[str], parts: list[Part], index: int) -> bool:
    """Whether a part holds only the end of its subject: "[their love and] patience helped me"."""
    part, before = parts[index], parts[index - 1]
    if not index or part.joint != ["and"] or words[part.start] in SUBJECTS or before.end - before.start > 3:
        return False
    return words[before.start] in w.DETERMINERS and parse(tokens[before.start : before.end]) is None
