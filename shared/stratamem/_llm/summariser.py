"""Has the LLM write scenes' titles and summaries, and the persona's lines, from facts. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from stratamem._llm import grounding, stance
from stratamem._llm.chat import valid_items
from stratamem._llm.extractor import Sentence
from stratamem._llm.prompts import Ask, question

_MAX_TITLE_CHARS = 60
_SUMMARY_TOLERANCE = 0.4
_LINE_TOLERANCE = 0.15


class Heading(BaseModel):
    id: int
    title: Sentence
    summary: Sentence


class _Line(BaseModel):
    text: Sentence
    facts: list[int]


@dataclass(frozen=True, slots=True)
class Joined:
    """One sentence that says what several facts do."""

    text: str
    keys: list[int]


def write_scenes(ask: Ask, scenes: Mapping[int, Sequence[str]]) -> tuple[dict[int, Heading], int] | None:
    """By the keys of `scenes`, whose values are their facts, and how many headings were refused."""
    key_of = dict(enumerate(scenes, 1))
    reply = ask(question("scenes", {"scenes": [[number, scenes[key]] for number, key in key_of.items()]}))
    if reply is None:
        return None
    written = {}
    for heading in valid_items(Heading, reply["scenes"]):
        if heading.id in key_of and _fits(heading, "\n".join(scenes[key_of[heading.id]])):
            written[key_of[heading.id]] = heading
    return written, len(reply["scenes"]) - len(written)


def _fits(heading: Heading, facts: str) -> bool:
    """A good title is often a word that no fact has ("Travel"), so only its numbers are held to them."""
    return (
        len(heading.title) <= _MAX_TITLE_CHARS
        and grounding.is_grounded(heading.title.lower(), facts, 1)
        and grounding.is_grounded(heading.summary, facts, _SUMMARY_TOLERANCE)
        and stance.keeps_polarity(heading.summary, facts)
    )


def join_facts(ask: Ask, sections: Mapping[str, Mapping[int, str]]) -> tuple[list[Joined], int] | None:
    """`sections` holds facts by key. Gives lines that share no fact, and how many were refused."""
    facts = [(section, key, text) for section, texts in sections.items() for key, text in texts.items()]
    left = dict(enumerate(facts, 1))
    shown = {name: [[n, text] for n, (section, _, text) in left.items() if section == name] for name in sections}
    reply = ask(question("persona", shown))
    if reply is None:
        return None
    joined = []
    for line in valid_items(_Line, reply["lines"]):
        numbers = sorted(set(line.facts))
        if numbers and set(numbers) <= set(left) and len({left[number][0] for number in numbers}) == 1:
            texts = [left[number][2] for number in numbers]
            if _says_just(line.text, texts):
                joined.append(Joined(line.text, [left.pop(number)[1] for number in numbers]))
    return joined, len(reply["lines"]) - len(joined)


def _says_just(line: str, facts: Sequence[str]) -> bool:
    """It replaces its facts in every prompt, so it may neither add to them nor lose any."""
    source = "\n".join(facts)
    return (
        grounding.is_grounded(line, source, _LINE_TOLERANCE)
        and stance.keeps_polarity(line, source)
        and all(grounding.is_grounded(f, line, _LINE_TOLERANCE) and stance.keeps_polarity(f, line) for f in facts)
    )
