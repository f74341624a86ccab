import numpy as np
import pytest

from stratamem._index.vectors import VectorStore

ROUNDING = 0.01


def unit(random, count):
    vectors = random.normal(size=(count, 16)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize("seed", range(5))
def test_after_any_changes_it_agrees_with_brute_force(seed):
    random = np.random.default_rng(seed)
    store, truth = VectorStore(), {}
    for id_ in random.integers(60, size=400).tolist():
        if random.random() < 0.3:
            store.remove(id_)
            truth.pop(id_, None)
        else:
            truth[id_] = unit(random, random.integers(1, 6)).astype(np.float16)
            store.put(id_, truth[id_])
    query = unit(random, 1)[0]
    cosines = {id_: vectors.astype(np.float32) @ query for id_, vectors in truth.items()}

    even = sorted((id_ for id_ in truth if id_ % 2 == 0), key=lambda id_: -cosines[id_].max())
    found = store.nearest(query, 7, store.ids % 2 == 0).tolist()
    assert len(set(found) & set(even)) == 7
    assert np.allclose(*([cosines[id_].max() for id_ in ids] for ids in (found, even[:7])), atol=ROUNDING)
    close = store.similarities(query, np.array([*truth, 999]))
    assert np.allclose(close.best[:-1], [each.max() for each in cosines.values()], atol=ROUNDING)
    for each, passage in zip(cosines.values(), close.passage, strict=False):
        assert each[1 + passage] > each[1:].max() - ROUNDING if len(each) > 1 else passage == 0
    assert close.passage[-1] == -1
    assert np.isnan(close.best[-1])


def test_one_long_document_does_not_crowd_out_the_others():
    random = np.random.default_rng(0)
    store, query = VectorStore(), unit(random, 1)
    store.put(0, query.repeat(500, axis=0))
    for id_ in range(1, 200):
        store.put(id_, unit(random, 1))
    assert len(set(store.nearest(query[0], 10, store.ids >= 0))) == 10


def test_it_can_be_emptied_and_filled_again():
    store, vectors = VectorStore(), unit(np.random.default_rng(0), 1)
    store.put(1, vectors)
    store.remove(1)
    assert not len(store.nearest(vectors[0], 3, store.ids >= 0))
    store.put(2, vectors)
    assert store.nearest(vectors[0], 3, store.ids >= 0).tolist() == [2]


def test_vectors_of_another_width_are_refused():
    store = VectorStore()
    store.put(1, np.ones((1, 4)))
    with pytest.raises(ValueError, match="width 4"):
        store.put(2, np.ones((1, 8)))


def test_a_vector_with_one_large_component_keeps_its_cosine():
    store, spike = VectorStore(), np.eye(1, 384, dtype=np.float32)
    store.put(0, spike)
    assert store.similarities(spike[0], np.array([0])).best[0] == pytest.approx(1)
