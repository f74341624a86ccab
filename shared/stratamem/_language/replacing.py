"""Whether a statement puts something in the place of an earlier one's: another make, name, number or day."""

from collections.abc import Sequence

from stratamem._language.endings import same_subject
from stratamem._language.knowledge import CLASS_WORDS, Alternatives
from stratamem._language.lexicon import BEINGS, VITAL_SLOTS
from stratamem._language.outline import WORDS, Mention, Outline, strength

_NOW, _SWITCH = strength("now"), strength("switch")
_MAX_WORDS = 8


def displaces(new: Outline, old: Outline) -> bool:
    if new.beside or new.is_denial or old.is_denial or not same_subject(new, old):
        return False
    if len(new.core) > _MAX_WORDS or not (new.holds or new.news):
        return False
    if old.frame.mode == "plan" or (old.frame.mode == "event" and "date" in old.amounts):
        return new.news == _SWITCH and _recounts(new, old)
    if not old.holds or (old.frame.slot in ("allergy", "condition") and not _recounts(new, old)):
        return False
    if new.ended and not any(_is_of(phrase, old) for phrase in new.ended):
        return False  # it says what it replaces, and that is something else
    shared = new.classes.keys() & old.classes.keys()
    return any(_in_class(each, new, old) for each in shared) or _recounts(new, old)


def _is_of(phrase: Sequence[str], old: Outline) -> bool:
    classes = {each for (each, role, _), _ in CLASS_WORDS.find(phrase) if role != "about"}
    return not set(phrase).isdisjoint(old.core) or not classes.isdisjoint(old.classes)


def _stand_apart(new: Outline, old: Outline, explained: set[str]) -> bool:
    """Whether they are about different places, purposes, times or people."""
    added = set(new.core) - set(old.words) - explained
    if not BEINGS.isdisjoint(added - new.names):
        return True
    ours, theirs = added & new.scope, (old.scope & set(old.core)) - set(new.words) - explained
    if not WORDS["purposes"].isdisjoint(ours):
        return True
    return bool(ours) and (bool(theirs) or new.news < _SWITCH)


def _in_class(each: Alternatives, new: Outline, old: Outline) -> bool:
    ours, theirs = new.classes[each], old.classes[each]
    by_choice = old.verb in WORDS["choosing"] and new.verb in WORDS["choosing"]
    if new.news < min(strength(each.needs), _NOW if by_choice else _SWITCH + 1):
        return False
    if old.frame.slot in VITAL_SLOTS and (each.name != "diet" or new.frame.limited):
        return False
    if not (ours.certain or ours.kinds) and any(
        one.kinds for other, one in new.classes.items() if other not in old.classes
    ):
        return False  # a Huawei watch is no phone
    if not _is_about(each, ours, theirs) or not _is_had(new, ours, old) or not _is_had(old, theirs, new):
        return False
    if ours.members and theirs.members:
        mine, other = ours.member_words, theirs.member_words
        if theirs.members <= ours.members or (len(theirs.members) > 1 and not old.listed.isdisjoint(other)):
            return False
        if not ours.members.isdisjoint(theirs.members) and len(ours.members) >= len(theirs.members):
            return False
    else:
        mine, other = (_names(one, mention) for one, mention in ((new, ours), (old, theirs)))
        known = (ours.kinds or ours.certain) and (theirs.kinds or theirs.certain)
        if not (known and new.news and mine and other and mine.isdisjoint(other) and old.listed.isdisjoint(other)):
            return False
    explained = ours.words | theirs.words | mine | other
    topics = [set(one.core) - explained - {one.verb} for one in (new, old)]
    if (each.same_topic or not new.news) and all(topics) and topics[0].isdisjoint(topics[1]):
        return False
    if ours.kinds and all(
        one.modifiers - explained - set(other.words) - one.names for one, other in ((new, old), (old, new))
    ):
        return False  # van insurance, and travel insurance
    return not _stand_apart(new, old, explained) and not _moves_a_part(new, old, mine, ours)


