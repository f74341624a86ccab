"""Everyday ways of telling of a change, known by their form alone, so that they need no list of alternatives."""

from stratamem._language.endings import same_subject
from stratamem._language.lexicon import BEINGS, GROUPS, VITAL_SLOTS
from stratamem._language.outline import WORDS, Outline, strength

_NOW, _SWITCH = strength("now"), strength("switch")
_MAX_WORDS = 6


def exchanges(new: Outline, old: Outline) -> bool:
    """Whether `new` says `old` again, with another value."""
    if _is_succeeded(new, old):
        return True
    if not _comparable(new, old) or new.is_denial or new.ended:
        return False
    forms = _another_sort, _same_setting, _new_count, _new_attribute, _new_holder, _new_arrangement
    return any(form(new, old) for form in forms)


def settles(new: Outline, old: Outline) -> bool:
    """Whether a search or a wait has ended, a plan is dropped, a habit has lapsed, or a hurt has mended."""
    if old.frame.mode == "plan":
        return same_subject(new, old) and _is_decided_against(new, old)
    return _comparable(new, old) and (_attained(new, old) or _lapsed(new, old) or _mended(new, old))


def _comparable(new: Outline, old: Outline) -> bool:
    if new.beside or old.is_denial or old.listed or not old.holds or old.frame.slot in VITAL_SLOTS:
        return False
    strangers = BEINGS.intersection(new.words).difference(old.words, old.person)
    return max(len(new.core), len(old.core)) <= _MAX_WORDS and not strangers and same_subject(new, old)


def _things(one: Outline) -> list[str]:
    return [word for word in one.core if word != one.verb and word not in one.scope and word not in WORDS["instead"]]


def _another_sort(new: Outline, old: Outline) -> bool:
    """ "Switched to black tea" after "drinks green tea"."""
    ours, theirs = _things(new), _things(old)
    if new.news != _SWITCH or new.verb not in WORDS["reverting"] or len(ours) != 2 or len(theirs) != 2:
        return False
    if old.verb in WORDS["tastes"] or not new.scope <= old.scope or ours[0] in WORDS["comparing"]:
        return False
    return ours[1] == theirs[1] and ours[0] != theirs[0] and ours[1] not in WORDS["wrappers"] | WORDS["several"]


def _same_setting(new: Outline, old: Outline) -> bool:
    """ "Has eggs for breakfast now" after "eats oatmeal for breakfast"."""
    verbs = {new.verb, old.verb}
    if new.news < _NOW or not new.holds or not (len(verbs) == 1 or verbs == {"have", "eat"}):
        return False
    if verbs <= {"be", "have"} or not verbs.isdisjoint(WORDS["tastes"]) or new.amounts.get("number"):
        return False
    ours, theirs = set(_things(new)), set(_things(old))
    setting = new.scope - WORDS["instead"]
    is_plainly_so = (bool(setting) and new.verb not in WORDS["carrying"]) or not WORDS["instead"].isdisjoint(new.words)
    return is_plainly_so and setting == old.scope and bool(ours and theirs) and ours.isdisjoint(theirs)


def _new_arrangement(new: Outline, old: Outline) -> bool:
    """ "Reports to Luis now" after "reports to Dana"."""
    ours, theirs = new.frame, old.frame
    if (
        new.news < _NOW
        or ours.slot != theirs.slot
        or new.verb not in WORDS["arranged_once"]
        or ours.values
        or theirs.values
    ):
        return False
    is_a_time = bool(new.amounts or old.amounts)
    are_named = all(each.names for each in (new, old)) or (new.verb == "report" and not is_a_time)
    are_short = all(0 < len(each.detail) < 3 for each in (ours, theirs))
    return are_named and are_short and set(ours.detail).isdisjoint(theirs.detail)


