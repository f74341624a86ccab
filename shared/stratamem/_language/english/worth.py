"""Tells a statement that is worth remembering from small talk and from the framing of a request."""

import re
from itertools import pairwise

from stratamem._language.english import words as w
from stratamem._language.english.changes import tells_of_change
from stratamem._language.english.clauses import Clause, is_a_fragment, parse
from stratamem._language.english.leaning import is_anticipating
from stratamem._language.english.modality import is_prescribed, is_reaction
from stratamem._language.english.predicates import find_predicate
from stratamem._language.english.slots import fill
from stratamem._language.english.tokens import Token, lows
from stratamem._language.lexicon import BEINGS, GROUPS, SLOTS, TOOLS, key

_IDENTIFIER = re.compile(r"[a-z]_[a-z]|\A[A-Z]{2}[a-z]+[A-Z]")
_LOCKED_OUT = (("get", "into", "the"), ("get", "into", "my"))
_ASKING = frozenset(map(key, ("need", "want", "look", "try", "wonder", "ask")))
_ASKED_FOR = frozenset(
    ("know", "ask", "see", "understand", "say", "share", "tell", "hear", "check", "thank", "let", "talk", "figure")
)
# "I think I guess I ...": each hedge reads the rest of the sentence again.
_MAX_HEDGES = 6
_LIGHT = frozenset(map(key, ("be", "have", "do", "get", "go", "make", "take", "feel", "keep", "give", "put", "find")))


def is_worth_keeping(
    clause: Clause, *, asked_to_remember: bool = False, opens_chat: bool = False, depth: int = 0
) -> bool:
    subject, rest = lows(clause.subject), lows(clause.rest)
    everything = [*lows(clause.lead), *subject, *rest]
    if not w.SECOND_PERSON.isdisjoint(everything) or ("sure" in clause.helpers and clause.verb.low in w.BE):
        return False
    if asked_to_remember and subject[0] not in w.POINTERS:
        return True
    if is_hypothetical(clause, everything) or (clause.verb.low in ("do", "did") and rest[:1] in (["-"], ["—"], [","])):
        return False
    if is_reaction(clause) or tells_of_change(clause):
        return True
    if is_a_fragment(clause):
        return False
    if clause.by_speaker:
        return not frames_a_request(clause, rest) and _about_self(clause, rest, opens_chat, depth)
    return _about_something_else(clause, subject, rest)


def substance(tokens: list[Token]) -> int:
    """How many words could tell this statement from any other."""
    return sum(token.is_content and token.low not in w.WEIGHTLESS for token in tokens)


def is_hypothetical(clause: Clause, words: list[str]) -> bool:
    verb = key(clause.verb.low)
    if words[0] == "in" and not w.FICTIONS.isdisjoint(words[1:3]):
        return True
    if verb in ("dream", "dreamt") and lows(clause.rest[:1]) in (["i"], ["that"], ["we"]):
        return True
    if "would" in clause.helpers or clause.verb.low == "would":
        return not (
            verb == "recommend"
            or "rather" in clause.helpers
            or verb == "prefer"
            or "never" in clause.helpers
            or (verb == "love" and "to" in words)
        )
    return (
        "should" in clause.helpers
        or ("could" in clause.helpers and not clause.negated)
        or ("if" in words and not w.MODALS.isdisjoint(clause.helpers))
    )


