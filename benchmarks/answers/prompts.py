"""Builds the prompts. Whatever a file or a model said goes only into JSON strings of the user's message."""

import hashlib
import json
import tomllib
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from benchmarks.answers.cases import Question

_TEXTS = tomllib.loads(Path(__file__).with_name("prompts.toml").read_text("utf-8"))
DIGEST = hashlib.sha256(json.dumps(_TEXTS, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class Prompt:
    instructions: str
    data: str


def answering(question: Question, memory: str) -> Prompt:
    # The memory comes first, so a server that caches prompts can reuse a history that several questions share.
    data: dict[str, object] = {"memory": memory}
    if question.now:
        data["today"] = dated(question.now)
    data["question"] = question.text
    if question.options:
        data["options"] = question.options
    return Prompt(_TEXTS["answering"] + _TEXTS["answer"][question.task], as_json(data))


def judging(question: Question, answer: str) -> Prompt:
    """The judge is not told which arm answered."""
    data: dict[str, object] = {"question": question.text, "reference": question.gold}
    if question.evidence:
        data["evidence"] = question.evidence
    closing = _TEXTS["verdict"].format(words=", ".join(verdicts(question)))
    instructions = f"{_TEXTS['judging']}{_TEXTS['judge'][question.rule]}\n{closing}"
    return Prompt(instructions, as_json({**data, "answer": answer}))


def verdicts(question: Question) -> tuple[str, ...]:
    return ("correct", "hallucinated", "omitted") if question.rule == "hallucination" else ("correct", "incorrect")


def dated(moment: datetime) -> str:
    return f"{moment:%a %Y-%m-%d %H:%M}"


def as_json(value: object) -> str:
    # Some servers read a chat template's marks, such as <|im_end|> or [/INST], even inside a message.
    text = json.dumps(value, ensure_ascii=False)
    return text.replace("<", "\\u003c").replace("INST]", "INST\\u005d")
