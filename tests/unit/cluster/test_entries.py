import zlib

import numpy as np

from stratamem._cluster.forward_index import ANALYSIS, Table, Tokens, entry_of
from stratamem._index.documents import Scope
from stratamem._index.features import analyse
from stratamem._store.documents import document_of
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader
from tests.support.pools import tabulate

TEXTS = ["I ran 10 km yesterday with Mara, didn't I?", "ERR_4012 in v2.3.1: bees, bees, bees", "我的猫叫汤圆。", "🐝"]
RECORDS = [
    Record(key=key, id="", layer="turn", kind="message", text=text, at=10**15, facets=["even"] * (key % 2 == 0))
    for key, text in enumerate(TEXTS, 1)
]


def tokens(space_id):
    return Tokens(SpaceReader(None, b"secret", space_id, 0, 0))


def test_entries_give_the_ranker_what_the_documents_would():
    wanted = ["bee", "absent", "猫", "mara", "🐝"]
    table = Table([entry_of(record, tokens(1)) for record in RECORDS], tokens(1))
    rows, counts = tabulate([document_of(record) for record in RECORDS], wanted)
    assert np.array_equal(table.rows, rows)
    assert table.counts(wanted).tolist() == counts.tolist()
    assert counts.sum() == 6
    assert table.admitted(Scope(facets=("even",))).tolist() == [False, True, False, True]


def test_one_word_has_another_token_in_each_space_and_role():
    assert (
        len({*tokens(1).terms(["a"]), *tokens(2).terms(["a"]), *tokens(1).facets(["a"]), *tokens(1).entities(["a"])})
        == 4
    )


def test_the_analysis_has_not_changed_without_its_version():
    analysed = [analyse(document_of(record)) for record in RECORDS]
    plain = [
        (row[:-1], [round(float(trait), 4) for trait in row[-1]], sorted(counts.items())) for row, counts in analysed
    ]
    assert (ANALYSIS, zlib.crc32(ascii(plain).encode())) == (2, 2055449374), "raise ANALYSIS, and record both here"
