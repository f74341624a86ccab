"""Supplies the subject that a statement leaves out: "... and work as a nurse", "moved to Porto last week"."""

from itertools import takewhile

from stratamem._language.english import words as w
from stratamem._language.english.clauses import Clause, parse
from stratamem._language.english.predicates import SLOT_VERBS
from stratamem._language.english.slots import slot_of
from stratamem._language.english.tokens import Token, lows, supplied, unopened
from stratamem._language.lexicon import BEINGS, GROUPS, KNOWN_PLACES, SLOTS, key
from stratamem._text.word_lists import GIVEN_NAMES

_BEFORE_ANOTHER = frozenset(("with", "about", "to", "by", "for", "like", "than", "that", "because", "since"))
_NEWS = frozenset(("anymore", "now", "again", "nowadays", "lately"))
_SHOWING = (["here", "is"], ["this", "is"], ["that", "is"], ["these", "are"], ["check", "out"])
_STANDINGS = GROUPS["occupations"] | set(map(key, ("customer", "member", "client", "subscriber", "user", "fan")))
_RECORDS = ("record", "pb", "pr", "best")
_GREETINGS = frozenset(("hi", "hey", "hello", "morning", "afternoon", "evening"))
_AFTER_A_NAME: tuple[list[str], ...] = ([], ["here"], ["again"], ["speaking"])
_AS_ONE = (["as", "a"], ["as", "an"], ["being", "a"], ["being", "an"])


def with_subject(tokens: list[Token], before: Clause | None) -> list[Token]:
    """`before` is the sentence's last clause. With none, a missing subject is the speaker."""
    if lows(tokens[:2]) in _AS_ONE and describes(tokens[1:]) and not has_lead(tokens):
        return [*supplied("I am", tokens[0]), *tokens[1:]]
    words = lows(tokens)
    if words[:3] == ["neither", "of", "us"] and len(words) > 3 and words[3].removesuffix("s") in w.VERBS:
        return [*supplied(f"we do not {words[3].removesuffix('s')}", tokens[0]), *tokens[4:]]
    if words[0] in w.CALLED_BY_ROLE and (clause := parse(tokens)) and clause.verb is not tokens[0]:
        return [*supplied("my", tokens[0]), *unopened(tokens)]
    if key(words[0]) == key("favorite") and "is" in words[2:6] and words[-1] != "is" and before is None:
        return [*supplied("my", tokens[0]), *unopened(tokens)]
    if words[0] == "new" and "is" in words[2:4] and key(words[words.index("is") - 1]) in GROUPS["attributes"]:
        is_exact = any(token.period or token.low[0].isdigit() for token in tokens) and w.TASK.isdisjoint(words)
        if is_exact and before is None and words[1] not in ("version", "score", "limit"):
            return [*supplied("my", tokens[0]), *unopened(tokens)]
    if words[0] == "new" and ":" in words[2:5] and key(words[words.index(":") - 1]) in GROUPS["attributes"]:
        colon = words.index(":")
        return [*supplied("my", tokens[0]), *unopened(tokens[:colon]), *supplied("is", tokens[0]), *tokens[colon + 1 :]]
    if words[0] == "new" and 2 < len(words) < 7 and words[-2] in _RECORDS and words[-1][0].isdigit():
        return [*supplied("my", tokens[0]), *unopened(tokens[:-1]), *supplied("is", tokens[0]), tokens[-1]]
    if words[0] == "being" and len(tokens) > 1 and describes(tokens[1:]) and not has_lead(tokens) and len(words) < 4:
        return [*supplied("I am", tokens[0]), *tokens[1:]]
    if words[-1] == "here" and 1 < len(words) < 5 and describes(said := unopened(tokens[:-1])):
        return [*supplied("I am", tokens[0]), *said]  # "vegan here"
    if words[:3] == ["as", "someone", "with"] and len(words) > 3 and not has_lead(tokens):
        return [*supplied("I have", tokens[0]), *tokens[3:]]
    if words[:4] == ["as", "someone", "who", "is"] and len(words) > 4 and not has_lead(tokens):
        return [*supplied("I am", tokens[0]), *tokens[4:]]
    if (
        len(words) > 2
        and words[0] in w.NUMBERS
        and words[1] in ("days", "weeks", "months", "years")
        and words[2] in ("sober", "clean", "pregnant", "married")
    ):
        return [*supplied("I am", tokens[0]), *unopened(tokens)]
    if shown := _shown(tokens):
        return shown
    missing: list[Token] = []
    if before is None:
        missing = supplied(_dropped_subject(tokens), tokens[0])
    elif goes_on_describing(before, tokens):
        missing = [*before.subject, before.verb]
    elif opens_with_verb(tokens) and (before.negated or w.MODALS.isdisjoint(before.helpers)):
        missing = before.subject
    return [*missing, *unopened(tokens)] if missing else tokens


