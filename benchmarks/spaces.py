"""Builds an index straight from a conversation, for the commands that look inside the ranker."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from benchmarks.datasets import Conversation
from stratamem._embedding.embedder import Embedder, embed_document
from stratamem._index.documents import Document, Scope
from stratamem._index.local import LocalIndex
from stratamem._language.extract import extract
from stratamem._recall.ranking.query import Query, text_to_embed
from stratamem._schemas.reader import Utterance
from stratamem._text.terms import entity_key

TURNS = Scope(layers=frozenset({"turn"}))
# Long after every conversation, as it is for a caller who passes no `now`.
NOW = datetime(2030, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Indexed:
    conversation: Conversation
    index: LocalIndex
    embedder: Embedder
    message_ids: list[str]
    """By key."""

    def query(self, text: str) -> Query:
        return Query(text, NOW, self.embedder.embed([text_to_embed(text, self.index.speakers())])[0])


def index_turns(conversation: Conversation, embedder: Embedder) -> Indexed:
    """The conversation's turns with their vectors, and of its facts only what leads from an entity to a turn."""
    index = LocalIndex()
    ids: list[str] = []
    facts: list[Document] = []
    for session, messages in conversation.sessions.items():
        for position, message in enumerate(messages):
            at = int((message.at or NOW).timestamp()) * 1_000_000
            key, text = len(ids), message.content
            turn = Document(key, "turn", "message", text, at, 0, message.name, message.role, session, position)
            index.put([turn])
            index.put_vectors(key, embed_document(embedder, text))
            ids.append(str(message.id))
            before = messages[position - 1].content if position else None
            for claim in (
                extract(Utterance(text, message.at or NOW, message.name, before)) if message.role == "user" else ()
            ):
                names = {entity_key(name) for entity in claim.entities for name in (entity.name, *entity.aliases)}
                entities = tuple(names - {entity_key(message.name or "user")})
                facts.append(replace(turn, layer="fact", kind=claim.kind, text=claim.text, entities=entities))
    index.put([replace(fact, key=key) for key, fact in enumerate(facts, len(ids))])
    return Indexed(conversation, index, embedder, ids)
