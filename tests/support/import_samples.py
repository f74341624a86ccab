"""Invented files in the shapes of other products' exports, and shorthands for importing them."""

import io
import json
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from stratamem_services.cli.imports import store_plan
from stratamem_services.importers.entries import Choices
from stratamem_services.importers.plan import read_path

T0 = 1_741_944_600  # 2025-03-14 09:30 UTC


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def read(content, **choices):
    if isinstance(content, Path):
        return read_path(content, Choices(**choices))
    with TemporaryDirectory() as folder:
        (file := Path(folder, "file")).write_bytes(as_bytes(content))
        return read_path(file, Choices(**choices))


def messages(content, **choices):
    return [message for session in read(content, **choices).sessions for message in session.messages]


def said(content, **choices):
    return [(message.name or message.role, message.content) for message in messages(content, **choices)]


def imported(memory, user, content, **choices):
    return store_plan(memory, user, read(content, **choices))[0]


def texts(memory, user, layer):
    return [item.text for item in memory.memories(user_id=user, layer=layer)]


def lines(*values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return packed.getvalue()


def folder_of(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def node(key, parent, role, *parts, at=T0, kind="text", **more):
    content = {"content_type": kind, "parts": list(parts)}
    message = {"id": key, "author": {"role": role}, "create_time": at, "content": content, "recipient": "all"}
    return {"id": key, "parent": parent, "message": {**message, "metadata": {}, **more}}


def chatgpt(*nodes, name="c1", current=None, at=T0):
    mapping = {each["id"]: each for each in ({"id": "root", "parent": None, "message": None}, *nodes)}
    for key, each in mapping.items():
        each["children"] = [child["id"] for child in nodes if child["parent"] == key]
    leaf = current or nodes[-1]["id"]
    return {"title": "A chat", "create_time": at, "mapping": mapping, "current_node": leaf, "conversation_id": name}


def chatgpt_chat(*said, name="c1", at=T0):
    keys = ["root", *(f"{name}-{number}" for number in range(len(said)))]
    return chatgpt(*(node(keys[n + 1], keys[n], "user", text, at=at + n) for n, text in enumerate(said)), name=name)


def claude_message(key, sender, text, minute=0, **more):
    at = f"2025-03-14T09:{30 + minute}:00.000000Z"
    blocks = [{"type": "text", "text": text}]
    return {"uuid": key, "sender": sender, "text": text, "content": blocks, "created_at": at, "files": [], **more}


def claude(*listed, name="k1", account="acc-1"):
    return {"uuid": name, "name": "A chat", "account": {"uuid": account}, "chat_messages": list(listed)}


def mem0(key, text, user="ana", **more):
    at = "2025-03-14T02:30:00.123456-07:00"
    return {"id": key, "memory": text, "metadata": None, "created_at": at, "updated_at": None, "user_id": user, **more}


def day(number):
    return f"2026-03-{number:02}T08:00:00.250Z"


def record(key, text, written, *trail, **more):
    times = {"timestamps": list(map(day, trail or [written])), "createdAt": day(written), "updatedAt": day(written)}
    about = {"type": "persona", "priority": 70, "scene_name": "home", "source_message_ids": [], "metadata": {}}
    return {"id": key, "content": text, **about, **times, "sessionKey": "agent:main", "sessionId": "s1", **more}


def tencent_message(key, text, second=0, **more):
    where = {"sessionKey": "agent:main", "sessionId": "s1", "recordedAt": day(9)}
    return {**where, "id": key, "role": "user", "content": text, "timestamp": (T0 + second) * 1000, **more}
