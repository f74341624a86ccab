"""The proper names in an English fact, with their types and the aliases that it gives them."""

import re
from dataclasses import dataclass, field

from stratamem._language.english import words as w
from stratamem._language.graph import kinds
from stratamem._language.graph.kinds import by_word, listed
from stratamem._language.graph.roles import role_of
from stratamem._language.lexicon import key

_WORD = re.compile(r"\"[^\"]{1,80}\"|“[^“”]{1,80}”|['’]s\b|\w+(?:(?:[-./&]|['’](?!s\b))\w+)*[+#]{0,2}|\S")
_NO_NAME = re.compile(r".|[QH]\d|.*-[a-z]+|(?:MM|DD|YYYY)\b.*")
_SHORTENED = re.compile(r"Mrs?|Ms|Dr|Prof|St|Mt|[A-Z](?:\.[A-Z])+")
_NEVER_INSIDE = re.compile(r"(?:i|user)(?:'.*)?|(?:mon|tues|wednes|thurs|fri|satur|sun)days?")
_TITLES = listed("words", "titles")
_JOINERS = listed("words", "joiners")
_NOT_NAMES = listed("words", "not_names")
_NATIONALITIES = listed("words", "nationalities")
_ABOUT_A_LANGUAGE = listed("words", "about_a_language")
_ALSO_CALLED = listed("words", "also_called")
_BEFORE = by_word("before")
_MAX_WORDS = 6


@dataclass(slots=True)
class Name:
    text: str
    start: int
    end: int
    """Its place among the words."""
    type: str | None = None
    doubtful: bool = False
    """Its capital may be only that of a month or a sentence. It counts if something else says that it is a name."""
    aliases: list[str] = field(default_factory=list)


def words_of(text: str) -> list[str]:
    return ["'s" if word == "’s" else word for word in _WORD.findall(text)]


def names_in(words: list[str]) -> list[Name]:
    found: list[Name] = []
    index = 0
    while index < len(words):
        name = _quoted(words, index) or _capitalised(words, index)
        if name and not (found and _takes_as_alias(found[-1], name, words)):
            found.append(name)
        index = name.end if name else index + 1
    return found


def _quoted(words: list[str], index: int) -> Name | None:
    if words[index][0] not in '"“' or not (title := words[index][1:-1].strip(" ,.")):
        return None
    long_words = [word for word in title.split() if len(word) > 3]
    if title[0].islower() or any(word.islower() and word not in w.FUNCTION_WORDS for word in long_words):
        return None  # something said, not a title
    kind = "work" if " " in title else _by_context(words, index) or kinds.of_name(title)
    return Name(title, index, index + 1, kind, doubtful=title.lower() in w.FUNCTION_WORDS)


def _has_capital(word: str) -> bool:
    return word[0].isupper() or (word[0].isalpha() and word[1:2].isupper())


def _opens_sentence(words: list[str], index: int) -> bool:
    return index == 0 or words[index - 1] in ".!?:;-*•"


def _capitalised(words: list[str], start: int) -> Name | None:
    first = words[start]
    if not _has_capital(first):
        return None
    low = first.lower()
    grammar = (low in w.FUNCTION_WORDS and not first.isupper()) or low.partition("'")[0] in ("i", "user")
    if role_of(low) or (grammar and (_opens_sentence(words, start) or low not in ("will", "may"))):
        return None
    end = _end_of_name(words, start)
    if _opens_sentence(words, start) and end > start + 1 and _is_ordinary(low, words[start + 1]):
        return None
    text = " ".join(words[start:end]).replace(" .", ".")
    if low in _TITLES and end > start + 1:
        return Name(text, start, end, "person")
    own_type = kinds.of_name(text)
    doubtful = end - start > _MAX_WORDS or all(_is_no_name(word) for word in words[start:end])
    if end == start + 1:
        before = words[start - 1].lower() if start else ""
        adjective = low in _NATIONALITIES or (own_type == "language" and before not in _ABOUT_A_LANGUAGE)
        plain = first.istitle() and (not own_type or low in w.VERBS)
        doubtful |= grammar or adjective or (plain and _opens_sentence(words, start))
    kind = own_type or _by_context(words, start) or ("work" if " of the " in text else None)
    return Name(text, start, end, kind, doubtful)


def _is_ordinary(low: str, following: str) -> bool:
    """Whether a sentence's first word is no part of the name after it, as in "Call Ana" and "Lately Ana"."""
    if low in _TITLES or kinds.of_name(low):
        return False
    verb = key(low) in w.VERB_KEYS or w.is_past(low) or w.is_gerund(low)
    return (
        verb
        or w.is_adverb(low)
        or low in _NOT_NAMES
        or low in w.DOUBT | w.NUMBERS
        or kinds.of_name(following) == "person"
    )


def _is_no_name(word: str) -> bool:
    return bool(_NO_NAME.fullmatch(word)) or word.lower() in _TITLES or _NOT_NAMES.issuperset(word.lower().split("-"))


def _end_of_name(words: list[str], start: int) -> int:
    end = start + 1
    while end < len(words):
        step = end
        if words[step] == "." and _SHORTENED.fullmatch(words[step - 1]) and step == start + 1:
            step += 1
        elif words[step] in _JOINERS and not (words[step] == "of" and _is_whole(words[start:end])):
            step += 2 if words[step + 1 : step + 2] == ["the"] else 1
        following = words[step] if step < len(words) else "."
        dated = step > end and following.lower() in _NOT_NAMES  # "the Festival of March 3"
        if dated or not _has_capital(following) or _NEVER_INSIDE.fullmatch(following.lower()):
            break
        end = step + 1
    return end


def _is_whole(words: list[str]) -> bool:
    """ "Ana of Siemens" is two names, and "Bank of Ireland" one."""
    return kinds.of_name(" ".join(words)) == "person" or words[-1].isupper()


def _by_context(words: list[str], index: int) -> str | None:
    before = [word.lower() for word in words[max(0, index - 3) : index] if word.lower() != "the"]
    if before[-1:] in (["called"], ["named"], ["is"]):
        before.pop()
    kind = _BEFORE.get(" ".join(before[-2:])) or _BEFORE.get(" ".join(before[-1:]))
    if words[index + 1 : index + 2] == ["'s"] and kind != "person":
        return None  # in "visited Ana's farm", the verb is about the farm
    return None if kind in ("person", "place") and not (words[index].istitle() and words[index][0].isalpha()) else kind


def _takes_as_alias(name: Name, other: Name, words: list[str]) -> bool:
    between = words[name.end : other.start]
    if len(between) > 5:
        return False
    if between == ["("] and words[other.end : other.end + 1] == [")"]:
        if _abbreviates(name.text, other.text):
            name.text, other.text = other.text, name.text
        elif not _abbreviates(other.text, name.text):
            return False
    else:
        said = " ".join(word for word in between if word.isalpha() or len(word) > 1).removeprefix("is ")
        if said not in _ALSO_CALLED and (said, words[other.end : other.end + 2]) != ("or", ["for", "short"]):
            return False
        name.type = name.type or ("person" if "goes" in between else None)
    name.aliases.append(other.text)
    name.type, name.doubtful = name.type or other.type, False
    return True


def _abbreviates(short: str, long: str) -> bool:
    initials = [word[0] for word in long.split()]
    spelled = ("".join(initials).upper(), "".join(filter(str.isupper, initials)))
    return len(initials) > 1 and short.replace(".", "").upper() in spelled
