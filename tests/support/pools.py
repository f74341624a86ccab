import numpy as np

from stratamem._index.features import ROW, analyse


def tabulate(documents, wanted):
    """The `rows` and `counts` of a pool, worked out the plain way."""
    analysed = [analyse(document) for document in documents]
    counts = np.array([[found[term] for term in wanted] for _, found in analysed], np.float32)
    return np.array([row for row, _ in analysed], ROW), counts.reshape(len(documents), len(wanted))