def _about_self(clause: Clause, rest: list[str], opens_chat: bool, depth: int) -> bool:
    verb = key(clause.verb.low)
    weight = substance([*clause.lead, *clause.subject, *clause.rest])
    if verb in w.HEDGES and not clause.progressive and rest[:1] != ["in"]:
        inner = parse(clause.rest[rest[:1] == ["that"] :])
        if inner and verb == "believ" and substance(clause.rest) > 3 and w.TASK.isdisjoint(rest):
            return not clause.past
        own = inner is not None and inner.subject[0].low in ("i", "my")
        return (
            inner is not None
            and own
            and not clause.past
            and depth < _MAX_HEDGES
            and is_worth_keeping(inner, depth=depth + 1)
        )
    found = find_predicate(clause)
    first = lows(found.rest[:1])
    dated = any(token.period for token in (*clause.lead, *clause.rest))
    named = any(token.is_capitalised or token.text[0] in '"“' for token in clause.rest)
    habitual = not clause.helpers and not clause.past and verb == "write" and "in" in rest  # "I write my code in Go"
    plain = [token.low for token in clause.rest[:6] if not token.is_capitalised]  # VS Code is no code
    if not clause.helpers and not clause.past and _ends_in_a_kind(rest):
        plain = plain[: len(rest) - 1]
    if any(a in ("above", "below") and b in ("a", "an", "my") for a, b in pairwise(rest)):
        plain = [word for word in plain if word not in ("above", "below")]  # a place, not a part of the message
    if verb == "have" and rest[:2] in (["no", "idea"], ["no", "clue"]) and "my" not in rest:
        return False
    if verb == "know" and rest[:2] == ["how", "to"] and len(rest) == 3 and rest[2] in w.SKILLS:
        return True
    at_hand = not w.TASK.isdisjoint(plain) or any(_IDENTIFIER.search(token.text) for token in clause.rest[:6])
    if (
        clause.verb.low in w.BE
        and rest[:1]
        and rest[0] in w.MOODS
        and weight < (1 if rest[:3] == ["ready", "to", "be"] else 3)
        and not found.slot
    ):
        return False
    if (
        not dated
        and not habitual
        and verb != "live"
        and at_hand
        and (not found.slot or SLOTS[found.slot].section is None)
    ):
        return False
    if (
        clause.negated
        and "can" in clause.helpers
        and (verb in w.SNAGS or (verb, *rest[:2]) in _LOCKED_OUT)
        and weight < 3
    ):
        return False
    if clause.negated and rest in ([], ["at", "all"]) and "can" in clause.helpers:
        return clause.verb.low in w.VERBS and verb not in w.DISCOURSE | _LIGHT  # "I can't swim"
    if clause.negated and ((verb in ("care", "follow") and not weight) or (verb == "need" and rest[:1] == ["the"])):
        return False
    if found.slot != "likes" and not dated and w.ASIDES.occurs([*clause.helpers[-1:], clause.verb.low, *rest[:4]]):
        return False
    if fill(found, clause).slot in ("diet", "allergy", "condition"):
        return not (first and first[0] in w.POINTERS) or weight > 1
    if found.slot and SLOTS[found.slot].section and found.slot not in ("likes", "project", "decision"):
        return not (first and first[0] in w.POINTERS) or weight > 1
    if not rest and verb in ("stop", "start", "finish", "tri", "win", "go"):
        return False  # "I've stopped" does not say what
    if found.slot in ("project", "decision") and first and first[0] in w.POINTERS | {"something"}:
        return False
    if found.slot == "likes":
        if first and first[0] in ("option", "version", "number") and len(found.rest) == 2 and len(rest[-1]) == 1:
            return False
        if first == ["the"] and not w.CHOICES.isdisjoint(lows(found.rest[1:3])) and "of" not in rest[:5]:
            return False  # "I like the second one"
        admires = verb == "love" and "the" in rest[:2] and not (named or clause.past or clause.negated)
        if admires and weight < 4 and "of" not in rest and w.PASTIMES.isdisjoint(rest):
            return False  # "I love the colours" is about something at hand
        remark = first and (first[0] in w.POINTERS or first[0] in w.QUESTION_WORDS)
        return substance(found.rest) > (2 if remark else 0) and first != ["how"]
    if clause.verb.low in ("saw", "seeing", "seen", "shared", "showed") and weight > (
        verb == "see" and not (dated or named)
    ):
        return True
    if (verb in ("recommend", "admir", "owe") or (verb == "forget" and "never" in clause.helpers)) and weight > 1:
        return True
    if (verb, *rest[:1]) in (("agre", "that"), ("ask", "my")) and weight > 3:
        return True
    if verb == "tri" and rest[:1] != ["to"] and (clause.past or clause.progressive) and weight and not clause.negated:
        return rest[0] not in w.POINTERS
    if (verb == "see" and _is_a_carer(clause.rest)) or (verb == "agre" and clause.past and weight > 1):
        return True
    if verb == "expect" and clause.progressive and not BEINGS.isdisjoint(map(key, rest[:3])):
        return True
    if (verb, *rest[:1]) in (("look", "after"), ("mind", "my")) or (verb == "want" and rest[:3] == ["to", "be", "a"]):
        return weight > 0
    if verb in w.DISCOURSE or rest[:1] == ["wait"] or clause.verb.low == "wait":
        return (
            weight > 3
            and (clause.past or clause.progressive or verb == "wait")
            and verb not in ("wonder", "ask", "mean")
        )
    if verb == "look" and rest[:1] == ["for"] and clause.progressive and key(rest[-1]) in GROUPS["long_sought"]:
        return True
    if verb == "have" and rest[:1] == ["one"] and key(rest[-1]) in BEINGS:
        return True
    if verb in _ASKING:
        return _is_a_goal(clause, rest, weight)
    if rest[:1] and (rest[0] in w.POINTERS or rest[-1] in ("it", "that", "this")):
        return weight + dated > 2
    if clause.subject[0].low == "we" and not w.MODALS.isdisjoint(clause.helpers) and not dated:
        return False  # "we can do it" proposes or cheers
    if clause.helpers[:1] == ["can"] and clause.verb.low in w.SKILLS and w.POINTERS.isdisjoint(rest) and opens_chat:
        return True
    if set(clause.helpers) == {"can", "only"} and weight > 1 and {"minutes", "hour", "hours"}.isdisjoint(rest):
        return True
    if "will" in clause.helpers or "can" in clause.helpers or (rest[:1] == ["to"] and verb == "have"):
        return weight + dated + clause.negated > (1 if clause.negated or dated or clause.past else 2)
    if clause.subject[0].low == "we" and not (clause.past or clause.progressive or dated) and "all" in clause.helpers:
        return found.slot == "likes"  # "we all have our bad days"
    if clause.subject[0].low == "we" and not (clause.past or clause.progressive or found.slot or dated):
        is_a_name = named or not TOOLS.isdisjoint(map(key, rest[1:2]))
        # Deep in a talk, "we" often means people in general.
        general = "other" in rest or "together" in rest or (rest[:1] == ["to"] and verb != "go" and not is_a_name)
        return weight > (0 if opens_chat and not general else 2 - (clause.verb.low == "been"))
    if len(rest) == 1 and rest[0].isdigit() and not dated and verb not in ("be", "turn"):
        return False  # "I got 6"
    if verb == "feel":
        return weight + dated > 1  # a mood passes
    if verb in _LIGHT or clause.verb.low in w.VAGUE or clause.verb.low in w.AUXILIARIES:
        return weight > 0
    return (
        weight > 0
        or dated
        or not rest
        or all(w.is_adverb(word) or word in w.HABIT | {"day"} for word in rest)
        or found.slot == "dropped"
    )


