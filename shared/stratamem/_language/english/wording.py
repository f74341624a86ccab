"""Puts an English statement in the third person, with its dates resolved."""

from itertools import pairwise

from stratamem._language.english import words as w
from stratamem._language.english.clauses import opens_with_adverbial, parse
from stratamem._language.english.tokens import Token, supplied
from stratamem._language.lexicon import BEINGS, key
from stratamem._text.date_labels import in_english
from stratamem._text.dates import Period

_FIRST_MENTION = {
    "i": "{}", "me": "{}", "myself": "{}", "my": "{}'s", "mine": "{}'s", "our": "{}'s", "ours": "{}'s",
    "we": "{} and others", "us": "{} and others",
}  # fmt: skip
_LATER_MENTION = {
    "i": "they", "me": "them", "myself": "themselves", "my": "their", "mine": "theirs", "our": "their",
    "ours": "theirs", "we": "they", "us": "them", "ourselves": "themselves",
}  # fmt: skip
_ASSISTANT = {"you": "the assistant", "your": "its", "yourself": "itself"}
_DONE_BY_THE_ASSISTANT = (w.ASSISTING | w.CONDUCT | w.ACTS | {"are", "do", "have"}) - {"be"}
_PLURAL = {"am": "are", "was": "were"}
_SINGULAR = {"are": "is", "were": "was"}
_AFTER_A_VERB = frozenset(
    ("at", "as", "for", "from", "more", "nights", "weekends", "remotely", "part-time", "full-time")
)
_UNITS = ("team", "family", "group", "couple")
_CLOSERS = {"(": ")", "[": "]"}


def third_person(tokens: list[Token], name: str) -> str:
    tokens = _speaker_alone(tokens)
    texts = [token.text for token in tokens]
    mentioned = False
    dated = any(token.period for token in tokens)
    # "Losing their job scares Ana" reads better than "Losing Ana's job scares them".
    named_at = next((i for i, t in enumerate(tokens[:12]) if t.low == "me"), 0) if w.is_gerund(tokens[0].low) else 0
    for index, token in enumerate(tokens):
        low, before = token.low, tokens[index - 1].low if index else ""
        if low == "my" and index < named_at:
            texts[index] = "their"
        elif low in _LATER_MENTION and not (low == "mine" and before in w.DETERMINERS):
            paired = before == "and" and low == "i" and index < 6 and tokens[0].low != "i"
            paired = paired and parse(tokens[: index - 1]) is None
            # After "User's husband", "they" would be read as him, or as both.
            mentioned &= not (low == "i" and not paired and _is_first_i_after_another(tokens, index))
            if paired or not mentioned:
                texts[index] = _FIRST_MENTION.get(low, "{}").replace("{}", name)
            else:
                texts[index] = _LATER_MENTION[low]
            if low == "i":
                _agree(tokens, texts, index + 1, singular=not mentioned and not paired, dated=dated)
            mentioned = True
        elif low in _ASSISTANT:
            texts[index] = "it" if low == "you" and "the assistant" in texts else _ASSISTANT[low]
            if (
                low == "you"
                and before not in w.AUXILIARIES | w.CAUSING
                and index + 1 < len(tokens)
                and tokens[index + 1].low in _DONE_BY_THE_ASSISTANT
            ):
                texts[index + 1] = w.third_person(tokens[index + 1].low)
        elif token.period and token.period.relative and token.period.year_known and before not in ("least", "within"):
            _resolve(tokens, texts, index, token.period)
        elif low in ("do", "am", "have") and _is_an_echo(tokens, index):
            texts[index] = w.third_person(low)
        elif low == "not" and before == "can":
            texts[index - 1 : index + 1] = ["cannot", ""]
        elif low == "," and _is_spliced(tokens, index):
            texts[index] = ";"
        elif low == "-" and not token.gap and index + 1 < len(tokens) and tokens[index + 1].gap and before.isalpha():
            texts[index] = "-" if tokens[index + 1].low in ("and", "or", "to") else " -"
    text = "".join(f" {new}" if token.gap else new for token, new in zip(tokens, texts, strict=True) if new).strip()
    text += "".join(closer for opener, closer in _CLOSERS.items() if text.count(opener) > text.count(closer))
    return f"{text if text.startswith(name) else text[:1].upper() + text[1:]}."


