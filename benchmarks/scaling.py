"""What ten times the input costs, in CPU time through the public API, for inputs of hostile shapes.

python -m benchmarks.scaling
"""

import argparse
import gc
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from statistics import median

from benchmarks.hostile import CHATS, TEXTS
from stratamem import Memory
from stratamem._schemas.fields import MAX_QUERY_CHARS

# Linear is 10 and quadratic is 100. Caches and the machine's other work move a ratio by half or so.
_WORST_RATIO = 15
_NOISE_SECONDS = 0.05
_QUERY = "What tea do I like, and where do I live?"
_ORDINARY = [{"role": "user", "name": "Ana", "content": said} for said in ("I like green tea.", "I moved to Porto.")]

Costs = dict[str, float]


@contextmanager
def _timed(costs: Costs, step: str) -> Iterator[None]:
    start = time.process_time()
    yield
    costs[step] = time.process_time() - start


def _read_and_forget(memory: Memory, costs: Costs, user_id: str, text: str, budget: int) -> None:
    query = f"{_QUERY} {text[:40]}"
    with _timed(costs, "recall"):
        memory.recall(query, user_id=user_id)
    with _timed(costs, "wide recall"):
        memory.recall(query, user_id=user_id, budget=budget)
    facts = list(islice(memory.memories(user_id=user_id, layer="fact"), 1))
    with _timed(costs, "forget"):
        for fact in facts:
            memory.forget(user_id=user_id, memory_id=fact.id)
        memory.forget(user_id=user_id, session_id="s")


def _text_costs(shape: str, memory: Memory, size: int) -> Costs:
    text = TEXTS[shape](size)
    costs: Costs = {}
    with _timed(costs, "add"):
        memory.add(text, user_id="said", session_id="s", wait=True)
    _read_and_forget(memory, costs, "said", text, max(100, size // 20))
    with _timed(costs, "answer"):
        chat = [{"role": "assistant", "content": text}, {"role": "user", "content": "Yes, I love it."}]
        memory.add(chat, user_id="answered", wait=True)
    with _timed(costs, "note"):
        memory.write(text, user_id="noted")
        memory.add(_ORDINARY, user_id="noted", wait=True)
        memory.recall(_QUERY, user_id="noted")
    return costs


def _query_costs(shape: str, memory: Memory, size: int) -> Costs:
    query = TEXTS[shape](size)
    costs: Costs = {}
    with _timed(costs, "query"):
        memory.recall(query, user_id="ordinary")
    return costs


def _chat_costs(shape: str, memory: Memory, size: int) -> Costs:
    messages = CHATS[shape](size)
    costs: Costs = {}
    with _timed(costs, "add"):
        memory.add(messages, user_id="said", session_id="s", wait=True)
    with _timed(costs, "resend"):
        memory.add(messages[1:], user_id="said", session_id="s", mode="transcript", wait=True)
    _read_and_forget(memory, costs, "said", messages[0]["content"], max(100, size * 10))
    return costs


def _measure(costs_of: Callable[[Memory, int], Costs], size: int, model: bool) -> Costs:
    with Memory(settings={"embedding": {"enabled": model}}) as memory:
        memory.add([*_ORDINARY, {"role": "user", "content": "我喜欢绿茶。"}], user_id="ordinary", wait=True)
        memory.recall(_QUERY, user_id="ordinary")
        # A full collection of what was loaded before would be charged to whichever step it fell in.
        gc.collect()
        gc.freeze()
        try:
            return costs_of(memory, size)
        finally:
            gc.unfreeze()


def _too_slow(small: Costs, large: Costs) -> list[str]:
    return [step for step in large if large[step] > max(_WORST_RATIO * small[step], _NOISE_SECONDS)]


def _compare(costs_of: Callable[[Memory, int], Costs], size: int, model: bool) -> tuple[Costs, Costs]:
    """The costs at a tenth of `size` and at `size`. If a ratio is too high, the least of two runs for each."""
    small, large = (_measure(costs_of, each, model) for each in (size // 10, size))
    if _too_slow(small, large):
        for costs, each in ((small, size // 10), (large, size)):
            costs |= {step: min(costs[step], again) for step, again in _measure(costs_of, each, model).items()}
    return small, large


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chars", type=int, default=100_000, help="the larger text; 0 for none")
    parser.add_argument("--messages", type=int, default=1000, help="the larger request; 0 for none")
    parser.add_argument("--only", default="", help="a pattern for the shapes to try")
    parser.add_argument("--model", action="store_true", help="embed too; the model's cost hides that of the rest")
    options = parser.parse_args()
    cases = [
        (shape, partial(costs_of, shape), size)
        for shapes, costs_of, size in (
            (TEXTS, _text_costs, options.chars),
            (TEXTS, _query_costs, min(options.chars, MAX_QUERY_CHARS)),
            (CHATS, _chat_costs, options.messages),
        )
        for shape in shapes
        if size and re.search(options.only, shape)
    ]
    ratios: list[float] = []
    slow: list[str] = []
    for shape, costs_of, size in cases:
        small, large = _compare(costs_of, size, options.model)
        found = {step: large[step] / small[step] for step in large}
        print(f"{shape:24}", *(f"{step} {large[step]:.2f}s x{found[step]:.1f} " for step in found), flush=True)
        ratios += found.values()
        slow += [f"{shape}: {step}" for step in _too_slow(small, large)]
    print(f"{len(ratios)} ratios: median {median(ratios):.1f}, worst {max(ratios):.1f}. Above {_WORST_RATIO}: {slow}")
    return 1 if slow else 0


if __name__ == "__main__":
    sys.exit(main())
