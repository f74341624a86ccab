"""Mem0 as a peer: local, with no LLM and our embedder. It is never called hybrid unless its keyword search works."""

import os
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

from benchmarks.datasets import Conversation
from benchmarks.speed.ingest import USER, Sessions
from benchmarks.speed.report import Report
from stratamem import Message
from stratamem._embedding.embedder import Embedder

HYBRID, ON_FAISS = "Mem0 hybrid", "Mem0 on FAISS"
_STORES = {HYBRID: "qdrant", ON_FAISS: "faiss"}
_LIMIT = 10


def require_mem0() -> None:
    if missing := [name for name in ("mem0", "fastembed", "spacy") if find_spec(name) is None]:
        sys.exit(f'--mem0 needs {", ".join(missing)}. Install them with: pip install ".[benchmark]"')
    if find_spec("en_core_web_sm") is None:
        sys.exit("--mem0 needs spaCy's English model. Install it with: python -m spacy download en_core_web_sm")


class _SameEmbedder:
    def __init__(self, model: Embedder) -> None:
        self._model = model

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self.embed_batch([text])[0]

    def embed_batch(self, texts: Sequence[str], memory_action: str | None = None) -> list[list[float]]:
        rows: list[list[float]] = self._model.embed(texts).tolist()
        return rows


class Peer:
    """Mem0 with its defaults, on one store. `name` is `HYBRID` or `ON_FAISS`."""

    def __init__(self, name: str, folder: Path, model: Embedder, *, spacy_stop_words: bool) -> None:
        self.name = name
        folder.mkdir()
        # Both are read when Mem0 is imported.
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(folder))
        store = {"path": str(folder / "store"), "embedding_model_dims": model.dimensions}
        # Mem0 builds both clients, though it calls no LLM with `infer=False` and its embedder is replaced below.
        unused = {"provider": "openai", "config": {"api_key": "unused"}}
        self._memory: Any = import_module("mem0").Memory.from_config(
            {
                "vector_store": {"provider": _STORES[name], "config": store},
                "history_db_path": str(folder / "history.db"),
                "llm": unused,
                "embedder": unused,
            }
        )
        self._memory.embedding_model = _SameEmbedder(model)
        if name == HYBRID and spacy_stop_words:
            # The encoder is code. All that it downloads is a list of stop words.
            words = import_module("spacy.lang.en.stop_words").STOP_WORDS
            (folder / "english.txt").write_text("\n".join(sorted(words)), "utf-8")
            encoder = import_module("fastembed").SparseTextEmbedding("Qdrant/bm25", specific_model_path=str(folder))
            self._memory.vector_store._bm25_encoder = encoder
        if name == HYBRID and self._memory.vector_store._get_bm25_encoder() is None:
            sys.exit("Mem0 cannot load Qdrant/bm25, so it would not be hybrid. Try --mem0-spacy-stop-words.")
        if import_module("mem0.utils.spacy_models").get_nlp_full() is None:
            sys.exit("Mem0 cannot load en_core_web_sm, so it would have neither lemmas nor entities.")

    def add(self, messages: Sequence[Message]) -> list[str]:
        # Its search has no other way to know who spoke.
        said = [{"role": "user", "content": f"{m.name}: {m.content}" if m.name else m.content} for m in messages]
        return [result["id"] for result in self._memory.add(said, user_id=USER, infer=False)["results"]]

    def search(self, query: str, **options: object) -> list[dict[str, Any]]:
        results: list[dict[str, Any]] = self._memory.search(query, filters={"user_id": USER}, **options)["results"]
        return results

    def fill(self, messages: Sequence[Message], others: Sequence["Peer"]) -> None:
        """Give this store and the others' what `add` would, in one write each. Only the history table is left out."""
        main = import_module("mem0.memory.main")
        with (
            patch.object(self._memory.vector_store, "insert") as insert,
            patch.object(self._memory.db, "add_history"),
            patch.object(main, "lemmatize_for_bm25", cache(main.lemmatize_for_bm25)),
        ):
            self.add(messages)
        columns = {k: [call.kwargs[k][0] for call in insert.call_args_list] for k in ("vectors", "ids", "payloads")}
        for peer in (self, *others):
            peer._memory.vector_store.insert(**columns)

    def adds_a_second(self, sessions: Sessions) -> float:
        began = time.perf_counter()
        added = sum(len(self.add(messages)) for messages in sessions.values())
        return added / (time.perf_counter() - began)

    def show_parts(self, report: Report, queries: Sequence[str]) -> None:
        """Read from Mem0's own explanation of its scores. With `infer=False`, its adds link no entities."""
        explained = [[hit["score_details"] for hit in self.search(query, explain=True)] for query in queries]
        keyword, entity = (
            sum(any(hit[part] > 0 for hit in hits) for hits in explained) for part in ("bm25_score", "entity_boost")
        )
        named = sum(bool(import_module("mem0.utils.entity_extraction").extract_entities(query)) for query in queries)
        report.note(
            f"{self.name} (mem0ai {version('mem0ai')}, {_STORES[self.name]}), of {len(queries)} queries: keywords"
            f" scored in {keyword}; entities were found and looked up in {named}, and scored in {entity}."
        )
        if self.name == HYBRID and not keyword:
            sys.exit("FAILED: Mem0's keyword search found nothing, so it is not hybrid.")

    def evidence_recalls(self, conversation: Conversation) -> list[float]:
        """The store must be empty."""
        ids = dict(zip(self.add(conversation.messages), (m.id for m in conversation.messages), strict=True))
        return [
            len(question.evidence & {ids[hit["id"]] for hit in self.search(question.text, top_k=_LIMIT)})
            / len(question.evidence)
            for question in conversation.questions
        ]

    def close(self) -> None:
        self._memory.close()
        if self.name == HYBRID:
            self._memory.vector_store.client.close()


def show_evidence_recall(
    report: Report, conversations: Sequence[Conversation], folder: Path, model: Embedder, *, spacy_stop_words: bool
) -> None:
    """Scored as `benchmarks.recall` scores Stratamem: one store for each conversation."""
    recalls = []
    for number, conversation in enumerate(conversations):
        with closing(Peer(HYBRID, folder / f"evidence-{number}", model, spacy_stop_words=spacy_stop_words)) as peer:
            recalls += peer.evidence_recalls(conversation)
    report.section("Evidence on LoCoMo")
    report.figure("questions", len(recalls))
    report.figure(f"{HYBRID}, recall@{_LIMIT}", fmean(recalls) * 100, "%")