def _moves_a_part(new: Outline, old: Outline, members: set[str], mention: Mention) -> bool:
    """ "Moved the docs to Netlify" leaves the rest on AWS. "Moved the servers" would not."""
    moved = set(" ".join(new.frame.values).split())
    is_whole = not moved.isdisjoint({*members, *mention.words, *old.words, *WORDS["light"], *WORDS["wholes"]})
    return new.frame.slot in ("do:move", "do:migrat") and bool(moved) and not is_whole and not mention.about


def _names(one: Outline, mention: Mention) -> set[str]:
    return mention.member_words or set(one.names & set(one.words)) - mention.words - WORDS["titles"]


def _is_about(each: Alternatives, ours: Mention, theirs: Mention) -> bool:
    if each.needs_about:
        return all(mention.about or mention.certain for mention in (ours, theirs))
    return ours.about or theirs.about or ours.certain or theirs.certain


def _is_had(one: Outline, mention: Mention, other: Outline) -> bool:
    """Whether the member is the subject's own, and not only admired, repaired or worked for."""
    if one.frame.slot in ("employer", "works_for", "origin") and mention.member_words & one.names:
        return False
    if mention.member_words and mention.member_words <= one.modifiers and not mention.about:
        return False
    if one.verb in WORDS["tastes"] - WORDS["choosing"]:
        return other.verb in WORDS["choosing"] or (other.news == _SWITCH and not mention.member_words & one.names)
    return one.verb in mention.words or one.verb == other.verb or one.verb in WORDS["having"] or one.news == _SWITCH


def _but(one: Outline, left_out: set[str]) -> list[str]:
    return [word for word in one.words if word not in left_out]


def _recounts(new: Outline, old: Outline) -> bool:
    """The same matter with another number, time or day."""
    kinds = [kind for kind in new.amounts if kind in old.amounts and new.amounts[kind] != old.amounts[kind]]
    if not kinds and new.news >= _NOW and not new.amounts.keys() & old.amounts.keys():
        clock = ("time", "number") if "time" in (*new.amounts, *old.amounts) else ("time of day", "time")
        kinds = list(clock) if all(one.amounts.keys() & clock for one in (new, old)) else []
    if not kinds:
        return False
    counted = set().union(*new.amounts.values(), *old.amounts.values())
    ours, theirs = (set(one.core) - counted - WORDS["switching"] for one in (new, old))
    shared = (ours & theirs) - WORDS["units"] - {"每"}
    ours, theirs = ours - theirs - WORDS["units"], theirs - ours - WORDS["units"]
    units = [WORDS["units"] & set(one.words) for one in (new, old)]
    if new.news >= _NOW and kinds == ["number"] and len(new.words) > 2 and _but(new, counted) == _but(old, counted):
        return True
    if not shared and (ours or theirs or not units[0] & units[1] or new.verb != old.verb):
        return False
    if new.news == _NOW and new.verb != old.verb and WORDS["having"].isdisjoint((new.verb, old.verb)):
        return False  # walking the dog, and brushing it
    if new.news >= _NOW:
        ours, theirs = ours - {new.verb}, theirs - {old.verb}
        if len(shared) < len(theirs) or (ours and theirs and len(shared) < 2):
            return False
        another_occasion = len(kinds) > 1 and shared <= {old.verb}
        part = "day" in kinds and (new.amounts["day"] > old.amounts["day"] or another_occasion)
        return not part and not _stand_apart(new, old, counted | WORDS["units"])
    # With nothing to say that it changed, it must be the very same words about something that has one value.
    single = (
        new.frame.slot == old.frame.slot
        and len(kinds) == 1
        and new.amounts.keys() == old.amounts.keys()
        and kinds != ["time of day"]
    )
    measured = new.verb in WORDS["measuring"] or kinds == ["frequency"]
    if kinds[0] in ("day", "date", "time") and new.verb not in ("be", "wake", "start", "是"):
        return False
    return (
        single and measured and new.holds and not ours and not theirs and new.verb == old.verb and units[0] == units[1]
    )
