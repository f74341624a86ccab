import random
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from stratamem._index.documents import Document, Scope
from stratamem._index.local import LocalIndex
from stratamem._index.view import Probe
from stratamem._recall.ranking.query import Query
from stratamem._recall.ranking.search import search
from tests.support.pools import tabulate

WORDS = ["bee", "honey", "roof", "chess", "porto", "violin", "tea", "rain"]
NOW = datetime(2025, 6, 1, tzinfo=UTC)


def vectors_of(text):
    counts = np.array([[text.count(word) for word in WORDS]], np.float32)
    return counts / np.linalg.norm(counts)


def filled(documents):
    index = LocalIndex()
    index.put(documents)
    for document in documents:
        index.put_vectors(document.key, vectors_of(document.text))
    return index


def keys(index, **scope):
    return {hit.key for hit in search(index, Query("bee", NOW), Scope(**scope))}


@pytest.mark.parametrize("seed", range(4))
def test_an_index_that_was_changed_ranks_like_one_built_afresh(seed):
    chance = random.Random(seed)
    index, truth = LocalIndex(), {}
    for _ in range(500):
        key = chance.randrange(50)
        if chance.random() < 0.3:
            index.remove([key])
            truth.pop(key, None)
            continue
        text = " ".join(chance.choices(WORDS, k=chance.randint(1, 6)))
        layer = "fact" if key % 4 == 0 else "turn"
        truth[key] = Document(key, layer, "k", text, key, 0, f"p{key % 9}", "user", f"s{key // 10}", key % 10)
        index.put([truth[key]])
        index.put_vectors(key, vectors_of(text))
    fresh = filled(list(truth.values()))
    query = Query("bee honey", NOW, vectors_of("bee honey")[0])

    assert (len(index), index.speakers()) == (len(truth), fresh.speakers())
    scores = [{hit.key: hit.score for hit in search(each, query, Scope())} for each in (index, fresh)]
    assert scores[0]
    assert scores[0] == pytest.approx(scores[1], abs=1e-4)


def test_a_replaced_document_keeps_its_vectors_only_if_its_text_is_the_same():
    documents = [Document(key, "fact", "note", "bee", 0) for key in (1, 2, 3)]
    index = filled(documents)
    index.put([replace(documents[0], facets=("tag",)), replace(documents[1], text="tea"), replace(documents[2], key=4)])
    index.put_vectors(99, vectors_of("bee"))
    assert index.unembedded() == [4, 2]


def test_rewriting_one_document_does_not_grow_the_index():
    index, sizes = LocalIndex(), []
    for number in range(1000):
        index.put([Document(1, "scene", "topic", f"bee word{number}", 0)])
        index.put_vectors(1, vectors_of("bee"))
        sizes.append(index.nbytes)
    assert max(sizes[500:]) <= 1.5 * max(sizes[:100])


def test_a_scope_filters_by_layer_kind_facet_and_both_clocks():
    index = filled(
        [
            Document(1, "turn", "message", "bee", 10, facets=("a", "b")),
            Document(2, "fact", "event", "bee", 20, valid_from=5, valid_to=30, facets=("a",)),
            Document(3, "fact", "note", "bee", 30, facets=("a",)),
        ]
    )
    assert keys(index) == {1, 3}
    assert keys(index, layers=frozenset({"fact"})) == keys(index, kinds=frozenset({"note"})) == {3}
    assert keys(index, facets=("a", "b")) == keys(index, until=10) == {1}
    assert keys(index, facets=("c",)) == set()
    assert keys(index, since=11) == {3}
    assert (keys(index, as_of=7), keys(index, as_of=29), keys(index, as_of=30)) == ({2}, {1, 2}, {1, 3})


def test_a_pool_can_be_made_from_its_documents_alone():
    documents = [Document(n, "turn", "message", f"I saw {n} bees{', honey?' * n}", n, 0, "Ana") for n in range(4)]
    wanted = ["bee", "honey"]
    probe = Probe(Scope(frozenset({"turn"})), 10, wanted, np.ones(2, np.float32), 3, None)
    [pool] = filled(documents).gather([probe])
    rows, counts = tabulate(documents, wanted)
    assert np.array_equal(pool.rows, rows)
    assert np.array_equal(pool.counts, counts)