def _is_an_echo(tokens: list[Token], verb: int) -> bool:
    """The verb of "my mum has it, and so do I"."""
    words = [token.low for token in tokens]
    return words[0] == "my" and words[verb - 1] in ("so", "neither") and words[verb + 1 :] == ["i"]


def _is_first_i_after_another(tokens: list[Token], index: int) -> bool:
    words = [token.low for token in tokens[:index]]
    return words[:1] == ["my"] and {"i", "me"}.isdisjoint(words) and not BEINGS.isdisjoint(map(key, words[1:3]))


def _is_spliced(tokens: list[Token], comma: int) -> bool:
    """Whether the comma joins two whole clauses: "I row, it clears my head"."""
    following = [token.low for token in tokens[comma + 1 : comma + 3]]
    if len(following) < 2 or following[0] not in ("it", "he", "she", "they") or opens_with_adverbial(tokens[0]):
        return False
    subordinate = any(token.low in w.SUBORDINATORS or token.low in w.CONDITIONALS for token in tokens[:comma])
    has_a_verb = parse(tokens[:comma]) is not None
    return comma > 2 and has_a_verb and following[1] != "and" and not subordinate


def _speaker_alone(tokens: list[Token]) -> list[Token]:
    """What "we" did or have, the speaker did or has, unless it takes several."""
    words = [token.low for token in tokens]
    index = next((index for index, word in enumerate(words) if word in _LATER_MENTION), None)
    if index is None or words[index] != "we" or not w.TOGETHER.isdisjoint(words):
        return tokens
    if any(words[at : at + 2] == ["as", "a"] and words[at + 2] in _UNITS for at in range(len(words) - 2)):
        return tokens
    verb = _skip_adverbs(tokens, index + 1)
    alone = [*tokens[:index], tokens[index]._replace(low="i"), *tokens[index + 1 :]]
    if words[verb : verb + 1] in (["are"], ["were"]):
        said = words[verb + 1 : verb + 3]
        if said and not w.is_gerund(said[0]) and (said[0] in w.DETERMINERS or said[-1].endswith("s")):
            return tokens  # "we are a team of five"
        singular = "am" if words[verb] == "are" else "was"
        alone[verb] = alone[verb]._replace(low=singular, text=singular)
    return alone


def speaker_first(tokens: list[Token]) -> list[Token]:
    """ "My wife and I" as "me and my wife", so that the name is said once and the two stay one subject."""
    words = [token.low for token in tokens]
    tokens = list(tokens)
    for end in range(1, len(tokens) - 2):
        if words[end : end + 2] != ["and", "i"]:
            continue
        start = end
        while start and end - start < 3 and tokens[start - 1].is_content and words[start - 1] not in w.FILLERS:
            start -= 1
        owned = 0 < start < end and words[start - 1] == "my"
        start -= owned
        named = end - start == 1 and tokens[start].is_capitalised
        before = tokens[start - 1] if start else None
        joins = before is not None and (
            before.low in w.FILLERS
            or before.low in ("one", "that", "since", "because")
            or not before.is_word
            or bool(before.period)
        )
        listed = named and start > 1 and tokens[start - 2].is_capitalised and words[start - 2] not in w.FILLERS
        being = not BEINGS.isdisjoint(map(key, words[start:end]))
        if (named or owned) and words[end + 2] != "am" and (not start or (joins and not listed and (named or being))):
            first = tokens[start]._replace(gap=True)
            tokens[start : end + 2] = [*supplied("me and", first), first, *tokens[start + 1 : end]]
    return tokens


