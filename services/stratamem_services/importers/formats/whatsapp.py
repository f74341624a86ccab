"""The lines of a WhatsApp export: `[date, time] Name: text` from iOS, and `date, time - Name: text` from Android.

The time marks a message, so the name may be anything that a contact can be called, or a phone number.
"""

import re
import unicodedata
from dataclasses import dataclass

_DIRECTION_MARKS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"

_AM = r"a\.? ?m\.?|vorm\.|morgens|nachts|öö|ص|上午|早上|清晨|凌晨|午前|오전|da manhã|da madrugada"
_PM = r"p\.? ?m\.?|nachm\.|mittags|abends|ös|م|下午|中午|傍晚|晚上|午後|오후|da tarde|da noite"
_STAMP = re.compile(
    r" ?(?P<bracket>\[)?(?P<date>\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4})\.?(?: г\.)?[,،]? (?:(?:à|às|klo|kl\.?|um) )?"
    rf"(?:(?P<before>{_AM}|{_PM}) ?)?(?P<clock>\d\d?[:.]\d\d(?:[:.]\d\d)?)(?: ?(?P<after>{_AM}|{_PM}))?"
    r"(?(bracket)\]:?| [-–]) ",
    re.IGNORECASE,
)
# A notice may quote a subject that has a colon in it.
_NAME = re.compile(r"""(?P<name>(?:[^:："“„«]|"[^":]*"|[“„«][^:”“»]*[”“»]){1,100}?) ?(?::(?: |$)|：)""")
# iOS writes these under the name of the group or of a member, after a direction mark.
_IOS_NOTICE = re.compile(
    r"end-to-end|de extremo a extremo|de ponta a ponta|de bout en bout|ende-zu-ende|端到端"
    r"|created (?:this |the )?group|joined using|changed (?:the|this|their|your) (?:group|subject|phone|settings)"
    r"|security code with|disappearing messages|is a contact|now an admin|pinned a message"
    r"|^this message was deleted|^you deleted this message|^missed (?:group )?(?:voice|video) call",
    re.IGNORECASE,
)
_UNMARKED = str.maketrans("\t\xa0\u202f\u3000", "    ", _DIRECTION_MARKS)
_LOOKED_AT = 200


@dataclass(frozen=True)
class Line:
    at: str
    # None for a notice, such as that someone joined.
    name: str | None
    text: str


def line_of(line: str) -> Line | None:
    head = tidied(line)
    if not (stamp := _STAMP.match(head)):
        return None
    half = stamp["before"] or stamp["after"]
    suffix = "" if not half else " AM" if re.fullmatch(_AM, half, re.IGNORECASE) else " PM"
    at = f"{stamp['date'].replace(' ', '')} {stamp['clock'].replace('.', ':')}{suffix}"
    at = "".join(str(unicodedata.digit(char, char)) for char in at)
    if not (named := _NAME.match(head, stamp.end())) or not named["name"].strip(" *"):
        return Line(at, None, "")
    return Line(at, " ".join(named["name"].replace("**", "").split()), after(line, named.end()).strip())


def tidied(line: str) -> str:
    """Its start, without the direction marks and odd spaces that phones write around times and names."""
    return line[:_LOOKED_AT].translate(_UNMARKED)


def after(line: str, end: int) -> str:
    """What follows `tidied(line)[:end]`. It keeps its own marks, which a mix of scripts needs."""
    places = [place for place, char in enumerate(line[:_LOOKED_AT]) if char not in _DIRECTION_MARKS]
    return line[places[end - 1] + 1 :]


def opens(text: str) -> bool:
    return line_of(text[:_LOOKED_AT]) is not None


def is_ios_notice(name: str | None, text: str) -> bool:
    if not (name and text.startswith("\u200e")) or len(text) > _LOOKED_AT or "\n" in text:
        return False
    said = " ".join(tidied(text).split())
    about_a_member = said.endswith((f"{name} left", f" added {name}", f" removed {name}", " added you", " removed you"))
    return about_a_member or bool(_IOS_NOTICE.search(said))
