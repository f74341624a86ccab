"""English word classes and verb forms."""

import re
from functools import lru_cache

from stratamem._language.lexicon import BEINGS, ENGLISH, GROUPS, IRREGULAR, entries, key
from stratamem._text import word_lists


def _class(name: str) -> frozenset[str]:
    return frozenset(ENGLISH["classes"][name].split())


def _keys(name: str) -> frozenset[str]:
    return frozenset(map(key, _class(name)))


class Phrases:
    """A set of word sequences."""

    def __init__(self, name: str) -> None:
        self._by_first: dict[str, list[list[str]]] = {}
        for phrase in sorted(map(str.split, entries(ENGLISH["phrases"][name])), key=len, reverse=True):
            self._by_first.setdefault(phrase[0], []).append(phrase)
        self.openings = frozenset(self._by_first)

    def match(self, words: list[str], at: int = 0) -> int:
        """The length of the longest phrase that starts at `words[at]`, or 0."""
        for phrase in self._by_first.get(words[at], ()) if at < len(words) else ():
            if words[at : at + len(phrase)] == phrase:
                return len(phrase)
        return 0

    def occurs(self, words: list[str]) -> bool:
        if self.openings.isdisjoint(words):
            return False
        return any(self.match(words, at) for at, word in enumerate(words) if word in self.openings)


DETERMINERS = _class("determiners")
POSSESSIVES = _class("possessives")
PREPOSITIONS = _class("prepositions")
COORDINATORS = _class("coordinators")
SUBORDINATORS = _class("subordinators")
CONDITIONALS = _class("conditionals")
AUXILIARIES = _class("auxiliaries")
MODALS = _class("modals")
NEGATIONS = _class("negations")
FIRST_PERSON = _class("first_person")
SECOND_PERSON = _class("second_person")
TOGETHER = _class("together")
POINTERS = _class("pointers")
QUESTION_WORDS = _class("question_words")
DEGREE = _class("degree")
DOUBT = _class("doubt")
CHANGE = _class("change")
ADDITION = _class("addition")
HABIT = _class("habit")
NUMBERS = _class("numbers")
FILLERS = word_lists.FILLERS
TRAILING = _class("trailing")
FICTIONS = _class("fictions")
VAGUE = _class("vague")
TASK = _class("task")
TASTE = _class("taste")
ILLNESSES = _class("illnesses")
AFTER_AN_ILLNESS = _class("after_an_illness")
LIMIT = _class("limit")
SYMPTOMS = _class("symptoms")
PLAIN_DENIAL = _class("plain_denial")
PARTIAL = _class("partial")
ROUGHLY = _class("roughly")
BECOMING = _class("becoming")
NARROWING = _class("narrowing")
ADVICE = _class("advice")
IMPERATIVES = _class("imperatives")
CONDUCT = _class("conduct")
AT_HAND = _class("at_hand")
REPLYING = _class("replying")
DELICATE = _class("delicate")
WRITINGS = _class("writings")
CARERS = _class("carers")
ACTS = _class("acts")
OCCASIONS = _class("occasions")
CONTACTING = _class("contacting")
CHANNELS = _class("channels")
TOOL_PURPOSES = _keys("tool_purposes")
ONLY_AN_ASSISTANTS = _class("only_an_assistants")
UNWANTED = _class("unwanted")
GOVERNED = _class("governed")
REPLY_NOUNS = _class("reply_nouns")
VERBS = _class("verbs")
ALSO_NOUNS = _class("also_nouns")
LASTING_VERBS = _class("lasting_verbs")
UNCHANGING = _class("unchanging")
VERB_KEYS = _keys("verbs")
DISCOURSE = _keys("discourse")
HEDGES = _keys("hedges")
PLANS = _keys("plans")
SNAGS = _keys("snags")
NOT_BY_TRADE = _class("not_by_trade")
SEASONS = _class("seasons")
PICTURES = _class("pictures")
ERRANDS = _class("errands")
SPELLS = _class("spells")
CHOICES = _class("choices")
PASTIMES = _class("pastimes")
MAKING = _keys("making")
ARRANGEMENTS = _keys("arrangements")
OWN_WORLD = ARRANGEMENTS | BEINGS | GROUPS["attributes"] | GROUPS["work"] | GROUPS["conditions"]
JUDGING = _class("judging")
DAILY_DOINGS = _keys("daily_doings")
CALLED_BY_ROLE = _class("called_by_role")
LIFE_IN_PROGRESS = _keys("life_in_progress")
NOT_DEEDS = _class("not_deeds")
ADJECTIVES = _class("adjectives")
EXCLAIMED = _class("exclaimed")
PARTICLES = _class("particles")
PLURALS = _class("plurals")
PERSONS = _class("persons")
GROUPS_OF_PEOPLE = _class("groups_of_people")
STAND_INS = _class("stand_ins")
CAUSING = _class("causing")
OFFERS = _class("offers")
DONE_TO = _keys("done_to")
MOODS = _class("moods")
PRAISE = _class("praise")
OUTINGS = _keys("outings")
COUNSEL = _class("counsel")
ASSISTING = _class("assisting")
SKILLS = _class("skills")
NOTATIONS = _class("notations")
QUANTITIES = _class("quantities")
DELIVERIES = _class("deliveries")
AIMS = _class("aims")
WEIGHTLESS = VAGUE | _class("faint")
ABSTRACT = _keys("abstract")
MOTION = _keys("motion")
TAKES_IDLE_IT = _keys("takes_idle_it")
BRINGS_IN = _keys("brings_in")
TAKES_THAT = _keys("takes_that")
NOUN_KEYS = _keys("also_nouns")
ONLY_VERBS = VERBS - ALSO_NOUNS
ONLY_VERB_KEYS = VERB_KEYS - NOUN_KEYS
BE = frozenset(("am", "is", "are", "was", "were", "be", "been", "being"))
FUNCTION_WORDS = (
    DETERMINERS | PREPOSITIONS | COORDINATORS | SUBORDINATORS | CONDITIONALS | AUXILIARIES | NEGATIONS
) | (FIRST_PERSON | SECOND_PERSON | POINTERS | QUESTION_WORDS | {"'s", "themselves", "theirs"})

