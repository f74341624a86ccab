"""Scores evidence recall@10 through the public API, beside BM25 and vectors alone.

python -m benchmarks.recall --locomo FILE --beam DIR [--url URL --api-key KEY]
"""

import argparse
import sys
import tempfile
import uuid
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean

from benchmarks.baselines import by_bm25, by_vectors
from benchmarks.datasets import Conversation, read_beam, read_locomo
from stratamem import Memory, StratamemError
from stratamem._embedding.embedder import Embedder, EmbeddingError
from stratamem._embedding.model import load_model
from stratamem._schemas.fields import Layer
from stratamem._schemas.settings import load_settings

LIMIT = 10
_LAYERS: tuple[Layer, ...] = ("turn", "fact", "scene", "persona")
_RANKERS = ("Stratamem", "BM25", "vectors")


class Tally:
    """The results so far."""

    def __init__(self) -> None:
        self.recalls: dict[tuple[str, str], list[list[float]]] = defaultdict(list)
        """By data set and category, with "" for all: each question's recall under each ranker."""
        self.memories: dict[str, Counter[str]] = defaultdict(Counter)
        self.degraded = 0

    def show(self) -> None:
        print(f"{f'Evidence recall@{LIMIT}':28}{'questions':>11}" + "".join(f"{name:>11}" for name in _RANKERS))
        for (dataset, category), rows in sorted(self.recalls.items()):
            means = "".join(f"{fmean(column):11.3f}" for column in zip(*rows, strict=True))
            print(f"{f'  {category}' if category else dataset:28}{len(rows):11}{means}")
        print(f"\n{'Memories':28}" + "".join(f"{layer:>11}" for layer in _LAYERS))
        for dataset, counts in sorted(self.memories.items()):
            print(f"{dataset:28}" + "".join(f"{counts[layer]:11}" for layer in _LAYERS))
        if self.degraded:
            print(f"\n{self.degraded} recalls were degraded, so these figures are not Stratamem's best.")


def score(memory: Memory, conversation: Conversation, embedder: Embedder, tally: Tally) -> None:
    """Add one conversation to a space of its own, ask its questions, and forget it."""
    user = f"benchmark-{conversation.name}-{uuid.uuid4().hex[:8]}"
    for session, messages in conversation.sessions.items():
        memory.add(messages, user_id=user, session_id=session, wait=True)
    for layer in _LAYERS:
        tally.memories[conversation.dataset][layer] += sum(1 for _ in memory.memories(user_id=user, layer=layer))

    ids = [message.id for message in conversation.messages]
    # The baselines have no other way to know who spoke.
    texts = [f"{m.name}: {m.content}" if m.name else m.content for m in conversation.messages]
    asked = [question.text for question in conversation.questions]
    baselines = by_bm25(texts, asked, LIMIT), by_vectors(texts, asked, LIMIT, embedder)
    for question, *plain in zip(conversation.questions, *baselines, strict=True):
        found = memory.recall(question.text, user_id=user, layers=["turn"], limit=LIMIT)
        tally.degraded += bool(found.degraded)
        rankings = [[hit.sources[0].message_id for hit in found.hits], *([ids[n] for n in best] for best in plain)]
        recalls = [len(question.evidence.intersection(ranking)) / len(question.evidence) for ranking in rankings]
        for category in ("", question.category):
            tally.recalls[conversation.dataset, category].append(recalls)
    memory.forget(user_id=user, everything=True)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recall", description="Score evidence recall@10.")
    parser.add_argument("--locomo", type=Path, metavar="FILE", help="LoCoMo's JSON file")
    parser.add_argument("--beam", type=Path, metavar="DIR", help="a folder of BEAM chats")
    parser.add_argument("--url", help="a running server; without it, a temporary embedded store")
    parser.add_argument("--api-key", metavar="KEY")
    arguments = parser.parse_args(argv)
    if not (arguments.locomo or arguments.beam):
        parser.error("give --locomo, --beam or both")
    if bool(arguments.url) != bool(arguments.api_key):
        parser.error("--url and --api-key go together")

    tally = Tally()
    try:
        conversations = read_locomo(arguments.locomo) if arguments.locomo else []
        conversations += read_beam(arguments.beam) if arguments.beam else []
        embedder = load_model(load_settings().embedding)
        with ExitStack() as stack:
            if arguments.url:
                memory = stack.enter_context(Memory.connect(arguments.url, arguments.api_key))
            else:
                memory = stack.enter_context(Memory(stack.enter_context(tempfile.TemporaryDirectory())))
            for number, conversation in enumerate(conversations, 1):
                print(f"{conversation.name} ({number} of {len(conversations)})", file=sys.stderr)
                score(memory, conversation, embedder, tally)
    except (OSError, EmbeddingError, StratamemError) as error:
        parser.exit(1, f"error: {error}\n")
    tally.show()


if __name__ == "__main__":
    main()