def _ends_in_a_kind(rest: list[str]) -> bool:
    """ "Jest for unit tests" is about no tests at hand."""
    last = rest[-3:]
    return (
        len(rest) > 2
        and rest[-1].endswith("s")
        and not {"for", "with"}.isdisjoint(last)
        and w.DETERMINERS.isdisjoint(last)
    )


def frames_a_request(clause: Clause, rest: list[str]) -> bool:
    """ "I'm looking for advice on ...", "I'd love to hear about ..."."""
    if not w.TASTE.isdisjoint(rest) or not w.LIMIT.isdisjoint(rest) or clause.past:
        return False
    if key(clause.verb.low) in ("look", "hope"):
        return rest[:1] == ["for"] and not w.COUNSEL.isdisjoint(rest[1:5])
    return "would" in clause.helpers and rest[:2] in (["to", "know"], ["to", "hear"])


def _is_a_carer(rest: list[Token]) -> bool:
    """ "I see a physio", "I'm seeing Dr. Lin", "I'm not seeing anyone"."""
    return any(key(t.low) in GROUPS["occupations"] or t.low in ("dr.", "physio", "anyone", "someone") for t in rest[:3])


def _is_a_goal(clause: Clause, rest: list[str], weight: int) -> bool:
    """ "I want to run a marathon" lasts. "I want a poem" is a request."""
    if clause.negated or not w.TASTE.isdisjoint((*clause.helpers, *rest)) or not w.HABIT.isdisjoint(clause.helpers):
        return weight > 0
    if rest[:1] == ["to"]:
        task = clause.subject[0].low == "we" or rest[1:2] in (["add"], ["fix"], ["convert"], ["remove"], ["sort"])
        return weight > 1 and rest[1] not in _ASKED_FOR and not task
    return weight > 1 and (clause.past or clause.progressive) and "help" not in rest[:3]


