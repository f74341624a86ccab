"""Needs the `sentence-transformers` extra, so it runs only when named: `pytest tests/pytorch`."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from stratamem import Memory
from stratamem._embedding.embedder import EmbeddingError
from stratamem._embedding.model import load_model
from stratamem._schemas.settings import EmbeddingSettings
from tests.support.paraphrases import (
    ACROSS,
    CHINESE,
    CHINESE_UNRELATED,
    ENGLISH,
    ENGLISH_UNRELATED,
    first_hits,
    remember,
)

MULTILINGUAL = {"model": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"}
E5 = {"model": "intfloat/e5-small-v2", "query_prefix": "query: ", "document_prefix": "passage: "}


def opened(folder, model):
    embedding = {"provider": "sentence-transformers", **model}
    return Memory(folder, settings={"embedding": embedding, "recall": {"deadline_seconds": 60}})


def loaded(model):
    return load_model(EmbeddingSettings(provider="sentence-transformers", **model))


@pytest.fixture(scope="module")
def multilingual(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("store"), MULTILINGUAL) as memory:
        remember(memory, CHINESE)
        remember(memory, ENGLISH, "ben")
        yield memory


def test_the_multilingual_model_finds_chinese_paraphrases(multilingual):
    assert first_hits(multilingual, CHINESE.values()) == list(CHINESE)


def test_the_multilingual_model_finds_across_languages(multilingual):
    assert first_hits(multilingual, ACROSS) == list(ACROSS.values())
    assert first_hits(multilingual, ["汽车轮胎", "养蜜蜂", "Кто украл телевизор?"], "ben") == [
        "My automobile needs new tyres.",
        "I keep three hives of bees on the roof.",
        "The burglar stole our television.",
    ]


def test_the_multilingual_model_finds_nothing_for_an_unrelated_query(multilingual):
    assert first_hits(multilingual, CHINESE_UNRELATED) == [None] * len(CHINESE_UNRELATED)


def test_e5_tells_related_from_unrelated_though_all_its_cosines_are_high(tmp_path):
    with opened(tmp_path, E5) as memory:
        remember(memory, ENGLISH)
        found = dict(zip(ENGLISH, first_hits(memory, ENGLISH.values()), strict=True))
        # It leans on shared words more than the default model does, so it misses the loosest paraphrases.
        assert all(hit in (text, None) for text, hit in found.items())
        assert sum(map(bool, found.values())) >= len(found) / 2
        questions = ["Do I keep any insects?", "What did the burglar take?", "Which subject do I teach?"]
        assert first_hits(memory, questions) == [list(ENGLISH)[number] for number in (1, 7, 3)]
        assert first_hits(memory, ENGLISH_UNRELATED) == [None] * len(ENGLISH_UNRELATED)


def test_a_model_has_one_name_and_the_same_vectors_in_any_thread():
    first, second = loaded(E5), loaded(E5)
    assert (first.name, first.scripts) == (second.name, {"latin"})
    assert loaded({**E5, "max_tokens": 64}).name != first.name
    texts = ["I keep bees.", "", "我对虾过敏", "<|endoftext|> \0 \ud800", "word " * 5000]
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: second.embed([text])[0], texts))
    assert np.allclose(alone, first.embed(texts), atol=1e-4)


def test_a_folder_without_a_model_is_an_embedding_error(tmp_path):
    with pytest.raises(EmbeddingError, match="cannot load"):
        loaded({"model": str(tmp_path)})
