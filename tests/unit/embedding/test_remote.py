import math
import threading
import traceback
from contextlib import ExitStack, closing

import numpy as np
import pytest

from stratamem._embedding.embedder import EmbeddingError
from stratamem._embedding.model import load_model
from stratamem._embedding.remote import load_embedder
from stratamem._schemas.settings import EmbeddingSettings
from tests.support.embedding_server import ScriptedEmbeddings, vector_of

TEXTS = [f"I keep {number} bees." for number in range(7)]


@pytest.fixture
def server():
    with ScriptedEmbeddings() as running:
        yield running


@pytest.fixture
def connect(server):
    with ExitStack() as stack:

        def connected(load=load_embedder, **settings):
            embedder = stack.enter_context(closing(load(EmbeddingSettings(**server.settings(**settings)))))
            server.requests.clear()
            return embedder

        yield connected


def right(rows, texts):
    return np.allclose(rows, [vector_of(text) for text in texts], atol=1e-6)


def test_texts_go_in_batches_and_come_back_in_order_at_unit_length(server, connect):
    server.model = lambda text: vector_of(text) * 7
    server.garble = lambda items: {"data": items[::-1]}
    assert right(connect(batch_size=4).embed(TEXTS), TEXTS)
    assert [len(request["input"]) for request in server.requests] == [4, 4, 2]


def test_no_texts_make_no_request(server, connect):
    assert (connect(load_model).embed([]).shape, server.requests) == ((0, 384), [])


@pytest.mark.parametrize(
    "garble",
    [
        lambda items: {"data": items[1:]},
        lambda items: {"data": items * 2},
        lambda items: {"data": [{**item, "index": 0} for item in items]},
        lambda items: {"data": [{"index": 0, "embedding": [1.0]}, *items[1:]]},
        lambda items: {"data": [{**item, "embedding": item["embedding"][:9]} for item in items]},
        *(
            lambda items, row=row: {"data": [{"index": 0, "embedding": row}, *items[1:]]}
            for row in ([math.nan] * 384, [1e99] * 384, [0] * 384, [None] * 384, "quillfern", None)
        ),
        lambda items: {"data": None},
        lambda items: items,
        lambda items: b"<html>quillfern",
        lambda items: b"",
    ],
)
def test_an_unusable_answer_is_an_embedding_error(server, connect, garble):
    embedder = connect()
    server.garble = garble
    with pytest.raises(EmbeddingError, match="the embedding server failed") as raised:
        embedder.embed_now(TEXTS)
    assert "quillfern" not in str(raised.value)


@pytest.mark.parametrize("status", [400, 401, 404, 429, 500, 503])
def test_an_error_holds_neither_the_text_nor_the_key(server, connect, status):
    word, key = "quillfern", "sk-secret"
    embedder = connect(api_key=key)
    assert server.headers["Authorization"] == f"Bearer {key}"
    server.fault = lambda _: status
    with pytest.raises(EmbeddingError, match=str(status)) as raised:
        embedder.embed_now([word])
    shown = "".join(traceback.format_exception(raised.value))
    assert (word in shown, key in shown) == (False, False)


@pytest.mark.parametrize("refusal", [503, (429, {"Retry-After": "0.05"})])
def test_the_background_tries_again_and_a_recall_does_not(server, connect, refusal):
    embedder = connect()
    server.fault = lambda _: refusal if len(server.requests) != 2 else None
    assert right(embedder.embed(TEXTS), TEXTS)
    with pytest.raises(EmbeddingError):
        embedder.embed_now(TEXTS)
    assert len(server.requests) == 3


def test_a_hung_server_is_left_alone_until_a_recall_finds_it_working(server, connect):
    embedder, released = connect(timeout_seconds=0.5), threading.Event()
    server.fault = lambda _: released.wait() and None
    for _ in range(5):
        with pytest.raises(EmbeddingError, match="did not answer"):
            embedder.embed(TEXTS)
    assert len(server.requests) <= 3
    released.set()
    embedder.embed_now(TEXTS)
    assert right(embedder.embed(TEXTS), TEXTS)


@pytest.mark.parametrize("status", [400, 413, 500])
def test_a_text_that_is_too_long_is_cut_and_its_batch_is_not(server, connect, status):
    embedder, long = connect(), "honey " * 30 + "jar"
    server.fault = lambda texts: status if max(map(len, texts)) > 100 else None
    assert right(embedder.embed_now([*TEXTS, long]), [*TEXTS, long[:91]])


def test_a_text_that_is_always_refused_costs_only_its_own_vector(server, connect):
    model = connect(load_model)
    server.fault = lambda texts: 400 if any("quillfern" in text for text in texts) else None
    assert np.linalg.norm(model.embed(["quillfern " * 9, *TEXTS]), axis=1).round(3).tolist() == [0] + [1] * 7


def test_a_server_that_refuses_every_batch_is_not_taken_for_a_model(server, connect):
    server.fault = lambda texts: 400 if len(texts) > 1 else None
    with pytest.raises(EmbeddingError, match="no vector"):
        connect(load_model, batch_size=2, max_tokens=16)


def test_only_texts_that_a_server_can_take_are_sent(server, connect):
    connect().embed(["", " ", "\0 \ud800", "虾" * 5000])
    assert all(0 < len(text.strip()) <= 512 and text.encode() for text in server.requests[0]["input"])


def test_dimensions_are_asked_for_and_checked(server, connect):
    assert connect(dimensions=64).embed(TEXTS).shape == (7, 64)
    with pytest.raises(EmbeddingError, match="gave 384 dimensions"):
        connect(dimensions=512)


def test_another_model_behind_the_same_name_is_noticed(server, connect):
    embedder = connect()
    server.model = lambda text: vector_of(text)[::-1]
    with pytest.raises(EmbeddingError, match="another model"):
        embedder.embed_now(TEXTS)


def test_each_side_gets_its_own_prefix(server, connect):
    model = connect(load_model, query_prefix="query: ", document_prefix="passage: ")
    model.embed(["bees"])
    model.embed_query("bees")
    assert [request["input"][0] for request in server.requests] == ["passage: bees", "query: bees"]


def test_the_name_changes_with_the_vectors_and_with_nothing_else(server, connect):
    server.model = lambda _: np.ones(8)
    changes = [{"model": "b"}, {"dimensions": 4}, {"revision": 2}, {"document_prefix": "x"}, {"max_tokens": 99}, {}]
    names = [connect(load_model, **change).name for change in changes]
    assert len(set(names)) == len(changes)
    assert connect(load_model, api_key="k", batch_size=99, timeout_seconds=99).name == names[-1]
