"""Tells which of the numbers that pass for a card are something else: an IBAN, a row of figures, an order number.

About one in thirty of all 16-digit numbers has an issuer's prefix and a right check digit. Where the text does not say
what such a number is, it stays a card. Each number is judged by a bounded stretch of text, so the cost is linear.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, takewhile

from stratamem._guard import number_words as words
from stratamem._guard.secrets_cards import RUN, Span, has_issuer

_WINDOW = 240
# Chance makes few candidates, so a text with more than this is a list of cards, and not worth the time.
_MIN_JUDGED = 200
_CHARS_PER_JUDGED = 1000
_SERIES_DIGITS = 4

_IBAN_COUNTRIES = {
    15: "NO", 16: "BE", 18: "DK FI FK FO GL NL SD", 19: "MK SI", 20: "AT BA EE KZ LT LU MN XK", 21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA", 23: "AE GI IL IQ OM SO TL", 24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "AO CV GW LY MZ PT ST", 26: "DZ IR IS TR", 27: "BI CF CG CM DJ FR GA GQ GR IT KM MC MG MR SM TD",
    28: "AL AZ BF BJ BY CI CY DO GT HN HU LB MA ML NE NI PL SN SV TG", 29: "BR EG PS QA UA", 30: "JO KW MU YE",
    31: "MT SC", 32: "LC", 33: "RU",
}  # fmt: skip
# Only capitals may stand apart from their digits, since "is 45" and "at 53" are words too.
_IBAN = re.compile(
    r"(?<![a-z0-9])(?:"
    + "|".join(
        rf"(?:{countries.replace(' ', '|')})(?-i:(?<=[A-Z]{{2}}) )?[0-9]{{2}}"
        rf"(?:[ \u00a0\u3000–-]?[a-z0-9]){{{length - 4}}}"
        for length, countries in _IBAN_COUNTRIES.items()
    )
    + r")(?![a-z0-9])",
    re.IGNORECASE | re.ASCII,
)

_LABEL = rf"(?:{words.NUMBERS}{words.NUMBER}{{0,2}}|{words.NUMBERED}{words.NUMBER}{{1,2}}|{words.OTHER_LABELS})"
_LINK = (
    r"(?:(?: (?:for|of|on|from|in|with|that|you|i|we|they)(?: [a-z'’-]{1,20}){1,6}?)?"
    r"(?: (?:is|was|are|were|reads|should be|would be|will be|ends up as)|['’]s|(?= ?:))(?: now| actually| still)?"
    r"|(?:[应應][该該]|分[别別]|就)?[是为為有]"
    rf"|{words.OTHER_LINKS})?"
)
_MARKS = r"[\s\"'`*#№:：=(（\[>“「–—-]{0,8}"
_DIGITS = r"\d[\d -]{5,30}"
# Another separator ends a list.
_LIST = "|".join(rf"(?:{_DIGITS}(?:{gap}) ?){{1,8}}" for gap in (",|,? and|,? or", ";", "/", r"\n[-*]?"))

_CARD = re.compile(words.CARD, re.IGNORECASE)
_PAY = re.compile(words.PAY, re.IGNORECASE)
_PAYING = re.compile(f"{words.CARD}|{words.PAY}|{words.PAY_LOOSELY}", re.IGNORECASE)
_ACCOUNT = re.compile(r"account|acct|a/c|[账帳帐賬]", re.IGNORECASE)
_LABEL_BEFORE = re.compile(
    rf"{_LABEL}(?:{_LINK}{_MARKS}(?:{_DIGITS}、){{0,8}}"
    rf"|(?<=s){_LINK}{_MARKS}(?:{_LIST}))(?:\+\d{{1,3}} ?)?\Z",
    re.IGNORECASE,
)
_LABEL_AFTER = re.compile(
    rf"(?: (?:is|was) (?:my|the|our|its)(?: \w+)? | ?[(（]|就?是(?:我的)?){_LABEL}(?:[.,!)。，）]|\Z)", re.IGNORECASE
)
_HEADING = re.compile(rf"[\s\"*]*+(?:\w+[ _])?{_LABEL}[\s\"*]*+", re.IGNORECASE)
_ASKED_FOR = re.compile(
    rf"(?:{words.NUMBERS}|{words.NUMBERED}){words.NUMBER}|{words.OTHER_LABELS}|imei|iban|iccid"
    rf"|(?:which|what|哪[个個]) ?{words.NUMBERS}",
    re.IGNORECASE,
)
_ASKING = re.compile(words.ASKING, re.IGNORECASE)
_FIGURES_BEFORE = re.compile(
    rf"{words.FIGURES}(?:[^.,;:：!?。，\n]{{0,40}}?(?:[:：\n是为為]| (?:were|are|was):?))?\s{{0,4}}"
    r"(?:(?:\d{1,6}|(?<=\n)[^\W\d]{1,20}):?(?!\n\n)\s{1,2}){0,24}\Z",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s|(?<=[。？！\n])")
_CLAUSE_END = re.compile(r"[,;，；。！？!?\n]|(?<!no)\.\s| (?:and|but) |\d{6}|\[redacted", re.IGNORECASE)
_MONTH_YEAR = r"(?:0[1-9]|1[0-2])[ -]?(?:20)?[1-4]\d"
_EXPIRY = re.compile(
    r"[\s,;|，]{1,4}(?:\d{3,4}[\s,;|]{1,3})?"
    rf"(?:\d\d? ?/ ?(?:20)?\d\d(?![\d/])|{_MONTH_YEAR}(?: \d{{3}}(?!\d)|(?: \d{{4}})?(?: \d{{5}})?(?![ -]?\d)))"
)
_SHORT_NUMBER = re.compile(r"\D{0,8}(?:\d\d?/|\d{3,4}(?![ -]?\d))")
_CELL_END = re.compile(r"[,;|\t]")
_CELL = re.compile(rf'[ "]*+({RUN.pattern})[ "\r]*+')
_GROUP = re.compile(r"\d+")
_PADDED = re.compile(r"(?<![\d.,:/-])0\d{3}(?!\d)")


def real_cards(text: str, candidates: list[Span]) -> list[Span]:
    """The candidates that the text does not show to be something else."""
    if not candidates:
        return []
    ibans = [found.span() for found in _IBAN.finditer(text) if _is_iban(found[0])]
    cells = set(_labelled_cells(text))
    cards = [span for span in candidates if not (_is_within(span, ibans) or span in cells)]
    ordinary = {
        span
        for span in cards[: _MIN_JUDGED + len(text) // _CHARS_PER_JUDGED]
        if not _has_card_details(text, span)
        and (_is_labelled(text, span) or _is_figures(text, span, candidates, ibans))
    }
    return [span for span in cards if span not in ordinary]


def is_lone_number(text: str, span: Span) -> bool:
    """Whether the text says next to nothing besides this number, so that only a question can tell what it is."""
    rest = text[: span[0]] + text[span[1] :]
    return len(rest) <= _WINDOW and not (RUN.search(rest) or _PAYING.search(rest) or _has_card_details(text, span))


def asks_for_number(question: str) -> bool:
    """Whether it asks for an order number or the like, and not for a card as well."""
    question = question[-2 * _WINDOW :]
    asking = [each for each in _SENTENCE_END.split(question) if _ASKING.search(each) or each.rstrip().endswith(":")]
    asked = " ".join(asking)
    label = _ASKED_FOR.search(asked)
    if label is None or _CARD.search(question if _ACCOUNT.match(label[0]) else asked):
        return False
    # "Thanks for the order number, how will you pay?"
    if any(_PAY.search(clause) for clause in _CLAUSE_END.split(asked[label.end() :])[1:]):
        return False
    return not any(_PAYING.search(each) and not _ASKED_FOR.search(each) for each in asking)


def _is_iban(written: str) -> bool:
    """One in capitals may be mistyped. Any other needs its check digits."""
    if written[:2].isupper() and written[2].isdigit():
        return True
    characters = [each for each in written if each.isalnum()]
    return int("".join(str(int(each, 36)) for each in characters[4:] + characters[:4])) % 97 == 1


def _is_within(span: Span, ordered: list[Span]) -> bool:
    at = bisect_right(ordered, span[0], key=lambda each: each[0])
    return at > 0 and span[1] <= ordered[at - 1][1]


def _before(text: str, span: Span) -> str:
    return text[max(0, span[0] - _WINDOW) : span[0]]


def _has_card_details(text: str, span: Span) -> bool:
    """Whether an expiry date or a word of cards follows, which is not about a later number."""
    after = text[span[1] : span[1] + 60]
    word = _CARD.search(after)
    if word is None or RUN.search(after, 0, word.start()):
        return bool(_EXPIRY.match(after))
    following = text[span[1] + word.end() : span[1] + word.end() + 40]
    return bool(_EXPIRY.match(after) or _SHORT_NUMBER.match(following) or not RUN.search(following))


def _is_labelled(text: str, span: Span) -> bool:
    before = _before(text, span)
    label = _LABEL_BEFORE.search(before)
    if not (label or _LABEL_AFTER.match(text, span[1])):
        return False
    if label and any(each != _layout(text[slice(*span)])[0] for each in _layout(label[0])):
        return False
    if label and _breaks_series(text[slice(*span)], RUN.findall(label[0])):
        return False
    start = label.start() if label else len(before)
    # Issuers call a card's number its account number.
    if label and _ACCOUNT.match(label[0]) and _CARD.search(before):
        return False
    return not _PAYING.search(_CLAUSE_END.split(before[:start])[-1] + before[start:])


def _breaks_series(number: str, others: Iterable[str]) -> bool:
    """Numbers that one system gave out begin alike, and a card among them does not."""
    own, *starts = ("".join(_GROUP.findall(each))[:_SERIES_DIGITS] for each in (number, *others))
    return len(starts) > 1 and len(set(starts)) == 1 and own != starts[0]


def _labelled_cells(text: str) -> Iterator[Span]:
    """The cells of tables that stand under a heading such as "Order no."."""
    at, width = 0, 0
    columns: dict[int, list[str]] = {}
    filled: set[int] = set()
    for line in text.split("\n"):
        cells = _CELL_END.split(line)
        numbers = {index for index, cell in enumerate(cells) if RUN.search(cell)}
        # A long number where the rows above have none shows that the table has ended.
        strays = filled and numbers - filled - columns.keys()
        if len(cells) != width or strays or not (numbers or (columns and not _CARD.search(line))):
            width, filled = len(cells), set()
            headings = () if numbers else enumerate(cells)
            columns = {index: [] for index, cell in headings if len(cell) < 60 and _HEADING.fullmatch(cell)}
        filled |= numbers
        for index, cell in enumerate(cells):
            if index in columns and (found := _CELL.fullmatch(cell)):
                if not _breaks_series(found[1], columns[index][-8:]):
                    yield at + found.start(1), at + found.end(1)
                columns[index].append(found[1])
            at += len(cell) + 1


def _is_figures(text: str, span: Span, candidates: list[Span], ibans: list[Span]) -> bool:
    before, number = _before(text, span), text[slice(*span)]
    if _CARD.search(before) or _PAYING.search(_SENTENCE_END.split(before)[-1]):
        return False
    # No amount is written "0522", as a card's group or its expiry may be. Padded figures come several at a time.
    end = span[1] + len(" 0000")
    if _PADDED.search(text, span[0], end) and not _PADDED.search(f"{before} {text[end : end + _WINDOW]}"):
        return False
    rows, others = _column(text, span, candidates)
    # A card may be mistyped twice, but then it still has an issuer.
    if 2 * len(others) > rows and (len(others) > 2 or not all(map(has_issuer, others))):
        return not _breaks_series(number, others)
    if any(len(group) != 4 for group in number.split()):
        return False
    label = _FIGURES_BEFORE.search(before, before.rfind("\n") + 1) or _FIGURES_BEFORE.search(before)
    # Once other figures have followed a label, it holds only for lines like theirs.
    if label and not _PAYING.search(label[0]) and (others or not RUN.search(label[0].rpartition("\n")[0])):
        return True
    return _is_in_row(text, span, candidates, ibans)


def _is_in_row(text: str, span: Span, candidates: list[Span], ibans: list[Span]) -> bool:
    runs = RUN.finditer(text, max(0, span[0] - _WINDOW), span[1] + _WINDOW)
    run = next(each for each in runs if each.end() >= span[1])
    groups = (each.span() for each in _GROUP.finditer(text, *run.span()))
    others = [each for each in groups if not (_is_within(each, candidates) or _is_within(each, ibans))]
    following = [end - start for start, end in others if start > span[1]]
    # One more group may be the card's PIN, and three or four of other lengths a phone number.
    if following[:2] == [4, 4] or len(others) < 5:
        return following[:2] == [4, 4]
    # Four equal groups stand out from numbers of all sizes, unless those surround them.
    return bool(following) and (len(following) < len(others) or all(3 <= size <= 5 for size in following))


def _column(text: str, span: Span, candidates: list[Span]) -> tuple[int, list[str]]:
    """How many lines around it look like its own, and their numbers in its place that are no cards."""
    start = max(0, span[0] - _WINDOW)
    lines = text[start : span[1] + _WINDOW].split("\n")
    own = text.count("\n", start, span[0])
    if _PAYING.search(lines[own]):
        return 0, []
    starts = list(accumulate((len(line) + 1 for line in lines), initial=start))
    shape, size = _shape(lines[own]), len(lines[own].split())

    def is_alike(index: int) -> bool:
        return abs(len(lines[index].split()) - size) <= 1 and _shape(lines[index]) == shape

    table = [*takewhile(is_alike, range(own, -1, -1)), *takewhile(is_alike, range(own + 1, len(lines)))]
    rows = [[run.span() for run in RUN.finditer(text, starts[index], starts[index + 1] - 1)] for index in table]
    place = next(index for index, run in enumerate(rows[0]) if run[1] >= span[1])
    return len(rows), [
        text[slice(*run)]
        for run in (row[place] for row in rows)
        if bisect_left(candidates, (run[0], 0)) == bisect_left(candidates, (run[1], 0))
        and not _LABEL_BEFORE.search(_before(text, run)[-40:])
    ]


def _shape(line: str) -> tuple[object, ...]:
    """What the rows of one table have in common: their long numbers, and the kind of text between them."""
    between = [(any(map(str.isalpha, each)), set(each) & set(":,;|")) for each in RUN.split(line)]
    return _layout(line), "-" in line, between


def _layout(line: str) -> list[list[int]]:
    return [[len(group) for group in _GROUP.findall(run)] for run in RUN.findall(line)]
