"""What each user says and forgets. Every turn holds a marker, a made-up word that tells whose it is."""

import random
import re
from dataclasses import dataclass

# No vowels, so that a marker is never a word; and every one ends in "xz", so that no stemmer shortens it.
_DIGITS = "bcdfghjklmnprtvw"
_MARKER = re.compile(f"zq[{_DIGITS}]{{8}}xz")
_STATEMENTS = ("I am allergic to {}.", "I love {}.", "I own a {}.")
_QUESTIONS = ("Why does the parser {} time out?", "How can the cache in {} be cleared?", "What does error {} mean?")
_ANSWERS = ("The module {} never closes its handle.", "Restarting {} clears its queue.")
SESSIONS = 4
IMPORT_TURNS = 120
MAX_USERS = MAX_TURNS_EACH = len(_DIGITS) ** 4


@dataclass(frozen=True)
class Turn:
    id: str
    session: str
    role: str
    text: str
    marker: str
    states_fact: bool


@dataclass(frozen=True)
class Add:
    key: str
    turns: tuple[Turn, ...]
    wait: bool = False
    repeat: bool = False
    """Sent once more after its receipt, as by a client that never saw that."""
    recall: bool = False


@dataclass(frozen=True)
class Forget:
    session: str | None
    """None forgets everything."""


@dataclass(frozen=True)
class User:
    number: int
    tenant: str
    id: str
    steps: tuple[Add | Forget, ...]

    def __str__(self) -> str:
        return f"{self.tenant}/{self.id}"


def marker(user: int, turn: int) -> str:
    return f"zq{''.join(_DIGITS[int(digit, 16)] for digit in f'{user:04x}{turn:04x}')}xz"


def markers_in(text: str) -> set[str]:
    return set(_MARKER.findall(text.lower()))


def owner_of(word: str) -> int:
    return int("".join(f"{_DIGITS.index(letter):x}" for letter in word[2:6]), 16)


def plan(turns: int, users: int, tenants: int, seed: int) -> list[User]:
    """Every tenant has the same user, session and message ids, so that a missing filter would show."""
    planned = []
    for number in range(users):
        count = turns // users + (number < turns % users)
        steps = _steps(number, count, random.Random(f"{seed} {number}"))
        planned.append(User(number, f"tenant-{number % tenants}", f"user-{number // tenants}", steps))
    return planned


def _steps(user: int, count: int, chance: random.Random) -> tuple[Add | Forget, ...]:
    steps: list[Add | Forget] = []
    stated: list[Turn] = []
    # One user in five forgets, half of them everything, and then goes on talking.
    forget_at = count * chance.uniform(0.3, 0.8) if user % 5 == 1 else count
    sent = 0
    while sent < count:
        if sent >= forget_at:
            forget = Forget(None if user % 10 == 1 else "session-0")
            steps.append(forget)
            stated = [turn for turn in stated if forget.session not in (None, turn.session)]
            forget_at = count
        # One in ten begins with an import, which is the bulk workers' to do.
        size = min(IMPORT_TURNS if user % 10 == 3 and not sent else chance.randint(1, 8), count - sent)
        session = f"session-{sent * SESSIONS // count}"
        turns = tuple(_turn(user, number, session, stated, chance) for number in range(sent, sent + size))
        wait, repeat, recall = (chance.random() < share for share in (0.05, 0.1, 0.3))
        steps.append(Add(f"request-{sent}", turns, wait, repeat, recall))
        sent += size
    return tuple(steps)


def _turn(user: int, number: int, session: str, stated: list[Turn], chance: random.Random) -> Turn:
    name, word, draw = f"message-{number}", marker(user, number), chance.random()
    if draw < 0.05 and stated:
        earlier = chance.choice(stated)
        stated.append(Turn(name, session, "user", earlier.text, earlier.marker, True))
    elif draw < 0.25:
        stated.append(Turn(name, session, "user", chance.choice(_STATEMENTS).format(word), word, True))
    else:
        role, forms = ("user", _QUESTIONS) if draw < 0.6 else ("assistant", _ANSWERS)
        return Turn(name, session, role, chance.choice(forms).format(word), word, False)
    return stated[-1]
