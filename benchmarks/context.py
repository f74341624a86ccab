"""Scores what reaches the `context` of a recall, through the public API.

python -m benchmarks.context --locomo FILE --beam DIR --prefeval DIR [--ablate] [--data DIR | --url URL --api-key KEY]
"""

import argparse
import sys
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean

from benchmarks.datasets import Conversation, Question, read_beam, read_locomo
from benchmarks.prefeval import read_prefeval, unrelated_requests
from stratamem import Memory, MemoryItem, Recall, StratamemError
from stratamem._schemas.fields import Layer
from stratamem._text.terms import content_terms

BUDGETS = {"LoCoMo": 1000, "BEAM": 1000, "PrefEval": 300}
MIN_EXCERPT_WORDS = 20
"""A part of a turn that is shorter is a scrap, and does not count as the turn."""
_LAYERS: tuple[Layer, ...] = ("turn", "fact", "scene", "persona")
_STANDING = ("preference", "constraint")
_COLUMNS = ("evidence", "answer", "tokens", "no hits")


class Tally:
    """The results so far."""

    def __init__(self) -> None:
        self.rows: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        """By data set and by category or ablation, with "" for all: each question's value in each column."""
        self.quiet: list[bool] = []
        """For each unrelated request, whether it got no hits but preferences and constraints."""
        self.degraded = 0

    def add(self, dataset: str, row: str, values: dict[str, float]) -> None:
        for column, value in values.items():
            self.rows[dataset, row][column].append(value)

    def show(self) -> None:
        print(f"{'In the context':32}{'questions':>10}" + "".join(f"{column:>10}" for column in _COLUMNS))
        for (dataset, row), columns in sorted(self.rows.items()):
            means = (f"{fmean(columns[c]):.{0 if c == 'tokens' else 3}f}" if columns[c] else "" for c in _COLUMNS)
            name = f"  {row}" if row else f"{dataset}, budget {BUDGETS[dataset]}"
            print(f"{name:32}{len(columns['evidence']):10}" + "".join(f"{mean:>10}" for mean in means))
        if self.quiet:
            print(f"\nOf {len(self.quiet)} unrelated requests, {fmean(self.quiet):.3f} got no hits but preferences.")
        if self.degraded:
            print(f"\n{self.degraded} recalls were degraded, so these figures are not Stratamem's best.")


def messages_shown(found: Recall, facts: Sequence[MemoryItem]) -> set[str | None]:
    """The ids of the messages that the context quotes, or states a fact from: as a hit or in any other line."""
    turns = [
        hit
        for hit in found.hits
        if hit.layer == "turn" and hit.text and (not hit.truncated or len(hit.text.split()) >= MIN_EXCERPT_WORDS)
    ]
    told = [fact for fact in facts if fact.text and fact.text in found.context]
    return {source.message_id for memory in (*turns, *told) for source in memory.sources}


def measure(found: Recall, question: Question, facts: Sequence[MemoryItem], said: dict[str, str]) -> dict[str, float]:
    """One question's value in each column. The answer's words count if the evidence has them and the question not."""
    values = {
        "evidence": len(question.evidence & messages_shown(found, facts)) / len(question.evidence),
        "tokens": found.tokens,
        "no hits": _is_quiet(found),
    }
    given = {term for message in question.evidence for term in content_terms(said[message])}
    if words := given.intersection(content_terms(question.answer)).difference(content_terms(question.text)):
        values["answer"] = len(words.intersection(content_terms(found.context))) / len(words)
    return values


def _is_quiet(found: Recall) -> bool:
    return all(hit.kind in _STANDING for hit in found.hits)


def ingest(memory: Memory, conversation: Conversation, user: str) -> None:
    """Messages have ids, so those that the space already holds are skipped."""
    for number, (session, messages) in enumerate(conversation.sessions.items(), 1):
        memory.add(messages, user_id=user, session_id=session, wait=number == len(conversation.sessions))


def score(memory: Memory, conversation: Conversation, user: str, tally: Tally, *, ablate: bool = False) -> None:
    """Ask the questions of one conversation. With `ablate`, ask them again without each layer."""
    facts = list(memory.memories(user_id=user, layer="fact"))
    said = {message.id or "": message.content for message in conversation.messages}
    dataset = conversation.dataset
    for question in conversation.questions:
        found = memory.recall(question.text, user_id=user, budget=BUDGETS[dataset])
        tally.degraded += bool(found.degraded)
        values = measure(found, question, facts, said)
        for row in ("", question.category):
            tally.add(dataset, row, values)
        for left_out in _LAYERS if ablate else ():
            layers = [layer for layer in _LAYERS if layer != left_out]
            found = memory.recall(question.text, user_id=user, budget=BUDGETS[dataset], layers=layers)
            tally.add(dataset, f"~ without the {left_out} layer", measure(found, question, facts, said))


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.context", description="Score what reaches the context.")
    parser.add_argument("--locomo", type=Path, metavar="FILE", help="LoCoMo's JSON file")
    parser.add_argument("--beam", type=Path, metavar="DIR", help="a folder of BEAM chats")
    parser.add_argument("--prefeval", type=Path, metavar="DIR", help="PrefEval's folder; with --locomo, also the gate")
    parser.add_argument("--ablate", action="store_true", help="also score without each layer")
    parser.add_argument("--data", type=Path, metavar="DIR", help="keep the embedded store here, and reuse it")
    parser.add_argument("--url", help="a running server; without it, an embedded store")
    parser.add_argument("--api-key", metavar="KEY")
    arguments = parser.parse_args(argv)
    if not (arguments.locomo or arguments.beam or arguments.prefeval):
        parser.error("give at least one of --locomo, --beam and --prefeval")
    if bool(arguments.url) != bool(arguments.api_key):
        parser.error("--url and --api-key go together")
    if arguments.url and arguments.data:
        parser.error("give --url or --data, not both")

    tally = Tally()
    try:
        _run(arguments, tally)
    except (OSError, StratamemError) as error:
        parser.exit(1, f"error: {error}\n")
    tally.show()


def _run(arguments: argparse.Namespace, tally: Tally) -> None:
    locomo = read_locomo(arguments.locomo) if arguments.locomo else []
    conversations = [*locomo, *(read_beam(arguments.beam) if arguments.beam else [])]
    conversations += read_prefeval(arguments.prefeval) if arguments.prefeval else []
    unrelated = unrelated_requests(arguments.prefeval) if arguments.prefeval else []
    with ExitStack() as stack:
        if arguments.url:
            memory = stack.enter_context(Memory.connect(arguments.url, arguments.api_key))
        else:
            memory = stack.enter_context(Memory(arguments.data or stack.enter_context(tempfile.TemporaryDirectory())))
        for number, conversation in enumerate(conversations):
            print(f"{conversation.name} ({number + 1} of {len(conversations)})", file=sys.stderr)
            user = f"benchmark-{conversation.name}" + (f"-{uuid.uuid4().hex[:8]}" if arguments.url else "")
            ingest(memory, conversation, user)
            score(memory, conversation, user, tally, ablate=arguments.ablate)
            if number < len(locomo):
                tally.quiet += [_is_quiet(memory.recall(request, user_id=user)) for request in unrelated]
            if arguments.url:
                memory.forget(user_id=user, everything=True)


if __name__ == "__main__":
    main()
