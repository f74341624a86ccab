"""Trains one adapter."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Protocol, TypeVar

import torch
from safetensors.numpy import save_file
from torch import Tensor

from stratamem._reader.inputs import Input
from training.network import Network

_BATCH = 16
_SORTED_BATCHES = 4
# A new head first learns alone, or the adapter would make every state the same, to reach the base rates quickly.
_HEAD_STEPS, _HEAD_RATE = 60, 0.01
_WARM_UP_STEPS, _COOL_DOWN = 60, 0.6
_CHECKPOINTS = 12
# An example that was easy last time is drawn less often, and counts for that much more when it is.
_LEAST_CHANCE = 0.2
_EASY_BELOW = 0.5


class Example(Protocol):
    input: Input


_Example = TypeVar("_Example", bound=Example)


def train(
    network: Network,
    examples: Sequence[_Example],
    loss: Callable[[Network, Sequence[_Example]], Tensor],
    *,
    steps: int,
    rate: float,
    seed: int,
    out: Path,
) -> None:
    """`out` is written at even steps, so a run that is cut off can go on from it."""
    head = [values for name, values in network.learnt.items() if name.startswith("head.")]
    adapter = [values for name, values in network.learnt.items() if not name.startswith("head.")]
    optimiser = torch.optim.AdamW([{"params": head}, {"params": adapter}], betas=(0.9, 0.98), weight_decay=0)
    alone = 0 if head[0].any() else _HEAD_STEPS
    chances, recent, began = [1.0] * len(examples), [1.0], time.monotonic()
    for step, batch in enumerate(islice(_batches(examples, chances, random.Random(seed)), steps), 1):
        now = rate * min(max(step - alone, 0) / _WARM_UP_STEPS, 1, (1 - step / steps) / _COOL_DOWN)
        optimiser.param_groups[0]["lr"] = _HEAD_RATE if step <= alone else 3 * now
        optimiser.param_groups[1]["lr"] = now
        for values in adapter:
            values.requires_grad_(step > alone)
        losses = loss(network, [examples[number] for number in batch])
        shares = torch.tensor([1 / chances[number] for number in batch])
        mean = losses @ shares / shares.sum()
        torch.autograd.backward(mean)
        torch.nn.utils.clip_grad_norm_([*head, *adapter], 1)
        optimiser.step()
        optimiser.zero_grad()
        recent = [*recent[-199:], mean.item()]
        for number, own in zip(batch, losses.tolist(), strict=True):
            chances[number] = min(max(own / fmean(recent) / _EASY_BELOW, _LEAST_CHANCE), 1)
        if step * _CHECKPOINTS // steps > (step - 1) * _CHECKPOINTS // steps:
            save_file(dict(network.export()), out)
            print(f"{out.stem}: step {step}, {time.monotonic() - began:.0f} s, loss {fmean(recent):.3f}", flush=True)


def _batches(examples: Sequence[Example], chances: Sequence[float], chance: random.Random) -> Iterator[list[int]]:
    """Of like lengths, which saves padding. `chances` are read anew for each pass."""
    while True:
        drawn = [number for number, share in enumerate(chances) if chance.random() < share]
        chance.shuffle(drawn)
        size = _BATCH * _SORTED_BATCHES
        runs = (drawn[start : start + size] for start in range(0, len(drawn), size))
        ordered = [number for run in runs for number in sorted(run, key=lambda n: len(examples[n].input.marks))]
        batches = [ordered[start : start + _BATCH] for start in range(0, len(ordered), _BATCH)]
        yield from chance.sample(batches, len(batches))
