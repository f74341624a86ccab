"""Takes keys, passwords and card numbers out of a text before it is stored.

Each pattern starts at a fixed word or at the start of a run, and gives nothing back, so the cost is linear.
The patterns find whatever has the look of a secret, and `ordinary_names` and `ordinary_numbers` then spare some of it.
"""

import re
from collections.abc import Callable

from stratamem._guard.ordinary_names import is_name, is_postal_code
from stratamem._guard.ordinary_numbers import asks_for_number, is_lone_number, real_cards
from stratamem._guard.secrets_cards import Span, find_cards
from stratamem._guard.secrets_values import is_key, is_password, is_placeholder, is_plain_password
from stratamem._priority import yield_to_requests
from stratamem._text import scan

_KEY = "[redacted key]"
_PASSWORD = "[redacted password]"
_CARD = "[redacted card]"
# No named secret is longer, with its name.
_REACH = 1400
_ROUNDS = 4

_VENDORS = "|".join(
    (
        r"smk_[\w-]{16,}+",
        r"sk-(?:(?:proj|ant|or|svcacct|admin|lf)-[\w-]{20,}+|[A-Za-z0-9]{20}[\w-]*+)",  # OpenAI, Anthropic and others
        r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}+",  # Stripe
        r"gh[pousr]_[A-Za-z0-9]{30,}+|github_pat_\w{30,}+|gl(?:pat|rt|dt|ptt)-[\w-]{20,}+",
        r"(?:AKIA|ASIA)[A-Z0-9]{16}\b|LTAI[A-Za-z0-9]{12,20}\b|AKID[A-Za-z0-9]{32}\b",  # AWS, Alibaba, Tencent
        r"AIza[\w-]{35,}+|ya29\.[\w-]{20,}+|GOCSPX-[\w-]{20,}+",  # Google
        r"(?:xox[abeprs]|xapp)-\d[\w-]{16,}+",  # Slack
        r"(?:hf|gsk|npm|r8|shpat|shpss|dop_v1|lin_api|ntn|sbp)_[A-Za-z0-9]{30,}+",
        r"(?:xai|pplx|tvly)-[A-Za-z0-9]{30,}+|(?:nvapi-|pypi-AgE|dckr_pat_|hvs\.|lsv2_|pcsk_|ATATT)[\w=-]{24,}+",
        r"SG\.[\w-]{20,}+\.[\w-]{20,}+|dapi[0-9a-f]{32}\b|AGE-SECRET-KEY-1[A-Z0-9]{50,}+",
        r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+(?:\.[\w-]{16,}+){0,2}",  # JWT, signed or encrypted
    )
)
_VENDOR_KEY = re.compile(rf"(?:(?<![\w-])|(?<=\\[nt]))(?:{_VENDORS})", re.ASCII)
_LONG_RUN = re.compile(r"[\w.=-]{16}", re.ASCII)
_KEY_IN_URL = re.compile(
    r"(?P<lead>hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/|api\.telegram\.org/bot)"
    r"(?P<value>[\w/:-]{24,}+)",
    re.ASCII,
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:"
    r"(?P<body>(?:[^-]++|-(?!----))*+)-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"|(?P<cut>(?:(?:\s|\\[rn])*+[A-Za-z0-9+/=]{20,}+)++))"
)
_BASE64 = re.compile(r"[A-Za-z0-9+/]{20}")
_HEADER = re.compile(
    r"(?P<lead>bearer[ \t]{1,8}|authorization[\"']?[ \t]?[:=,][ \t]?[\"']?(?P<scheme>basic|token|apikey)[ \t]{1,8})"
    r"(?P<value>[\w~+/-]++(?:\.[\w~+/-]++)*+=*+)",
    re.ASCII | re.IGNORECASE,
)
# The last @ ends the password, since people do not escape the ones inside it.
_URL_PASSWORD = re.compile(r"(?P<lead>://[^\s:/@\[\]\"']{0,128}+:)(?P<value>[^\s/\"'<>,]{1,256})(?=@[\w\[])")

