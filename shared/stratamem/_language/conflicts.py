"""Whether two frames cannot both hold, by their slots and values."""

from collections.abc import Sequence

from stratamem._language.claims import Frame
from stratamem._language.cues import JOB
from stratamem._language.lexicon import (
    BEINGS,
    CHANGE_WORDS,
    FOOD_GROUP,
    FOODS_IN,
    GROUPS,
    JOB_SLOTS,
    RULES_OUT,
    VITAL_SLOTS,
    key,
)

# Saying no to the key says no to these as well.
_DENIES = {
    "eats": ("eats", "likes"),
    "avoids": ("eats", "likes", "uses"),
    "has": ("has", "vehicle", "uses"),
    "vehicle": ("vehicle",),
}
_JOBLESS = frozenset(map(key, ("retired", "unemployed")))
# Giving something up leaves these as they were.
_OUTLASTS_DROPPING = ("allergy", "avoids", "condition", "origin", "instruction", "language", "name", "dropped", "home")


def conflict(a: Frame, b: Frame) -> str | None:
    if not _is_about(a, b.subject) or not holds(a) or not holds(b) or a.qualified:
        return None
    if a.negated and a.gist and (not a.gist.words or (b.gist and b.gist.ended and b.slot == "decision")):
        return None  # "used to, as a child", or the carrying out of a decision to stop
    if a.negated and not b.negated and _retracts(a, b):
        return "retracted"
    if b.negated and not a.negated and _resumes(a, b):
        return "contradicted"
    if a.negated or b.negated or (a.limited and "diet" in (a.slot, b.slot)):
        return None  # "vegan at home" says nothing of the rest of the time
    if _replaces(a, b) or _recounts(a, b) or _reverses(a, b):
        return "replaced by a newer value"
    return "contradicted" if _rules_out(a, b) or _breaks_diet(a, b) else None


def _is_about(new: Frame, subject: str) -> bool:
    """News of "Kate" is of "my sister Kate", and news of "my wife" of "my wife Ana". One may have two sisters."""
    if new.subject == subject or new.mode != "change":
        return new.subject == subject
    short, full = sorted((new.subject, subject), key=lambda each: len(each.partition("/")[2]))
    owner, _, owned = full.partition("/")
    role, _, name = owned.rpartition(" ")
    being = role.rpartition(" ")[2]
    if being not in BEINGS or short == owner:
        return False
    return key(short) == name or (short == f"{owner}/{role}" and being in GROUPS["only_one"])


def holds(frame: Frame) -> bool:
    return frame.mode in ("state", "change")


def words_of(frame: Frame) -> list[str]:
    return [*" ".join(frame.values).split(), *frame.detail]


def is_within(short: Sequence[str], long: Sequence[str]) -> bool:
    rest = iter(long)
    return all(word in rest for word in short)


def _covers(general: str, particular: str) -> bool:
    """Whether "tea" takes in "green tea", or "meat" takes in "steak"."""
    wide, narrow = general.split(), particular.split()
    if len(narrow) == 1 and particular in FOODS_IN.get(general, ()):
        return True
    if FOOD_GROUP.get(narrow[-1]) == general or wide[-1] in FOOD_GROUP:
        fits = FOOD_GROUP.get(narrow[-1]) == general or (wide[-1] == narrow[-1] and is_within(wide, narrow))
        return fits and GROUPS["plant_words"].isdisjoint(set(narrow[:-1]) - set(wide))
    return is_within(wide, narrow) and (wide[-1] == narrow[-1] or len(narrow) == 2)


def _covers_all(general: Sequence[str], frame: Frame) -> bool:
    """Every value must go: retiring "nuts and sesame" over nuts would lose the sesame."""
    return bool(frame.values) and all(any(_covers(wide, value) for wide in general) for value in frame.values)


def _retracts(no: Frame, yes: Frame) -> bool:
    if no.slot == "dropped":
        if JOB in no.values and yes.slot in JOB_SLOTS:
            if not _JOBLESS.isdisjoint(yes.values):
                return False
            return not no.limited or not set(no.detail).isdisjoint(words_of(yes))
        if yes.slot in JOB_SLOTS and no.gist and no.gist.verb in CHANGE_WORDS["as_a_customer"]:
            return False  # "cancelled Google One"
        if yes.slot.removeprefix("do:") in no.values:
            return True
        if "name" in no.detail and "name" in yes.detail and no.detail[-1] not in yes.detail:
            return False  # another dog
        if yes.slot == "likes" and not any(value in FOOD_GROUP for value in no.values):
            return False
        return yes.slot not in _OUTLASTS_DROPPING and _covers_all(no.values, yes)
    if yes.slot in VITAL_SLOTS:
        return _denies_outright(no, yes)
    if no.limited and not (no.detail and set(no.detail) <= set(words_of(yes))):
        return False  # "not on Fridays" leaves the other days
    if no.slot == yes.slot and not no.values:
        return set(no.detail) <= set(words_of(yes)) and (no.slot.startswith("do:") or no.slot in JOB_SLOTS)

    # Someone can like cheese and not eat it. Only giving it up retires the liking.
    slots = _DENIES.get(no.slot, ()) if no.mode == "change" or no.slot != "eats" else ()
    same = yes.slot == no.slot or {yes.slot, no.slot} == {"employer", "works_for"}
    return (same or yes.slot in slots) and _covers_all(no.values, yes)


