"""The rules as a `Reader`. This is the only way into the package."""

from collections.abc import Mapping, Sequence

from stratamem._language import compare, extract, gist, recap, repeats, themes, titles, voice
from stratamem._language.claims import RuleClaim
from stratamem._language.graph.roles import in_plain_words
from stratamem._priority import yielding
from stratamem._schemas.claims import FIRST_READER, Claim, ClaimBody
from stratamem._schemas.reader import Attribute, Found, Overlap, TopicDescriptor, Utterance


class RuleReader:
    version = problem = None
    areas: Mapping[str, str] = {name: theme.area.english for name, theme in themes.THEMES.items()}
    themes = staticmethod(themes.themes_in)
    scene_title = staticmethod(titles.title)
    scene_summary = staticmethod(titles.summary)
    session_summary = staticmethod(recap.session_summary)
    own_sentences = staticmethod(voice.own_sentences)
    merge_parts = staticmethod(extract.best)
    parse_statement = staticmethod(extract.parse_statement)
    entity_name = staticmethod(in_plain_words)

    def extract(self, turns: Mapping[int, Utterance]) -> Found:
        spoken = (key for key in yielding(turns) if not turns[key].assistant)
        return [(key, claim) for key in spoken for claim in extract.extract(turns[key])]

    def describe(self, claim: Claim) -> TopicDescriptor:
        return gist.gist_of(claim.text, claim.speaker)

    def shortlist(self, claim: Claim, others: Sequence[Claim]) -> Sequence[int]:
        return range(len(others))

    def may_supersede(self, later: Claim, earlier: Claim) -> bool:
        return False

    def open(self, body: ClaimBody) -> Claim:
        return (RuleClaim if body.get("reader", FIRST_READER) == FIRST_READER else Claim).model_validate(body)

    def convert(self, claim: Claim) -> Claim:
        return claim

    def overlap(self, new: Claim, old: Claim) -> Overlap | None:
        return repeats.overlap(_own(new), _own(old))

    def supersedes(self, later: Claim, earlier: Claim) -> str | None:
        return compare.supersedes(_own(later), _own(earlier))

    def attribute(self, claim: Claim) -> Attribute | None:
        if not (frame := _own(claim).frame):
            return None
        name = None if frame.slot == "text" else frame.slot
        single_valued, changed = frame.exclusive == "always", frame.mode == "change"
        return Attribute(frame.subject, name, frame.values, frame.detail, frame.negated, single_valued, changed)


def _own(claim: Claim) -> RuleClaim:
    """Of another reader's claim, only the core."""
    if type(claim) is RuleClaim:
        return claim
    return RuleClaim.model_validate(dict(claim) if claim.reader == FIRST_READER else vars(claim))
