"""Tells a role from a person's name, where a file has one label for both."""

import unicodedata

from stratamem_services.importers.entries import Choices

_WORDS = {
    "user": "user human you me customer client 用户 我 客户",
    "assistant": (
        "assistant ai bot chatbot model agent support helpdesk gpt chatgpt claude gemini copilot 助手 助理 机器人 客服"
    ),
    "system": "system 系统",
    "developer": "developer",
    "tool": "tool function 工具",
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}


def plain(label: str) -> str:
    """Without letter case, width, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", label).casefold()))


def name_key(label: str) -> str:
    """The same for two spellings of a name. One that is all emoji is still a name of its own."""
    return plain(label) or label


def role_of(label: str, choices: Choices) -> str | None:
    """None for a person."""
    key = plain(label)
    if key in map(plain, choices.assistants):
        return "assistant"
    role = _ROLES.get(key)
    # --speaker says that Claude is a person, but not that "Assistant" is one.
    return None if role != key and key in map(plain, choices.speakers) else role


def speaker(label: str, choices: Choices) -> dict[str, str]:
    """A message's `role` and `name`. A person is a user, under their name."""
    role = role_of(label, choices)
    return {"role": role} if role and plain(label) in _ROLES else {"role": role or "user", "name": label}
