"""Whether a statement says that an earlier one is over, in so many words or by a life event, or no longer untrue."""

from collections.abc import Sequence

from stratamem._language.knowledge import CLASS_WORDS
from stratamem._language.lexicon import BEINGS, FOOD_GROUP, GROUPS, JOB_SLOTS, VITAL_SLOTS, key
from stratamem._language.outline import WORDS, Outline

# A statement is mainly about what it names this early.
_OPENING = 4
_UNENDING = ("origin", "language", "age", "home", "dropped", "avoids")


def same_subject(a: Outline, b: Outline) -> bool:
    """ "My sister" may be "my sister Ana" or "Ana", but not "my sister Bea"."""
    if a.owner != b.owner:
        return any(key(one.owner) in other.person[1:] for one, other in ((a, b), (b, a)))
    if not a.person or not b.person:
        return a.person == b.person
    if a.person[0] != b.person[0] or (a.person[1:] and b.person[1:]):
        return a.person == b.person
    return a.person[0] not in GROUPS["acquaintances"] or a.person[0] in GROUPS["only_one"]


def calls_off(new: Outline, old: Outline) -> bool:
    """ "Cancelled the gym membership" after "goes to the gym"."""
    if old.is_denial or old.frame.mode in ("event", "unsure"):
        return False
    if new.frame.subject.endswith((" year", " week", " day")):
        return False  # "the school year ended"
    if _is_gone(new):
        if same_subject(new, old):
            return bool(new.person or new.owner) and not WORDS["dying"].isdisjoint(new.words) and old.holds
        if old.owner or old.person:
            return False
    elif not same_subject(new, old) or _is_by_a_stranger(new, old):
        return False
    if old.frame.slot in _UNENDING or (old.frame.slot == "decision" and (old.ended or "stop" in old.words)):
        return False
    if only_renews(new, old):
        return False
    return any(_ends_by(phrase, new, old) for phrase in new.ended)


def only_renews(new: Outline, old: Outline) -> bool:
    """ "Sold my guitar and bought a better one" ends no playing."""
    gets_another = any(not WORDS["acquiring"].isdisjoint(value.split()[:1]) for value in new.frame.values[1:])
    return new.frame.slot == "dropped" and gets_another and old.verb not in WORDS["acquiring"]


def _is_by_a_stranger(new: Outline, old: Outline) -> bool:
    """ "Our organist quit the choir". What one's company or team gives up, one gives up too."""
    doer = new.frame.subject.partition("/")[2].split()[-1:]
    is_known = not doer or bool(new.person) or doer[0] in WORDS["commitments"] or doer[0] in old.words
    return new.frame.slot == "dropped" and not is_known and new.frame.subject != old.frame.subject


def _is_gone(new: Outline) -> bool:
    """Whether what is over is the statement's own subject: "Rex died"."""
    subject = new.person[:1] or tuple(new.owner.split()[:1])
    return bool(subject) and any(subject[0] in phrase for phrase in new.ended)


def _ends_by(phrase: Sequence[str], new: Outline, old: Outline) -> bool:
    vital = old.frame.slot in VITAL_SLOTS
    telling = [word for word in phrase if word not in WORDS["light"] or word in new.names]
    if not WORDS["stages"].isdisjoint(set(phrase) - set(old.words)):
        return False  # "finished season two"
    needed = [word for word in telling if word not in WORDS["wrappers"] or old.frame.slot in ("allergy", "condition")]
    needed = needed or [word for word in telling if word == old.verb or len(telling) == 1]
    found = {word: _counterparts(word, old) for word in needed}
    named = [word for word in needed if word in new.names and word not in new.scope and found[word]]
    # A name is enough to know a thing by, whatever else it is called: "my trusty Honda Civic".
    missing = [word for word in needed if not found[word] and not (named and _only_describes(word, named, new, phrase))]
    matched = set().union(*found.values())
    if not matched or missing or matched <= old.modifiers or matched.isdisjoint(old.core[:_OPENING]):
        return False
    if _loses_others(matched, new, old) or _is_another(phrase, new, old):
        return False
    if not matched.isdisjoint(set(new.core) - set(phrase)):
        return False  # it is said to go on
    if vital:
        is_named = old.frame.slot != "allergy" or not WORDS["allergies"].isdisjoint(phrase)
        return is_named and all(
            value.split()[-1] in phrase or value.split()[-1] in matched for value in old.frame.values
        )
    return _fits_verb(phrase, matched, new, old)


