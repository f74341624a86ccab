"""Tells whether a statement makes sense without its conversation, and trims it to the part that does."""

from stratamem._language.english import words as w
from stratamem._language.english.clauses import opens_with_adverbial, parse
from stratamem._language.english.interest import definite_words
from stratamem._language.english.tokens import Token, lows
from stratamem._language.english.topics import is_being, is_plural
from stratamem._language.lexicon import GROUPS, key

_DEMONSTRATIVES = frozenset(("this", "that", "these", "those"))
_PERSONAL = frozenset(("he", "she", "him", "her", "his"))
_PLURAL = frozenset(("they", "them", "their", "these", "those"))
_PRONOUNS = _DEMONSTRATIVES | _PERSONAL | _PLURAL | {"it", "its", "there", "here"}
_ANNOUNCED = frozenset(("to", "that", "how", "when", "if"))
_UNDER_WAY = frozenset(("going", "starting", "helping", "getting", "trying", "beginning"))
_EXCLAIMING = w.VAGUE | w.EXCLAIMED
_REPORTING = w.DISCOURSE | w.HEDGES | w.TAKES_THAT
_BEFORE_A_PLACE = frozenset(("in", "at", "to", "near"))
_JOINTS = frozenset((*",;:—–-…", "and", "but", "so", "because", "since", "which", "though"))
_REMARKING = frozenset(("it", "that", "this", "here", "such", "so", "what", "love"))


def first_dangling(tokens: list[Token]) -> int | None:
    """The position of the first pronoun that nothing before it in the statement could account for."""
    words = lows(tokens)
    if _PRONOUNS.isdisjoint(words) and words[-1:] != ["one"]:
        return None
    clause = parse(tokens)
    feels = clause is not None and key(clause.verb.low) == "feel"
    nouns: list[Token] = []
    for index, token in enumerate(tokens):
        if token.low == "one" and index == len(tokens) - 1 and words[index - 1] in ("me", "us"):
            return index
        if token.low in _PRONOUNS:
            if _dangles(tokens, words, index, nouns):
                return index
        elif token.is_content and not (clause and token is clause.verb) and _may_be_a_noun(tokens, index):
            nouns.append(token)
        elif index and token.low in _JOINTS and clause and clause.verb.start < token.start and not feels:
            nouns.append(clause.verb)  # "I swim, and it helps"
    return None


def _may_be_a_noun(tokens: list[Token], index: int) -> bool:
    low, before = tokens[index].low, tokens[index - 1].low if index else ""
    if not index and w.is_gerund(low):
        return len(tokens) > 1 and tokens[1].low not in w.PREPOSITIONS | w.POINTERS
    if (before in w.DETERMINERS and low not in ("blast", "lot", "bit", "time", "chance")) or tokens[
        index
    ].is_capitalised:
        return True
    following = tokens[index + 1].low if index + 1 < len(tokens) else ""
    verbal = (before in ("to", "i", "we") and key(low) in w.VERB_KEYS) or following in _PRONOUNS - {"that"}
    return not verbal and low not in w.VAGUE and low not in w.ADJECTIVES and not w.is_past(low) and low != "doing"


def _dangles(tokens: list[Token], words: list[str], index: int, nouns: list[Token]) -> bool:
    word, before, after = words[index], words[index - 1] if index else "", words[index + 1 : index + 9]
    if w.SET_PHRASES.match(words, index) or (index and w.SET_PHRASES.match(words, index - 1) > 1):
        return False
    if word in _PERSONAL:
        return not any(
            token.is_capitalised or is_being([token]) or token.low.endswith(("er", "or", "ist")) for token in nouns
        )
    if word in ("there", "here"):
        exists = word == "there" and bool(after) and after[0] in w.AUXILIARIES
        placed = any(t.is_capitalised for t in tokens[1:index]) or not _BEFORE_A_PLACE.isdisjoint(words[: index - 1])
        return not exists and not (nouns and (placed or word == "here" or not _JOINTS.isdisjoint(words[:index])))
    if word in _DEMONSTRATIVES:
        stands_alone = (
            not after or not (tokens[index + 1].is_content or w.is_adverb(after[0])) or after[0] in ("one", "too")
        )
        acts = index == 0 and (clause := parse(tokens)) is not None and len(clause.subject) == 1
        links = word in ("that", "those") and bool(after) and (after[0] in _OPENS_A_CLAUSE or bool(nouns))
        return acts or (stands_alone and not links and not (nouns and before in _JOINTS))
    if word == "them" and before == "of" and words[index - 2] in ("one", "some", "any", "all", "both", "most", "many"):
        return not any(is_plural([t]) for t in nouns) and "and" not in words[:index]
    if word in _PLURAL:
        return not any(
            is_plural([t]) or t.is_capitalised or is_being([t]) or t.low in w.GROUPS_OF_PEOPLE for t in nouns
        ) and ("and" not in words[:index] or not any(definite_words([t]) and not w.is_gerund(t.low) for t in nouns))
    # In one simple clause, "it" cannot be the subject over again.
    simple = word == "it" and words[0] not in ("i", "we") and before in w.PREPOSITIONS and not after
    if simple and _JOINTS.isdisjoint(words) and w.SUBORDINATORS.isdisjoint(words) and "to" not in words:
        return True
    if word == "it" and before in ("about", "doing", "of"):
        nouns = [t for t in nouns if _may_be_it(t)]
    return not nouns and not (word == "it" and is_anticipating(words, index))


def _may_be_it(noun: Token) -> bool:
    return bool(definite_words([noun])) and (not is_being([noun]) or key(noun.low) in GROUPS["pets"])


