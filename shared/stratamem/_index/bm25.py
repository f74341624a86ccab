"""BM25 in its two halves, so that a search server can be given the one that depends on the space."""

import numpy as np
from numpy.typing import NDArray

K1 = 1.2
B = 0.75
# In a space of three memories nothing is rare. Counting as if there were more keeps weights alike in all spaces.
_IMAGINED_DOCUMENTS = 20


def rarity(frequencies: NDArray[np.int64], count: int) -> NDArray[np.float32]:
    """The weight of terms that occur in `frequencies` of `count` documents: 1 for a term in one document or none."""
    total = count + _IMAGINED_DOCUMENTS + 1
    # A search server that refreshes in the middle of a recall counts the newest documents a second time.
    holders = np.clip(frequencies, 1, max(count, 1))
    weights: NDArray[np.float32] = (np.log(total / (holders + 0.5)) / np.log(total / 1.5)).astype(np.float32)
    return weights


def saturation(counts: NDArray[np.float32], lengths: NDArray[np.int32], mean_length: float) -> NDArray[np.float32]:
    """How much it says that a document of some length has a term `counts` times: 1 for once at the mean length."""
    damping = (K1 * (1 - B + B * lengths / max(mean_length, 1))).astype(np.float32)
    return counts * np.float32(K1 + 1) / (counts + damping)
