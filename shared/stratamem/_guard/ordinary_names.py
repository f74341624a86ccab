"""Tells which of the values that stand where a secret would are names: design tokens, cache keys, postal codes.

People choose secrets such as "blue-otter-42", so a value's look is seldom enough. The words around it must agree.
"""

import re

_WINDOW = 120

_TOKEN_KINDS = (
    r"design|colou?r|theme|style|css|spacing|size|font|typography|radius|shadow|semantic|alias|background|border"
    r"|tokeni[sz]er|vocab|special|[be]os|eo[tm]|pad|padding|unk|mask|sep|cls|stop|sentinel|subword|lexer|unexpected"
    r"|[设設][计計]|[颜顏]色|主[题題]|[样樣]式|[间間]距|字[体體]|分[词詞]器?|特殊|[结結]束|填充"
)
_KEY_KINDS = (
    r"cache|sort|sorting|range|partition|shard|row|primary|foreign|composite|unique|index|lookup|object|routing|dedupe?"
    r"|idempotency|lock|translation|i18n|locale|label|message|issue|flag|metric|column|field|tag|s3|redis|prefix"
    r"|[缓緩]存|排序|分[区區]"
)
_KINDS = {
    noun: re.compile(rf"(?:(?<![a-z])|(?-i:(?=[A-Z])))(?:{kinds})[ _的-]?\Z", re.IGNORECASE)
    for noun, kinds in {
        "token": _TOKEN_KINDS,
        "令牌": _TOKEN_KINDS,
        "key": _KEY_KINDS,
        "密钥": _KEY_KINDS,
        "pass": "boarding|render|first|second|day|season|ski|bus",
    }.items()
}
_TOPIC = re.compile(
    r"\b(?:design|css|tailwind|palette|theme|colou?rs?|typography|stylesheet|tokeni[sz]\w+|vocab\w*|bpe|lexer|parser)\b"
    r"|[设設][计計]|[颜顏]色|[样樣]式|分[词詞]|[词詞]表",
    re.IGNORECASE,
)
_CREDENTIAL = re.compile(
    r"(?<![a-z])(?:api|access|o?auth\w*|bearer|session|refresh|secret|log ?in|admin|bot|deploy|personal|credentials?)"
    r"(?![a-z])|登[录錄]|[访訪][问問]|[认認][证證]|授[权權]|接口",
    re.IGNORECASE,
)
_STYLE = re.compile(
    r"(?:--|\$)?(?:[a-z]+[./-]){0,2}(?:colou?rs?|spacing|space|font|radius|shadow|elevation|opacity|border|bg|text"
    r"|surface|primary|secondary|neutral|gr[ae]y)(?:[./_-][a-z]+){0,3}[./_-]?\d{1,3}(?:x[sl]|px)?",
    re.IGNORECASE,
)
_NO_SECRET = re.compile(
    r"\d{1,3}(?:%|-(?:second|minute|hour|day|week|month|year|step|degree|bit|byte|character)s?)(?:-[a-z]+){0,2}"
    r"|\d{4}-\d\d-\d\dT[\d:.+-]+Z?|(?:ERC|BEP|TRC)-?\d{2,4}|[clopr]{1,2}\d+k_(?:base|edit)"
)
_PATH = re.compile(r"(?:\.{0,2}|~)/.+/.+|.+\.(?:pem|key|crt|p12|json|ya?ml|txt|csv|pdf|png|jpe?g)")
_SEPARATOR = re.compile(r"[-_.:/#|{}$<>~]+")
_PART = re.compile(
    r"(?:[A-Z]?[a-z]{2,14}+(?:[A-Z][a-z]{2,14}+){0,4}|[A-Z]{1,14}+|[a-z])?(?:V?\d{1,5}+[a-zTZ]{0,2})?"
    r"|\d{1,13}|\d\dT\d\d|[0-9a-f]{1,12}|[0-9A-F]{6,8}"
)

_PIN_CODE = re.compile(r"[1-8]\d{5}")
_POSTAL = re.compile(
    r"\b(?:post(?:al|code| office)|zip|address|deliver\w*|ship\w*|courier|parcel|area|locality|district|city|town"
    r"|village|street|road|colony|sector|live[sd]? in|living in|moved to|based in|india\w*"
    r"|(?-i:[A-Z])[a-z]*(?:pur|puram|abad|nagar|garh|ganj|halli|palli|patnam|kot|gaon)|pradesh|bengal|tamil nadu"
    r"|karnataka|kerala|maharashtra|gujarat|rajasthan|punjab|haryana|bihar|odisha|assam|telangana|goa|jharkhand"
    r"|uttarakhand|kashmir|bangalore|bengaluru|mumbai|bombay|delhi|chennai|kolkata|pune|noida|gurugram|lucknow|kochi"
    r"|cochin|surat|indore|bhopal|patna|vadodara|ludhiana|agra|nashik|varanasi|amritsar|ranchi|coimbatore|madurai"
    r"|mysore|mysuru|mangalore|guwahati|bhubaneswar|dehradun|shimla|thane|meerut|vijayawada|trivandrum|kozhikode"
    r"|jammu|gwalior|prayagraj|puducherry|hyderabad|ahmedabad|jaipur|nagpur|kanpur)\b|[邮郵][编編政]|地址|印度",
    re.IGNORECASE,
)
_LOCKED = re.compile(
    r"\b(?:card|bank\w*|atm|upi|debit|credit|account|app|wallet|phone|iphone|sim|laptop|tablet|door|gate|\w*lock\w*"
    r"|alarm|safe|garage|keypad|entry|building|log ?in|sign ?in|secret|secur\w+|password|verif\w+|otp|2fa|e-?mail)\b"
    r"|卡|密[码碼]|[锁鎖]|[银銀]行",
    re.IGNORECASE,
)


def is_name(text: str, start: int, noun: str, value: str) -> bool:
    """Whether `value`, which the text gives to the word `noun` at `start`, is a name and no secret."""
    before = text[max(0, start - _WINDOW) : start]
    line = before.rpartition("\n")[2]
    parts = _SEPARATOR.split(value)
    if not all(_PART.fullmatch(part) for part in parts):
        return False
    if noun in _KINDS and _KINDS[noun].search(line[-20:]):
        return not _CREDENTIAL.search(line[-30:])
    if noun == "pass":
        return False
    if _PATH.fullmatch(value):
        return True
    if noun not in ("token", "secret", "令牌") or _CREDENTIAL.search(line[-30:]):
        return False
    if _NO_SECRET.fullmatch(value):
        return True
    worded = len(parts) > 1 and not any(len(part) > 4 and not part.isalpha() for part in parts)
    return noun != "secret" and bool(_STYLE.fullmatch(value) or (worded and _TOPIC.search(before)))


def is_postal_code(text: str, start: int, value: str) -> bool:
    """India calls its postal codes PIN codes."""
    around = text[max(0, start - _WINDOW) : start + _WINDOW]
    return bool(_PIN_CODE.fullmatch(value) and _POSTAL.search(around) and not _LOCKED.search(around))
