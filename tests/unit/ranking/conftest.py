from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import cache

import pytest

from stratamem._embedding.embedder import embed_document
from stratamem._embedding.onnx import load_embedder
from stratamem._index.documents import Document, Scope
from stratamem._index.local import LocalIndex
from stratamem._recall.ranking.query import Query, text_to_embed
from stratamem._recall.ranking.search import search
from stratamem._schemas.settings import EmbeddingSettings

NOW = datetime(2025, 6, 18, 12, tzinfo=UTC)


class Space:
    """An index that numbers and embeds what it is given."""

    def __init__(self, vectors_of):
        self.index = LocalIndex()
        self.documents = {}
        self._vectors_of = vectors_of
        self._positions = Counter()

    def add(self, text, layer="fact", kind="note", *, days_ago=40, embedded=True, **fields):
        key = len(self.documents) + 1
        at = int((NOW - timedelta(days_ago)).timestamp()) * 1_000_000
        self.documents[key] = Document(key, layer, kind, text, at, **fields)
        self.index.put([self.documents[key]])
        if embedded:
            self.index.put_vectors(key, self._vectors_of(text))
        return key

    def say(self, text, role="user", session="main", **fields):
        self._positions[session] += 1
        return self.add(
            text, "turn", "message", role=role, session=session, position=self._positions[session] - 1, **fields
        )

    def derive(self, text, turn, kind="statement", **fields):
        source = self.documents[turn]
        return self.add(text, "fact", kind, session=source.session, position=source.position, **fields)

    def fill(self, count, **fields):
        verbs, parts = ("Refactor", "Profile", "Document", "Simplify"), ("parser", "cache", "router", "loader", "queue")
        for n in range(count):
            text = f"{verbs[n % 4]} the {parts[n % 5]} function in module {n % 37}."
            self.say(text, ("user", "assistant")[n % 2], f"code{n // 30}", **fields)

    def query(self, text, strategy="hybrid"):
        vector = self._vectors_of(text_to_embed(text, self.index.speakers()))[0].astype("float32")
        return Query(text, NOW, vector, strategy)

    def search(self, text, strategy="hybrid", **scope):
        return search(self.index, self.query(text, strategy), Scope(**scope))

    def keys(self, text, strategy="hybrid", **scope):
        return [hit.key for hit in self.search(text, strategy, **scope)]


@pytest.fixture(scope="session")
def new_space():
    embedder = load_embedder(EmbeddingSettings())
    vectors_of = cache(lambda text: embed_document(embedder, text))
    return lambda: Space(vectors_of)


@pytest.fixture
def space(new_space):
    return new_space()
