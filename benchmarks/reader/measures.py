"""The measures that need no labelling. Each yields the rows of the table: a name and a figure."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, median

from benchmarks import chats
from benchmarks.changes import Pair
from benchmarks.datasets import Conversation, read_locomo
from benchmarks.facts import agreement, facts_of
from benchmarks.reader import sets
from stratamem import Memory, MemoryItem

Rows = Iterator[tuple[str, str]]
Read = list[tuple[Conversation, list[MemoryItem]]]


@dataclass
class Run:
    memory: Memory
    folder: Path
    part: str
    show: bool
    whole: Read = field(default_factory=list)
    """The whole conversations that have been read, to draw samples from."""

    def read(self, conversations: Iterable[Conversation]) -> Read:
        with ThreadPoolExecutor(4) as pool:
            return list(pool.map(lambda each: (each, facts_of(self.memory, each)), conversations))

    def check(self, right: bool, said: object, facts: Sequence[MemoryItem]) -> bool:
        if self.show:
            print("ok   " if right else "WRONG", said, [(fact.status, fact.text) for fact in facts], file=sys.stderr)
        return right


def share(outcomes: Iterable[bool]) -> str:
    found = list(outcomes)
    return f"{fmean(found):.3f} of {len(found)}" if found else "none"


def stated_in(facts: Iterable[MemoryItem], conversation: Conversation) -> set[str | None]:
    """The ids of the turns that state a fact, without the questions that their answers lean on."""
    speakers = {message.id: message.name for message in conversation.messages}
    return {s.message_id for fact in facts for s in fact.sources if speakers[s.message_id] == fact.speaker}


def typed(run: Run) -> Rows:
    items = sets.typed(run.part)
    read = run.read(sets.sessions([("assistant", item.previous), ("user", item.message)]) for item in items)
    outcomes: dict[str, list[bool]] = {"English": [], "Chinese": [], "other languages": [], "nothing": []}
    lengths = []
    for item, (_, found) in zip(items, read, strict=True):
        facts = [fact for fact in found if any(source.message_id == "0:1" for source in fact.sources)]
        lengths += [len(str(fact.text).split()) for fact in facts if item.language not in ("zh", "ja")]
        if item.key_words == "-":
            outcomes["nothing"].append(not run.check(not facts, item, facts))
        else:
            text = " ".join(str(fact.text) for fact in facts).casefold()
            is_kept = all(word.casefold() in text for word in item.key_words.split(" | "))
            group = {"en": "English", "zh": "Chinese"}.get(item.language, "other languages")
            outcomes[group].append(run.check(is_kept, item, facts))
    nothing = outcomes.pop("nothing")
    yield from ((f"Typed statements with their key words in facts: {name}", share(o)) for name, o in outcomes.items())
    yield "Messages with nothing lasting that give a fact", share(nothing)
    yield "Words in a fact, median", f"{median(lengths or [0]):.0f}"


def msc(run: Run) -> Rows:
    chosen = sets.msc(run.folder / "msc", run.part)
    read = run.read(conversation for conversation, _ in chosen)
    run.whole += read
    found, passed = list[bool](), list[bool]()
    for (conversation, facts), (_, kept) in zip(read, chosen, strict=True):
        stated = stated_in(facts, conversation)
        for message in conversation.messages:
            own = [fact for fact in facts if message.id in stated_in([fact], conversation)]
            right = run.check((message.id in stated) == (message.id in kept), message.content, own)
            (found if message.id in kept else passed).append(right)
    yield "MSC: fact turns found; other turns passed over", f"{share(found)}; {share(passed)}"
    yield "MSC: their mean", f"{(fmean(found) + fmean(passed)) / 2:.3f}"


def prefeval(run: Run) -> Rows:
    stated = run.read(chats.read_preferences(run.folder / "prefeval"))
    kept = (any(fact.kind in ("preference", "constraint") for fact in facts) for _, facts in stated)
    yield "PrefEval's preferences kept as a preference or constraint", share(kept)
    unrelated = run.read(chats.read_unrelated(run.folder / "prefeval"))
    said = sum(message.role == "user" for chat, _ in unrelated for message in chat.messages)
    found = sum(len(facts) for _, facts in unrelated)
    yield "Facts per 100 user messages of unrelated chat", f"{100 * found / said:.1f} in {said}"


def locomo(run: Run) -> Rows:
    file = next(run.folder.glob("locomo/*.json"), run.folder / "locomo/locomo10.json")
    read, cited = run.read(read_locomo(file)), chats.read_observed(file)
    run.whole += read
    found = {(each.name, turn) for each, facts in read for turn in stated_in(facts, each)}
    observed = {
        (each.name, message.id) for each, _ in read for message in each.messages if message.id in cited[each.name]
    }
    yield "LoCoMo's fact turns: precision; recall; F1", "; ".join(f"{x:.3f}" for x in agreement(found, observed))


def pairs(run: Run) -> Rows:
    file = sets.DATA / ("pairs.jsonl" if run.part == "test" else "development_pairs.jsonl")
    items = [Pair.model_validate_json(line) for line in file.read_bytes().splitlines()]
    read = run.read(sets.sessions([("user", item.earlier)], [("user", item.later)]) for item in items)
    outcomes: dict[str, list[bool]] = {"change": [], "compatible": []}
    for item, (_, facts) in zip(items, read, strict=True):
        outcomes[item.label].append(ended := any(fact.status == "superseded" for fact in _earlier(facts)))
        run.check(ended == (item.label == "change"), item, facts)
    yield "Pairs: changes noticed; compatible pairs superseded", "; ".join(map(share, outcomes.values()))


def passing(run: Run) -> Rows:
    items = sets.updates(run.part)
    updated = run.read(sets.sessions([("user", item.earlier)], [("user", item.update)]) for item in items)
    alike = run.read(sets.sessions([("user", item.earlier)], [("user", item.look_alike)]) for item in items)
    ended, noticed, wrongly, linked = (list[bool]() for _ in range(4))
    for item, (_, facts), (_, kept) in zip(items, updated, alike, strict=True):
        old = [fact for fact in _earlier(facts) if item.old_value.casefold() in str(fact.text).casefold()]
        ended.append(any(fact.status == "superseded" for fact in old))
        noticed.append(run.check(ended[-1] or any(fact.maybe_changed_by for fact in old), item[:4], facts))
        wrongly.append(not run.check(all(fact.status == "active" for fact in _earlier(kept)), item[::2], kept))
        linked.append(any(fact.maybe_changed_by for fact in _earlier(kept)))
    yield "Updates in passing: superseded; superseded or linked", f"{share(ended)}; {share(noticed)}"
    yield "Their look-alikes: superseded; linked", f"{share(wrongly)}; {share(linked)}"


def _earlier(facts: Iterable[MemoryItem]) -> list[MemoryItem]:
    """Without temporary facts whose time ran out, which no statement ended."""
    first = (fact for fact in facts if any(source.message_id == "0:0" for source in fact.sources))
    return [fact for fact in first if fact.status == "active" or fact.superseded_by]
