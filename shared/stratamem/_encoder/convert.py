"""Turns the hub's checkpoint into the compact file that the encoder loads."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save_file

from stratamem._encoder.layers import DEPTH, WIDTH

_PARTS = {
    "qkv": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "attention": ("attention.output.dense",),
    "attention_norm": ("attention.output.LayerNorm",),
    "up": ("intermediate.dense",),
    "down": ("output.dense",),
    "output_norm": ("output.LayerNorm",),
}
_ROWS_AT_A_TIME = 10_000


def convert(checkpoint: Path, target: Path) -> None:
    """The result is the same, byte for byte, on every machine."""
    with safe_open(checkpoint, "numpy") as source:
        get = source.get_tensor
        table = source.get_slice("embeddings.word_embeddings.weight")
        size = table.get_shape()[0]
        words, scales = np.empty((size, WIDTH), np.int8), np.empty((size, 1), np.float32)
        for start in range(0, size, _ROWS_AT_A_TIME):
            part = slice(start, min(start + _ROWS_AT_A_TIME, size))
            rows = table[part]
            scales[part] = np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-12) / 127
            words[part] = np.rint(rows / scales[part])
        tensors: dict[str, NDArray[Any]] = {
            "words": words,
            "word_scales": scales,
            "positions": get("embeddings.position_embeddings.weight")
            + get("embeddings.token_type_embeddings.weight")[0],
            "norm.weight": get("embeddings.LayerNorm.weight"),
            "norm.bias": get("embeddings.LayerNorm.bias"),
        }
        for layer in range(2 * DEPTH):
            for name, parts in _PARTS.items():
                for kind in ("weight", "bias"):
                    joined = np.concatenate([get(f"encoder.layer.{layer}.{part}.{kind}") for part in parts]).T
                    half = "lower" if layer < DEPTH else "upper"
                    tensors[f"{half}.{layer % DEPTH}.{name}.{kind}"] = np.ascontiguousarray(joined, np.float16)
    save_file(tensors, target)