FILLER_PHRASES = Phrases("fillers")
REMEMBER = Phrases("remember")
STANDING = Phrases("standing")
REQUESTS = Phrases("requests")
DECISIONS = Phrases("decisions")
FOR_A_WHILE = Phrases("for_a_while")
UNREAL = Phrases("unreal")
JESTS = Phrases("jests")
QUESTION_TAGS = frozenset(entries(ENGLISH["phrases"]["question_tags"]))
ASIDES = Phrases("asides")
GIVEN = Phrases("given")
SET_PHRASES = Phrases("set_phrases")
PLEASANTRIES = Phrases("pleasantries")
TURNS = Phrases("turns")
STATE_OPENERS = Phrases("state_openers")
AFTER_I = Phrases("after_i")
AFTER_I_AM = Phrases("after_i_am")
SPELLINGS: dict[str, list[str]] = {short: full.split() for short, full in ENGLISH["spellings"].items()}

_ADVERBS = _class("adverbs")
_NOT_ADVERBS = _class("not_adverbs")
_NOT_PAST = _class("not_past")
_PAST = frozenset(forms[1] for forms in IRREGULAR)
_PAST |= {prefix + form for prefix in ("re", "over", "under", "mis", "out") for form in _PAST if len(form) > 3}
_PARTICIPLES = frozenset(forms[2] for forms in IRREGULAR)
_BASE_OF: dict[str, str] = {form: forms[0] for forms in IRREGULAR for form in forms[1:]}
_PAST_OF: dict[str, str] = {forms[0]: forms[1] for forms in IRREGULAR}
_PARTICIPLE_OF: dict[str, str] = {form: forms[2] for forms in IRREGULAR for form in forms[1:]}
_ONE_SHORT_SYLLABLE = re.compile(r"[^aeiou]{1,3}[aeiou][^aeiouwxy]|quit|begin")
_THIRD_PERSON = {"am": "is", "are": "is", "have": "has", "do": "does", "go": "goes", "were": "were"}


@lru_cache(maxsize=20_000)
def is_adverb(word: str) -> bool:
    return word in _ADVERBS or (word.endswith("ly") and word not in _NOT_ADVERBS)


@lru_cache(maxsize=20_000)
def is_past(word: str) -> bool:
    return word in _PAST or (word.endswith("ed") and len(word) > 3 and word not in _NOT_PAST)


def is_participle(word: str) -> bool:
    return word in _PARTICIPLES or word in UNCHANGING or is_past(word)


@lru_cache(maxsize=20_000)
def is_gerund(word: str) -> bool:
    return word.endswith("ing") and len(word) > 4 and not word.endswith("thing") and word not in ("bring", "swing")


def third_person(verb: str) -> str:
    """The form that follows a name, for a verb that followed "I"."""
    if verb in _THIRD_PERSON:
        return _THIRD_PERSON[verb]
    if "-" in verb:
        prefix, _, last = verb.rpartition("-")
        return verb if last in UNCHANGING or last in PARTICLES else f"{prefix}-{third_person(last)}"
    if verb in AUXILIARIES or is_past(verb) or is_gerund(verb) or not verb.isalpha():
        return verb
    if verb.endswith(("s", "sh", "ch", "x", "z")):
        return f"{verb}es"
    return f"{verb[:-1]}ies" if verb.endswith("y") and verb[-2:-1] not in "aeiou" else f"{verb}s"


def gerund(verb: str) -> str:
    """The -ing form of a base, a past or a participle."""
    if is_gerund(verb):
        return verb
    if verb not in _BASE_OF and is_past(verb):
        return f"{verb[:-3]}ying" if verb.endswith("ied") else f"{verb[:-2]}ing"
    base = _BASE_OF.get(verb, verb)
    if base.endswith("e") and not base.endswith(("ee", "ye")) and base != "be":
        return f"{base[:-1]}ing"
    return f"{base}{base[-1]}ing" if _ONE_SHORT_SYLLABLE.fullmatch(base) else f"{base}ing"


def past(base: str) -> str:
    if base in _PAST_OF or base in UNCHANGING:
        return _PAST_OF.get(base, base)
    if base.endswith("y") and base[-2:-1] not in "aeiou":
        return f"{base[:-1]}ied"
    return f"{base}d" if base.endswith("e") else f"{gerund(base)[:-3]}ed"


def participle(past_form: str) -> str:
    return _PARTICIPLE_OF.get(past_form, past_form)
