"""Finds payment card numbers: the layout, an issuer's prefix and length, and the Luhn digit must all agree."""

import re
import unicodedata
from collections.abc import Iterator

Span = tuple[int, int]

RUN = re.compile(r"\d(?:[ \u00a0\u3000\-–－]?\d){13,}+")
_GROUP = re.compile(r"\d+")
_LAYOUTS = ((4, 4, 4, 4, 3), (4, 4, 4, 4), (4, 6, 5), (4, 6, 4), (4, 4, 4, 3), (6, 13), (14,), (15,), (16,), (19,))
_ISSUED = re.compile(
    r"""
    4\d{15}                                                         # Visa
    | (?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}  # Mastercard
    | 3[47]\d{13}                                                   # American Express
    | 3(?:0[0-5]|[68]\d)\d{11}                                      # Diners Club
    | (?:35(?:2[89]|[3-8]\d)|6011|64[4-9]\d|65\d\d|220[0-4])\d{12}  # JCB, Discover, Mir
    | (?:62\d\d|5018|5020|5038|6304|6759|676[1-3])\d{12}(?:\d{3})?  # UnionPay, Maestro
    """,
    re.VERBOSE,
)
# Part of a hash, a UUID, a path, a decimal fraction or a phone number.
_JOINED_BEFORE = re.compile(r"(?:[A-Za-z_+/]|[A-Za-z0-9]-|\d\.)\Z")
_JOINED_AFTER = re.compile(r"[A-Za-z_]|-[A-Za-z0-9]|\.\d")
# One number in ten passes the Luhn check by chance, so a label that names something else is believed.
_OTHER_NUMBER = re.compile(
    r"(?:(?<![a-z])(?:order|invoice|tracking|ticket|serial|transaction|reference|ref|booking|imei|id|timestamp)"
    r"|(?-i:Id)|订单|訂單|单号|單號|快递|编号|流水号|序列号)"
    r"(?:[ _-]?(?:number|no|id|code|is|was)|[号號码是为]){0,3}[\s\"'#:：=.]{0,5}\Z",
    re.IGNORECASE,
)
_CARD_WORD = re.compile(r"card|卡", re.IGNORECASE)


def find_cards(text: str) -> list[Span]:
    return [span for run in RUN.finditer(text) for span in _cards_in(run)]


def has_issuer(number: str) -> bool:
    return _ISSUED.fullmatch("".join(map(str, _digits(number)))) is not None


def _digits(number: str) -> list[int]:
    return [unicodedata.decimal(character) for character in number if character.isdecimal()]


def _cards_in(run: re.Match[str]) -> Iterator[Span]:
    """A run of digits may hold more than the card: its expiry date, say, or a second card."""
    text = run.string
    groups = [group.span() for group in _GROUP.finditer(text, run.start(), run.end())]
    sizes = tuple(end - start for start, end in groups)
    done, at = run.start(), 0
    while at < len(groups):
        # A row of four-digit numbers is tried at its start only: somewhere in a long one, four would pass by chance.
        passed = sizes[at] < 4 or (at > 0 and sizes[at - 1] == sizes[at] == 4 and groups[at - 1][1] != done)
        fitting = () if passed else (len(each) for each in _LAYOUTS if sizes[at : at + len(each)] == each)
        count = next((n for n in fitting if _is_card(text, groups[at][0], groups[at + n - 1][1])), 0)
        if count:
            done = groups[at + count - 1][1]
            yield groups[at][0], done
        at += count or 1


def _is_card(text: str, start: int, end: int) -> bool:
    if not has_issuer(text[start:end]):
        return False
    digits = _digits(text[start:end])
    if (sum(digits[-1::-2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])) % 10:
        return False
    before = text[max(0, start - 32) : start]
    if _CARD_WORD.search(before[-16:]):
        return True
    return not (_JOINED_BEFORE.search(before) or _JOINED_AFTER.match(text, end) or _OTHER_NUMBER.search(before))