def _new_count(new: Outline, old: Outline) -> bool:
    """ "Is down to 82 kilos" after "weighs 90 kilos"."""
    if new.news != _SWITCH or new.verb != "be" or old.amounts.keys().isdisjoint(("number", "frequency")):
        return False
    ours, theirs = (set().union(*one.amounts.values()) for one in (new, old))
    counted = set(new.words[2:]) - ours
    is_one = not ours and new.words[1:2] == ("down",)  # "one" is no word of a gist
    is_told = bool(counted - WORDS["light"]) or set(old.core) <= {old.verb, *theirs}
    return bool(counted) and is_told and counted <= set(old.words) and (is_one or not ours <= theirs)


def _new_attribute(new: Outline, old: Outline) -> bool:
    """ "My new goal is ...", and "my new number is" after "my phone number is"."""
    ours, theirs = new.frame, old.frame
    if not new.news or not all(each.slot.startswith("my:") and each.values for each in (ours, theirs)):
        return False
    if ours.values == theirs.values:
        return False
    if ours.slot == theirs.slot:
        return ours.slot[3:] in WORDS["aims"]
    alike = len(ours.values[0]) == len(theirs.values[0]) and bool(new.amounts.keys() & old.amounts.keys())
    return alike and theirs.slot.endswith(f" {ours.slot[3:]}") and WORDS["purposes"].isdisjoint(old.words)


def _new_holder(new: Outline, old: Outline) -> bool:
    """ "Has a new landlord" after "my landlord is Costa"."""
    role = old.frame.slot.removeprefix("my:")
    is_new = new.verb in ("have", "get") and new.words[1:3] == ("new", role)
    return is_new and role in BEINGS and bool(old.names) and new.names.isdisjoint(old.names - WORDS["titles"])


def _is_succeeded(new: Outline, old: Outline) -> bool:
    """领导换成李娜了 after 领导是王伟."""
    if old.frame.slot != "name" or new.frame.subject != old.frame.subject or GROUPS["only_one"].isdisjoint(new.person):
        return False
    is_a_name = len(new.core) == 1 and new.core[0] in new.names - old.names and not new.core[0].isascii()
    return is_a_name and new.verb in ("换成", "换为") and not new.is_denial


def _is_decided_against(new: Outline, old: Outline) -> bool:
    if new.frame.slot != "decision" or not new.frame.negated or old.frame.negated:
        return False
    return len(new.words) > 2 and new.words[1:] == old.words[1:]


def _attained(new: Outline, old: Outline) -> bool:
    """ "Bought the camera" after "is saving for a camera"."""
    if old.verb not in WORDS["seeking"] or new.frame.negated or new.frame.mode not in ("event", "change"):
        return False
    ours, theirs = _things(new), _things(old)
    granted = [word for word in ours if word not in WORDS["granted"]]
    has_come = new.verb in WORDS["attaining"] or len(granted) < len(ours)
    return has_come and bool(theirs) and granted[-len(theirs) :] == theirs


def _lapsed(new: Outline, old: Outline) -> bool:
    """ "Has not smoked in three months" after "smokes"."""
    if not new.frame.negated or new.frame.mode != "event" or new.verb != old.verb or new.verb in WORDS["light"]:
        return False
    counted = set().union(*new.amounts.values())
    is_seldom = not {"month", "year"}.isdisjoint(old.words) or old.verb in WORDS["onlooking"]
    return new.words[-1:] in (("month",), ("year",)) and not is_seldom and set(new.core) - counted <= set(old.words)


def _mended(new: Outline, old: Outline) -> bool:
    """ "My knee is fine now", or "does not hurt anymore", after "has a bad knee"."""
    if new.frame.negated:
        is_well = any(not WORDS["ailing"].isdisjoint(phrase) for phrase in new.ended)
    else:
        is_well = new.news >= _NOW and not WORDS["mended"].isdisjoint(new.words)
    ours, theirs = (set(one.words) - WORDS["ailing"] - WORDS["mended"] - {"be", "have"} for one in (new, old))
    return is_well and not WORDS["ailing"].isdisjoint(old.words) and bool(ours) and ours == theirs
