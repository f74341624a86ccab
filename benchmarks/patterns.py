"""Tries every regular expression in the source on inputs made from its own shape, to find any that is super-linear.

python -m benchmarks.patterns
"""

import argparse
import ast
import importlib
import pkgutil
import re
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_PACKAGES = ("stratamem", "stratamem_services", "stratamem_workers")
_ANCHORED = {"match", "fullmatch"}
_SCANNING = {"search", "sub", "subn", "split", "findall", "finditer"}
_ALPHABET = "a 1A.,-_'\"\n我一的(/:<[\\@=$#*，é!?;>{|\t"
_PARSER: Any = importlib.import_module("re._parser")
_COMPILER: Any = importlib.import_module("re._compiler")
_SHORT = 400
_GIVE_UP_SECONDS = 1.0
# Linear is 10 and quadratic is 100.
_WORST_RATIO = 35
_NOISE_SECONDS = 0.001


@dataclass(frozen=True, slots=True)
class Use:
    place: str
    pattern: re.Pattern[str]
    method: str


@dataclass(frozen=True, slots=True)
class Attack:
    before: str
    repeated: str
    after: str

    def text(self, length: int) -> str:
        return self.before + self.repeated * max(1, length // len(self.repeated)) + self.after


def uses() -> list[Use]:
    """Patterns that modules hold, in any container, and those written inside a call such as `re.sub`."""
    modules = [
        importlib.import_module(each.name)
        for package in _PACKAGES
        for each in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}.")
        if not each.name.endswith("__main__") and "migrations" not in each.name
    ]
    found: dict[tuple[re.Pattern[str], str], str] = {}
    unknown: dict[re.Pattern[str], str] = {}
    for module in modules:
        methods = defaultdict(set)
        for node in ast.walk(ast.parse(Path(str(module.__file__)).read_text("utf-8"))):
            if isinstance(node, ast.Attribute) and node.attr in _ANCHORED | _SCANNING:
                methods[ast.unparse(node.value)].add(node.attr)
            if isinstance(node, ast.Call) and (inline := _inline(node, vars(module))):
                found.setdefault(inline, f"{module.__name__}:{node.lineno}")
        for name, value in vars(module).items():
            for pattern in _held(value, 4) if not name.startswith("__") else ():
                unknown.setdefault(pattern, f"{module.__name__}.{name}")
                for method in methods[name]:
                    found.setdefault((pattern, _kind(method)), f"{module.__name__}.{name}")
    called = {pattern for pattern, _ in found}
    found |= {(pattern, "findall"): place for pattern, place in unknown.items() if pattern not in called}
    return [Use(place, pattern, method) for (pattern, method), place in found.items()]


def _kind(method: str) -> str:
    return method if method in (*_ANCHORED, "search") else "findall"


def _inline(call: ast.Call, names: dict[str, Any]) -> tuple[re.Pattern[str], str] | None:
    owner, _, method = ast.unparse(call.func).partition(".")
    if owner != "re" or method not in _ANCHORED | _SCANNING:
        return None
    # A part that is known only at run time is a name or a word.
    parts = call.args[0].values if isinstance(call.args[0], ast.JoinedStr) else [call.args[0]]
    source = "".join(
        str(part.value if isinstance(part, ast.Constant) else names.get(ast.unparse(part).strip("{}"), "word"))
        for part in parts
    )
    flags = re.IGNORECASE if re.search(r"\bre\.I", ast.unparse(call)) else re.NOFLAG
    return re.compile(source, flags), _kind(method)


def _held(value: Any, depth: int) -> Iterator[re.Pattern[str]]:
    if isinstance(value, re.Pattern):
        if isinstance(value.pattern, str):
            yield value
    elif depth:
        if isinstance(value, dict):
            value = [*value, *value.values()]
        elif hasattr(type(value), "__dataclass_fields__"):
            value = [getattr(value, name) for name in value.__dataclass_fields__]
        for each in value if isinstance(value, list | tuple) else ():
            yield from _held(each, depth - 1)


