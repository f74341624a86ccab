"""Reads the question that a turn answers, from the side of the person who was asked."""

import re
from datetime import datetime

from stratamem._language.english import words as w
from stratamem._language.english.leaning import first_dangling
from stratamem._language.english.references import Talk, resolved
from stratamem._language.english.tokens import Token, lows, supplied, tokenize
from stratamem._language.english.topics import Topic, among, noun_phrases
from stratamem._language.english.worth import substance
from stratamem._language.lexicon import key
from stratamem._text.sentences import sentence_spans

_MAX_CHARS = 400
_MAX_CHAT_CHARS = 240
_MAX_TERSE_CHARS = 100
_MAX_WORDS = 24
_ADDRESSED = re.compile(r"(?i:hi|hey|hello|thanks|thank you|wow|yeah|yes|congrats),? ([A-Z][a-z]{1,15})[!.,]")
_NOT_CHAT = re.compile(r"[\n_=<>{}│|]")
_NO_NAME = w.FUNCTION_WORDS | w.FILLERS | w.VAGUE
_SWAPPED = {"your": "my", "yours": "mine", "yourself": "myself"}


def opening_talk(text: str, previous: str | None, speaker: str | None, at: datetime) -> Talk:
    """What is known before a turn's first word: whom it addresses, and what it was asked about."""
    addressed = _ADDRESSED.match(text)
    name = addressed[1] if addressed and addressed[1].lower() not in _NO_NAME else None
    asked = questions(previous, at) if previous else []
    topic = topic_asked(asked[0]) if asked else Topic()
    brief = len(text) <= _MAX_CHAT_CHARS and not _NOT_CHAT.search(text.strip())
    return Talk(
        name if speaker else "the assistant",
        brief=brief,
        terse=len(text) <= _MAX_TERSE_CHARS,
        asking="?" in text,
        among_people=speaker is not None,
        answering=bool(asked),
        pictured="[image" in text,
        topic=topic,
    )


def questions(previous: str, at: datetime) -> list[list[Token]]:
    """The last two questions of `previous`, latest first, each from its first asking word and in the first person."""
    tail = previous[-_MAX_CHARS:]
    found: list[list[Token]] = []
    for start, end in reversed(sentence_spans(tail)) if "?" in tail else ():
        if tail[end - 1] == "?" and len(found) < 2 and (start or len(previous) <= _MAX_CHARS):
            found.append(_turned_round(_asking_part(tokenize(tail[start:end].rstrip("?!"), at))))
    return [question for question in found if question]


def _asking_part(tokens: list[Token]) -> list[Token]:
    words = lows(tokens)
    for index, word in enumerate(words):
        opens = index == 0 or not tokens[index - 1].is_word or words[index - 1] in w.FILLERS
        if not opens:
            continue
        end = next((i for i in range(index, len(words)) if words[i] in ",;—–-"), len(words))
        asking = tokens[index:end]
        if word in w.QUESTION_WORDS or word in w.AUXILIARIES:
            return asking
        if word in ("any", "anything") or (word == "got" and len(asking) > 1):
            first, *others = asking[word == "got" :]
            return [*supplied("do you have", first), first._replace(text=first.low), *others]
    return []


def _turned_round(tokens: list[Token]) -> list[Token]:
    """Nothing if the asker speaks of themselves, as in an offer of help."""
    words = lows(tokens)
    if len(words) > _MAX_WORDS or not w.FIRST_PERSON.isdisjoint(words) or "and" in words[:5] or words[1:2] == ["about"]:
        return []
    turned = []
    for index, token in enumerate(tokens):
        word, before = words[index], words[index - 1] if index else ""
        following = words[index + 1] if index + 1 < len(words) else ""
        if word == "guys" and before == "you":
            continue
        if word in ("you", "ya", "u"):
            acts = before in w.AUXILIARIES | w.SUBORDINATORS or following in w.AUXILIARIES or w.is_past(following)
            causes = before in w.CAUSING or before in w.PREPOSITIONS
            word = "i" if not causes and (acts or following in w.VERBS or key(following) in w.DISCOURSE) else "me"
        word = _SWAPPED.get(word, word)
        changed = word != token.low or word in w.FUNCTION_WORDS
        turned.append(token._replace(text=word, low=word) if changed else token)
    return turned


