"""How many tokens an import sends to the LLM, over the conversation's own.

python -m benchmarks.llm_tokens --locomo FILE
"""

import argparse
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.datasets import read_locomo
from benchmarks.scripted_llm import Request, ScriptedLlm
from stratamem import Memory
from stratamem._schemas.messages import Message
from stratamem._text.tokens import count_tokens
from stratamem_services.cli.imports import load
from stratamem_services.importers.load.sessions import Session

MAX_RATIO = 4


@dataclass(frozen=True, slots=True)
class Cost:
    own_tokens: int
    sent: Counter[str]
    """Tokens, by task."""
    requests: int
    facts_a_turn: float
    warnings: list[str]

    @property
    def ratio(self) -> float:
        return self.sent.total() / self.own_tokens


def _tokens(request: Request) -> int:
    schema = json.dumps(request.body["response_format"], separators=(",", ":"))
    return count_tokens(schema) + sum(count_tokens(message["content"]) for message in request.body["messages"])


def measure(sessions: Mapping[str, Sequence[Message]], *, at_once: bool) -> Cost:
    """`at_once` is as `stratamem import` does it. Otherwise every layer is built after each session."""
    with ScriptedLlm() as llm, Memory(settings={"llm": llm.settings()}) as memory:
        if at_once:
            _, jobs = load(memory, "ana", [Session(name, list(turns), name) for name, turns in sessions.items()])
            warnings = [warning for job in jobs for warning in job.warnings]
        else:
            added = [memory.add(turns, user_id="ana", session_id=name, wait=True) for name, turns in sessions.items()]
            warnings = [warning for one in added for warning in one.warnings]
        turns = list(memory.memories(user_id="ana", layer="turn"))
        facts = list(memory.memories(user_id="ana", layer="fact", status="all"))
    sent = Counter[str]()
    for request in llm.requests:
        sent[request.task] += _tokens(request)
    own = sum(count_tokens(turn.text or "") for turn in turns)
    return Cost(own, sent, len(llm.requests), len(facts) / len(turns), warnings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, required=True, metavar="FILE")
    parser.add_argument("--sample", metavar="ID", help="only this conversation")
    arguments = parser.parse_args()
    worst = 0.0
    for conversation in read_locomo(arguments.locomo):
        if arguments.sample not in (None, conversation.name):
            continue
        for way, at_once in (("import", True), ("by session", False)):
            cost = measure(conversation.sessions, at_once=at_once)
            worst = max(worst, cost.ratio)
            tasks = ", ".join(f"{task} {tokens / cost.own_tokens:.2f}" for task, tokens in cost.sent.items())
            print(
                f"{conversation.name} {way:10} {cost.ratio:.2f} x {cost.own_tokens} tokens ({tasks}); "
                f"{cost.requests} requests, {cost.facts_a_turn:.2f} facts a turn, {len(cost.warnings)} warnings",
                flush=True,
            )
    if worst > MAX_RATIO:
        raise SystemExit(f"{worst:.2f} is over {MAX_RATIO}")


if __name__ == "__main__":
    main()
