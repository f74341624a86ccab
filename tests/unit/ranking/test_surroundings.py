import random

import numpy as np
import pytest

from stratamem._index.documents import Document
from stratamem._recall.ranking.neighbours import Neighbours
from tests.support.pools import tabulate


@pytest.mark.parametrize("seed", range(10))
def test_a_neighbour_is_the_turn_so_many_places_on_in_the_same_session(seed):
    chance = random.Random(seed)
    every = [(session, position) for session in "abc" for position in range(12)] + [(None, None)] * 6
    spots = chance.sample(every, chance.randint(1, 30))
    turns = [Document(key, "turn", "message", "hi", 0, session=s, position=p) for key, (s, p) in enumerate(spots, 1)]
    keys = {spot: key for key, spot in enumerate(spots, 1)}
    around = Neighbours(tabulate(turns, [])[0])
    for step in (-2, -1, 1, 2):
        expected = [keys.get((session, position + step), 0) if session else 0 for session, position in spots]
        assert around.of(step, np.arange(1, len(spots) + 1)).tolist() == expected
