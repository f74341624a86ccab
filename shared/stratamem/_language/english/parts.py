"""Cuts a sentence wherever a statement could begin or end, and finds how far one statement reaches."""

from dataclasses import dataclass
from itertools import pairwise

from stratamem._language.english import words as w
from stratamem._language.english.clauses import Clause, opens_with_adverbial, parse
from stratamem._language.english.ellipsis import goes_on_describing, has_lead, opens_with_verb
from stratamem._language.english.predicates import SLOT_VERBS
from stratamem._language.english.tokens import Token, lows
from stratamem._language.lexicon import key

MAX_WORDS = 42
SUBJECTS = frozenset(("i", "we", "my", "our"))
_BREAKS = frozenset(",;:—–-…!?.")
_LINKS = frozenset(("so", "because", "since", "as", "though", "although", "cause", "cuz", "plus"))
_OPENS_A_CLAUSE = SUBJECTS | w.QUESTION_WORDS | w.MODALS | w.IMPERATIVES
_TAKES_A_CLAUSE = w.VERB_KEYS | w.DISCOURSE | w.HEDGES
_MAY_BOUND = _BREAKS | _LINKS | w.CONDITIONALS | w.GIVEN.openings | w.REQUESTS.openings
_MAY_BOUND |= {"and", "but", "is", "are", "which", "i"}
_BACK_REFERENCES = frozenset(("it", "them", "they", "he", "she", "him", "her", "there", "those"))


@dataclass(frozen=True, slots=True)
class Part:
    """Token positions. `joint` holds the conjunctions and fillers that come before `start`."""

    joint: list[str]
    start: int
    end: int
    remember: bool
    """Whether the joint asks for it to be remembered."""
    given: bool = False
    """Whether it is taken for granted, so that a question mark after it belongs to the clause before."""


def cut(tokens: list[Token], words: list[str]) -> list[Part]:
    parts: list[Part] = []
    position = 0
    while position < len(words):
        start, remember = _skip_fillers(tokens, words, position)
        end = start + 1
        while end < len(words) and not (words[end] in _MAY_BOUND and _is_boundary(tokens, words, end)):
            end += 1
        if start < len(words):
            given = bool(parts) and _is_granted(words[parts[0].start], words[position:start], words[start : start + 2])
            parts.append(Part(words[position:start], start, end, remember, given))
        position = end
    return parts


def _is_granted(question: str, joint: list[str], opening: list[str]) -> bool:
    """Whether a clause inside a question is its background. "Is it because I'm diabetic?" asks about it."""
    if opening[0] in SUBJECTS and w.GIVEN.occurs(joint):
        return True
    if question in ("is", "was", "why", "could", "am") or (opening[0] in SUBJECTS and joint != [","]):
        return False
    if opening[0] in SUBJECTS:
        return question in w.QUESTION_WORDS or question in ("any", "can")
    return opening[0] in _LINKS - {"so"} and opening[-1] in SUBJECTS


def is_request(words: list[str]) -> bool:
    first = words[0]
    if first == "when":
        return len(words) > 1 and words[1] in w.AUXILIARIES
    opens_one = first in w.QUESTION_WORDS or first in w.AUXILIARIES or first in w.IMPERATIVES
    return opens_one or bool(w.REQUESTS.match(words))


def extent(tokens: list[Token], words: list[str], parts: list[Part], first: int, clause: Clause | None) -> int:
    """The last part of the statement that opens at `first`, whose own clause is `clause`."""
    opening = parts[first]
    in_lead = opens_with_adverbial(tokens[opening.start]) and not (
        clause and (clause.lead or words[opening.start] == "as")
    )
    subject_changed = False
    for index in range(first + 1, len(parts)):
        part = parts[index]
        body, said = tokens[part.start : part.end], words[part.start : part.end]
        asks = words[part.end : part.end + 1] == ["?"] and (part.joint != ["and"] or said[0] in w.FUNCTION_WORDS)
        if asks or part.end - opening.start > MAX_WORDS or not w.SECOND_PERSON.isdisjoint(said):
            return index - 1
        if in_lead and said[0] in SUBJECTS:
            in_lead = False
        elif clause is None and not in_lead:
            # Only a subject goes on: "My sister, Ana, lives in Porto", "Tea and cake are my favourites".
            named = (
                tokens[opening.start].is_capitalised
                and opening.end - opening.start == 1
                and "my" in words[opening.end : opening.end + 2]
            )
            apposed = named and index + 1 < len(parts) + (index > first + 1) and parse(body) is None
            if said[0] in ("i", "we") or not (words[opening.start] in SUBJECTS or part.joint == ["and"] or apposed):
                return index - 1
        elif subject_changed and opens_with_verb(body):
            continue  # "..., but Tom quit and moved to Oslo"
        elif (
            (clause and not subject_changed and goes_on_describing(clause, body))
            or _stands_alone(body, part.joint, words[opening.start : part.start])
            or _is_a_remark(body)
        ):
            return index - 1
        elif clause and (tail := parse(body)):
            subject_changed = not tail.by_speaker
        clause = clause or parse(tokens[opening.start : part.end])
    return len(parts) - 1


def _skip_fillers(tokens: list[Token], words: list[str], index: int) -> tuple[int, bool]:
    remember = False
    while index < len(words):
        word, following = words[index], words[index + 1] if index + 1 < len(words) else ""
        if length := w.FILLER_PHRASES.match(words, index) or _given(words, index):
            index += length
        elif (length := w.REMEMBER.match(words, index)) and following not in ("to", "when", "how", "the", ","):
            index, remember = index + length, length > 1
        elif (word in ("now", "also") and following in SUBJECTS) or (word, following) == ("no", "longer"):
            break  # these change what the statement replaces
        elif word in w.FILLERS or word == "or" or not tokens[index].is_word:
            index += 1
        else:
            break
    return index, remember


