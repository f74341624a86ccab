"""Fits two linear maps of a sentence's pretrained vector: to its topic, and to the key that finds facts to compare."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from stratamem._encoder.layers import WIDTH, Tensors
from stratamem._reader.labels import KEY_WIDTH, TOPICS
from training.corpus import Pair, said
from training.markup import Message
from training.states import Frozen

_SHARPNESS = 15


def fit(frozen: Frozen, messages: Sequence[Message], pairs: Sequence[Pair]) -> Tensors:
    def vectors(texts: Sequence[str]) -> Tensor:
        return torch.from_numpy(np.array([frozen.vector(frozen.encoder.ids(text)) for text in texts], np.float32))

    facts = [(said(message, fact)[0], TOPICS.index(fact.topic)) for message in messages for fact in message.facts]
    weight, bias = _topics(vectors([text for text, _ in facts]), torch.tensor([topic for _, topic in facts]))
    changes = [pair for pair in pairs if pair.verdict == "ends"]
    key = _key(vectors([pair.earlier[0] for pair in changes]), vectors([pair.later[0] for pair in changes]))
    learnt = {"topic.weight": weight, "topic.bias": bias, "key": key}
    return {name: values.detach().numpy().astype(np.float16) for name, values in learnt.items()}


def _topics(vectors: Tensor, topics: Tensor) -> tuple[Tensor, Tensor]:
    weight, bias = torch.zeros(WIDTH, len(TOPICS), requires_grad=True), torch.zeros(len(TOPICS), requires_grad=True)
    optimiser = torch.optim.Adam([weight, bias], 0.1)
    for _ in range(300):
        optimiser.zero_grad()
        missed = functional.cross_entropy(vectors @ weight + bias, topics)
        torch.autograd.backward(missed + 0.15 * weight.square().sum() / len(vectors))
        optimiser.step()
    return weight, bias


def _key(earlier: Tensor, later: Tensor) -> Tensor:
    """It starts as the main directions of the vectors, and learns to put a fact near what would end it."""
    key = torch.linalg.svd(torch.cat([earlier, later]), full_matrices=False).Vh[:KEY_WIDTH].T.contiguous()
    optimiser = torch.optim.Adam([key.requires_grad_()], 0.001)
    for _ in range(300):
        optimiser.zero_grad()
        drawn = torch.randperm(len(earlier))[:256]
        first, second = (functional.normalize(side[drawn] @ key) for side in (earlier, later))
        torch.autograd.backward(functional.cross_entropy(_SHARPNESS * second @ first.T, torch.arange(len(drawn))))
        optimiser.step()
    found: Tensor = key
    return found