def unembedded(tokens: list[Token]) -> list[Token]:
    """ "My aunt, who is a vet, lives in Oslo" as "My aunt is a vet. My aunt lives in Oslo"."""
    words = lows(tokens)
    who = words.index("who") if "who" in words[3:8] else 0
    if not who or words[0] not in ("my", "our") or words[who - 1] != "," or words[-1] == "?" or "," not in words[who:]:
        return tokens
    subject, end = tokens[: who - 1], words.index(",", who)
    halves = [[*subject, *tokens[who + 1 : end]], [*subject, *tokens[end + 1 :]]]
    if parse(subject) or not all((clause := parse(half)) and clause.subject == subject for half in halves):
        return tokens
    return [*halves[0], tokens[end]._replace(text=".", low="."), *halves[1]]


def with_move_told(tokens: list[Token]) -> list[Token]:
    """ "Since moving to Oslo I ski" as "I moved to Oslo. I ski", so that the next move leaves the skiing."""
    words = lows(tokens)
    start = int(words[:1] == ["ever"])
    if words[start : start + 3] not in (["since", "moving", "to"], ["since", "relocating", "to"]):
        return tokens
    place = [*takewhile(lambda token: token.is_capitalised and token.low != "i", tokens[start + 3 :])]
    end = start + 3 + len(place)
    rest = tokens[end + (words[end : end + 1] == [","]) :]
    is_a_place = words[start + 1] == "relocating" or " ".join(key(token.low) for token in place) in KNOWN_PLACES
    if not place or not is_a_place or lows(rest[:1]) not in (["i"], ["we"]):
        return tokens
    stop = place[-1]._replace(text=".", low=".", start=place[-1].end, gap=False)
    return [*supplied("I moved to", tokens[0]), *place, stop, *rest]


def introduced(tokens: list[Token], joint: list[str]) -> list[Token]:
    """ "Hi, this is Ana" as "I am Ana". With no greeting, she may be in a photo."""
    if lows(tokens[:2]) != ["this", "is"] or len(tokens) < 3 or _GREETINGS.isdisjoint(joint):
        return []
    name = [tokens[2], *takewhile(lambda token: token.is_capitalised, tokens[3:5])]
    after, is_known = tokens[2 + len(name) :], name[0].low in GIVEN_NAMES
    is_from_a_firm = lows(after[:1]) == ["from"] and len(after) > 1 and after[1].is_content
    if is_from_a_firm and (is_known or (name[0].is_capitalised and after[1].is_capitalised)):
        return [*supplied("I am", tokens[0]), *tokens[2:]]
    return [*supplied("my name is", tokens[0]), *name] if is_known and lows(after) in _AFTER_A_NAME else []


def with_own_job(tokens: list[Token]) -> list[Token]:
    """A job that one has "come to hate" is one's own, and not one in an advertisement."""
    words = lows(tokens)
    if words[-2:] == ["this", "job"] and words[-5:-3] in (["come", "to"], ["grown", "to"]):
        return [*tokens[:-2], tokens[-2]._replace(text="my", low="my"), tokens[-1]]
    return tokens


def _shown(tokens: list[Token]) -> list[Token]:
    """ "Here's a photo of my allotment" as "I shared a photo of my allotment"."""
    words = lows(tokens)
    opens = words[:2] in _SHOWING and len(words) > 3
    if words[:3] == ["it", "is", "my"] and words[3:4] in (["birthday"], ["anniversary"]) and len(words) > 4:
        return [*tokens[2:4], tokens[1], *tokens[4:]]
    if opens and words[2] == "my" and w.TASK.isdisjoint(words) and not BEINGS.isdisjoint(map(key, words[3:6])):
        article = "" if words[1] == "are" else "an" if words[3][0] in "aeiou" else "a"
        return [] if "'s" in words else [*supplied(f"I have {article}", tokens[0]), *tokens[3:]]
    if not opens or w.PICTURES.isdisjoint(words[3:5]) or w.FIRST_PERSON.isdisjoint(words) or words[2] in w.POSSESSIVES:
        return []
    shown = tokens[3 + (words[3] in ("a", "an")) :]
    return [*supplied("I shared an" if shown[0].low[0] in "aeiou" else "I shared a", tokens[0]), *shown]


