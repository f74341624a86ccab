"""Checks that the lines of an archive fit together, before anything is stored or locked."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import get_args

from stratamem._archive import format as fmt
from stratamem._archive.reader import refusal
from stratamem._schemas.claims import Section
from stratamem._schemas.fields import Layer
from stratamem._store.records import PERSONA_ID

_ORDER = get_args(fmt.Line)


def check(lines: Iterable[tuple[int, fmt.Line]]) -> Counter[Layer]:
    """Returns how many memories there are."""
    checker = _Checker()
    for number, line in lines:
        checker.take(number, line)
    checker.finish()
    return Counter(checker.layers.values())


class _Checker:
    def __init__(self) -> None:
        self._number = 0
        self.layers: dict[int, Layer] = {}
        self._place = 0
        self._met: set[tuple[str, Hashable]] = set()
        self._unbacked: dict[int, int] = {}
        self._scenes_named: dict[int, int] = {}

    def take(self, number: int, line: fmt.Line) -> None:
        self._number = number
        place = _ORDER.index(type(line))
        self._demand(place >= self._place, f"a {line.type} is out of its place in the file")
        self._place = place
        if isinstance(line, fmt.MemoryLine):
            self._memory(line)
        elif isinstance(line, fmt.TombstoneLine) and line.session_id:
            self._once("position in this session", (line.session_id, line.position))
        elif isinstance(line, fmt.ClaimLine):
            self._once("claim's key", line.key)
            self._refers("turn_key", line.turn_key, "turn")
            self._refers("fact_key", line.fact_key, "fact")
            # Its key becomes that of the fact that it makes.
            self._demand(line.fact_key is not None or line.key not in self.layers, "key: is a memory's")
            self._unbacked.pop(line.fact_key or 0, None)
        elif isinstance(line, fmt.HistoryLine):
            self._once("step's key", line.key)
            self._demand(line.memory_key in self.layers, "memory_key: names no memory of this archive")
            self._refers("turn_key", line.turn_key, "turn")
        elif isinstance(line, fmt.VersionLine):
            self._once("version", line.version)
            self._sections(line.lines)
        elif isinstance(line, fmt.SessionLine):
            self._once("session", line.session_id)

    def finish(self) -> None:
        for number in self._unbacked.values():
            raise refusal(number, "no claim ties this fact to a turn")
        for key, number in self._scenes_named.items():
            self._number = number
            self._refers("scene_key", key, "scene")

    def _memory(self, line: fmt.MemoryLine) -> None:
        self._demand(line.key not in self.layers, "an earlier line has this key")
        self._demand((line.id == PERSONA_ID) == (line.type == "persona"), "id: is the persona's own")
        self._once("id", line.id)
        self.layers[line.key] = line.type
        if isinstance(line, fmt.TurnLine):
            self._once("position in this session", (line.session_id, line.position))
        elif isinstance(line, fmt.FactLine):
            if not line.written:
                self._unbacked[line.key] = self._number
            if line.scene_key:
                self._scenes_named.setdefault(line.scene_key, self._number)
        if isinstance(line, fmt.SceneLine | fmt.PersonaLine):
            for key in (key for shown in line.lines for key in (shown.key, *(shown.also or ()))):
                self._refers("lines", key, "fact")
        if isinstance(line, fmt.PersonaLine):
            self._sections(line.lines)

    def _sections(self, lines: list[fmt.Shown]) -> None:
        self._demand(all(line.section in get_args(Section) for line in lines), "lines: one has an unknown section")

    def _once(self, what: str, value: Hashable) -> None:
        self._demand((what, value) not in self._met, f"an earlier line has this {what}")
        self._met.add((what, value))

    def _refers(self, field: str, key: int | None, layer: Layer) -> None:
        self._demand(key is None or self.layers.get(key) == layer, f"{field}: names no {layer} of this archive")

    def _demand(self, holds: bool, otherwise: str) -> None:
        if not holds:
            raise refusal(self._number, otherwise)
