"""Puts a plain first-person sentence of English or Chinese into the third person. Any other it leaves alone."""

import re
import tomllib
from importlib.resources import files

from stratamem._text.scripts import is_chinese

_WORDS = tomllib.loads(files("stratamem._reader").joinpath("verbs.toml").read_text("utf-8"))
_PRESENT, _UNCHANGED, _ADVERBS = (frozenset(_WORDS[name].split()) for name in ("present", "unchanged", "adverbs"))
_IRREGULAR: dict[str, str] = _WORDS["irregular"]
_CONTRACTED: dict[str, str] = _WORDS["contracted"]
_SUBJECTS = {"i", "i'd", *_CONTRACTED}
_OWN = {*_SUBJECTS, "my", "me", "myself"}
# Whom these mean would be lost, or would be confused with the speaker.
_OTHERS = re.compile(r"\b(?:your?s?|u|ur|we|us|ours?|let['’]?s|mine|they|their|them|please|pls)\b|[?\"“”]|[.!] ", re.I)
_OTHERS_ZH = re.compile("[你您咱请請？?“”「」。！]|我[们們国國方司]|[自忘]我")
# "My" and "im" are words of other languages too.
_ENGLISH = frozenset({"is", "are", "was", "were", "has", "have", "the", "and", "at", "for", "with", "a", "to"})
_JOINS = frozenset({"and", "but", "or", "then", "so", "yet", "&"})
_EDGES = re.compile(r"(.*?)([,;:]*)", re.DOTALL)


def third_person(sentence: str, speaker: str | None) -> str | None:
    if is_chinese(sentence):
        plain = sentence.startswith("我") and not _OTHERS_ZH.search(sentence)
        return sentence.replace("我", speaker or "用户") if plain else None
    return None if _OTHERS.search(sentence) else _english(sentence.split(), speaker or "User")


def _english(words: list[str], name: str) -> str | None:
    parts = [found.groups() for word in words if (found := _EDGES.fullmatch(word))]
    plain = [word.lower().replace("’", "'") for word, _ in parts]
    subjects = [index for index, word in enumerate(plain) if word in _SUBJECTS]
    if not plain or plain[0] not in (*_SUBJECTS, "my") or len(subjects) > 2 or _is_unclear(plain, parts, subjects):
        return None
    turned = [word for word, _ in parts]
    for index, word in enumerate(plain):
        if word in _SUBJECTS:
            turned[index] = name
            if not _agree(plain, turned, index):
                return None
        elif word in _OWN:
            mine = "their" if subjects[:1] == [0] else f"{name}'s"
            turned[index] = {"my": mine, "me": name, "myself": "themselves"}[word]
    return " ".join(word + ending for word, (_, ending) in zip(turned, parts, strict=True))


def _is_unclear(plain: list[str], parts: list[tuple[str, ...]], subjects: list[int]) -> bool:
    if any(word not in _OWN and _OWN.intersection(re.findall("[a-z']+", word)) and "/" not in word for word in plain):
        return True
    # A title, such as "Call Me Maybe", or "Type I".
    if any(word in ("Me", "My", "ME", "MY", "IM") for word, _ in parts[1:]):
        return True
    is_english = any(word in _ENGLISH or word.removesuffix("s") in _PRESENT or _is_past(word) for word in plain[1:])
    if not subjects or (plain[0] == "im" and not is_english):
        return not is_english
    if subjects[0] and plain[subjects[0] - 1] in _JOINS:
        return True
    # A second verb would have to agree too, and it cannot be told from a noun.
    joins = (index for index, word in enumerate(plain) if word in _JOINS or parts[index][1])
    following = (plain[verb] for index in joins if (verb := _verb_after(plain, index)))
    return any(word in _PRESENT or word in ("am", "don't", "dont", "haven't", "havent") for word in following)


def _agree(plain: list[str], turned: list[str], subject: int) -> bool:
    """Make the verb of this "I" agree with a name. False if it is not surely a verb."""
    word, verb = plain[subject], _verb_after(plain, subject)
    if word in _CONTRACTED:
        turned[subject] += f" {_CONTRACTED[word]}"
    elif not verb:
        return False
    elif word == "i'd":
        turned[subject] += " would"
        return plain[verb] in _PRESENT
    elif plain[verb] in _IRREGULAR:
        turned[verb] = _IRREGULAR[plain[verb]]
    elif plain[verb] in _PRESENT:
        stem = re.sub("(?<=[^aeiou])y$", "ie", plain[verb])
        turned[verb] = stem + ("es" if stem.endswith(("s", "sh", "ch", "x", "o")) else "s")
    else:
        return _is_past(plain[verb])
    return True


def _is_past(word: str) -> bool:
    return word in _UNCHANGED or (word.endswith("ed") and (word == "agreed" or not word.endswith("eed")))


def _verb_after(plain: list[str], index: int) -> int | None:
    for place, word in enumerate(plain[index + 1 :], index + 1):
        if word in _PRESENT or not (word in _ADVERBS or word.endswith("ly")):
            return place
    return None
