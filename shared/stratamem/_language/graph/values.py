"""Makes an entity of what fills a slot, if it names something. "Has a great time" and "likes the idea" do not."""

import re
from collections.abc import Sequence

import rjieba

from stratamem._language.chinese.script import as_written, simplified
from stratamem._language.english import words as w
from stratamem._language.graph import kinds
from stratamem._language.graph.kinds import UNTYPED, listed, singulars
from stratamem._schemas.results import Entity

# Whatever fills one of these is of the slot's type. The other slots take any noun phrase, and so much that is none.
_CLOSED = ("place", "organization", "occupation", "language", "diet", "condition")
_PADDING = listed("words", "padding")
_LIGHT_VERBS = listed("words", "light_verbs")
_ABSTRACT = listed("words", "abstract") | w.VAGUE
_OWNING = re.compile(r"\b(?:owns|I own|bought)\b")
_ACTIVITIES = listed("heads", "activity")
_VERSION_OR_AGE = re.compile(r"v?\d[\d.]*|\d+-year-old")
_ADJECTIVE_ENDINGS = ("ical", "onic", "hier", "ous", "ful", "less", "able")
_HAN = re.compile(r"[\u4e00-\u9fff]")
_ZH_PADDING = re.compile(f"^(?:{'|'.join(sorted(listed('chinese', 'padding')))})+")
_ZH_VERBS = tuple(listed("chinese", "verbs"))
_ZH_LEANING = listed("chinese", "leaning")
_MAX_WORDS = 3
_MAX_CHARACTERS = 8


def entity_of(value: str, slot: str, slot_type: str, text: str, names: Sequence[Entity]) -> Entity | None:
    closed = slot_type in _CLOSED
    value = value.strip('"“”` ')
    name = _name_meant(value, names, text)
    if slot == "has" and not _is_owned(value, name, text):
        return None
    if name:
        settled = closed or (name.type == UNTYPED and slot_type != "topic")
        # The slot knows better than a word list: Georgia may be an employer.
        return name.model_copy(update={"type": slot_type}) if settled else name
    strict = not closed and slot != "allergy"
    if _HAN.search(value):
        phrase = as_written(_chinese(simplified(value), strict) or "", value)
    else:
        phrase = _english(value, text, strict) or ""
    if not phrase:
        return None
    if closed:
        return Entity(name=phrase, type=slot_type)
    kind = kinds.of_noun(phrase)
    if slot == "uses" and not kind and kinds.of_name(phrase) == "technology":
        kind = "technology"
    if slot_type in ("food", "project") and kind != "activity":
        kind = slot_type
    elif kind in ("place", "organization", "event", "work"):
        kind = None  # "museums" is a topic, not a place
    doing = " " in phrase and w.is_gerund(phrase.split()[0]) and slot_type == "topic"
    return Entity(name=phrase, type="activity" if doing else kind or slot_type)


def _is_owned(value: str, name: Entity | None, text: str) -> bool:
    """Most of what people "have" is a time, a talk or a feeling."""
    a_product = name is not None and any(f" {article} {value}" in text for article in ("a", "an"))
    return a_product or kinds.of_noun(value) in (UNTYPED, "technology", "animal") or bool(_OWNING.search(text))


def _name_meant(value: str, names: Sequence[Entity], text: str) -> Entity | None:
    """The reader cuts "Lord of the Rings" at its "of", and leaves the version on "Python 3.12"."""
    bare = " ".join(word for word in _unpadded(value.split()) if not _VERSION_OR_AGE.fullmatch(word))
    for name in names:
        cut_short = name.name.startswith(f"{value} ") and text.count(value) == 1
        if name.name in (value, bare) or value in name.aliases or cut_short or f"《{name.name}》" in value:
            return name
    return None


def _unpadded(words: list[str]) -> list[str]:
    while len(words) > 1 and (words[0] in _PADDING or words[0] in w.NUMBERS or _VERSION_OR_AGE.fullmatch(words[0])):
        words = words[1:]
    return words


def _english(value: str, text: str, strict: bool) -> str | None:
    words = value.split()
    if not strict:
        words = [word for word in words if not word.endswith("-year-old")]
        named = 0 < len(words) <= 5 and words[-1] not in w.VAGUE
        return " ".join(words) if named else None
    words = _unpadded([word for word in words if not word.endswith(("self", "selves"))])
    if not words or len(words) > _MAX_WORDS:
        return None
    first, last, phrase = words[0], words[-1], " ".join(words)
    if len(words) == 1 and f"to {first}" in text and first in w.VERBS:
        return next((form for form in _gerunds(first) if form in _ACTIVITIES), None)
    if first in _LIGHT_VERBS or (f"to {phrase}" in text and first in w.VERBS):
        return None
    if kinds.of_noun(phrase):
        return phrase
    if phrase not in text or last in _PADDING or not _ABSTRACT.isdisjoint(singulars(last)):
        return None
    verb = last in w.VERBS and last not in w.ALSO_NOUNS
    if (
        verb
        or last.endswith(_ADJECTIVE_ENDINGS)
        or last in w.FUNCTION_WORDS
        or w.is_past(last)
        or w.is_adverb(last)
        or not last[0].isalpha()
    ):
        return None
    # "Likes curling up" and "likes how the light falls": the value is only the start of what is liked.
    before, _, after = text.partition(value)
    opens_clause = not {"how", "that", "when", "what"}.isdisjoint(before.split()[-2:])
    goes_on = w.is_gerund(last) and after[:1] == " " and after.split()[:1] not in (["and"], ["or"])
    return None if opens_clause or goes_on else phrase


def _gerunds(verb: str) -> tuple[str, ...]:
    return f"{verb}ing", f"{verb[:-1]}ing", f"{verb}{verb[-1]}ing"


def _chinese(value: str, strict: bool) -> str | None:
    phrase = _ZH_PADDING.sub("", value).removeprefix("的")
    if strict and phrase.startswith(_ZH_VERBS) and len(phrase) > 2:
        rest = _ZH_PADDING.sub("", phrase[1:].removeprefix("些"))
        phrase = (
            rest if (kinds.of_noun(rest) or rest.isascii()) and rjieba.cut(phrase)[0] in (phrase[0], phrase) else phrase
        )
    tagged = rjieba.tag(phrase)
    if not tagged or len(phrase) > _MAX_CHARACTERS * (1 if strict else 2):
        return None
    if not strict:
        return None if _ABSTRACT.issuperset(word for word, _ in tagged if word not in _ZH_LEANING) else phrase
    last, tag = tagged[-1]
    if last in _ABSTRACT or last == "时" or any(word in _ZH_LEANING or word[0] in "这那不" for word, _ in tagged):
        return None
    return phrase if kinds.of_noun(phrase) or (len(phrase) > 1 and tag.startswith(("n", "vn", "eng"))) else None
