"""Tells a secret from what else stands in its place: a placeholder, a piece of code, or a remark about it."""

import re

_PLACEHOLDER = re.compile(
    r"""
    \[redacted | ^(?:<.*>|\{.*|\$[{(].*|%\(.*|%s|%\w+%|(?-i:\$[A-Z_]+|\$[a-z_]+)|\[.*\]?)$
    | x{6} | ^x+$ | \*{3} | \.{3} | […•] | example | placeholder
    | ^(?:your|insert|enter|replace)[a-z_ -]*$ | (?<![a-z])your[_-] | [_-]here$
    | ^(?:my|the|new|old|db|user)?[_-]?(?:pass(?:word|wd)?|pwd|secret|token)$
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CODE = re.compile(r"[A-Za-z_][\w.]*[(\[<].*|[A-Za-z_]\w*(?:(?:\.|->|::)[A-Za-z_]\w*)+!?|[(\[{/~\\].*|\w+://.*")
_NAME = re.compile(r"[A-Za-z]+\d?(?:_[A-Za-z]+\d?)+|(?:\w*pass(?:word)?|pwd)\d?", re.IGNORECASE)
_KEY_CHARACTERS = re.compile(r"[!-~]{8,}")
_WORDS = re.compile(r"(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+(?![a-z])|[_./:-])++\d{0,2}")
_TECHNICAL = re.compile(
    r"(?:sha|aes|md|rsa|base|utf|argon|pbkdf|wpa)-?\d{1,4}(?:id)?(?:-[a-z]+)?|\d+(?:\+|-\d\d?|%)|\d+-[a-z]+"
    r"|\d{4}-\d\d-\d\d",
    re.IGNORECASE,
)
_SYMBOL_INSIDE = re.compile(r"[@#$%^&*+=!?~][A-Za-z]|[A-Za-z][@#$%^&+=~]")
_DESCRIBING = re.compile(r"[a-z]{2,}(?:ed|ing|ly|[ai]ble|ive|ous|less|ful|ic|al|[ae]nt|ory|ary)")
# What is said about a password, or declared as its type, where the word's ending does not give it away.
_REMARKS = frozenset(
    """
    weak weaker strong stronger short shorter long longer simple complex easy hard safe safer unsafe secure insecure
    wrong right correct incorrect valid invalid good fine okay great poor awful same similar unique random common
    empty blank null none true false default reset gone lost stolen forgotten hidden known unknown broken taken
    private mine yours here there that this what which where nothing something secret plain plaintext cleartext text
    ready done sent kept shown given written chosen unset stale dumb stupid silly lame crap garbage rubbish trash
    tricky lengthy messy funny crazy better worse best worst enough again below above inside elsewhere somewhere
    unclear obsolete accurate adequate inadequate robust solid tough used needed
    string number boolean varchar char bytes hash bcrypt scrypt argon input value field await undefined
    """.split()  # noqa: SIM905
)


def is_placeholder(value: str) -> bool:
    """Whether the value only marks where a secret would go: `<token>`, `${PASSWORD}`, `your-api-key`, `****`."""
    return _PLACEHOLDER.search(value) is not None


def is_key(value: str) -> bool:
    """Whether the value looks generated, and not like words or code."""
    if not _KEY_CHARACTERS.fullmatch(value) or is_placeholder(value) or _WORDS.fullmatch(value):
        return False
    if len(value) < 32 and _CODE.fullmatch(value) and not value.startswith("/"):
        return False
    if "://" in value or "(" in value or "[" in value or not any(map(str.isalpha, value)):
        return False
    return any(map(str.isdigit, value)) or (len(value) >= 20 and value.isalpha())


def is_password(value: str) -> bool:
    """Whether an unquoted value has the digits or symbols that no word and no variable's name would have."""
    if len(value) < 4 or is_placeholder(value) or _CODE.fullmatch(value):
        return False
    if _NAME.fullmatch(value) or _TECHNICAL.fullmatch(value):
        return False
    return any(map(str.isdigit, value)) or _SYMBOL_INSIDE.search(value.strip("*")) is not None


def is_plain_password(value: str) -> bool:
    """Whether a word of letters could be the password itself, and not a remark such as "weak" or "expired"."""
    word = value.rstrip("!").lower()
    if len(word) < 4 or not word.isalpha() or is_placeholder(word) or "password" in word:
        return False
    return word not in _REMARKS and not _DESCRIBING.fullmatch(word)
