"""Makes questions from `prompts.toml`."""

import json
import tomllib
from collections.abc import Callable, Mapping
from importlib.resources import files
from typing import Any, Literal

from stratamem._llm.chat import Question

Task = Literal["extract", "reconcile", "scenes", "persona"]
Ask = Callable[[Question], dict[str, Any] | None]
"""Gives the reply, or None if the LLM failed."""

_PROMPTS = tomllib.loads(files("stratamem._llm").joinpath("prompts.toml").read_text("utf-8"))


def question(task: Task, data: Mapping[str, Any], custom: str | None = None) -> Question:
    prompt = _PROMPTS[task]
    instructions = prompt["instructions"] + (prompt["custom"] + custom if custom else "")
    return Question(instructions, data, json.loads(prompt["schema"]))
