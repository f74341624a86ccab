"""Reads how a model wants to be run from the files that sentence-transformers saves beside it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stratamem._embedding.embedder import EmbeddingError, Prefixes

_POOLING, _SENTENCE, _PROMPTS = (
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
)
_TOKENIZER, _NETWORK = "tokenizer_config.json", "config.json"
CONFIG_FILES = (_POOLING, _SENTENCE, _PROMPTS, _TOKENIZER, _NETWORK)
_POOLINGS = {"mean": "mean", "mean_tokens": "mean", "cls": "cls", "cls_token": "cls", "lasttoken": "last"}
# No text that is embedded needs more, and a tokenizer with no limit gives a huge number for it.
_MAX_TOKENS = 2048
USUAL_TOKENS = 512


@dataclass(frozen=True, slots=True)
class ModelConfig:
    pooling: str | None
    """`mean`, `cls`, `last`, the file's own word for any other way, or None if the files do not say."""
    max_tokens: int
    prefixes: Prefixes


def read_config(paths: Mapping[str, Path]) -> ModelConfig:
    """From those of `CONFIG_FILES` that the model has."""
    found = {name: _read(paths[name]) if name in paths else {} for name in CONFIG_FILES}
    limits = [
        found[_SENTENCE].get("max_seq_length"),
        found[_TOKENIZER].get("model_max_length"),
        found[_NETWORK].get("max_position_embeddings"),
    ]
    known = [limit for limit in limits if isinstance(limit, int) and 0 < limit < 10**6]
    max_tokens = min(*known, _MAX_TOKENS) if known else USUAL_TOKENS
    return ModelConfig(_pooling(found[_POOLING]), max_tokens, prefixes_in(found[_PROMPTS].get("prompts") or {}))


def prefixes_in(prompts: Mapping[str, str]) -> Prefixes:
    return Prefixes(prompts.get("query") or "", prompts.get("document") or prompts.get("passage") or "")


def _pooling(config: Mapping[str, Any]) -> str | None:
    # Older files have a flag for each way, and newer ones name it.
    flagged = [key.removeprefix("pooling_mode_") for key, on in config.items() if "pooling_mode_" in key and on]
    named = config.get("pooling_mode") or flagged
    way = named if isinstance(named, str) else "+".join(named)
    return _POOLINGS.get(way, way) or None


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise EmbeddingError(f"{path} is not a JSON object") from error