def topic_asked(question: list[Token]) -> Topic:
    """ "Do you still paint?" is about painting, and "How is your knee?" about the knee."""
    words = lows(question)
    if words[0] not in w.AUXILIARIES | {"how"} or words[0] in w.MODALS or not w.FIRST_PERSON.intersection(words):
        return Topic()
    if not (w.POINTERS | {"any", "or", "and"}).isdisjoint(words):
        return Topic()
    body = [token for token in question[1:] if token.low not in w.AUXILIARIES and not w.is_adverb(token.low)]
    if not body or body[0].low != "i":
        return among(noun_phrases(body))
    if len(body) == 2 and body[1].is_content and body[1].low not in w.VAGUE:
        doing = supplied(w.gerund(body[1].low), body[1])
        return Topic(doing, doing)
    return among(noun_phrases(body[2:]))


def indirect(question: list[Token], talk: Talk) -> list[Token]:
    """ "Where did I get the boots" as "where I got the boots". Nothing if it makes no sense alone."""
    words = lows(question)
    if words[:2] == ["why", "not"]:
        return []  # a suggestion
    helper = next((index for index, word in enumerate(words[:7]) if word in w.AUXILIARIES), None)
    if "i" in words[: helper or 0]:
        helper = None
    if helper is None or helper + 1 == len(words):
        said = question
    else:
        if not (body := _uninverted(question, helper)):
            return []
        said = [*(question[:helper] or supplied("whether", question[0])), *body]
    said = [t._replace(text="the", low="the") if _points(said, i) else t for i, t in enumerate(said)]
    said = resolved(said, talk)
    return said if len(said) > 2 and substance(said) and first_dangling(said) is None else []


def _points(tokens: list[Token], index: int) -> bool:
    if tokens[index].low not in ("this", "that", "these", "those") or index + 1 == len(tokens):
        return False
    following = tokens[index + 1]
    verbal = w.is_past(following.low) or (tokens[index].low == "that" and following.low.endswith("s"))
    return following.is_content and not verbal


def _uninverted(question: list[Token], helper: int) -> list[Token]:
    auxiliary, rest = question[helper], question[helper + 1 :]
    words = lows(rest)
    if words[0] in ("i", "it", "they", "he", "she", "there"):
        end = 1
    elif (
        auxiliary.low in ("is", "are", "was", "were")
        and lows(question[:helper]) in (["what"], ["who"])
        and _is_a_name(words)
    ):
        end = len(words)  # "what is my best camping memory"
    elif auxiliary.low in ("do", "does", "did") and w.is_gerund(words[0]):
        return []  # nothing shows where such a subject ends
    elif words[0] in w.AUXILIARIES or (helper and w.is_participle(words[0])) or (helper and w.is_gerund(words[0])):
        return [auxiliary, *rest]  # "what has been", "what is keeping me"
    else:
        doing = auxiliary.low in ("do", "does", "did") or auxiliary.low in w.MODALS
        opening = 2 if words[0] in w.DETERMINERS else 1
        verbs = (i for i in range(opening, min(len(words), 7)) if _is_main_verb(words, i, bare=doing))
        end = next(verbs, 0) or (len(words) if helper and len(words) < 5 else 0)
        if not end:
            return [auxiliary, *rest] if helper and not doing else []
    subject, rest = rest[:end], rest[end:]
    if auxiliary.low not in ("do", "does", "did"):
        form = {"are": "am", "were": "was"}.get(auxiliary.low, auxiliary.low) if words[0] == "i" else auxiliary.low
        return [*subject, *supplied(form, auxiliary), *rest]
    verb = next((index for index, token in enumerate(rest) if not w.is_adverb(token.low)), None)
    if verb is None or rest[verb].low in w.NEGATIONS:
        return [*subject, auxiliary, *rest]
    form = rest[verb].low
    form = w.past(form) if auxiliary.low == "did" else w.third_person(form) if auxiliary.low == "does" else form
    return [*subject, *rest[:verb], *supplied(form, auxiliary), *rest[verb + 1 :]]


def _is_a_name(words: list[str]) -> bool:
    """Whether the words are one noun phrase, with no verb of the question in it."""
    ends_in_a_verb = w.is_gerund(words[-1]) or w.is_past(words[-1]) or words[-1] in w.PREPOSITIONS
    return words[0] in w.DETERMINERS and len(words) < 9 and not ends_in_a_verb and "i" not in words


def _is_main_verb(words: list[str], index: int, *, bare: bool) -> bool:
    word = words[index]
    if words[index - 1] in w.DETERMINERS | w.PREPOSITIONS:
        return False
    return word in w.VERBS if bare else word in ("been", "like") or w.is_gerund(word) or w.is_past(word)