def _only_describes(word: str, named: list[str], new: Outline, phrase: Sequence[str]) -> bool:
    if word in new.scope or any(word in WORDS[name] for name in ("days", "times_of_day")):
        return False
    return word != phrase[0] or word != new.verb if phrase.index(word) < phrase.index(named[-1]) else word.isdigit()


def _counterparts(word: str, old: Outline) -> set[str]:
    """The words of `old` that `word` takes in: itself, its other names, and its kinds."""
    found = {word} & set(old.words)
    if GROUPS["plant_words"].isdisjoint(old.words):
        found.update(each for each in old.words if FOOD_GROUP.get(each) == word)
    for (each, role, member), _ in CLASS_WORDS.find([word]):
        mention = old.classes.get(each)
        if mention and mention.certain and (role == "kinds" or (role == "members" and member in mention.members)):
            found |= mention.member_words
        if mention and role == "kinds" and not each.needs_about:
            found |= mention.kinds
    return found


def _loses_others(matched: set[str], new: Outline, old: Outline) -> bool:
    gone = matched.union(*new.ended)
    if not matched.isdisjoint(old.listed) and old.listed - gone - WORDS["light"]:
        return True
    values = [set(value.split()) for value in old.frame.values]
    if len(values) > 1 and not old.frame.gist and any(gone.isdisjoint(value) for value in values):
        return True
    counted = old.verb == "have" and bool(old.amounts.get("number")) and old.words[1] in old.amounts["number"]
    return counted and old.words[1] != "1" and not any(word in BEINGS for word in old.words[3:4])


def _is_another(phrase: Sequence[str], new: Outline, old: Outline) -> bool:
    """ "Sold my old bike" beside "has a new bike"."""
    return "old" in phrase and "new" in old.words and new.names.isdisjoint(old.names)


def _fits_verb(phrase: Sequence[str], matched: set[str], new: Outline, old: Outline) -> bool:
    said = {*new.words, *phrase}
    if old.frame.slot in JOB_SLOTS and not WORDS["as_a_customer"].isdisjoint(said):
        return False
    is_a_task = old.verb in WORDS["tasks"] and not old.frame.slot.startswith("my:")
    if not WORDS["finishing"].isdisjoint(new.words[:3]) and not is_a_task and ("away",) not in new.ended:
        return False
    if old.verb in phrase or old.verb in matched:
        return True
    if old.verb in WORDS["onlooking"]:
        return not WORDS["tastes"].isdisjoint(said) or (old.verb == "watch" and matched <= old.names)
    # Of the things done with it, only one was stopped: "no longer teaches yoga" beside "does yoga".
    return new.verb not in phrase or new.verb not in WORDS["onlooking"] or old.frame.slot in ("likes", *JOB_SLOTS)


def takes_up(new: Outline, old: Outline) -> bool:
    """ "Bought a Fiat" after "has no car"."""
    if not old.holds or not old.is_denial or new.is_denial or not new.news or not same_subject(new, old):
        return False
    denied = [word for phrase in old.ended for word in phrase] or old.words
    needed = [word for word in denied if word not in WORDS["light"] and word != old.verb] or [old.verb]
    found = [_counterparts(word, new) for word in needed]
    if (
        not all(found)
        or set().union(*found) <= new.modifiers
        or new.scope - set(denied) - WORDS["times_of_day"]
        or old.frame.slot in VITAL_SLOTS
    ):
        return False
    if not BEINGS.isdisjoint(set(new.words) - set().union(*found) - new.names):
        return False  # for someone else
    acquired = old.verb in ("have", "own", "有") and new.verb in WORDS["acquiring"]
    learned = new.verb in ("learn", "学会") and old.verb in new.words and old.verb not in WORDS["tastes"]
    acquired |= old.frame.slot == "eats" and new.verb == "have" and new.holds
    return new.verb == old.verb or acquired or learned or (new.frame.slot == old.frame.slot == "likes")


def outgrows(new: Outline, old: Outline) -> bool:
    """ "Graduated" after "is a student"."""
    if new.reached.isdisjoint(old.ended_by) or old.frame.mode in ("event", "unsure"):
        return False
    is_a_thing = "/" in old.frame.subject and not old.person
    if old.frame.slot == "allergy" or old.verb in WORDS["tastes"] or is_a_thing:
        return False
    is_a_parent = not old.owner and old.person[:1] in ((), (key("wife"),), ("partner",), ("girlfriend",), ("妻子",))
    newborn = (
        not GROUPS["family"].isdisjoint(new.person[:1]) and is_a_parent and not WORDS["births"].isdisjoint(new.words)
    )
    return same_subject(new, old) or newborn
