"""Mends cuts that would fall inside one statement."""

from itertools import pairwise

from stratamem._language.english import words as w
from stratamem._language.english.clauses import parse
from stratamem._language.english.parts import MAX_WORDS, SUBJECTS, Part
from stratamem._language.english.tokens import Token
from stratamem._language.lexicon import key

_SAID_OF_ONESELF = w.TASTE | {"have", "do", "love", "like", "own", "refuse"}
_OTHER_SUBJECTS = frozenset(("that", "which", "who", "they"))


def with_shared_verbs(words: list[str], parts: list[Part], first: int, last: int) -> int:
    """In "it helps me relax and sleep", the second verb has no subject of its own."""
    while last + 1 < len(parts) and parts[last + 1].end - parts[first].start <= MAX_WORDS:
        part = parts[last + 1]
        said, following = words[parts[first].start : parts[last].end], words[part.start : part.end]
        asks = words[part.end : part.end + 1] == ["?"] or not w.SECOND_PERSON.isdisjoint(following)
        if asks or not _goes_on(said, part.joint, following):
            break
        last += 1
    return last


def _goes_on(said: list[str], joint: list[str], following: list[str]) -> bool:
    verb = following[0]
    if said[0] == "new" and joint == [":"] and ":" not in said:
        return True  # "new number: 555 0100"
    if said[-1] == "born" and joint == ["and"] and verb in ("raised", "bred"):
        return True
    if said[-1] in w.PREPOSITIONS and joint[:1] and w.is_gerund(joint[0]):
        return True  # "I take comfort in knowing that ..."
    if not joint and verb in w.CAUSING and ("that" in said or said[-1] in w.MODALS or w.is_adverb(said[-1])):
        return True  # "I find that walks and naps help me"
    if (
        joint[-2:] in (["but"], ["but", "also"], [",", "but"])
        and verb not in SUBJECTS
        and any(a == "not" and b in ("just", "only") for a, b in pairwise(said[3:]))
    ):
        return True
    if joint not in (["and"], [",", "and"], [","]):
        return False
    if joint == [","] and verb.endswith("ly") and not any(map(w.is_past, said)) and any(map(w.is_past, following[1:2])):
        return True  # "I like small, locally owned shops"
    if verb in ("do", "does", "is", "are", "has") and joint != [","]:
        return not {"that", "which", "who", "it"}.isdisjoint(said[1:])  # "inns that are old and do not have lifts"
    if w.is_past(verb):
        return joint == [",", "and"] and "," in said and said[0] in ("i", "we")  # the last of a series
    if verb.endswith("s") and verb[:-1] in w.VERBS:
        return said[0] in ("i", "we") or not _OTHER_SUBJECTS.isdisjoint(said[1:])  # "I watch films and shows"
    if verb not in w.VERBS and verb != "be":
        return False
    causes = any(a in w.CAUSING and b in ("me", "us") for a, b in pairwise(said))
    others = said[0] not in ("i", "we") and joint != [","] and ("to" in said or "they" in said)
    return ((causes or _hangs_on(said, verb)) and (joint != [","] or verb not in w.IMPERATIVES)) or others


def is_no_statement(tokens: list[Token], words: list[str], parts: list[Part], index: int) -> bool:
    """Whether a part is only the end of something that began before it."""
    part, before = parts[index], parts[index - 1]
    if (words[part.start] in ("for", "about") and not {"thanks", "thank", "sorry"}.isdisjoint(part.joint)) or words[
        part.start - 1 : part.start + 1
    ] == ["also", "about"]:
        return True
    if index and words[part.start] == "since" and words[part.start - 1] in ("while", "time", "long", "ages", "years"):
        return True  # "it has been ages since I went running"
    if not index or part.joint[-1:] not in (["and"], [","]) or words[part.start] in SUBJECTS:
        return False
    verb = next((word for word in words[part.start : part.end] if not w.is_adverb(word)), "")
    if _hangs_on(words[max(0, part.start - MAX_WORDS) : part.start], verb):
        return True
    if verb == "does" and "it" in words[before.start : before.end]:
        return True
    # "The wine, [meant to be savoured,] went to waste"
    first = parts[0]
    if w.is_past(verb) and part.joint == [","] and words[first.start] in ("the", "this", "that", "these", "those"):
        return parse(tokens[first.start : first.end]) is None
    # "[Their love and] patience helped me"
    short = part.joint == ["and"] and before.end - before.start < 4 and words[before.start] in w.DETERMINERS
    return short and parse(tokens[before.start : before.end]) is None


def _hangs_on(earlier: list[str], verb: str) -> bool:
    """In "how can I rest and avoid burnout", the speaker does not say that they avoid it."""
    if verb not in w.VERBS or verb in _SAID_OF_ONESELF or w.is_past(verb):
        return False
    return any(
        (a in w.MODALS and b != "not")
        or (a == "to" and (b in w.VERBS or b == "be"))
        or (b == "to" and key(a) in w.PLANS)
        or (a in w.CAUSING and b in ("me", "us"))
        for a, b in pairwise(earlier)
    )
