"""What no weight of other evidence may outdo. The names are those of `evidence.features`."""

from collections import defaultdict
from collections.abc import Mapping

SIGNS = (
    "its word is over",
    "its word is denied",
    "what it denies is said",
    "what it denies has a topic said",
    "a life event ends it",
    "another of its class",
)
_ALWAYS = (
    "about someone else",
    "someone else ended it",
    "its word is over only at times",
    "its subject is of another sort",
    "a part of it is over",
    "a stage of it is over",
    "something in its setting is over",
    "for another use",
    "another day, with no news",
)
_VALUES = ("object", "modifier", "setting")


def is_ruled_out(features: Mapping[str, float]) -> bool:
    found = defaultdict(float, features)
    is_for_good = found["now anywhere"] or (found["ending nearby"] and found["past nearby"])
    return bool(
        any(found[name] for name in _ALWAYS)
        or not found["a sign of change"]
        or (found["brief anywhere"] and not is_for_good)
        or (found["beside nearby"] and not found["ending nearby"])
        or _is_another_matter(found)
        or _only_says_more(found)
    )


def _is_another_matter(found: Mapping[str, float]) -> bool:
    is_implied = found["a life event ends it"] or found["another of its class"]
    return bool(
        (found["each is about someone else"] and not found["a life event ends it"])
        or (found["shares only a verb"] and found["object exchanged, with an ending"] and not is_implied)
        or (found["verb exchanged, with news"] and not (found["shares a word"] or found["switch nearby"] or is_implied))
        or (found["its word is of another sort in each"] and not found["another of its class"])
        or (found["its word is of another sort"] and found["its word is what changed"] and found["another name"])
        or (found["only its setting is shared"] and found["its word is only a setting"] and found["ending nearby"])
        or (found["another day and amount"] and not found["the fact is an attribute"] and not found["switch nearby"])
    )


def _only_says_more(found: Mapping[str, float]) -> bool:
    """Where nothing is said to be over or switched, some value of the fact must have given way to another."""
    if found["switch anywhere"] or any(found[name] for name in SIGNS):
        return False
    if found["the turn tells of a plan"] and not (found["another amount"] and found["now anywhere"]):
        return True
    if found["ending anywhere"]:
        return False
    is_said_anew = found["its subject, with another value"] and (
        found["now anywhere"] or found["the fact is an attribute"]
    )
    if found["another amount"] or found["another name"] or is_said_anew:
        return False
    is_exchanged = any(found[f"{part} exchanged, with news"] for part in _VALUES)
    return not is_exchanged or bool(found["one does it to several things"])