_PASSWORD_NAME = r"pass(?:word|wd|phrase|code)|(?<![a-z])pwd?(?![a-z])|(?<=_)pass|(?<=the )pass(?= is )|密[码碼]|口令"
_KEY_NAME = (
    r"(?:api|access|secret|private|auth|app|account|license|signing|encryption|master|subscription)[ _-]?key"
    r"|(?<=_)key|secret|token|密[钥鑰]|秘钥|令牌"
)
_NAME = rf"(?:(?P<password>{_PASSWORD_NAME})|{_KEY_NAME})"
_QUOTED = r"(?P<open>\\?[\"'`“‘「])(?P<quoted>(?:[^\"'`“”‘’「」\\\n]|\\[^\"'\n]){1,512}+)(?=\\?[\"'`”’」])"
_BARE = r"(?P<bare>(?:(?![\"'`,;]|&\w{1,30}=|\\n)[!-~０-９]){1,512}+)"
_ASSIGNED = re.compile(
    rf"{_NAME}(?:\\?[\"']\]?|\*\*)?(?:: ?(?:str|string)(?= ?=))?"
    rf"(?P<sign>[ \t]{{0,40}}+(?:=>|:=|=(?!=)|:(?!:)|：)(?:\*\*(?= ))?[ \t]{{0,40}}+)(?:{_QUOTED}|{_BARE})",
    re.ASCII | re.IGNORECASE,
)
_SAID = re.compile(
    rf"(?:(?P<password>{_PASSWORD_NAME}|\bpin(?: code| number)?)|{_KEY_NAME})(?:"
    r"(?: (?:for|to|of|on|at)(?: [\w.@'-]{1,40}+){1,4}?)??(?:(?: is| was|['’]s| will be)(?: now| still| set to)?:?| to)"
    r"\s{1,4}|[ ]?(?:就是|还是|是|为|為|(?:修?改|换|設|设置?|重置)了?[成为為]了?)[:： ]{0,3}"
    r"|(?<=[码碼令]) ?(?=[\w０-９]))"
    rf"(?:{_QUOTED}|{_BARE})",
    re.ASCII | re.IGNORECASE,
)
_APPOSED = re.compile(
    r"(?P<lead>\b(?:my|our|his|her|their|new|old|with|and) pass(?:word|phrase) )"
    r"(?P<value>(?:(?![\"'`,;])[!-~]){1,128}+)",
    re.IGNORECASE,
)
_CARD_CODE = re.compile(
    r"(?P<lead>(?:(?<![a-z])cv[vc]2?|安全码)(?: code| number)?(?: is| was|是|为)?[\"']?[ :=：\"']{0,3})"
    r"[0-9]{3,4}(?![0-9A-Za-z])",
    re.IGNORECASE,
)
_ONE_WORD = re.compile(r"[!-~]{4,128}")
_ASKS = re.compile(r"pass(?:word|phrase|code)|\bpin\b|密[码碼]|口令", re.IGNORECASE)
_RESET = re.compile(
    r"(?:reset|recover|forgot|change)\w* (?:\w+ )?(?:password|pin)|(?:password|pin) (?:\w+ ){0,2}reset"
    r"|(?:重置|找回|修改|忘[记記])(?:[你您]的)?密[码碼]",
    re.IGNORECASE,
)
_PIN_ANSWER = re.compile(r"[a-z ,]*pin(?: code| number)? is (\d+)\.?", re.IGNORECASE)
_KEY_NOUN = re.compile(_KEY_NAME.replace("(?<=_)", ""), re.IGNORECASE)
_ANSWER_CHARS = 300
_STOP = re.compile(r"[.?!。？！\n]")
_QUESTION_CHARS = 200
_NAME_HINTS = ("pass", "pw", "pin ", "key", "secret", "token", "密", "秘钥", "令")
_OWNED = re.compile(r"\b(?:my|our|his|her|their|wi-?fi|the)(?: [\w-]{1,20}){0,2} \Z", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[.!,;]|[ \t]{0,8}(?:\n|\Z)| (?:and|but|so|if|please)\b")
_LINE_END = re.compile(r"[ \t]{0,40}(?:[\r\n#]|\Z)")
_MEASURE = re.compile(r" ?(?:[位个個年种]|加密|编码|格式|(?:char|digit|bit|byte|letter)(?:acter)?s?\b)")


def redact(text: str) -> str:
    """The text with each secret replaced by `[redacted key]`, `[redacted password]` or `[redacted card]`."""
    return _redact(text, spare=True)


def redact_broadly(text: str) -> str:
    """The text without anything that has the look of a secret.

    Stored fingerprints and ledger entries are hashes of this form, so what it returns must never change.
    """
    return _redact(text, spare=False)


def _redact(text: str, *, spare: bool) -> str:
    # A marker is a word boundary that was not there before, so it can uncover a secret glued to the one it replaced.
    for _ in range(_ROUNDS):
        before, text = text, _redact_once(text, spare=spare)
        if text == before:
            break
    return text


def _redact_once(text: str, *, spare: bool) -> str:
    lowered = text.lower()
    if "PRIVATE KEY" in text:
        text = _PRIVATE_KEY.sub(_private_key, text)
    if _LONG_RUN.search(text):
        text = _VENDOR_KEY.sub(_vendor_key, text)
        yield_to_requests()
        text = _KEY_IN_URL.sub(_after_lead(_KEY, is_key), text)
    if "bearer" in lowered or "authorization" in lowered:
        text = _HEADER.sub(_header, text)
    if "://" in text:
        text = _URL_PASSWORD.sub(_after_lead(_PASSWORD, lambda value: not is_placeholder(value)), text)
    if any(hint in lowered for hint in _NAME_HINTS):
        text = scan.sub(_ASSIGNED, _unless_ordinary(_assigned) if spare else _assigned, text, _REACH)
        text = scan.sub(_SAID, _unless_ordinary(_said) if spare else _said, text, _REACH)
        text = scan.sub(_APPOSED, _apposed, text)
    if "cv" in lowered or "安全码" in text:
        text = _CARD_CODE.sub(rf"\g<lead>{_CARD}", text)
    cards = find_cards(text)
    yield_to_requests()
    return _without(text, real_cards(text, cards) if spare else cards)


def _without(text: str, cards: list[Span]) -> str:
    starts, ends = [0, *(end for _, end in cards)], [*(start for start, _ in cards), len(text)]
    return _CARD.join(text[start:end] for start, end in zip(starts, ends, strict=True))


def _unless_ordinary(replace: Callable[[re.Match[str]], str]) -> Callable[[re.Match[str]], str]:
    def replace_secret(found: re.Match[str]) -> str:
        replaced = replace(found)
        return found[0] if replaced == found[0] or _is_ordinary(found) else replaced

    return replace_secret


def _is_ordinary(found: re.Match[str]) -> bool:
    text, value = found.string, _value(found)
    noun = (found["password"] or _KEY_NOUN.findall(found[0])[0]).lower()
    if noun.startswith("pin"):
        return is_postal_code(text, found.start(), value)
    return (noun == "pass" or not found["password"]) and is_name(text, found.start(), noun, value)


def redact_answer(text: str, question: Callable[[], str]) -> str:
    """`redact` for a user's message, which may be a bare value that only the message before it explains."""
    safe = redact(text)
    if safe == text:
        bare = as_a_password(text)
        return bare if bare and _asks_for_password(question(), text.strip().rstrip(".")) else text
    if len(text) > _ANSWER_CHARS:
        return safe
    cards = find_cards(text)
    if len(cards) == 1 and safe == _without(text, cards) and is_lone_number(text, cards[0]):
        return text if asks_for_number(question()) else safe
    if (pin := _PIN_ANSWER.fullmatch(text)) and is_postal_code(asked := question(), len(asked), pin[1]):
        return text
    return safe


def as_a_password(text: str) -> str | None:
    """The redacted form of a message that could be nothing but a password, were it an answer to a request for one."""
    word = text.strip()
    return _PASSWORD if _ONE_WORD.fullmatch(word) and is_password(word.rstrip(".")) else None


def _asks_for_password(text: str, answer: str) -> bool:
    """By its last sentence, since "Your password is reset. Which order is it?" asks for something else."""
    sentences = [each for each in _STOP.split(text[-_QUESTION_CHARS:]) if each.strip()]
    last = sentences[-1] if sentences else ""
    if is_postal_code(text, len(text), answer):
        return False
    return bool(_ASKS.search(_RESET.sub("", last) if asks_for_number(text) else last))


def _apposed(found: re.Match[str]) -> str:
    """With no verb between, only letters together with digits are sure: "password 12 times" is none."""
    value = found["value"].rstrip(".?:)]}")
    mixed = len(value) >= 6 and any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return found["lead"] + _PASSWORD + found["value"][len(value) :] if mixed and is_password(value) else found[0]


def _private_key(found: re.Match[str]) -> str:
    return _KEY if _BASE64.search(found["body"] or found["cut"] or "") else found[0]


def _vendor_key(found: re.Match[str]) -> str:
    return found[0] if is_placeholder(found[0]) else _KEY


def _after_lead(marker: str, is_secret: Callable[[str], bool]) -> Callable[[re.Match[str]], str]:
    return lambda found: found["lead"] + marker if is_secret(found["value"]) else found[0]


def _header(found: re.Match[str]) -> str:
    value = found["value"]
    basic = (found["scheme"] or "").lower() == "basic" and len(value) >= 8 and not value[1:].islower()
    return found["lead"] + _KEY if is_key(value) or (basic and not is_placeholder(value)) else found[0]


def _assigned(found: re.Match[str]) -> str:
    value = _value(found)
    if not found["password"]:
        secret = _is_named_key(found, value)
    elif found["quoted"]:
        spaced = " " in value and found["password"].lower() != "passphrase"
        secret = len(value) >= 4 and value.isascii() and not spaced and not is_placeholder(value)
    else:
        setting = (
            ":" in found["sign"] or "：" in found["sign"] or (found["sign"] == "=" and found["password"].isupper())
        )
        alone = setting and _LINE_END.match(found.string, found.end()) is not None
        secret = _bare_password(found, value) or (alone and is_plain_password(value))
    return _replaced(found, value) if secret else found[0]


def _said(found: re.Match[str]) -> str:
    value = _value(found)
    name = (found["password"] or "").lower()
    lead = found[0][: _value_start(found)]
    if lead.endswith(" to ") and not _OWNED.search(found.string, max(0, found.start() - 50), found.start()):
        secret = False
    elif not name:
        secret = _is_named_key(found, value)
    elif name.startswith("pin"):
        secret = value.isdecimal() and _bare_password(found, value)
    elif found["quoted"]:
        secret = len(value) >= 4 and not is_placeholder(value)
    else:
        secret = _bare_password(found, value) or (is_plain_password(value) and _stands_alone(found, value))
    return _replaced(found, value) if secret else found[0]


def _is_named_key(found: re.Match[str], value: str) -> bool:
    # Any name may end in _key. Only in capitals, as in an env file, is it likelier a secret than a cache's key.
    return is_key(value) and not found[0].startswith("key")


def _bare_password(found: re.Match[str], value: str) -> bool:
    return is_password(value) and not _MEASURE.match(found.string, found.start("bare") + len(value))


def _stands_alone(found: re.Match[str], value: str) -> bool:
    """Whether a plain word is all that is said of someone's password: "my password is swordfish."."""
    text, lead = found.string, found[0][: _value_start(found)]
    if not found["password"].isascii():
        return lead.rstrip() != found["password"] and not _MEASURE.match(text, found.end())
    owned = _OWNED.search(text, max(0, found.start() - 50), found.start())
    return bool(owned and not lead.endswith(" to ") and _CLAUSE_END.match(text, found.start("bare") + len(value)))


def _value(found: re.Match[str]) -> str:
    """The value, less the stop or bracket that closes the sentence around a bare one."""
    return found["quoted"] or found["bare"].rstrip(".?:)]}")


def _value_start(found: re.Match[str]) -> int:
    return found.start("quoted" if found["quoted"] else "bare") - found.start()


def _replaced(found: re.Match[str], value: str) -> str:
    start = _value_start(found)
    return found[0][:start] + (_PASSWORD if found["password"] else _KEY) + found[0][start + len(value) :]
