"""A WSGI application that opens its `Memory` on import, and leaves it with work to do."""

import os

from stratamem import Memory
from tests.support.helpers import code_chat

memory = Memory(os.environ["FOLDER"], settings={"embedding": {"enabled": False}, "pipeline": {"idle_seconds": 0}})
memory.add(code_chat(200), user_id="master")


def app(environ, start_response):
    memory.add(environ["QUERY_STRING"], user_id="ana")
    answer = str(os.getpid()).encode()
    start_response("200 OK", [("Content-Length", str(len(answer)))])
    return [answer]
