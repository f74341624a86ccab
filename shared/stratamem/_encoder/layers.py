"""Runs six transformer layers on ONNX Runtime, with 8-bit weights."""

import os
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
Tensors = Mapping[str, NDArray[Any]]

DEPTH, WIDTH, HEADS = 6, 384, 12
NORM_EPSILON = 1e-12
LINEARS = {"qkv": (WIDTH, 3 * WIDTH), "attention": (WIDTH, WIDTH), "up": (WIDTH, 4 * WIDTH), "down": (4 * WIDTH, WIDTH)}
# Without VNNI, x86 adds two products in 16 bits, which weights over the whole 8-bit range would overflow.
_MAX_WEIGHT = 64


class Layers:
    def __init__(self, weights: Tensors, threads: int, adapter: Tensors | None = None) -> None:
        """An adapter has, under the same names, low-rank factors `.a` and `.b` for matrices, and other values whole."""
        onnxruntime, options = runtime(threads)
        self._values = {}
        for name, stored in weights.items():
            values = (adapter or {}).get(name, stored).astype(np.float32)
            if values.ndim == 2:
                if adapter:
                    values += adapter[f"{name}.a"].astype(np.float32) @ adapter[f"{name}.b"].astype(np.float32)
                scale = np.maximum(values.max(axis=0), -values.min(axis=0)) / _MAX_WEIGHT
                values /= scale
                values = np.rint(values, out=values).astype(np.int8)
                self._values[name.removesuffix("weight") + "scale"] = onnxruntime.OrtValue.ortvalue_from_numpy(scale)
            self._values[name] = onnxruntime.OrtValue.ortvalue_from_numpy(values)
        options.add_external_initializers(list(self._values), list(self._values.values()))
        graph = files("stratamem._encoder").joinpath("layers.onnx").read_bytes()
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def __call__(self, states: Array) -> Array:
        """One text at a time: activations are scaled by the batch, so in one a result would depend on its company."""
        made: Array = self._session.run(None, {"states": states[None]})[0][0]
        return made


def runtime(threads: int) -> tuple[Any, Any]:
    """ONNX Runtime, imported only by a process that needs it, and the options for a session."""
    # Its telemetry has a thread, for which the child of a fork would wait for ever as it exits.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.inter_op.allow_spinning", "0")
    return onnxruntime, options
