"""The upper half of the encoder in PyTorch, frozen, with a low-rank adapter and a head."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from stratamem._encoder.layers import DEPTH, HEADS, NORM_EPSILON, WIDTH, Tensors
from stratamem._reader.inputs import MARKS, Input

_RANK = 32
_TOKEN_DROPOUT = 0.03


class Network:
    """The learnt values have the names that `Layers` and the reader look for."""

    def __init__(self, upper: Tensors, head: tuple[int, int]) -> None:
        self._frozen: dict[str, Tensor] = {}
        self.learnt = {"marks": torch.zeros(MARKS, WIDTH), "head.weight": torch.zeros(head)}
        self.learnt["head.bias"] = torch.zeros(head[1])
        for name, stored in upper.items():
            values = torch.from_numpy(stored.astype(np.float32))
            if values.ndim == 2:
                self._frozen[name] = values
                self.learnt[f"{name}.a"] = torch.randn(len(values), _RANK) / (3 * len(values)) ** 0.5
                self.learnt[f"{name}.b"] = torch.zeros(_RANK, values.shape[1])
            else:
                self.learnt[name] = values
        for values in self.learnt.values():
            values.requires_grad_()

    def export(self) -> Tensors:
        return {name: values.detach().numpy().astype(np.float16) for name, values in self.learnt.items()}

    def resume(self, adapter: Tensors) -> None:
        for name, values in self.learnt.items():
            values.data = torch.from_numpy(adapter[name].astype(np.float32))

    def encode(self, inputs: Sequence[Input]) -> Sequence[Tensor]:
        """Each input's final states. Only attention sees padding."""
        lengths = [len(each.marks) for each in inputs]
        states = torch.from_numpy(np.concatenate([part for each in inputs for part in each[:2]], dtype=np.float32))
        states *= torch.rand(len(states), 1) > _TOKEN_DROPOUT
        states = states + self.learnt["marks"][[mark for each in inputs for mark in each.marks]]
        real = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
        places = real.flatten().nonzero()[:, 0]
        for layer in range(DEPTH):
            padded = torch.zeros(real.numel(), 3 * WIDTH).index_copy(0, places, self._linear(f"{layer}.qkv", states))
            query, key, value = padded.view(*real.shape, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
            attended = functional.scaled_dot_product_attention(query, key, value, real[:, None, None])
            attended = attended.transpose(1, 2).reshape(-1, WIDTH).index_select(0, places)
            states = self._norm(f"{layer}.attention_norm", states + self._linear(f"{layer}.attention", attended))
            hidden = functional.gelu(self._linear(f"{layer}.up", states))
            states = self._norm(f"{layer}.output_norm", states + self._linear(f"{layer}.down", hidden))
        return list(torch.split(states, lengths))

    def head(self, states: Tensor) -> Tensor:
        return torch.addmm(self.learnt["head.bias"], states, self.learnt["head.weight"])

    def _linear(self, name: str, states: Tensor) -> Tensor:
        plain = torch.addmm(self.learnt[f"{name}.bias"], states, self._frozen[f"{name}.weight"])
        return plain.addmm_(states @ self.learnt[f"{name}.weight.a"], self.learnt[f"{name}.weight.b"])

    def _norm(self, name: str, states: Tensor) -> Tensor:
        weight, bias = self.learnt[f"{name}.weight"], self.learnt[f"{name}.bias"]
        return functional.layer_norm(states, (WIDTH,), weight, bias, NORM_EPSILON)