def _denies_outright(no: Frame, yes: Frame) -> bool:
    """The same thing by name, with nothing added. "Not allergic to nuts" leaves an allergy to peanuts."""
    added = set(no.detail) - {*words_of(yes), "after"}  # "after all"
    if no.slot != yes.slot or no.limited or (added and no.mode != "change"):
        return False
    if yes.slot == "allergy":
        return bool(yes.values) and set(yes.values) <= set(no.values) and FOOD_GROUP.keys().isdisjoint(yes.detail)
    return _covers_all(no.values, yes)


def _resumes(yes: Frame, no: Frame) -> bool:
    if yes.slot != no.slot and not (no.slot == "dropped" and yes.slot != "likes" and yes.mode == "change"):
        return False
    if yes.mode != "change" and yes.detail != no.detail and (yes.detail or not yes.values):
        return False
    if not no.values:
        return not yes.values
    exact = set(no.values) <= set(yes.values)
    return exact or (yes.mode == "change" and len(no.values) == 1 and _covers_all(no.values, yes))


def _replaces(new: Frame, old: Frame) -> bool:
    if old.slot == "works_for" and new.slot in ("employer", "works_for"):
        return new.mode == "change" and not new.additive and new.values != old.values
    if (
        new.slot != old.slot
        or not new.exclusive
        or not old.exclusive
        or new.additive
        or not (new.values and old.values)
    ):
        return False
    ours, theirs = set(" ".join(new.values).split()), set(" ".join(old.values).split())
    if ours <= theirs or theirs <= ours:
        return False
    if new.slot == "likes":  # "aisle seats now" after "window seats"
        return new.mode == "change" and new.values[0].split()[-1] == old.values[0].split()[-1]
    if new.slot in ("uses", "decision"):
        # Many things are in use at once, so the change must name the old one or its purpose.
        named = (theirs <= set(new.detail) and set(old.detail) <= set(words_of(new))) or (
            bool(new.detail) and new.detail == old.detail and not _may_be_an_extra(new)
        )
        return new.mode == "change" and named
    if "not" in new.detail and theirs <= set(new.detail):
        return True  # "Lisbon, not Porto"
    if new.slot == "home" and (ours <= set(old.detail) or theirs <= set(new.detail)) and new.mode != "change":
        return False  # a district and its city
    if new.slot == "home" and ours.isdisjoint(GROUPS["regions"]) != theirs.isdisjoint(GROUPS["regions"]):
        return new.mode == "change"
    return new.mode == "change" or (new.exclusive == old.exclusive == "always" and not old.additive)


def _may_be_an_extra(new: Frame) -> bool:
    """ "A headset for work now" leaves the laptop for work. A make's name, or a "switched", would not."""
    return (
        new.slot == "uses"
        and new.gist is not None
        and new.gist.news == "now"
        and not new.gist.names
        and not new.gist.ended
        and "instead" not in new.gist.words
    )


def _recounts(new: Frame, old: Frame) -> bool:
    """The same words with another number: "three children" after "two children", "I wake at 8 now"."""
    ours, theirs = words_of(new), words_of(old)
    if new.slot != old.slot or new.additive or len(ours) != len(theirs):
        return False
    differing = [a[:1] + b[:1] for a, b in zip(ours, theirs, strict=True) if a != b]
    counted = new.slot == "has" and len(ours) == 2 and ours[0].isdigit()
    return len(differing) == 1 and differing[0].isdigit() and (counted or new.mode == "change")


def _reverses(new: Frame, old: Frame) -> bool:
    """ "Coffee over tea" after "tea over coffee"."""
    return all(
        a.slot == "likes" and a.detail == ("over", *" ".join(b.values).split()) for a, b in ((new, old), (old, new))
    )


def _rules_out(new: Frame, old: Frame) -> bool:
    if new.slot == "diet":
        groups = [group for value in new.values for group in RULES_OUT.get(value, ())]
        return old.slot in ("eats", "likes") and _covers_all(groups, old)
    if new.slot == "avoids" and new.detail:
        return False
    return new.slot == "avoids" and old.slot == "eats" and _covers_all(new.values, old)


def _breaks_diet(new: Frame, old: Frame) -> bool:
    """A diet is a constraint, so only saying outright that one eats what it forbids retires it."""
    if new.slot != "eats" or old.slot != "diet" or (new.mode != "change" and new.detail):
        return False
    groups = [group for value in old.values for group in RULES_OUT.get(value, ())]
    return any(_covers(group, value) for group in groups for value in new.values)
