"""Completes a short answer from the question before it: "Where do you live?" "Porto." """

from datetime import datetime

from stratamem._language.english import words as w
from stratamem._language.english.references import Talk
from stratamem._language.english.statements import drafts
from stratamem._language.english.tokens import Token, lows, supplied, tokenize
from stratamem._language.english.worth import substance
from stratamem._language.lexicon import key
from stratamem._language.parse import Draft
from stratamem._text.sentences import sentence_spans

_YES = frozenset(("yes", "yeah", "yep", "yup"))
_NO = frozenset(("no", "nope", "nah", "never"))
_REMARKS = frozenset(("thanks", "thank", "sorry", "nice", "cool", "great", "awesome", "wow", "congrats"))
_SWAPPED = {
    "you": "i",
    "your": "my",
    "yours": "mine",
    "yourself": "myself",
    "any": "",
    "ever": "",
    "anything": "something",
    "anyone": "someone",
}
_SUBJECTS = frozenset(("i", "you", "me", "we", "they", "he", "she"))
_MAX_QUESTION_CHARS = 200


def answer(sentence: str, previous: str, speaker: str | None, at: datetime) -> list[Draft]:
    question = _last_question(previous, at)
    reply = [token for token in tokenize(sentence, at) if token.low not in ".!"]
    if not question or not reply or "?" in lows(reply) or reply[0].low in _REMARKS:
        return []
    if question[0].low == "any":
        question = [*supplied("do you have", question[0]), *question]
    if question[0].low == "do" and key(question[-1].low) == key("allergies") and reply[0].low not in _YES | _NO:
        reply = (
            [*supplied("yes", reply[0]), *reply] if substance(reply) == len(reply) and reply[0].low != "none" else reply
        )
    words = lows(question)
    helper = next((index for index, word in enumerate(words[:5]) if word in w.AUXILIARIES), None)
    if helper is None or words[helper] in w.MODALS or words[helper + 1 : helper + 2] not in (["you"], ["your"]):
        return []
    if not (w.OFFERS | w.POINTERS | {"me", "i", "we"}).isdisjoint(words):
        return []
    statement = _yes_or_no(question, reply) if helper == 0 else _filled(question, helper, reply)
    found = drafts(statement, speaker, at, Talk()) if statement else []
    return [Draft(found[0].text, 0, len(sentence))] if found else []


def _last_question(previous: str, at: datetime) -> list[Token]:
    tail = previous[-_MAX_QUESTION_CHARS:]
    asked = [tail[start:end] for start, end in sentence_spans(tail) if tail[start:end].endswith("?")]
    if not asked:
        return []
    tokens = tokenize(asked[-1][:-1], at)
    opening = next(
        (i for i, token in enumerate(tokens) if token.low in w.QUESTION_WORDS or token.low in w.AUXILIARIES), 0
    )
    tokens = tokens[opening:]
    return tokens[: lows(tokens).index(",")] if "," in lows(tokens) else tokens


def _uninverted(question: list[Token], helper: int, *, negated: bool = False) -> list[Token]:
    """ "do you live" as "I live"; "is your name" as "my name is"."""
    auxiliary, anchor = question[helper].low, question[0]
    rest = [
        token._replace(low=_SWAPPED[token.low], text=_SWAPPED[token.low]) if token.low in _SWAPPED else token
        for token in question[helper + 1 :]
    ]
    rest = [token for token in rest if token.low]
    verb = {"are": "am", "were": "was"}.get(auxiliary, auxiliary) if rest[0].low == "i" else auxiliary
    helpers = supplied(f"{verb} not" if negated else "" if verb == "do" else verb, anchor)
    if verb == "did" and not negated and rest[0].low == "i" and len(rest) > 1 and not w.is_adverb(rest[1].low):
        return [rest[0], *supplied(w.past(rest[1].low), anchor), *rest[2:]]
    if rest[0].low == "i":
        return [rest[0], *helpers, *rest[1:]]
    split = len(rest) - ((len(rest) > 2 and rest[-1].low in ("called", "named", "from")) or auxiliary not in w.BE)
    return [*rest[:split], *helpers, *rest[split:]]


def _yes_or_no(question: list[Token], reply: list[Token]) -> list[Token]:
    said = reply[0].low
    if said not in _YES | _NO or "or" in lows(question) or question[1].low != "you" or "but" in lows(reply):
        return []
    if substance(reply[1:]):
        if said in _NO or reply[-1].low in w.FUNCTION_WORDS or lows(question[2:3]) != ["have"]:
            return []
        named = [token for token in reply[1:] if token.low != ","]
        if key(question[-1].low) == key("allergies"):
            return [*supplied("I am allergic to", reply[0]), *named[named[0].low == "to" :]]
        if len(named) == 1 and named[0].is_capitalised:
            return []  # "Yes, Bo!"
        counted = len(named) == 1 and (named[0].low in w.NUMBERS or named[0].low.isdigit())
        return [*supplied("I have", reply[0]), *named, *question[-1:] * counted]
    return _uninverted(question, 0, negated=said in _NO)


def _filled(question: list[Token], helper: int, reply: list[Token]) -> list[Token]:
    while w.is_adverb(question[-1].low) and len(question) > helper + 3:
        question = question[:-1]
    if len(reply) > 2 and not (reply[0].is_word or reply[-1].is_word):
        reply = reply[1:-1]
    while reply and (reply[0].low in w.FILLERS | {"recently", "lately"} or not reply[0].is_word):
        reply = reply[1:]
    if lows(reply[:2]) == ["it", "is"]:
        reply = reply[2:]
    words = lows(reply)
    if not reply or len(reply) > 8 or not (substance(reply) or reply[0].period):
        return []
    if any(word in w.AUXILIARIES or word in w.NEGATIONS or word in w.DOUBT or word in _SUBJECTS for word in words):
        return []
    asking, statement = lows(question[:helper]), _uninverted(question, helper)
    said = lows(statement)
    is_lowered = words[0] in w.DETERMINERS or words[0] in w.PREPOSITIONS
    reply = [reply[0]._replace(text=words[0] if is_lowered else reply[0].text, gap=True), *reply[1:]]
    if asking[0] in ("why", "how") and asking[:2] not in (["how", "old"], ["how", "many"]):
        return []
    if said[1:] in (["do"], ["do", "for", "a", "living"], ["do", "for", "work"]):
        return [*supplied("I work as" if words[0] in ("a", "an") else "My job is", reply[0]), *reply]
    if asking[:2] == ["how", "many"]:
        return [*statement, *reply, *question[2:helper]]
    bare = words[0] not in w.PREPOSITIONS and said[-1] not in w.PREPOSITIONS
    link = (
        ("at" if said[-1] in ("work", "study") else "to" if said[-1] in ("go", "going", "move", "moving") else "in")
        if asking == ["where"] and bare
        else ""
    )
    if words[0] == said[-1]:
        reply = reply[1:]
    return [*statement, *supplied(link, question[0]), *reply]