def _defines(subject: list[str], rest: list[str], dated: bool) -> bool:
    """ "The deadline is Friday", "the code for my safe is 4821", "Ana is my sister"."""
    nouns = set(map(key, subject))
    if subject[0] != "the":
        named = subject[0] not in w.FUNCTION_WORDS and rest[:1] == ["my"] and len(rest) < 4
        return named and (key(rest[-1]) in BEINGS or rest[1:] in (["home"], ["home", "now"]))
    if "my" in subject and not nouns.isdisjoint(GROUPS["attributes"]):
        return 0 < len(rest) < 4 and rest[-1] not in w.VAGUE
    exact = dated or rest[:1] == ["called"] or any(word[0] in "$€£" for word in rest)
    return exact and not nouns.isdisjoint(GROUPS["work"])


def _about_something_else(clause: Clause, subject: list[str], rest: list[str]) -> bool:
    weight = (
        substance(clause.subject)
        + substance(clause.rest)
        + (clause.verb.low not in w.VAGUE and key(clause.verb.low) not in _LIGHT)
    )
    dated = any(token.period for token in clause.rest)
    if key(clause.verb.low) in w.DISCOURSE | w.HEDGES and weight < 5 and rest[-2:] != ["to", "me"]:
        return is_prescribed(clause) or (not w.CARERS.isdisjoint(subject) and "i" in rest[:3] and weight > 2)
    if key(clause.verb.low) == "be" and _defines(subject, rest, dated):
        return True
    if subject[0] in ("my", "our") or subject[:3] == ["one", "of", "my"]:
        if "character" in subject or (subject[0] == "our" and "can" in clause.helpers):
            return False
        attribute = key(subject[-1]) in GROUPS["attributes"] and len(subject) > 2
        if not attribute and (not w.TASK.isdisjoint(subject) or not substance(clause.subject)):
            return False
        return weight + dated > 1

    if w.FIRST_PERSON.isdisjoint((*subject, *rest)) or not w.TASK.isdisjoint((*subject, *rest)):
        return False
    mine = not {"me", "my", "mine", "i"}.isdisjoint((*subject, *rest)) or (clause.past and subject[0] != "it")
    if subject == ["it"] and is_anticipating(["it", *clause.helpers, clause.verb.low, *rest], 0):
        return mine and weight > 2 - (rest[1:4] == ["for", "me", "to"])
    if subject[0] in w.POINTERS and (len(subject) == 1 or not clause.subject[1].is_content):
        return False
    # "Family matters to me", "running keeps me going"
    moves_me = len(subject) < 5 and "me" in rest[:5] and (weight > 1 or key(clause.verb.low) in ("keep", "mean"))
    telling = (
        weight > 2
        or moves_me
        or not (w.TASTE | w.SYMPTOMS).isdisjoint(rest)
        or (rest[-2:] == ["for", "me"] and clause.negated)
    )
    return mine and substance(clause.subject) > 0 and telling and subject[0] not in w.PREPOSITIONS | w.SUBORDINATORS
