from concurrent.futures import ThreadPoolExecutor

import huggingface_hub
import numpy as np
import pytest

from stratamem._embedding.embedder import EmbeddingError, embed_document
from stratamem._embedding.model_files import find_model
from stratamem._embedding.onnx import load_embedder
from stratamem._schemas.settings import EmbeddingSettings

TEXTS = ["I keep bees.", "", "我对虾过敏", "<|endoftext|> \0 \ud800", "word " * 5000]


@pytest.fixture(scope="module")
def embedder():
    return load_embedder(EmbeddingSettings())


@pytest.fixture
def folder(embedder, tmp_path):
    files = find_model(EmbeddingSettings().model)
    (tmp_path / "model.onnx").write_bytes(files.weights.read_bytes())
    (tmp_path / "tokenizer.json").write_bytes(files.tokenizer.read_bytes())
    return tmp_path


def refuse(*_, **__):
    raise OSError("no route\nto the hub")


def test_any_text_gets_a_unit_vector(embedder):
    assert np.allclose(np.linalg.norm(embedder.embed(TEXTS), axis=1), 1, atol=1e-5)
    assert embedder.embed([]).shape == (0, embedder.dimensions)


def test_a_vector_depends_on_neither_its_batch_nor_its_thread(embedder):
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: embedder.embed([text])[0], TEXTS))
    assert np.array_equal(alone, embedder.embed(TEXTS))


def test_a_document_has_one_vector_for_the_whole_and_one_for_each_of_several_passages(embedder):
    assert len(embed_document(embedder, "I keep bees.")) == len(embed_document(embedder, " ")) == 1
    vectors = embed_document(embedder, "I keep three hives of bees on the roof. My sister sells the honey in town.")
    assert (len(vectors), vectors.dtype) == (3, np.float16)


def test_the_same_weights_in_a_folder_have_the_same_name(embedder, folder):
    assert load_embedder(EmbeddingSettings(model=str(folder))).name == embedder.name


def test_a_cached_model_needs_no_network(embedder, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    assert load_embedder(EmbeddingSettings()).name == embedder.name


def test_a_failed_download_says_what_to_do_in_one_line(monkeypatch):
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    monkeypatch.setattr(huggingface_hub, "list_repo_files", refuse)
    with pytest.raises(EmbeddingError, match=r"^[^\n]*set embedding\.model to a folder[^\n]*$"):
        load_embedder(EmbeddingSettings(model="nobody/nothing"))


@pytest.mark.parametrize("name", ["model.onnx", "tokenizer.json"])
def test_a_damaged_or_missing_file_is_an_embedding_error(folder, name):
    (folder / name).write_text("damaged")
    with pytest.raises(EmbeddingError, match="cannot load"):
        load_embedder(EmbeddingSettings(model=str(folder)))
    (folder / name).unlink()
    with pytest.raises(EmbeddingError, match="must hold"):
        load_embedder(EmbeddingSettings(model=str(folder)))


def test_a_folder_that_does_not_exist_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(EmbeddingError, match="neither a folder"):
        load_embedder(EmbeddingSettings(model=str(tmp_path / "missing")))
