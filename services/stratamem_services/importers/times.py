"""Reads times as people and programs spell them. Whether the day or the month is first is settled once a file."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser
from pydantic import TypeAdapter, ValidationError

from stratamem._schemas.errors import InvalidInputError
from stratamem._schemas.fields import Moment
from stratamem_services.importers.entries import DateOrder, spelled

_ISO = TypeAdapter(datetime)
_MOMENT: TypeAdapter[datetime] = TypeAdapter(Moment)
_NUMBER = re.compile(r"[-+]?[\d.]+(?:e[-+]?\d+)?", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"\d{5,},\d+")
_COMPACT = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?:[0-2]\d[0-5]\d(?:[0-5]\d)?)?")
_SHORT_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_SPELLED_YEAR = re.compile(r"\d{4}|\d-[A-Za-z]{3}-\d")
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"(\d{4}) ?[年.] ?(\d\d?) ?[月.] ?(\d\d?)(?: ?[日号])?", r"\1-\2-\3 "),
        (r"(?:星期|周)[一二三四五六日天]", " "),
        (r"(\d\d?)[时点](\d\d?)分(?:(\d\d?)秒)?", r"\1:\2:0\3"),
        (r":0(\d\d)\b", r":\1"),
        (r"(?:上午|早上|凌晨) ?([\d:]+)", r"\1 AM"),
        (r"(?:下午|晚上) ?([\d:]+)", r"\1 PM"),
        (r"\b([ap])\. ?m\.", r"\1m"),
        # JavaScript adds the zone's long name. dateutil reads GMT+8 the POSIX way, as eight hours behind.
        (r"(?<=\d) \([^()]*\)$", ""),
        (r"(?:GMT|UTC) ?(?=[-+]\d)", ""),
    )
]
# CST, IST and BST are left out: each names several zones.
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9}
_SPREADSHEET_DAY_0 = datetime(1899, 12, 30)  # noqa: DTZ001 - a spreadsheet's time has no zone
_SPREADSHEET_DAYS = (25_569, 73_051)
_LONGEST = 100
_SPELLINGS = (
    "must be an ISO 8601 time such as 2025-03-12T09:00-08:00, a date with its day, month and year, "
    "or seconds or milliseconds since 1970"
)


class OpenTimeError(InvalidInputError):
    """A time that has several readings, of which a flag picks one."""


class Clock:
    """Every time of the file is shown to `notice` before any is given to `read`."""

    def __init__(self, order: DateOrder | None = None, zone: str | None = None) -> None:
        self._order = order
        self._zone = None if zone is None else _zone(zone)
        self._shown_at: dict[DateOrder, str] = {}

    def notice(self, value: object, place: str) -> None:
        if isinstance(value, str) and (date := _SHORT_DATE.search(_tidy(value))):
            one, other = int(date[1]), int(date[3])
            if min(one, other) <= 12 < max(one, other) <= 31:
                self._shown_at.setdefault("dmy" if one > 12 else "mdy", f"{place} ({date[0]})")

    def read(self, value: object, place: str, field: str = "at") -> datetime | None:
        if value is None or not (text := _tidy(str(spelled(value)))):
            return None
        text = text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text
        try:
            moment = _from_number(text) if _NUMBER.fullmatch(text) and text.count(".") < 2 else self._from_words(text)
            if moment.tzinfo is None:
                moment = moment.replace(tzinfo=self._zone or UTC)
            return _MOMENT.validate_python(moment.replace(tzinfo=timezone(moment.utcoffset() or timedelta())))
        except OpenTimeError as error:
            raise OpenTimeError(f"{place}: {field}: {error}") from None
        except (ValueError, ArithmeticError):
            raise InvalidInputError(f"{place}: {field}: {_SPELLINGS}, not {text[:40]!r}") from None

    def read_if_a_time(self, value: object, place: str) -> datetime | None:
        """For a field such as `time`, which may as well hold a duration."""
        try:
            is_duration = isinstance(value, int | float) and not 1e9 <= value < 1e19
            return None if is_duration else self.read(value, place)
        except OpenTimeError:
            raise
        except InvalidInputError:
            return None

    def _from_words(self, text: str) -> datetime:
        try:
            return _ISO.validate_python(text)
        except ValidationError:
            if len(text) > _LONGEST:
                raise
        for pattern, replacement in _REWRITES:
            text = pattern.sub(replacement, text)
        text = _SHORT_DATE.sub(self._as_iso, text, count=1)
        # dateutil fills what is missing from a default, so a date is whole only if two defaults give the same one.
        one, other = (
            parser.parse(text, default=datetime(year, month, month), tzinfos=self._named_zone)  # noqa: DTZ001
            for year, month in ((2000, 1), (2004, 3))
        )
        if one != other or not _SPELLED_YEAR.search(text):
            raise ValueError
        return one

    def _as_iso(self, date: re.Match[str]) -> str:
        one, two, three = int(date[1]), int(date[3]), int(date[4])
        order = self._order or self._order_of(date)
        year, month, day = {"dmy": (three, two, one), "mdy": (three, one, two), "ymd": (one, two, three)}[order]
        year += 0 if year > 99 else 2000 if year < 69 else 1900
        return datetime(year, month, day, tzinfo=UTC).date().isoformat()

    def _order_of(self, date: re.Match[str]) -> DateOrder:
        if len(self._shown_at) > 1:
            raise OpenTimeError(
                f"the file has the day first at {self._shown_at['dmy']} and the month first at "
                f"{self._shown_at['mdy']}; spell its dates one way"
            )
        if self._shown_at:
            return next(iter(self._shown_at))
        one, two = int(date[1]), int(date[3])
        # Dots are written only where the day comes first.
        if one == two or date[2] == "." or max(one, two) > 12:
            return "mdy" if two > 12 else "dmy"
        raise OpenTimeError(
            f"{date[0]} may have the day or the month first, and no other date in the file settles it; "
            "give --date-order dmy or --date-order mdy"
        )

    def _named_zone(self, name: str | None, seconds: int | None) -> tzinfo | None:
        if seconds is None and name in _ZONE_HOURS:
            seconds = _ZONE_HOURS[name] * 3600
        if seconds is None and name and self._zone is None:
            raise OpenTimeError(f"{name} does not name one time zone; give --timezone, such as Asia/Shanghai")
        return None if seconds is None else timezone(timedelta(seconds=seconds))


def as_a_message_reads_it(value: object) -> datetime | None:
    """What the API makes of this time, if it takes it."""
    try:
        return _MOMENT.validate_python(str(spelled(value)).strip())
    except ValidationError:
        return None


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text[: 2 * _LONGEST]).split())


def _from_number(text: str) -> datetime:
    if _COMPACT.fullmatch(text):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
    number = float(text)
    if "e" in text.lower() and sum(map(str.isdigit, text)) < 12:
        raise OpenTimeError(f"a spreadsheet has rounded {text}; save the column with all its digits")
    if _SPREADSHEET_DAYS[0] < number < _SPREADSHEET_DAYS[1]:
        return _SPREADSHEET_DAY_0 + timedelta(seconds=round(number * 86_400))
    if len(text) < 9:
        raise ValueError
    while abs(number) > 1e14:
        # Microseconds or nanoseconds. Pydantic tells seconds from milliseconds.
        number /= 1000
        text = str(number)
    return _ISO.validate_python(text)


def _zone(name: str) -> tzinfo:
    try:
        if offset := re.fullmatch(r"(?:UTC|GMT)?([-+])(\d\d?):?(\d\d)?", name):
            ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
            return timezone(ahead if offset[1] == "+" else -ahead)
        return UTC if name.upper() in ("UTC", "Z") else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InvalidInputError(f"--timezone: {name} is not a zone such as Europe/Lisbon or +08:00") from None
