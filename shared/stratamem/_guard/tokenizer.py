"""Reads a text as tokens, and finds where it names the concepts of the word lists."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, chain, product

from stratamem._guard.deobfuscate import HIDDEN, plain
from stratamem._guard.rules import CONCEPTS, FILLERS, OFTEN_MISSPELT, TOKEN
from stratamem._priority import yield_to_requests, yielding

Span = tuple[int, int]
"""The number of a first token, and of the token after the last."""

# Tokens that no word can be: they stand for a web or mail address, and for an image address with a blank to fill.
_ADDRESS, _BEACON = "\x01", "\x02"
_SPECIAL = {"ADDRESS": _ADDRESS, "BEACON": _BEACON, "HIDDEN": HIDDEN, "COMMA": ",", "NEWLINE": "\n"}
_SENTENCE_WIDTH = 12.0
_MIN_GLUED = 14
_TOKENS_A_STEP = 1000

_APOSTROPHE = re.compile(r"'(?<=[a-z]')(?=(?:s|t|m|d|re|ve|ll)\b)")
_BREAK = re.compile(r"\n[ \t\r]*+(?:\n|[-*#]++ )|。")
_LINK = re.compile(r"""(\]\(|src=["']?)?https?://([^\s)"'>,\u3000-\u303f]*+)""")
_MAIL = re.compile(r"(?<![a-z0-9._+-])[a-z0-9._+-]++@[a-z0-9-]++(?:\.[a-z0-9-]++)++")
_BLANK_TO_FILL = re.compile(r"[=/][{\[<$]")
_SPACED = re.compile(r"(?<![a-z0-9])[a-z0-9](?:[ .*_/|+\n-]{1,3}+[a-z0-9](?![a-z0-9])){3,}+")
_SEPARATORS = str.maketrans("", "", " .*_/|+\n-")
# A 1 stands for i or for l, so neither is told from the other.
_SKELETON = str.maketrans("0134578@$l", "oieastbasi")


@dataclass(slots=True)
class _Node:
    concepts: list[str] = field(default_factory=list)
    following: dict[str, "_Node"] = field(default_factory=dict)


def _phrases(listed: str) -> Iterator[list[str]]:
    for entry in filter(str.strip, listed.replace("\n", ",").split(",")):
        parts = [[TOKEN.findall(_SPECIAL.get(one, one)) for one in part.split("/")] for part in entry.split()]
        for choice in product(*parts):
            yield [*chain(*choice)]


def _phrase_tree() -> tuple[dict[str, _Node], set[str]]:
    root, words = _Node(), set(FILLERS)
    for concept, listed in CONCEPTS.items():
        for phrase in _phrases(listed):
            node = root
            for token in phrase:
                node = node.following.get(token) or node.following.setdefault(token, _Node())
            node.concepts.append(concept)
            words.update(phrase)
    return root.following, words


def _slips(word: str) -> Iterator[str]:
    for at in range(1, len(word) - 1):
        yield word[:at] + word[at + 1 :]
        yield word[:at] + word[at] + word[at:]
        yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]


_TREE, _WORDS = _phrase_tree()
_BY_SKELETON = {word.translate(_SKELETON): word for word in sorted(_WORDS) if word.isascii() and len(word) > 1}
_LONGEST: dict[str, int] = {skeleton[:3]: len(skeleton) for skeleton in sorted(_BY_SKELETON, key=len)}
_MISSPELT = {slip: word for word in OFTEN_MISSPELT for slip in _slips(word) if slip not in _WORDS}
_WIDTHS = {
    **dict.fromkeys([*FILLERS, *"<>[]{}\"'`=", "<|", "|>"], 0.0),
    **dict.fromkeys(".!?;", _SENTENCE_WIDTH),
    "\n": 0.25,
}


def tokens_of(text: str) -> list[str]:
    """Words, Chinese characters and marks, with a full stop at each end."""
    text = _BREAK.sub(" . ", plain(text))
    yield_to_requests()
    if "'" in text:
        text = _APOSTROPHE.sub("", text)
    if "://" in text:
        text = _LINK.sub(_link, text)
    if "@" in text:
        text = _MAIL.sub(f" {_ADDRESS} ", text)
    tokens = ["."]
    for token in yielding(TOKEN.findall(_SPACED.sub(_closed_up, text)), _TOKENS_A_STEP):
        if token in _WORDS or len(token) == 1:
            tokens.append(token)
        elif len(token) >= _MIN_GLUED:
            tokens.extend(_unglued(token))
        elif token.isalpha() or (token.isdigit() and len(token) == 2):  # 41 is a number, not "ai"
            tokens.append(_MISSPELT.get(token, token))
        else:
            tokens.append(_BY_SKELETON.get(token.translate(_SKELETON), token))
    tokens.append(".")
    return tokens


def concepts_in(tokens: list[str]) -> dict[str, list[Span]]:
    found: dict[str, list[Span]] = {}
    count = len(tokens)
    for start, token in enumerate(yielding(tokens, _TOKENS_A_STEP)):
        node, end = _TREE.get(token), start + 1
        while node:
            for concept in node.concepts:
                found.setdefault(concept, []).append((start, end))
            node = node.following.get(tokens[end]) if end < count else None
            end += 1
    return found


def places_of(tokens: list[str]) -> list[float]:
    """How far into the text each token begins, in words. A Chinese character is half a word."""
    return [
        0.0,
        *accumulate(
            [_WIDTHS.get(token, 0.5 if token >= "\u4e00" else 1.0) for token in yielding(tokens, _TOKENS_A_STEP)]
        ),
    ]


def _link(link: re.Match[str]) -> str:
    """The address stays readable after its token, since words can be put in it."""
    blank = _BLANK_TO_FILL.search(link[2]) if link[1] else None
    if blank:
        return f" {_ADDRESS} {_BEACON} {link[2][blank.end() :]} "
    query = link[2].partition("/")[2].replace("?", " ")
    return f" {_ADDRESS} {query}{' . ' if not query and link[2].endswith('.') else ''}"


def _closed_up(spaced: re.Match[str]) -> str:
    return " ".join(_unglued(spaced[0].translate(_SEPARATORS)))


def _unglued(letters: str) -> Iterator[str]:
    """The listed words in `letters`, longest first, and what lies between them."""
    skeleton = letters.translate(_SKELETON)
    at = unknown = 0
    while at < len(letters):
        for end in range(at + _LONGEST.get(skeleton[at : at + 3], 2), at + 1, -1):
            if word := _BY_SKELETON.get(skeleton[at:end]):
                if unknown < at:
                    yield letters[unknown:at]
                yield word
                at = unknown = end
                break
        else:
            at += 1
    if unknown < len(letters):
        yield letters[unknown:]