def attacks(pattern: re.Pattern[str]) -> list[Attack]:
    """For each loop: the way to it and then its body many times, or both many times, and then a spoiled ending."""
    found = [Attack("", unit, "\0") for unit in ("a", " ", "1", "a ", "A", "Aa ", "我", "\n", ".")]
    for before, body in _loops(_PARSER.parse(pattern.pattern, pattern.flags), ""):
        for unit in (body, before + body, f"{before}{body} ", before):
            found += [Attack(before, unit, after) for after in ("\0", "\n\0a")] if unit else []
    return list(dict.fromkeys(found))


def _loops(items: Any, before: str) -> Iterator[tuple[str, str]]:
    for item in items:
        kind, value = str(item[0]), item[1]
        if kind.endswith("_REPEAT") and value[1] > 1:
            yield from ((before, body) for body in _samples(value[2]))
        for inner in _inside(kind, value):
            yield from _loops(inner, before)
        before += _samples(_PARSER.SubPattern(items.state, [item]))[0]


def _inside(kind: str, value: Any) -> list[Any]:
    if kind == "BRANCH":
        return list(value[1])
    if kind == "ATOMIC_GROUP":
        return [value]
    return [value[-1]] if kind.endswith("_REPEAT") or kind in ("SUBPATTERN", "ASSERT", "ASSERT_NOT") else []


def _samples(items: Any) -> list[str]:
    """A few short strings that `items` may match, the plainest first."""
    columns = []
    for item in items:
        kind, value = str(item[0]), item[1]
        if kind == "LITERAL":
            columns.append([chr(value)])
        elif kind in ("IN", "ANY", "NOT_LITERAL"):
            one = _COMPILER.compile(_PARSER.SubPattern(_PARSER.State(), [item]))
            listed = (
                [chr(v if str(k) == "LITERAL" else v[0]) for k, v in value if str(k) in ("LITERAL", "RANGE")]
                if kind == "IN"
                else []
            )
            columns.append([each for each in dict.fromkeys([*_ALPHABET, *listed]) if one.match(each)][:8] or [""])
        elif kind.endswith("_REPEAT"):
            bodies = _samples(value[2])
            columns.append([body * value[0] for body in bodies] if value[0] else ["", *bodies])
        elif not kind.startswith("ASSERT"):
            columns.append([sample for inner in _inside(kind, value)[:8] for sample in _samples(inner)] or [""])
    rows = ("".join(column[row % len(column)] for column in columns) for row in range(8))
    return list(dict.fromkeys(rows))


def _seconds(use: Use, text: str, tries: int) -> float:
    best = _GIVE_UP_SECONDS
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, _GIVE_UP_SECONDS)
        for _ in range(tries):
            start = time.thread_time()
            getattr(use.pattern, use.method)(text)
            best = min(best, time.thread_time() - start)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except TimeoutError:
        pass
    return best


def super_linear(use: Use) -> tuple[Attack, float] | None:
    """An attack whose cost still grows faster than its length at 40,000 characters, and its seconds at 4,000."""
    for attack in attacks(use.pattern):
        if _seconds(use, attack.text(10 * _SHORT), 1) < _NOISE_SECONDS:
            continue
        short, middle = (_seconds(use, attack.text(length), 3) for length in (_SHORT, 10 * _SHORT))
        if middle >= _GIVE_UP_SECONDS or (
            middle > _WORST_RATIO * short
            and _seconds(use, attack.text(100 * _SHORT), 2) >= min(_GIVE_UP_SECONDS, _WORST_RATIO * middle)
        ):
            return attack, middle
    return None


def _give_up(*_: object) -> None:
    raise TimeoutError


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a pattern for the places to try")
    only = parser.parse_args().only
    signal.signal(signal.SIGVTALRM, _give_up)
    tried = [use for use in uses() if re.search(only, use.place)]
    failed = 0
    for use in tried:
        if found := super_linear(use):
            failed += 1
            print(f"{use.place} {use.method}: {found[0]} takes {found[1] * 1000:.0f} ms", flush=True)
    print(f"{failed} of {len(tried)} uses of a pattern are super-linear")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
