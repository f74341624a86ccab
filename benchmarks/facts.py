"""Scores the facts that are read with no LLM, through the public API, or prints a sample of them for labelling.

python -m benchmarks.facts --locomo FILE --prefeval DIR [--sample N --seed S --beam DIR --personamem DIR ...]
"""

import argparse
import json
import random
import re
import tempfile
import uuid
from collections.abc import Iterator, Sequence, Set
from pathlib import Path

from benchmarks import chats
from benchmarks.datasets import Conversation, read_beam, read_locomo
from stratamem import Memory, MemoryItem, StratamemError

_FIRST_PERSON = re.compile(r"\b(?:i|me|my|we|our)\b", re.I)
_MAX_SAMPLED_CHATS = 60


def facts_of(memory: Memory, conversation: Conversation) -> list[MemoryItem]:
    """The facts, of any status, that one conversation gives in a space of its own."""
    user = f"benchmark-{uuid.uuid4().hex}"
    for session, messages in conversation.sessions.items():
        if messages:
            memory.add(messages, user_id=user, session_id=session, wait=True)
    return list(memory.memories(user_id=user, layer="fact", status="all"))


def agreement(found: Set[object], observed: Set[object]) -> tuple[float, float, float]:
    """Precision, recall and F1."""
    both = len(found & observed)
    if not both:
        return 0, 0, 0
    return both / len(found), both / len(observed), 2 * both / (len(found) + len(observed))


def score_prefeval(memory: Memory, folder: Path) -> None:
    stated = chats.read_preferences(folder)
    kept = sum(any(fact.kind in ("preference", "constraint") for fact in facts_of(memory, chat)) for chat in stated)
    print(f"Explicit preferences kept as a preference or constraint: {kept / len(stated):.3f} of {len(stated)}")
    unrelated = chats.read_unrelated(folder)
    said = sum(message.role == "user" for chat in unrelated for message in chat.messages)
    found = sum(len(facts_of(memory, chat)) for chat in unrelated)
    print(f"Facts per 100 user messages of unrelated chats: {100 * found / max(said, 1):.1f} in {said}\n")


def score_locomo(memory: Memory, file: Path) -> None:
    observations = chats.read_observed(file)
    columns = ("turns", "precision", "recall", "F1", "baseline F1")
    print(f"{'Turns that yield a fact':24}" + "".join(f"{column:>12}" for column in columns))
    turns, found, baseline, observed = (set[tuple[str, str | None]]() for _ in range(4))
    names = []
    for conversation in read_locomo(file):
        name = conversation.name
        names.append(name)
        turns |= {(name, message.id) for message in conversation.messages}
        found |= {(name, source.message_id) for fact in facts_of(memory, conversation) for source in fact.sources}
        baseline |= {(name, message.id) for message in conversation.messages if _FIRST_PERSON.search(message.content)}
        observed |= {(name, cited) for cited in observations[name]} & turns
    for label, among in [*((name, {turn for turn in turns if turn[0] == name}) for name in names), ("LoCoMo", turns)]:
        scores = (*agreement(found & among, observed & among), agreement(baseline & among, observed & among)[2])
        print(f"{label:24}{len(among):12}" + "".join(f"{score:12.3f}" for score in scores))
    print("The baseline keeps every turn with a first-person sentence.")


def sample(memory: Memory, sets: list[list[Conversation]], size: int, seed: int) -> Iterator[dict[str, object]]:
    """An equal share of each set's facts, so that the wordiest set does not fill the sample."""
    chance = random.Random(seed)
    for number, conversations in enumerate(sets):
        chosen = chance.sample(conversations, min(len(conversations), _MAX_SAMPLED_CHATS))
        facts = [(conversation, fact) for conversation in chosen for fact in facts_of(memory, conversation)]
        share = len(range(number, size, len(sets)))
        for conversation, fact in chance.sample(facts, min(len(facts), share)):
            yield {
                "set": conversation.dataset,
                "conversation": conversation.name,
                "fact": fact.text,
                "kind": fact.kind,
                "turns": list(cited_turns(conversation, fact)),
            }


def cited_turns(conversation: Conversation, fact: MemoryItem) -> Iterator[dict[str, object]]:
    for source in fact.sources:
        session = conversation.sessions[source.session_id]
        index = [message.id for message in session].index(source.message_id)
        turn = session[index]
        before = session[index - 1].content if index else None
        yield {"speaker": turn.name or "User", "at": str(turn.at), "before": before, "text": turn.content}


def _sets(arguments: argparse.Namespace) -> list[list[Conversation]]:
    readers = (
        (arguments.locomo, read_locomo),
        (arguments.beam, read_beam),
        (arguments.prefeval, chats.read_preferences),
        (arguments.prefeval, chats.read_persona_driven),
        (arguments.personamem, chats.read_personamem),
        (arguments.memorybank, chats.read_memorybank),
    )
    return [read(path) for path, read in readers if path]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.facts", description="Score or sample extracted facts.")
    parser.add_argument("--locomo", type=Path, metavar="FILE", help="LoCoMo's JSON file")
    parser.add_argument("--prefeval", type=Path, metavar="DIR", help="PrefEval's data folder")
    parser.add_argument("--sample", type=int, metavar="N", help="print N facts with their turns, and no scores")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="the sample's seed")
    for name in ("beam", "personamem", "memorybank"):
        parser.add_argument(f"--{name}", type=Path, metavar="DIR", help="one more set to sample from")
    arguments = parser.parse_args(argv)
    sampled_only = arguments.beam or arguments.personamem or arguments.memorybank
    if arguments.sample is None and sampled_only:
        parser.error("--beam, --personamem and --memorybank need --sample")
    if not (arguments.locomo or arguments.prefeval or sampled_only):
        parser.error("give --locomo, --prefeval or both")
    if arguments.sample is not None and arguments.sample < 1:
        parser.error("--sample must be at least 1")

    settings = {"embedding": {"enabled": False}, "llm": {"base_url": None, "model": None}}
    try:
        with tempfile.TemporaryDirectory() as folder, Memory(folder, settings=settings) as memory:
            if arguments.sample:
                for row in sample(memory, _sets(arguments), arguments.sample, arguments.seed):
                    print(json.dumps(row, ensure_ascii=False))
                return
            if arguments.prefeval:
                score_prefeval(memory, arguments.prefeval)
            if arguments.locomo:
                score_locomo(memory, arguments.locomo)
    except (OSError, json.JSONDecodeError, StratamemError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
