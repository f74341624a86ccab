import json
import sys
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
from pydantic import ValidationError

from stratamem._embedding.embedder import EmbeddingError, Prefixes, embed_document, embed_documents
from stratamem._embedding.model import load_model
from stratamem._embedding.model_files import find_model
from stratamem._embedding.onnx import load_embedder
from stratamem._schemas.settings import EmbeddingSettings

TEXTS = ["I keep bees.", "", "I keep three hives of bees on the roof. My sister sells the honey in town."]


@pytest.fixture(scope="module")
def default():
    return load_embedder(EmbeddingSettings())


@pytest.fixture
def folder(default, tmp_path):
    files = find_model(EmbeddingSettings().model)
    for name in ("onnx", "1_Pooling"):
        (tmp_path / name).mkdir()
    (tmp_path / "onnx/model.onnx").write_bytes(files.weights.read_bytes())
    (tmp_path / "tokenizer.json").write_bytes(files.tokenizer.read_bytes())
    return tmp_path


def load(model, **settings):
    return load_embedder(EmbeddingSettings(model=str(model), **settings))


def test_the_default_model_keeps_the_name_and_the_vectors_that_stores_hold(default):
    model = load_model(EmbeddingSettings())
    assert (model.name, model.scripts) == ("onnx-afdb6f1a0e45b715", {"latin"})
    assert np.array_equal(model.embed(TEXTS), default.embed(TEXTS))
    assert np.array_equal(model.embed_query(TEXTS[0]), default.embed(TEXTS)[0])


def test_memories_embedded_together_get_the_vectors_that_they_would_alone(default):
    together = embed_documents(default.embed, dict(enumerate(TEXTS)))
    assert all(np.array_equal(together[key], embed_document(default, text)) for key, text in enumerate(TEXTS))


def test_a_model_may_be_named_by_its_file(default, folder):
    file = (folder / "onnx/model.onnx").rename(folder / "onnx/mine.onnx")
    assert load(file).name == load(folder, onnx_file="onnx/mine.onnx").name == default.name
    assert load(file.rename(folder / "mine.onnx")).name == default.name


@pytest.mark.parametrize(
    ("name", "config", "setting"),
    [
        (
            "1_Pooling/config.json",
            {"pooling_mode_cls_token": True, "pooling_mode_max_tokens": False},
            {"pooling": "cls"},
        ),
        ("1_Pooling/config.json", {"pooling_mode": "lasttoken"}, {"pooling": "last"}),
        ("sentence_bert_config.json", {"max_seq_length": 16}, {"max_tokens": 16}),
        ("tokenizer_config.json", {"model_max_length": 16}, {"max_tokens": 16}),
    ],
)
def test_the_models_own_files_change_its_vectors_and_name_as_a_setting_would(default, folder, name, config, setting):
    by_setting = load(folder, **setting)
    (folder / name).write_text(json.dumps(config))
    by_file = load(folder)
    assert by_file.name == by_setting.name != default.name
    assert np.array_equal(by_file.embed(TEXTS), by_setting.embed(TEXTS))
    assert not np.allclose(by_file.embed(TEXTS), default.embed(TEXTS), atol=0.01)
    assert load(folder, pooling="mean", max_tokens=512).name == default.name


def test_another_tokenizer_is_another_model(default, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokenizer["normalizer"]["lowercase"] = False
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    assert load(folder).name != default.name


def test_prefixes_come_from_the_models_files_unless_they_are_set(default, folder):
    (folder / "config_sentence_transformers.json").write_text('{"prompts": {"query": "q: ", "passage": "p: "}}')
    assert load(folder).prefixes == Prefixes("q: ", "p: ")
    assert load_model(EmbeddingSettings(model=str(folder))).name != default.name
    assert load_model(EmbeddingSettings(model=str(folder), query_prefix="", document_prefix="")).name == default.name


@pytest.mark.parametrize(
    ("text", "problem"), [("[1", "not a JSON object"), ('{"pooling_mode": "max"}', "pooling, max")]
)
def test_a_pooling_file_that_cannot_be_followed_is_an_error(folder, text, problem):
    (folder / "1_Pooling/config.json").write_text(text)
    with pytest.raises(EmbeddingError, match=problem):
        load(folder)


def test_a_model_on_the_hub_comes_with_its_own_files(folder, monkeypatch):
    by_setting = load(folder, pooling="cls")
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda _, name: folder / name)
    listing = [str(path.relative_to(folder)) for path in folder.rglob("*.*")]
    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda _: listing)
    assert load("somebody/something").name == by_setting.name
    with pytest.raises(EmbeddingError, match="no ONNX weights"):
        load("somebody/something", onnx_file="other.onnx")


def test_without_the_extra_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(EmbeddingError, match=r"pip install \S+\[sentence-transformers\]"):
        load_model(EmbeddingSettings(provider="sentence-transformers", model="intfloat/e5-small-v2"))


def test_the_locked_versions_have_no_pytorch():
    assert "torch" not in (Path(__file__).parents[3] / "requirements.lock").read_text()


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"provider": "openai", "model": "m"}, "needs base_url"),
        ({"provider": "openai", "base_url": "http://127.0.0.1/v1"}, "needs model"),
        ({"base_url": "http://127.0.0.1/v1"}, "for the provider openai"),
        ({"provider": "sentence-transformers", "model": "m", "pooling": "cls"}, "for the provider onnx"),
    ],
)
def test_settings_that_do_not_fit_the_provider_are_refused(settings, problem):
    with pytest.raises(ValidationError, match=problem):
        EmbeddingSettings(**settings)
