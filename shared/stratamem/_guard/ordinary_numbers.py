"""Tells which of the numbers that pass for a card are something else: an IBAN, a row of figures, an order number.

About one in thirty of all 16-digit numbers has an issuer's prefix and a right check digit. Where the text does not say
what such a number is, it stays a card. Each number is judged by a bounded stretch of text, so the cost is linear.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, takewhile

from stratamem._guard.secrets_cards import RUN, Span, has_issuer

_WINDOW = 240
# Chance makes few candidates, so a text with more than this is a list of cards, and not worth the time.
_MIN_JUDGED = 200
_CHARS_PER_JUDGED = 1000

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


def _words(english: str, chinese: str) -> str:
    """An underscore or a capital also ends an English word, as in the name of a field."""
    return rf"(?:(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))(?:{english})(?-i:(?![a-z]))|{chinese})"


_CARD_WORDS = _words(
    r"(?<!redacted )(?:credit|debit|bank|master)?cards?(?:holder|no|num|number)?(?! (?:sales|revenue|spend|totals))"
    r"|visa|amex|american express|discover|diners|jcb|union ?pay|maestro|credit|debit|cc|ccn|pan|cv[vc]2?"
    r"|exp|expir\w+|valid thru|security code",
    "卡|银联|銀聯|有效期|安全[码碼]",
)
_PAY_WORDS = _words(
    r"pay|pays|paying|paid|payment|charged?|bill|billed|billing|use|try|put|refund", "付|扣|刷|退款|[绑綁]定"
)
# These name a number by themselves. The next need "number" after them: "Customer: ..." may be followed by anything.
_NUMBERS = _words(
    r"(?:order|invoice|tracking|ticket|serial|transaction|reference|booking|waybill|awb|barcode|imei|iccid|iban|ean"
    r"|gtin|sku|rma|account|acct|a/c|phone|telephone|tel|mobile|fax|timestamp)s?[12]?",
    "[订訂运運]单|[訂運]單|快[递遞]|[发發]票|[条條]形?[码碼]|[账帳帐賬][号號户戶]|[电電][话話]|手[机機]",
)
_NUMBERED = _words(
    r"confirmation|receipt|shipment|shipping|consignment|parcel|package|delivery|return|reservation|purchase|po|case"
    r"|claim|policy|contract|member|membership|customer|client|employee|student|patient|loyalty|flyer|meter|sim|device"
    r"|product|item|part|batch|lot|licen[cs]e|passport|registration|application|tax|contact|cell|whatsapp",
    "[单單编編串]|物流|包裹|流水|序列|交易|合同|[会會][员員]|客[户戶]|[设設][备備]|[学學]|工",
)
_NUMBER = r"(?:[ _-]?(?:(?:number|num|no|nr|id|code|reference|ref)s?(?![a-z])\.?|#)|[单單编編]?[号號][码碼]?)"
_LABEL = rf"(?:{_NUMBERS}{_NUMBER}{{0,2}}|{_NUMBERED}{_NUMBER}{{1,2}})"
_LINK = (
    r"(?:(?: (?:for|of|on|from|in|with|that|you|i|we|they)(?: [a-z'’-]{1,20}){1,6}?)?"
    r"(?: (?:is|was|are|were|reads|should be|would be|will be|ends up as)|['’]s|(?= ?:))(?: now| actually| still)?"
    r"|(?:[应應][该該]|分[别別]|就)?[是为為有])?"
)
_MARKS = r"[\s\"'`*#№:：=(（\[>“「–—-]{0,8}"
_DIGITS = r"\d[\d -]{5,30}"
# Another separator ends a list.
_LIST = "|".join(rf"(?:{_DIGITS}(?:{gap}) ?){{1,8}}" for gap in (",|,? and|,? or", ";", "/", r"\n[-*]?"))
_FIGURES = _words(
    r"sales|figures|revenues?|totals?|scores?|counts?|readings?|values|results|prices|amounts|costs|profits?|units"
    r"|visits|visitors|views|steps|salaries|budgets?|forecasts?|measurements|samples|series|rows?|years|ports"
    r"|extensions|q[1-4](?!\d)|quarters?|(?:jan|apr|jul|oct) \w+ \w+ \w+",
    "[销銷][量售]|[营營][收业業]|收入|[数數][据據值量]|[产產]量|季度|每[月周天日]|[读讀分步][数數]|成[绩績]|[价價]格",
)

_CARD = re.compile(_CARD_WORDS, re.IGNORECASE)
_PAYING = re.compile(f"{_CARD_WORDS}|{_PAY_WORDS}", re.IGNORECASE)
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
    rf"(?:{_NUMBERS}|{_NUMBERED}){_NUMBER}|imei|iban|iccid|(?:which|what|哪[个個]) ?{_NUMBERS}", re.I
)
_ASKING = re.compile(r"[?？请請吗嗎]|多少|提供|麻[烦煩]|\b(?:please|send|provide|share|enter|give|tell|need)\b", re.I)
_FIGURES_BEFORE = re.compile(
    rf"{_FIGURES}(?:[^.,;:：!?。，\n]{{0,40}}?(?:[:：\n是为為]| (?:were|are|was):?))?\s{{0,4}}"
    r"(?:(?:\d{1,6}|(?<=\n)[^\W\d]{1,20}):?(?!\n\n)\s{1,2}){0,24}\Z",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s|(?<=[。？！\n])")
_CLAUSE_END = re.compile(r"[,;，；。！？!?\n]|(?<!no)\.\s| (?:and|but) |\d{6}|\[redacted", re.IGNORECASE)
_MONTH_YEAR = r"(?:0[1-9]|1[0-2])[ -]?(?:20)?[1-4]\d"
_EXPIRY = re.compile(
    r"[\s,;|，]{1,4}(?:\d{3,4}[\s,;|]{1,3})?"
    rf"(?:\d\d? ?/ ?(?:20)?\d\d(?![\d/])|{_MONTH_YEAR}(?: \d{{3,4}})?(?: \d{{5}})?(?![ -]?\d))"
)
_SHORT_NUMBER = re.compile(r"\D{0,8}(?:\d\d?/|\d{3,4}(?![ -]?\d))")
_CELL_END = re.compile(r"[,;|\t]")
_CELL = re.compile(rf'[ "]*+({RUN.pattern})[ "\r]*+')
_GROUP = re.compile(r"\d+")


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
    start = label.start() if label else len(before)
    # Issuers call a card's number its account number.
    if label and _ACCOUNT.match(label[0]) and _CARD.search(before):
        return False
    return not _PAYING.search(_CLAUSE_END.split(before[:start])[-1] + before[start:])


def _labelled_cells(text: str) -> Iterator[Span]:
    """The cells of tables that stand under a heading such as "Order no."."""
    at, width = 0, 0
    labelled: set[int] = set()
    for line in text.split("\n"):
        cells = _CELL_END.split(line)
        if len(cells) != width or not (labelled or RUN.search(line)) or (_CARD.search(line) and not RUN.search(line)):
            width = len(cells)
            headings = () if RUN.search(line) else enumerate(cells)
            labelled = {index for index, cell in headings if len(cell) < 60 and _HEADING.fullmatch(cell)}
        for index, cell in enumerate(cells):
            if index in labelled and (found := _CELL.fullmatch(cell)):
                yield at + found.start(1), at + found.end(1)
            at += len(cell) + 1


def _is_figures(text: str, span: Span, candidates: list[Span], ibans: list[Span]) -> bool:
    before = _before(text, span)
    if _CARD.search(before) or _PAYING.search(_SENTENCE_END.split(before)[-1]):
        return False
    if _is_in_column(text, span, candidates):
        return True
    if any(len(group) != 4 for group in text[span[0] : span[1]].split()):
        return False
    label = _FIGURES_BEFORE.search(before)
    if label and not _PAYING.search(label[0]):
        above, _, line = label[0].rpartition("\n")
        line += text[span[0] : span[1] + _WINDOW].partition("\n")[0]
        if _layout(above)[-1:] in ([], _layout(line)):
            return True
    runs = RUN.finditer(text, span[0] - len(before), span[1] + _WINDOW)
    run = next(each for each in runs if each.end() >= span[1])
    groups = (each.span() for each in _GROUP.finditer(text, *run.span()))
    others = [each for each in groups if not (_is_within(each, candidates) or _is_within(each, ibans))]
    following = [end - start for start, end in others if start > span[1]]
    # One more group may be the card's PIN, and three or four of other lengths a phone number.
    return following[:2] == [4, 4] or (len(others) >= 5 and bool(following))


def _is_in_column(text: str, span: Span, candidates: list[Span]) -> bool:
    """Whether the lines around it have numbers of its layout in its place, most of which are no cards."""
    start = max(0, span[0] - _WINDOW)
    lines = text[start : span[1] + _WINDOW].split("\n")
    own = text.count("\n", start, span[0])
    if _PAYING.search(lines[own]):
        return False
    starts = list(accumulate((len(line) + 1 for line in lines), initial=start))
    shape, words = _shape(lines[own]), len(lines[own].split())

    def is_alike(index: int) -> bool:
        return abs(len(lines[index].split()) - words) <= 1 and _shape(lines[index]) == shape

    table = [*takewhile(is_alike, range(own, -1, -1)), *takewhile(is_alike, range(own + 1, len(lines)))]
    rows = [[run.span() for run in RUN.finditer(text, starts[index], starts[index + 1] - 1)] for index in table]
    place = next(index for index, run in enumerate(rows[0]) if run[1] >= span[1])
    column = [row[place] for row in rows]
    others = [
        text[slice(*run)]
        for run in column
        if bisect_left(candidates, (run[0], 0)) == bisect_left(candidates, (run[1], 0))
        and not _LABEL_BEFORE.search(_before(text, run)[-40:])
    ]
    # A card may be mistyped twice, but then it still has an issuer.
    return 2 * len(others) > len(column) and (len(others) > 2 or not all(map(has_issuer, others)))


def _shape(line: str) -> tuple[object, ...]:
    """What the rows of one table have in common."""
    return _layout(line), any(map(str.isalpha, line)), set(line) & set(":,;|-")


def _layout(line: str) -> list[list[int]]:
    return [[len(group) for group in _GROUP.findall(run)] for run in RUN.findall(line)]
