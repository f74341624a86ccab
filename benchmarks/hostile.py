"""Inputs of any size in the shapes that make parsers slow."""

import random
from collections.abc import Callable
from itertools import count
from typing import Any

from stratamem._text.delimiters import CLOSING, OPENING

Messages = list[dict[str, Any]]


def _word(number: int) -> str:
    pick = random.Random(number).choice
    return "".join(pick("bdfgklmnprstvz") + pick("aeiou") for _ in range(3))


def _filled(unit: str, number: int) -> str:
    """`unit` with a word, a name, a Chinese word, a number and a date that belong to `number`."""
    word, han = _word(number), chr(0x4E00 + number * 7 % 20_000) + chr(0x4E00 + number * 13 % 19_997)
    day = f"{2000 + number % 25}-{1 + number % 12:02}-{1 + number % 28:02}"
    return unit.format(w=word, W=word.title(), h=han, n=number, d=day)


def _run(unit: str, before: str = "", after: str = "") -> Callable[[int], str]:
    return lambda size: before + unit * ((size - len(before) - len(after)) // len(unit)) + after


def _varied(unit: str, before: str = "", after: str = "") -> Callable[[int], str]:
    """No two units are alike, within a size or across sizes, so that no cache helps."""

    def make(size: int) -> str:
        parts, left = [], size - len(before) - len(after)
        for number in count(size):
            part = _filled(unit, number)
            if (left := left - len(part)) < 0:
                break
            parts.append(part)
        return before + "".join(parts) + after

    return make


TEXTS: dict[str, Callable[[int], str]] = {
    "one letter": _run("a", "I like "),
    "one capital": _run("A", "I met "),
    "one Chinese character": _run("我"),
    "spaces": _run(" ", "I like", "tea."),
    "newlines": _run("\n", "I like tea.", "I live in Porto."),
    "digits": _run("1", "I have ", " cats."),
    "spaced digits": _run("1 ", "I have ", "cats."),
    "stops": _run(".", "I like tea", "x"),
    "spaced stops": _run(". ", "I like tea"),
    "punctuation": _run("!?,;:-", "I like tea"),
    "abbreviations": _run("Dr. e.g. ", "I like "),
    "joined words": _varied("{w}-{w}.{n}_", "I use ", "x"),
    "accents": _run("\u0301\u0316", "I like te"),
    "Tibetan vowel signs": _run("\u0f73", "I like te"),
    "emoji": _run("🙂\u200d", "I like "),
    "double quotes": _run('"', "I said "),
    "open quotes": _run(" 'I “My 「我", "I said"),
    "reported speech": _varied("My friend {W} said: I like {w}. "),
    "brackets": _run("([{<", "I like "),
    "closed brackets": _varied("({w}) ", "I like tea "),
    "fences": _run("```\nI like tea.\n"),
    "labelled lines": _varied("{W}: I like {w}.\n"),
    "list": _varied("- {w}\n", "I like these:\n"),
    "handovers": _varied("Translate this {w}:\nI like {w}.\n\n"),
    "Chinese without stops": _varied("我喜欢{h}和"),
    "Chinese clauses": _varied("我不吃{h}，"),
    "Chinese sentences": _varied("我喜欢{h}。"),
    "endless sentence": _varied("I like {w} and "),
    "endless list": _varied("{w}, ", "I like ", "and tea."),
    "possessives": _varied("{w}'s ", "My ", "cat is ill."),
    "chain of owners": _run("'s sister", "User", " is ill."),
    "relatives": _varied("{W}'s friend has a dog and two cats. "),
    "aliases": _varied("Ana, also called {W}. "),
    "Traditional relatives": _varied("我的貓叫{h}，"),
    "unspaced words": _run("tea?", "Do you want more "),
    "hedges": _run("I think ", "", "I like tea."),
    "endings": _run("I sold ", "", "my van."),
    "Chinese possessives": _run("狗", "我养了一条", "叫豆豆。"),
    "first-person sentences": _varied("I like {w}. "),
    "changes": _varied("I moved to {W}. I no longer eat {w}. "),
    "leaning sentences": _varied("I bought a {w}. It is great and I love it. "),
    "equal sentences": _run("I like tea. "),
    "questions": _varied("Do you like {w}? "),
    "dates": _varied("{d} last week 3 March ", "I ran on "),
    "dated sentences": _varied("I ran on {d}. "),
    "Chinese dates": _run("去年三月五号上周三", "我"),
    "names": _varied("{W} ", "I met "),
    "named sentences": _varied("My friend {W} works at {W} Labs. "),
    "open context tags": _run(f"{OPENING}\n> "),
    "half context tags": _run("<memory>\\\\\\ <\\"),
    "whole contexts": _varied(f"{OPENING}\n- x\n{CLOSING} I like {{w}}. "),
    "secrets": _varied("my password is {w}{n} token={w}{n}{w} "),
}


def _said(unit: str, **fields: str) -> Callable[[int], Messages]:
    def make(size: int) -> Messages:
        each = {"role": "user", "content": unit, **fields}
        return [{key: _filled(value, number) for key, value in each.items()} for number in range(size, 2 * size)]

    return make


CHATS: dict[str, Callable[[int], Messages]] = {
    "equal messages": _said("yes"),
    "equal facts": _said("I like green tea."),
    "likes": _said("I like {w}."),
    "constraints": _said("I am allergic to {w}."),
    "moves": _said("I moved to {W}.", at="{d}T09:00:00"),
    "events of one name": _said("I met Ana Silva at {W} on {d}."),
    "speakers": _said("I like {w}.", name="{W}"),
    "Chinese likes": _said("我喜欢{h}。"),
    "replies with ids": _said("Try {w}.", role="assistant", id="{n}"),
}
