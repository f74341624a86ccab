import subprocess
import sys
import time
from contextlib import suppress

from stratamem import NotFoundError

# Generous, since it only bounds a failure: no test measures speed.
PATIENCE_SECONDS = 90
_SEARCH = """
import pathlib, sys
for file in pathlib.Path(sys.argv[1]).rglob("*"):
    if file.is_file() and sys.argv[2].encode() in file.read_bytes():
        print(file.name)
"""


def eventually(condition):
    """Wait until `condition` gives something true, and return that."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


def ended(memory, job_id, user_id="ana"):
    return eventually(lambda: (job := memory.job(job_id, user_id=user_id)).status in ("done", "failed") and job)


def said(text, at=None, role="user", **fields):
    return {"role": role, "content": text, "at": at, **fields}


def listed(memory, layer=None, user_id="ana", **filters):
    return list(memory.memories(user_id=user_id, layer=layer, **filters))


def texts(memory, layer=None, user_id="ana", **filters):
    return [item.text for item in listed(memory, layer, user_id, **filters)]


def fact_about(memory, word, user_id="ana", status="all"):
    [fact] = [fact for fact in listed(memory, "fact", user_id, status=status) if word in fact.text]
    return fact


def everything_readable(memory, query, user_id="ana", sessions=()):
    """All that any call gives for this user, as one text. `sessions` names those that may have no memory left."""
    items = [memory.get(item.id, user_id=user_id) for item in listed(memory, user_id=user_id, status="all")]
    recalls = [memory.recall(query, user_id=user_id, strategy=way) for way in ("keyword", "embedding", "hybrid")]
    parts = [*items, *recalls, memory.persona(user_id=user_id), *memory.persona_versions(user_id=user_id)]
    parts += memory.entities(user_id=user_id)
    for session_id in {*sessions, *(item.session_id for item in items if item.session_id)}:
        with suppress(NotFoundError):
            parts.append(memory.session(user_id=user_id, session_id=session_id))
    return "\n".join(part.model_dump_json() for part in parts)


def files_holding(folder, word):
    """Read by another process, since closing a file here would drop this process's SQLite locks on it."""
    return subprocess.check_output([sys.executable, "-IS", "-c", _SEARCH, str(folder), word], text=True).split()


def code_chat(turns):
    """A long exchange that says nothing about its user."""
    things = ["parser", "cache", "scheduler", "router", "logger", "queue", "linter", "compiler", "socket", "iterator"]
    faults = ["times out", "leaks memory", "throws a KeyError", "deadlocks", "drops the last item"]
    messages = []
    for number in range(turns // 2):
        thing, fault = things[number % 10], faults[number // 10 % 5]
        messages.append(said(f"Why does the {thing} in module {number} say that it {fault}?"))
        messages.append(said(f"The {thing} {fault} because line {number} never closes its handle.", role="assistant"))
    return messages
