"""Finds an ONNX model's files in a folder, in the Hugging Face cache, or on the hub."""

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from stratamem._embedding.embedder import EmbeddingError, one_line
from stratamem._embedding.model_config import CONFIG_FILES
from stratamem._schemas.settings import EmbeddingSettings

_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
# A large model keeps its tensors in a second file, with one of these endings.
_DATA_ENDINGS = ("_data", ".data")
_TOKENIZER = "tokenizer.json"
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)

_Lookup = Callable[[str], Path | None]


@dataclass(frozen=True, slots=True)
class ModelFiles:
    weights: Path
    tokenizer: Path
    data: list[Path]
    configs: dict[str, Path]


def find_model(model: str, onnx_file: str | None = None) -> ModelFiles:
    """The files of `model`: a folder, an ONNX file or a hub id. The network is used only when the cache lacks them."""
    names = [onnx_file] if onnx_file else _WEIGHTS
    try:
        path = Path(model).expanduser()
        if path.is_dir():
            return _in_folder(path, names)
        if path.is_file():
            # The hub's layout has the weights one folder below the rest.
            below = not (path.parent / _TOKENIZER).exists() and (path.absolute().parent.parent / _TOKENIZER).exists()
            folder = path.absolute().parent.parent if below else path.absolute().parent
            return _in_folder(folder, [str(path.absolute().relative_to(folder))])
        if not _HUB_ID.fullmatch(model) or model.endswith(".onnx"):
            raise EmbeddingError(f"the model {model} is neither a folder, a file nor a Hugging Face id (owner/name)")
        return _on_hub(model, names)
    except (OSError, ValueError, RuntimeError) as error:
        raise EmbeddingError(f"cannot read the model {model}: {one_line(error)}") from error


def _needed(names: Sequence[str]) -> str:
    return f"{_TOKENIZER} and {' or '.join(names)}"


def _collect(lookup: _Lookup, names: Sequence[str], *, bare: bool = False) -> ModelFiles | None:
    name, weights = next(((name, path) for name in names if (path := lookup(name))), ("", None))
    if not weights or not (tokenizer := lookup(_TOKENIZER)):
        return None
    if bare:
        return ModelFiles(weights, tokenizer, [], {})
    data = [path for ending in _DATA_ENDINGS if (path := lookup(name + ending))]
    return ModelFiles(weights, tokenizer, data, {name: path for name in CONFIG_FILES if (path := lookup(name))})


def _in_folder(folder: Path, names: Sequence[str]) -> ModelFiles:
    if files := _collect(lambda name: folder / name if (folder / name).is_file() else None, names):
        return files
    raise EmbeddingError(f"the model folder {folder} must hold {_needed(names)}")


def _on_hub(model: str, names: Sequence[str]) -> ModelFiles:
    from huggingface_hub import is_offline_mode, try_to_load_from_cache

    def cached(name: str) -> Path | None:
        path = try_to_load_from_cache(model, name)
        return Path(path) if isinstance(path, str) else None

    # The default model's other files say nothing that is not assumed without them.
    bare = model == EmbeddingSettings().model
    files = _collect(cached, names, bare=bare)
    # Weights with no configuration at all may have been fetched by themselves, and the rest may be on the hub.
    if files and (bare or files.configs or is_offline_mode()):
        return files
    advice = "set embedding.model to a folder that holds its files"
    if is_offline_mode():
        raise EmbeddingError(f"the model {model} is not in the cache and HF_HUB_OFFLINE is set; {advice}")
    try:
        files = _collect(_download(model, names, bare=bare).get, names, bare=bare)
    except Exception as error:  # The hub lets the errors of its HTTP and transfer libraries through.
        if not files:
            raise EmbeddingError(f"cannot download the model {model} ({one_line(error)}); {advice}") from error
    if not files:
        raise EmbeddingError(
            f"the model {model} has no ONNX weights: it must hold {_needed(names)}. "
            "Set embedding.onnx_file, or set embedding.provider to sentence-transformers"
        )
    return files


def _download(model: str, names: Sequence[str], *, bare: bool) -> dict[str, Path]:
    from huggingface_hub import hf_hub_download, list_repo_files

    # From the listing, since not every mirror of the hub tells a missing file from a failure.
    listed = {_TOKENIZER, *names} if bare else set(list_repo_files(model))
    weights = next((name for name in names if name in listed), None)
    if weights is None:
        return {}
    # The hub draws the progress bar, on stderr, and only on a terminal.
    sys.stderr.write(f"Downloading the embedding model {model}. This happens once.\n")
    # The weights come last, so that a cache that has them has everything.
    wanted = [*CONFIG_FILES, _TOKENIZER, *(weights + ending for ending in _DATA_ENDINGS), weights]
    return {name: Path(str(hf_hub_download(model, name))) for name in wanted if name in listed}