def _given(words: list[str], index: int) -> int:
    length = w.GIVEN.match(words, index)
    is_verb = index > 0 and (words[index - 1] in w.AUXILIARIES or w.is_adverb(words[index - 1]))  # "am considering my"
    return (
        length if length and not is_verb and not SUBJECTS.isdisjoint(words[index + length : index + length + 1]) else 0
    )


def _is_boundary(tokens: list[Token], words: list[str], index: int) -> bool:
    word, before = words[index], words[index - 1]
    following = words[index + 1] if index + 1 < len(words) else ""
    if word in _BREAKS:
        return word != "-" or tokens[index].gap
    if word in ("and", "but"):
        return before != "me" and not (following == "i" and _ends_in_a_subject(words[max(0, index - 6) : index]))
    if _given(words, index):
        return True
    if (
        word in ("is", "are")
        and "?" in words[index : index + 8]
        and words[max(0, index - 3) : index - 1] == ["i", "am"]
    ):
        return True  # "I'm pregnant is sushi ok?"
    if word == "so" and (following in ("please", "pls") or is_for_the_assistant(words[index + 1 : index + 5])):
        return True
    if word in _LINKS:
        return following in _OPENS_A_CLAUSE
    if word in w.CONDITIONALS or word == "which":
        return before not in w.PREPOSITIONS
    if w.REQUESTS.match(words, index):
        if following == "me" and _is_a_plural_subject(words, index):
            return False  # "peanuts give me hives"
        return before not in w.QUESTION_WORDS and before not in ("i", "we", "you", "to")
    # Chat without punctuation: "im vegan i dont eat eggs". After "the car" it would be a relative clause.
    if word == "i" and tokens[index].text == "i" and following in ("am", "do", "have", "live", "work", "can"):
        relative = "the" in words[max(0, index - 3) : index]
        return tokens[index - 1].is_content and key(before) not in _TAKES_A_CLAUSE and not relative
    return False


def is_for_the_assistant(words: list[str]) -> bool:
    """After "so", "don't suggest cheese" is an order. "Don't use dairy" may be what the speaker does."""
    order = words[2:] if words[:2] == ["do", "not"] else words[words[:1] in (["just"], ["always"], ["never"]) :]
    return order[:2] == ["keep", "it"] or not w.ONLY_AN_ASSISTANTS.isdisjoint(order[:1])


def _is_a_plural_subject(words: list[str], verb: int) -> bool:
    if not w.SYMPTOMS.isdisjoint(words[verb + 2 : verb + 4]):
        return True
    return verb < 3 and words[verb - 1].endswith("s") and words[0] not in w.FILLERS | w.FUNCTION_WORDS


def _ends_in_a_subject(words: list[str]) -> bool:
    """True of the "my wife" in "my wife and I"."""
    verbless = not any(word in ("i", "we") or word in w.AUXILIARIES for word in words)
    return verbless and not {"my", "our"}.isdisjoint(words[-3:])


def _is_a_remark(body: list[Token]) -> bool:
    """ "... - it was so cool" adds nothing to the statement before it."""
    words = lows(body)
    empty = not any(token.period or (token.is_content and token.low not in w.VAGUE) for token in body)
    return empty and words[0] in ("it", "that", "which") and w.NEGATIONS.isdisjoint(words)


def _stands_alone(body: list[Token], joint: list[str], before: list[str]) -> bool:
    words = lows(body)
    if not {".", "!", "?", "please"}.isdisjoint(joint) or words[:2] == ["let", "us"]:
        return True
    if "so" in joint and is_for_the_assistant(words):
        return True
    refers_back = not _BACK_REFERENCES.isdisjoint(words)
    if words[0] in SUBJECTS or (opens_with_adverbial(body[0]) and words[0] not in w.SUBORDINATORS and has_lead(body)):
        return not refers_back and parse(body) is not None
    if words[0] == "like" and joint == [","]:
        return False
    if opens_with_verb(body) and not {"and", "but", ","}.isdisjoint(joint):
        return not refers_back and _is_own_predicate(words, joint, before)
    if len(words) < 2 or words[0] in ("which", "who", "when", "where") or words[0] in w.AUXILIARIES - w.MODALS:
        return False
    return is_request(words) and (joint != ["and"] or words[0] not in w.ALSO_NOUNS)


def _is_own_predicate(words: list[str], joint: list[str], before: list[str]) -> bool:
    verb = next(word for word in words if not w.is_adverb(word) and word not in w.NEGATIONS)
    if verb in w.AUXILIARIES or verb == "prefer":
        return True
    described = any(a in ("that", "which") and b in ("are", "is") for a, b in pairwise(before))
    if described and key(verb) not in SLOT_VERBS:
        return False  # in "games that are loud and involve combat", it is the games that do
    if any((a in w.MODALS and b != "not") or (a == "to" and (b in w.VERBS or b == "be")) for a, b in pairwise(before)):
        return False  # "want to swim and run" shares its "to"
    # The steps of one story stay together, since they share its date.
    if w.is_past(verb) and verb in ("got", "had", "took", "went", "grew", "kept", "came", "fell", "lost", "left"):
        return not {"job", "hired", "promoted", "vegan", "vegetarian", "married"}.isdisjoint(words[:4])
    return (
        key(verb) in SLOT_VERBS
        or verb == "joined"
        or (not w.is_past(verb) and (joint != [","] or verb in w.IMPERATIVES))
    )