def presupposed(tokens: list[Token], joint: list[str]) -> list[Token]:
    """ "Is this safe with my nut allergy?" as "I have a nut allergy"."""
    words = lows(tokens)
    if words[-3:-1] == ["as", "a"] and "i" in words[:3] and key(words[-1]) in GROUPS["diets"]:
        return (
            [*supplied("I am", tokens[0]), *tokens[-2:]]
            if words[0] in w.QUESTION_WORDS and "would" not in words
            else []
        )
    for index, before in enumerate([joint[-1] if joint else "", *words[:-1]]):
        if words[index] != "my" or before not in ("with", "for", "given", "considering", "despite"):
            continue
        named = [*takewhile(lambda token: token.is_content, tokens[index + 1 : index + 4])]
        if not named or words[index + 1 + len(named) : index + 2 + len(named)] == ["'s"]:
            continue
        if named[-1].low in ("allergy", "intolerance") and len(named) == 2:
            return [*supplied("I have an" if named[0].low[0] in "aeiou" else "I have a", tokens[0]), *named]
        if len(named) == 1 and named[0].low in w.ILLNESSES:
            return [*supplied("I have", tokens[0]), *named]
    return []


def goes_on_describing(before: Clause, tokens: list[Token]) -> bool:
    """True in "I'm 34 and a nurse". In "I'm worried about Bo, a nurse" the nurse is Bo."""
    if before.verb.low not in w.BE or before.negated or not describes(tokens):
        return False
    words = lows(before.rest)
    names_another = not BEINGS.isdisjoint(map(key, words[2:])) or not _BEFORE_ANOTHER.isdisjoint(words)
    return not names_another or words[:2] == ["allergic", "to"]


def describes(tokens: list[Token]) -> bool:
    """Whether "I am" before these words would name a diet, an allergy, a job or the like."""
    if tokens[0].is_capitalised or tokens[0].low in w.FIRST_PERSON or tokens[0].low in w.ONLY_VERBS:
        return False
    clause = parse([*supplied("I am", tokens[0]), *tokens])
    if not clause or clause.verb.low != "am":
        return False
    slot = SLOTS.get(filled := slot_of(clause))
    if filled == "name" and clause.helpers:
        return False  # "a developer, mostly Java"
    return bool(slot and slot.section in ("identity", "constraints"))


def has_lead(tokens: list[Token]) -> bool:
    clause = parse(tokens)
    return bool(clause and clause.lead)


def opens_with_verb(tokens: list[Token]) -> bool:
    words = [word for word in lows(tokens[:6]) if not w.is_adverb(word) and word not in ("never", "no")]
    if len(words) < 2 or w.REQUESTS.match(words) or words[1] in ("i", "you", "we", "me", "it"):
        return False
    verb, following = words[:2]
    if verb in w.AUXILIARIES:
        return verb in ("am", "have", "has", "had") or following == "not"
    base = verb.removesuffix("s")
    if base in w.ALSO_NOUNS:
        if following in ("and", "or", "of") or following in w.AUXILIARIES:
            return False  # "love and acceptance"
        governs = following in w.DETERMINERS or following in ("as", "at", "for", "in", "to", "from")
        return governs or base in ("love", "play")
    return base in w.VERBS or (w.is_past(verb) and key(verb) in w.VERB_KEYS)


