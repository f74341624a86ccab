"""Tells when an English day word points at no one day: it is part of a name, it labels a thing, or it comes weekly."""

import re

from stratamem._text.terms import STOP_WORDS

_DAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_TIME_OF_DAY = r"(?:morning|afternoon|evening|night|noon|lunchtime|midday|midnight)"
_JOINT = r"(?:,? and |,? or |, ?| ?[/&] ?)"
_MORE_DAYS = re.compile(rf"(?: {_TIME_OF_DAY})?(?:{_JOINT}{_DAY}(?: {_TIME_OF_DAY})?)*", re.I)
_EARLIER_DAYS = re.compile(rf"(?:\b{_DAY}(?: {_TIME_OF_DAY})?{_JOINT}){{1,6}}$", re.I)
_CLAUSE_END = re.compile(r"[.!?;,\n]\s|\n|\b(?:but|and|so|because)\b")
_REACH = 120

_NAMING = re.compile(
    r"\b(?:(?:is|['’]s|an? \w{1,12}) called|named|favou?rite [\w ]{1,20} is|(?:name|day off|rest day) is"
    r"|black|cyber|easter|taco|shrove|maundy|meatless|(?-i:Good|Palm|Ash|Holy|Super|Giving|Casual|Fat)) (?:the )?$",
    re.I,
)
_SITE = re.compile(r"\.(?:com|io|org|net)\b")
_INSIDE_A_SENTENCE = re.compile(r"\w $")
_OPENS_A_CLAUSE = re.compile(r",| (?:i|we|my|our|he|she|they|it|is|was)\b|['’]s\b", re.I)
_DETERMINER = re.compile(r"(?:\b(?:(?P<any>an?)|the|my|our|your|his|her|their)|['’]s) $", re.I)
_GOVERNED = re.compile(r"(?:^|[^\w ] ?|\b(?:on|since|until|till|by|before|after|through|and|but|so|then) )$", re.I)
_NEXT_WORD = re.compile(r" ([^\W\d]+)")
_NO_NOUN = re.compile(r"\w+(?:ed|ing|ly)|instead|now|next|last|though|please|thanks|around|anyway|already|went|came")

_OFTEN = re.compile(
    r"\b(?:always|usually|normally|typically|generally|regularly|often|sometimes|never|rarely|weekly"
    r"|(?:every|each|most|a|per) (?:other )?weeks?)\b",
    re.I,
)
_EVERY = re.compile(r"\b(?:(?:every|each|per|any)(?: other)?|(?:weeks|sprints) (?:start|begin|end)(?: on)?) $", re.I)
_PLURAL_TIME = re.compile(rf"(?: {_TIME_OF_DAY})?s\b", re.I)
# "I leave on Friday" is in the simple present too, but it is a timetable's.
_ROUTINE = re.compile(
    r"(?:^ ?|\b(?:i|we|he|she|they|(?:my|our) \w{1,15}) )(?:also |only |now |still |do(?:n['’]t| not) )?"
    r"(?:(?:work|play|teach|swim|run|cook|train|volunteer|coach|fast|shop|practi[sc]e|rehearse|lift|use|love|like|hate"
    r"|prefer)(?:e?s)?|stud(?:y|ies)|go(?:es)? (?:out|to (?:the )?(?:church|mass|mosque|temple|synagogue|gym|office)))"
    r"\b(?! (?:for|late|an?|my|our)\b)",
    re.I,
)


def is_a_name(match: re.Match[str]) -> bool:
    """ "Black Friday", "a cat called Wednesday", "monday.com"."""
    return bool(_NAMING.search(_before(match.string, match.start())) or _SITE.match(match.string, match.end()))


def is_a_title(match: re.Match[str]) -> bool:
    """ "USA Today". Unlike a weekday, such a word has a capital for no other reason."""
    name = match["name"]
    inside = name.istitle() and _INSIDE_A_SENTENCE.search(_before(match.string, match.start()))
    return bool(inside) and not _OPENS_A_CLAUSE.match(match.string, match.end())


def is_a_label(match: re.Match[str]) -> bool:
    """ "Sunday school", "my Friday flight", "born on a Monday"."""
    before = _before(match.string, match.start())
    determiner, following = _DETERMINER.search(before), _NEXT_WORD.match(match.string, _end_of_days(match))
    if not following or _GOVERNED.search(before) or following[1].lower() in STOP_WORDS:
        return bool(determiner and determiner["any"])
    return bool(determiner) or not _NO_NOUN.fullmatch(following[1].lower())


def follows_every(match: re.Match[str]) -> bool:
    """ "Every Monday and Thursday", "every last Friday"."""
    return bool(_EVERY.search(_before_days(match)))


def is_weekly(match: re.Match[str], *, past: bool) -> bool:
    """ "Usually on Friday", "Monday nights", "I work Tuesday"."""
    text, end = match.string, _end_of_days(match)
    if _PLURAL_TIME.match(text, end):
        return True
    before, after = _CLAUSE_END.split(_before_days(match))[-1], _CLAUSE_END.split(text[end : end + _REACH])[0]
    return not past and bool(_OFTEN.search(f"{before} {after}") or _ROUTINE.search(before))


def start_of_days(match: re.Match[str]) -> int:
    """Where the list of weekdays begins that this one is in."""
    return max(0, match.start() - _REACH) + len(_before_days(match))


def _before_days(match: re.Match[str]) -> str:
    return _EARLIER_DAYS.sub("", _before(match.string, match.start()))


def _end_of_days(match: re.Match[str]) -> int:
    more = _MORE_DAYS.match(match.string, match.end(), match.end() + _REACH)
    return more.end() if more else match.end()


def _before(text: str, position: int) -> str:
    return text[max(0, position - _REACH) : position]
