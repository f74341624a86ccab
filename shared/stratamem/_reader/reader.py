"""The trained model as a `Reader`. This is the only way into the package."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from stratamem._priority import yielding
from stratamem._reader import extraction, judge, structure, topics
from stratamem._reader.claims import VERSION, TrainedClaim, to_claim, with_payload
from stratamem._reader.model import Model
from stratamem._reader.wording import as_user
from stratamem._schemas.claims import NO_READER, Claim, ClaimBody, Section
from stratamem._schemas.errors import UnavailableError
from stratamem._schemas.fields import FactKind
from stratamem._schemas.reader import Attribute, Found, Overlap, TopicDescriptor, Utterance
from stratamem._text.terms import content_terms

_STATEMENT_CHARS = 400
_CHOSEN: dict[str, tuple[str, Section | None]] = {
    "constraint": ("rule", "constraints"),
    "preference": ("pref", "preferences"),
    "decision": ("decision", "work"),
    "event": ("event", None),
    "task": ("task", None),
    "finding": ("finding", None),
}
_ATTRIBUTES = {
    "allergic_to": "allergy",
    "has_condition": "condition",
    "follows_diet": "diet",
    "named": "name",
    "lives_in": "home",
    "works_as": "job",
    "works_at": "employer",
    "studies": "study",
    "has_pet": "has",
}
_SINGLE_VALUED = ("name", "home", "job", "employer")
_USUAL_NAMES = {"mom": "mother", "mum": "mother", "dad": "father", "grandma": "grandmother", "grandpa": "grandfather"}


class ModelFreeReader:
    """All that the reader can do without its model, which is enough to edit, forget and recall."""

    version = VERSION
    areas: Mapping[str, str] = topics.AREAS
    own_sentences = staticmethod(structure.own_sentences)
    merge_parts = staticmethod(extraction.best)
    scene_title = staticmethod(topics.scene_title)
    scene_summary = staticmethod(topics.scene_summary)

    def __init__(self, problem: str | None) -> None:
        self.problem = problem

    def extract(self, turns: Mapping[int, Utterance]) -> Found:
        if turns:
            raise UnavailableError(f"the reader's model is missing: {self.problem}")
        return []

    def parse_statement(self, text: str, *, kind: FactKind | None, speaker: str | None, at: datetime) -> Claim:
        kind = kind or "statement"
        return Claim(text=text, quote=text, kind=kind, speaker=speaker, said_at=at, valid_from=at, reader=NO_READER)

    def open(self, body: ClaimBody) -> Claim:
        return (TrainedClaim if body.get("reader") == VERSION else Claim).model_validate(body)

    def convert(self, claim: Claim) -> Claim:
        return self._own(claim)

    def shortlist(self, claim: Claim, others: Sequence[Claim]) -> Sequence[int]:
        return []

    def overlap(self, new: Claim, old: Claim) -> Overlap | None:
        return None

    def supersedes(self, later: Claim, earlier: Claim) -> str | None:
        return None

    def may_supersede(self, later: Claim, earlier: Claim) -> bool:
        return False

    def attribute(self, claim: Claim) -> Attribute | None:
        if claim.reader != VERSION:
            return None
        owner, own = claim.speaker or "user", self._own(claim)
        triple = next((each for each in reversed(claim.relations) if each.predicate in _ATTRIBUTES), None)
        if not triple:
            return Attribute(owner, own.label, tuple(content_terms(own.words)))
        subject = owner if triple.subject in (claim.speaker, "User", "用户") else f"{owner}/{triple.subject}"
        name, values = _ATTRIBUTES[triple.predicate], (" ".join(content_terms(triple.object)),)
        return Attribute(subject, name, values, tuple(content_terms(own.words)), single_valued=name in _SINGLE_VALUED)

    def entity_name(self, name: str) -> str:
        owner, _, role = name.rpartition("'s ")
        return f"{owner}'s {_USUAL_NAMES[role]}" if role in _USUAL_NAMES else name

    def themes(self, text: str) -> Mapping[str, float]:
        return {}

    def describe(self, claim: Claim) -> TopicDescriptor:
        return topics.describe(claim, self._own(claim).topics)

    def session_summary(self, claims: Sequence[Claim], said: Sequence[tuple[str | None, str]]) -> str:
        return topics.session_summary(claims, (self._own(claim).topics for claim in claims), said)

    def _own(self, claim: Claim) -> TrainedClaim:
        """Of another reader's claim, only the core."""
        if type(claim) is TrainedClaim:
            return claim
        return TrainedClaim.model_validate(dict(claim) if claim.reader == VERSION else vars(claim))


class TrainedReader(ModelFreeReader):
    def __init__(self, model: Model) -> None:
        super().__init__(None)
        self._model = model

    def extract(self, turns: Mapping[int, Utterance]) -> Found:
        return [(key, claim) for key in yielding(turns) for claim in extraction.extract(self._model, turns[key])]

    def parse_statement(self, text: str, *, kind: FactKind | None, speaker: str | None, at: datetime) -> Claim:
        words = as_user(text[:_STATEMENT_CHARS], speaker)
        if not (tagged := extraction.tag(self._model, words)):
            return Claim(text=text, quote=text, kind=kind or "statement", said_at=at, valid_from=at, reader=VERSION)
        claim = to_claim(self._model, tagged.whole(), speaker, at)
        chosen: dict[str, object] = {}
        if kind in _CHOSEN and kind != claim.kind:
            chosen["label"], chosen["section"] = _CHOSEN[kind]
        return claim.model_copy(update={"text": text, "quote": text, "kind": kind or claim.kind, **chosen})

    def shortlist(self, claim: Claim, others: Sequence[Claim]) -> Sequence[int]:
        return judge.shortlist(self._own(claim), list(map(self._own, others)))

    def overlap(self, new: Claim, old: Claim) -> Overlap | None:
        return judge.overlap(self._model, self._own(new), self._own(old))

    def supersedes(self, later: Claim, earlier: Claim) -> str | None:
        return judge.supersedes(self._model, self._own(later), self._own(earlier))

    def may_supersede(self, later: Claim, earlier: Claim) -> bool:
        return judge.chance_of_ending(self._model, self._own(later), self._own(earlier)) >= judge.LINK_FROM

    def themes(self, text: str) -> Mapping[str, float]:
        return topics.weights({name: chance for name, chance in self._model.topics(text).items() if chance >= 0.1})

    def _own(self, claim: Claim) -> TrainedClaim:
        """Of another reader's claim, the core, with a payload made from its text."""
        if (own := super()._own(claim)).key:
            return own
        label = "who" if claim.section == "identity" else _CHOSEN.get(claim.kind, ("fact", None))[0]
        return with_payload(self._model, claim, label, as_user(claim.text[:_STATEMENT_CHARS], claim.speaker))
