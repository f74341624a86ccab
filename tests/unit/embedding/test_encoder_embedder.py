import zlib

import numpy as np
import pytest

from stratamem._embedding import encoder
from stratamem._encoder import files
from stratamem._encoder.encoder import WEIGHTS
from stratamem._schemas.settings import EmbeddingSettings, load_settings


class TinyEncoder:
    """A token is a character."""

    def __init__(self, _folder, _threads):
        self.seen = []

    def ids(self, text):
        return tuple(map(ord, text))

    def vector(self, ids):
        self.seen.append(ids)
        return np.eye(1, 384, zlib.crc32(bytes(ids)) % 384)[0]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / WEIGHTS).touch()
    monkeypatch.setattr(files, "Encoder", TinyEncoder)
    monkeypatch.setattr(files, "_unusable", lambda _folder: [])
    return str(tmp_path)


def test_the_hubs_id_embeds_with_the_very_encoder_that_the_reader_has_from_its_folder(folder):
    settings = load_settings({"embedding": {"model": files.HUB_ID, "max_tokens": 16}, "reader": {"model": folder}})
    readers = files.open_encoder(f"{folder}/", 2)
    rows = encoder.load_embedder(encoder.embedding_settings(settings)).embed(["a", "b" * 40])
    assert (readers.seen, rows.shape) == ([(97,), (98,) * 16], (2, 384))


def test_only_a_prepared_folder_or_the_bare_id_chooses_it(folder):
    chosen = [{"model": folder}, {"model": files.HUB_ID}]
    others = [{}, {"model": f"{folder}/other"}, {"model": files.HUB_ID, "onnx_file": "onnx/model.onnx"}]
    others += [{"model": files.HUB_ID, "provider": "sentence-transformers"}]
    assert [each for each in chosen + others if encoder.is_chosen(EmbeddingSettings(**each))] == chosen


def test_vectors_are_named_by_the_limit_that_cut_their_texts(folder):
    names = [encoder.load_embedder(EmbeddingSettings(model=folder, max_tokens=most)).name for most in (None, 128, 64)]
    assert names[0] == names[1] != names[2]
