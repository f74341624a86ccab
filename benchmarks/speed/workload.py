"""Makes a space of any size out of a few conversations."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain, count, product

from benchmarks.datasets import Conversation
from stratamem import Message

_SYLLABLES = ("ba", "do", "ke", "li", "mo", "na", "ri", "su", "ta", "vi")
_BETWEEN_REPLAYS = timedelta(days=30)


@dataclass(frozen=True, slots=True)
class Workload:
    sessions: dict[str, list[Message]]
    queries: list[str]
    """All different, so that no cache can answer one."""

    @property
    def messages(self) -> list[Message]:
        return [message for session in self.sessions.values() for message in session]

    def between(self, start: int, end: int) -> dict[str, list[Message]]:
        """The turns from `start` up to `end`, in their sessions."""
        found, first = {}, 0
        for name, messages in self.sessions.items():
            if own := messages[max(0, start - first) : max(0, end - first)]:
                found[name] = own
            first += len(messages)
        return found


def workload(conversations: Sequence[Conversation], turns: int) -> Workload:
    """Replays the conversations under new names and dates, so that facts grow with the turns instead of merging."""
    sessions = {}
    replays = _replays(conversations)
    while turns > 0:
        name, messages = next(replays)
        sessions[name] = messages[:turns]
        turns -= len(messages)
    questions = (question.text for conversation in conversations for question in conversation.questions)
    return Workload(sessions, list(dict.fromkeys(questions)))


def _replays(conversations: Sequence[Conversation]) -> Iterator[tuple[str, list[Message]]]:
    spellings = chain.from_iterable(product(_SYLLABLES, repeat=length) for length in count(3))
    spare = ("".join(parts).capitalize() + "n" for parts in spellings)
    for replay in count():
        for conversation in conversations:
            speakers = sorted({message.name for message in conversation.messages if message.name})
            names = {speaker: next(spare) if replay else speaker for speaker in speakers}
            for session, messages in conversation.sessions.items():
                replayed = [_replayed(message, names, replay * _BETWEEN_REPLAYS) for message in messages]
                yield f"{replay}-{conversation.name}-{session}", replayed


def _replayed(message: Message, names: dict[str, str], later: timedelta) -> Message:
    text = re.sub(r"\w+", lambda word: names.get(word[0], word[0]), message.content)
    at = message.at + later if message.at else None
    return message.model_copy(update={"content": text, "name": names.get(message.name or ""), "at": at})