_OPENS_A_CLAUSE = (w.DETERMINERS | w.FIRST_PERSON | w.POINTERS | w.QUESTION_WORDS | w.SUBORDINATORS) - {"one"}


def is_anticipating(words: list[str], index: int) -> bool:
    """Whether this "it" holds the place of a clause: "it is hard for me to sleep", "I find it hard to sleep"."""
    after = words[index + 1 : index + 9]
    if index and key(words[index - 1]) in ("find", "make", "love", "hate", "like"):
        return not _ANNOUNCED.isdisjoint(after[:4])
    rest = [word for word in after if not w.is_adverb(word) and word not in ("has", "not", "can", "less")]
    if len(rest) < 4 or rest[0] not in w.BE | {"feels", "felt"} or rest[1] in w.DETERMINERS | w.PREPOSITIONS:
        return False
    tail = rest[4:] if rest[2] in ("for", "to") and rest[3] in ("me", "us") else rest[2:]
    return len(tail) > 1 and rest[1] not in _UNDER_WAY and (tail[0] in _ANNOUNCED or w.is_gerund(tail[0]))


def is_demonstrative(tokens: list[Token], index: int) -> bool:
    """Whether the word points out the noun after it, as in "this class"."""
    word, before = tokens[index].low, tokens[index - 1].low if index else ""
    if word not in _DEMONSTRATIVES or index + 1 == len(tokens) or not tokens[index + 1].is_content:
        return False
    if w.SET_PHRASES.match(lows(tokens[index : index + 3])):
        return False
    if word != "that":
        return True
    governed = before in w.PREPOSITIONS or (key(before) in w.VERB_KEYS and before not in w.ALSO_NOUNS)
    reports = key(before) in _REPORTING
    return not index or (governed and not reports and key(tokens[index + 1].low) not in w.ONLY_VERB_KEYS)


def leans(tokens: list[Token]) -> bool:
    """Whether it names something by pointing ("these sessions", "the experience"), so that a reader must guess."""
    if first_dangling(tokens) is not None or _opens_on_something_known(tokens):
        return True
    seen: set[str] = set()
    words = lows(tokens)
    for index, token in enumerate(tokens):
        following = words[index + 1 : index + 4]
        if is_demonstrative(tokens, index) and seen.isdisjoint(following[:2]) and len(seen) < 5:
            return True
        if token.low in ("the", "each", "such") and following[:1] and following[0] in w.STAND_INS and len(seen) < 4:
            for_now = following[0] == "moment" and words[index - 1] in ("at", "for")
            if not for_now and not {"of", "to", "that", "i", "we"}.intersection(following[1:2]):
                return True
        elif token.low in ("there", "here", "similar") and index and len(seen) < 5:
            if (
                not w.AUXILIARIES.intersection(following[:1])
                and "to" not in following
                and not any(t.is_capitalised for t in tokens[1:index])
            ):
                return True
        elif token.is_content:
            seen.add(token.low)
    return bool(tokens) and tokens[0].low in ("each", "such")


def _opens_on_something_known(tokens: list[Token]) -> bool:
    """ "The pacing drew me in": of what?"""
    clause = parse(tokens) if tokens[0].low == "the" else None
    if clause is None or definite_words(clause.subject) > 1 or clause.subject[-1].low in w.GROUPS_OF_PEOPLE:
        return False
    if key(clause.subject[-1].low) in GROUPS["occupations"] or clause.subject[-1].low.endswith("ist"):
        return False
    return not any(t.is_capitalised or t.low in ("my", "our") or key(t.low) in w.OWN_WORLD for t in clause.subject)


def trimmed_to_sense(tokens: list[Token]) -> list[Token]:
    """The statement without an opening that points back, and without a tail that dangles or merely exclaims."""
    words = lows(tokens)
    if _JOINTS.isdisjoint(words):
        return tokens
    if (
        words[0] in w.PREPOSITIONS
        and "," in words[:6]
        and (words[1] == "," or not _DEMONSTRATIVES.isdisjoint(words[1:3]))
    ):
        comma = words.index(",")
        if words[comma + 1 : comma + 2] in (["i"], ["we"]):
            tokens, words = tokens[comma + 1 :], words[comma + 1 :]
    first = words.index("i") if "i" in words else 0
    if first > 2 and words[first - 2 : first] == [",", "and"] and opens_with_adverbial(tokens[0]):
        tokens, words = tokens[first:], words[first:]  # the opening belongs to the statement before
    clause = parse(tokens)
    if clause is None:
        return tokens
    dangling = first_dangling(tokens)
    for index in range(len(tokens) - len(clause.rest) + 1, len(tokens) - 1):
        if words[index] not in _JOINTS or not tokens[index - 1].is_word:
            continue
        tail = tokens[index + 1 + (words[index + 1] in _JOINTS) :]
        opening = tail[0].low if tail else ""
        # What follows "but" may take the statement back.
        contrasts = not {"but", "though", *w.NEGATIONS}.isdisjoint(words[index:])
        shows = opening == "here" or (dangling is not None and index < dangling <= index + 2)
        remarks = _only_exclaims(tail) and (opening in _REMARKING or words[index] in "—–-")
        remarks |= opening in ("it", "which", "that") and len(tail) > 2 and not definite_words(tail)
        if not contrasts and (shows or remarks):
            return tokens[:index]
    return tokens


def _only_exclaims(tokens: list[Token]) -> bool:
    return not any(t.period or (t.is_content and t.low not in _EXCLAIMING) for t in tokens)
