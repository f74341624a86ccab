"""Fetches the encoder, converts it, checks its files and opens them."""

import hashlib
import os
import shutil
import sys
from pathlib import Path
from weakref import WeakValueDictionary

from filelock import FileLock

from stratamem._encoder.convert import convert
from stratamem._encoder.encoder import TOKENIZER, WEIGHTS, Encoder

HUB_ID = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_CHECKPOINT = "model.safetensors"
DIGESTS = {
    _CHECKPOINT: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    TOKENIZER: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
    WEIGHTS: "989d29c4a6f699554240c0185de5f798bec24dc4bb5706b479951cdc21e4c9c8",
}
_ADVICE = "run `stratamem model FOLDER` on a machine with a network, and set reader.model to that folder"
# By process, since a session of ONNX Runtime does not survive a fork.
_open: WeakValueDictionary[tuple[int, str], Encoder] = WeakValueDictionary()


class EncoderError(Exception):
    """The encoder's files cannot be had. The message is one line."""


def open_encoder(model: str, threads: int) -> Encoder:
    """All in a process who name one folder get one encoder, with the threads that the first asked for."""
    key = os.getpid(), model if model == HUB_ID else os.path.realpath(_folder(model))
    if encoder := _open.get(key):
        return encoder
    folder = find(model)
    try:
        return _open.setdefault(key, Encoder(folder, threads))
    except Exception as error:  # ONNX Runtime and SentencePiece raise types with no narrower common base.
        raise EncoderError(f"cannot load the encoder in {folder} ({_first_line(error)})") from error


def find(model: str) -> Path:
    """The folder with the checked files. `model` is such a folder, or the hub's id for a copy in the cache."""
    if model == HUB_ID:
        try:
            return prepare(cache_folder())
        except EncoderError as error:
            raise EncoderError(f"{error}; {_ADVICE}") from error
    folder = _folder(model)
    if bad := _unusable(folder):
        raise EncoderError(f"{folder / bad[0]} is missing or damaged; {_ADVICE}")
    return folder


def is_prepared(model: str) -> bool:
    """Whether it names a folder of `prepare`, sound or not."""
    return os.access(_folder(model) / WEIGHTS, os.F_OK)


def cache_folder() -> Path:
    from huggingface_hub.constants import HF_ASSETS_CACHE

    return Path(HF_ASSETS_CACHE, "stratamem", DIGESTS[WEIGHTS][:16])


def prepare(folder: Path) -> Path:
    """Put into `folder` what it lacks, or has only in a damaged form."""
    if not _unusable(folder):
        return folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "prepare.lock"):
            for name in _unusable(folder):
                part = folder / f"{name}.part"
                if name == WEIGHTS:
                    convert(_download(_CHECKPOINT), part)
                else:
                    shutil.copyfile(_download(name), part)
                if not _is_whole(part, name):
                    raise EncoderError(f"{part} was not written whole")
                part.chmod(0o644)
                part.replace(folder / name)
    except Exception as error:  # The hub lets the errors of its HTTP and transfer libraries through.
        raise EncoderError(f"cannot prepare {HUB_ID} in {folder} ({_first_line(error)})") from error
    return folder


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if name == _CHECKPOINT and not isinstance(try_to_load_from_cache(HUB_ID, name, revision=_REVISION), str):
        # The hub draws the progress bar, on stderr, and only on a terminal.
        sys.stderr.write(f"Fetching the model {HUB_ID} (470 MB). This happens once.\n")
    for again in (False, True):
        path = Path(str(hf_hub_download(HUB_ID, name, revision=_REVISION, force_download=again)))
        if _is_whole(path, name):
            return path
    raise EncoderError(f"{name} arrived damaged twice")


def _folder(model: str) -> Path:
    return Path(os.path.expanduser(model))  # noqa: PTH111 - Path.expanduser raises on an unknown user


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__


def _unusable(folder: Path) -> list[str]:
    return [name for name in (TOKENIZER, WEIGHTS) if not _is_whole(folder / name, name)]


def _is_whole(path: Path, name: str) -> bool:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == DIGESTS[name]
    except OSError:
        return False