def _agree(tokens: list[Token], texts: list[str], index: int, *, singular: bool, dated: bool) -> None:
    """Make the verb after "I" agree with its new subject, and any verb that is joined to it."""
    index = _skip_adverbs(tokens, index)
    if index == len(tokens):
        return
    verb = tokens[index].low
    if not singular:
        texts[index] = _PLURAL.get(verb, texts[index])
        return
    if verb in w.UNCHANGING and (
        dated
        or tokens[index - 1].low in ("just", "recently")
        or (tokens[index - 1].low not in w.HABIT and _looks_back(tokens[index:]))
    ):
        return
    texts[index] = w.third_person(verb)
    open_infinitive = verb in w.MODALS or verb == "do" or w.is_past(verb)
    for position in range(index + 1, len(tokens) - 1):
        low = tokens[position].low
        if low in ("i", "we", "they", "that", "which", "who"):
            return
        open_infinitive |= low == "to" and (
            tokens[position + 1].low in w.VERBS
            or tokens[position + 1].low == "be"
            or key(tokens[position - 1].low) in w.PLANS
        )
        following = _skip_adverbs(tokens, position + 1)
        if low in ("and", "but", "or", "so") and following < len(tokens) - 1:
            other = tokens[following].low
            denies = tokens[following + 1].low == "not"
            certain = other in ("am", "prefer") or (other in ("do", "have", "find") and (denies or not open_infinitive))
            if other in _SINGULAR and following == position + 1:
                texts[following] = _SINGULAR[other]
            elif _is_a_present_state(tokens, position, following):
                texts[following] = w.third_person(other)
            after = tokens[following + 1].low
            noun = other in w.ALSO_NOUNS and (after not in w.FUNCTION_WORDS or after in w.AUXILIARIES)
            if certain or (other in w.VERBS and not open_infinitive and not noun):
                texts[following] = w.third_person(other)


def _is_a_present_state(tokens: list[Token], joint: int, verb: int) -> bool:
    """ "Moved to Leeds and work at a bank" and "can cook but hate washing up", but not "made him stop and work"."""
    word, after = tokens[verb].low, tokens[verb + 1].low
    if word not in w.LASTING_VERBS or after in w.AUXILIARIES or after in ("and", "of"):
        return False
    if tokens[joint].low == "but" or any(token.low in ("now", "still") for token in tokens[joint:verb]):
        return word not in w.ALSO_NOUNS or after in w.FUNCTION_WORDS or w.is_gerund(after)
    shares_a_helper = any(
        a in w.MODALS or a in w.CAUSING or a in ("do", "did") or (a == "to" and (b in w.VERBS or b == "be"))
        for a, b in pairwise(token.low for token in tokens[:joint])
    )
    is_a_verb = word not in w.ALSO_NOUNS or after in w.DETERMINERS or after in _AFTER_A_VERB
    return tokens[joint].low == "and" and is_a_verb and not shares_a_helper


def _looks_back(tokens: list[Token]) -> bool:
    """Whether "read" or "hit" is in the past. With one book or one target it mostly is."""
    words = [token.low for token in tokens[1:12] if token.low not in ("up", "out", "down", "off")]
    once = words[:1] and words[0] in ("a", "an", "the", "some", "this", "that") and words[1:2] != ["lot"]
    return not {"ago", "back", "was"}.isdisjoint(words) or bool(
        once and w.HABIT.isdisjoint(words) and "a" not in words[2:]
    )


def _skip_adverbs(tokens: list[Token], index: int) -> int:
    while index < len(tokens):
        low = tokens[index].low
        if low in ("kind", "sort") and index + 1 < len(tokens) and tokens[index + 1].low == "of":
            index += 1
        elif not (w.is_adverb(low) or low in w.NEGATIONS or low == ","):
            break
        index += 1
    return index


def _resolve(tokens: list[Token], texts: list[str], index: int, period: Period) -> None:
    preposition, label = in_english(period)
    before = tokens[index - 1].low if index else ""
    if before == "just" and index == 1:
        texts[0] = ""
    if before == "the":
        texts[index] = ""
        index -= 1
        before = tokens[index - 1].low if index else ""
    owns = index + 1 < len(tokens) and tokens[index + 1].low == "'s"
    is_subject = index == 0 and len(tokens) > 1 and tokens[1].low in w.AUXILIARIES and bool(preposition)
    if before == "for" and not preposition:
        texts[index - 1], texts[index] = "", f"from {period.first} until {period.last}"
    elif before in ("until", "till", "by") and period.first != period.last and "/" in period.label:
        texts[index] = period.last.isoformat()
    elif before in ("on", "in", "during", "over") and not owns:
        texts[index - 1], texts[index] = preposition, label
    elif before in ("about", "around", "roughly") and preposition:
        texts[index - 1], texts[index] = "around", label
    elif (
        owns
        or is_subject
        or before in ("since", "until", "till", "by", "for", "from", "before", "after", "of", "to", "than")
    ):
        texts[index] = label
    else:
        texts[index] = f"{preposition} {label}".lstrip()
