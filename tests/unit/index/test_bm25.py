import numpy as np

from stratamem._index.bm25 import rarity


def test_a_term_that_was_counted_twice_weighs_as_one_in_every_document():
    everywhere, twice = rarity(np.array([300, 600]), 300)
    assert twice == everywhere > 0
