"""Names and sums up scenes and sessions, from their claims' topics and entities. Pure."""

import tomllib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import count

from stratamem._reader.recap import recap
from stratamem._reader.wording import in_chinese, name_of
from stratamem._schemas.claims import Claim
from stratamem._schemas.reader import CLEAR, DescribedFact, TopicDescriptor
from stratamem._text.terms import content_terms

_TOPICS: dict[str, list[str]] = tomllib.loads(files("stratamem._reader").joinpath("topics.toml").read_text("utf-8"))
AREAS = {name: area for name, (_, _, area) in _TOPICS.items()}
_CLEAR_CHANCE = 0.35
_MAX_NAMED = 4
_MAX_SESSION_TOPICS = 3


def weights(chances: Mapping[str, float]) -> dict[str, float]:
    """On the engine's scale."""
    return {name: round(min(chance * CLEAR / _CLEAR_CHANCE, 1.2), 2) for name, chance in chances.items()}


def describe(claim: Claim, chances: Mapping[str, float]) -> TopicDescriptor:
    owner = name_of(claim.speaker, claim.text, assistant=claim.by_assistant)
    things = [entity for entity in claim.entities if not entity.name.startswith(owner)]
    unsaid = {*content_terms(owner), *content_terms("said replied 说 回应")}
    return TopicDescriptor(
        themes=weights(chances),
        phrases=[entity.name for entity in things],
        terms=[term for term in dict.fromkeys(content_terms(claim.text)) if term not in unsaid and term[0].isalpha()],
        places=[entity.name for entity in things if entity.type == "place" and "travel" in chances],
    )


def scene_title(lines: Sequence[DescribedFact], previous: str, taken: Collection[str], group: bool) -> str:
    options = list(dict.fromkeys(_titles(lines, group)))
    # A title stays for as long as it is among the best, so that it does not change with every fact.
    free = (title for title in (*(title for title in options[:3] if title == previous), *options) if title not in taken)
    return next(free, None) or next(title for number in count(2) if (title := f"{options[0]} {number}") not in taken)


def _titles(lines: Sequence[DescribedFact], group: bool) -> Iterator[str]:
    chinese = _is_chinese(line["text"] for line in lines)
    topics = _leading((line["gist"]["themes"] for line in lines), chinese) or [("Other", "其他")[chinese]]
    speakers = {line["speaker"] for line in lines}
    whose = f" ({speaker})" if group and len(speakers) == 1 and (speaker := speakers.pop()) else ""
    colon, comma = ("：", "、") if chinese else (": ", ", ")
    things = _things(lines)
    # A name belongs in the title only if the scene is largely about it.
    main = [name for name, facts in things if 3 * facts >= len(lines)][:2]
    if main:
        yield f"{topics[0]}{colon}{comma.join(main)}{whose}"
    yield topics[0] + whose
    yield from (f"{topics[0]}{colon}{name}{whose}" for name, _ in things)
    yield from (f"{topics[0]}{comma}{topic.lower()}{whose}" for topic in topics[1:])


def scene_summary(lines: Sequence[DescribedFact], first_day: str, last_day: str) -> str:
    chinese = _is_chinese(line["text"] for line in lines)
    named = [name for name, _ in _things(lines)[:_MAX_NAMED]]
    if chinese:
        days = first_day if first_day == last_day else f"{first_day}至{last_day}"
        return f"{days}提到{'、'.join(named) or '此事'}。"
    days = f"on {first_day}" if first_day == last_day else f"between {first_day} and {last_day}"
    return f"Mentioned {days}: {', '.join(named)}." if named else f"Mentioned {days}."


def session_summary(
    claims: Sequence[Claim], chances: Iterable[Mapping[str, float]], said: Sequence[tuple[str | None, str]]
) -> str:
    chinese = _is_chinese(text[:200] for _, text in said)
    topics = _leading(chances, chinese)[:_MAX_SESSION_TOPICS]
    line = f"话题：{'、'.join(topics)}。" if chinese else f"Topics: {'; '.join(topics).lower()}."
    return recap(claims, said, line if topics else "")


def _leading(each: Iterable[Mapping[str, float]], chinese: bool) -> list[str]:
    """Titles. A theme of an earlier reader is left out."""
    totals: Counter[str] = Counter()
    for themes in each:
        totals.update({name: round(100 * weight) for name, weight in themes.items() if name in _TOPICS})
    ranked = totals.most_common()
    return [_TOPICS[name][chinese] for name, total in ranked if 2 * total >= ranked[0][1]]


def _things(lines: Sequence[DescribedFact]) -> list[tuple[str, int]]:
    """Each with the number of facts that name it, the most named first."""
    spellings = {phrase.lower(): phrase for line in lines for phrase in line["gist"]["phrases"]}
    counts = Counter(name for line in lines for name in dict.fromkeys(map(str.lower, line["gist"]["phrases"])))
    return [(spellings[name], facts) for name, facts in counts.most_common()]


def _is_chinese(texts: Iterable[str]) -> bool:
    votes = list(map(in_chinese, texts))
    return 2 * sum(votes) > len(votes)