def _subject_of_news(tokens: list[Token]) -> str:
    """ "Not vegan anymore", "back on coffee", "no longer eat meat", "using Vim these days"."""
    words = lows(tokens)
    if not any(token.is_content and token.low not in w.VAGUE for token in tokens) or tokens[0].period:
        return ""
    start = 2 if words[:2] in (["no", "longer"], ["do", "not"], ["can", "not"]) else int(words[0] in ("not", "now"))
    if start >= len(words) or any(word in w.AUXILIARIES or word in ("i", "we", "it") for word in words[start + 1 : 6]):
        return ""
    head = words[start]
    marked = words[0] in ("no", "now") or not _NEWS.isdisjoint(words) or words[-2:] == ["these", "days"]
    if not marked:
        return "I am" if words[0] in ("back", "off", "done") and w.STATE_OPENERS.match(words) else ""
    if head in w.VERBS and words[0] != "not":
        return "I" if start and (words[0] == "no" or head not in w.CONDUCT - {"use", "run"}) else ""
    doing = w.is_gerund(head) and key(head) in w.VERB_KEYS and parse(tokens) is None
    placed = w.STATE_OPENERS.match(words) or head in ("at", "on", "off")
    return "I am" if doing or placed or describes(unopened(tokens[start:])) else ""


def _intends(words: list[str]) -> bool:
    """ "Gonna repaint the shed", but not "gonna be a long night"."""
    acts = words[:2] == ["going", "to"] and len(words) > 3 and words[2] in w.VERBS - {"take", "cost"}
    return acts and w.AUXILIARIES.isdisjoint(words[3:])


def _is_under_way(tokens: list[Token], words: list[str]) -> bool:
    """ "Saving up for a car", "visiting my aunt on Friday": an -ing phrase that is no subject of anything."""
    if not w.is_gerund(words[0]) or key(words[0]) in w.DISCOURSE or words[:2] == ["looking", "forward"]:
        return False
    later = tokens[2:]
    if any(t.low in w.AUXILIARIES or w.is_past(t.low) or t.low in ("me", "us") for t in later) or parse(tokens):
        return False
    dated = any(token.period for token in tokens) or tokens[0].low == "still"
    return dated or key(words[0]) in w.LIFE_IN_PROGRESS or words[:2] in (["making", "my"], ["building", "my"])


def _lasts(tokens: list[Token]) -> bool:
    """ "Been a member since 2009", but not "been a while since May"."""
    return any(token.period for token in tokens) and "since" in lows(tokens[3:5]) and key(tokens[2].low) in _STANDINGS


def _dropped_subject(tokens: list[Token]) -> str:
    if subject := _subject_of_news(tokens):
        return subject
    words = [token.low for token in tokens[:8] if not w.is_adverb(token.low) and not token.period]
    if len(words) < 2 or tokens[0].period or not {"is", "are", "was", "were", "i"}.isdisjoint(words[1:4]):
        return ""
    first, second = words[:2]
    if first == "been":
        return "" if second in ("a", "an", "ages", "too") and not _lasts(tokens) else "I have"  # "been a long week"
    if first == "never" and second in ("took", "learned", "learnt", "studied", "tried", "owned"):
        return "I" if len(words) > 2 and w.POINTERS.isdisjoint(words) else ""
    if words[:2] == ["have", "not"] or words[:2] == ["never", "been"]:
        return "I" if first == "have" else "I have"
    if first == "born" and second in ("in", "on", "and"):
        return "I was"
    if w.AFTER_I_AM.match(words) or _intends(words) or _is_under_way(tokens, words):
        return "I am"
    if first in ("split", "shut") and second != "up":
        return ""  # as likely an order
    if first in w.UNCHANGING and second in ("my", "our") and first in ("let", "hit", "cut"):
        return "I" if first != "let" or not {"go", "lapse", "expire", "run"}.isdisjoint(words) else ""
    if first in w.NOT_DEEDS:
        return ""
    if w.is_past(first) and key(first) not in w.VERB_KEYS:
        return "I" if second in w.DETERMINERS | w.PARTICLES or second in ("all", "everything") else ""
    if w.is_past(first) and key(first) in w.VERB_KEYS and first not in w.BE and first != "did":
        takes_object = second in w.FUNCTION_WORDS or second in w.VAGUE or w.is_gerund(second) or second.isdigit()
        takes_object |= any(token.is_capitalised for token in tokens[1:3]) or bool(w.TURNS.match(words))
        return "I" if second not in ("by", "like", "me", "us") and (takes_object or key(first) in SLOT_VERBS) else ""
    length = w.AFTER_I.match(words)
    # "Love the idea" is a remark, and "love and peace" a noun.
    doing = w.is_gerund(second) and second not in ("hearing", "seeing") and len(words) > 2
    is_verb = length > 1 or (
        length == 1 and second not in w.FUNCTION_WORDS and (doing or w.AUXILIARIES.isdisjoint(words))
    )
    return "I" if first == "am" or is_verb else ""
