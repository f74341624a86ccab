"""Runs Mem0's own clients. Each line in is a call, and each line out is its result or its exception."""

import asyncio
import json
import logging
import sys
from functools import cache

import mem0
from mem0.client import types
from mem0.exceptions import MemoryError as Mem0Error

logging.disable()
run = asyncio.new_event_loop().run_until_complete


@cache
def client(kind, host, key):
    return getattr(mem0, kind)(host=host, api_key=key)


for line in sys.stdin:
    call = json.loads(line)
    kwargs = call["kwargs"]
    if "options" in kwargs:
        name, fields = kwargs["options"]
        kwargs["options"] = getattr(types, name)(**fields)
    try:
        result = getattr(client(*call["client"]), call["method"])(*call["args"], **kwargs)
        answer = {"result": run(result) if asyncio.iscoroutine(result) else result}
    except (Mem0Error, ValueError) as error:
        answer = {"raised": [type(error).__name__, str(error), getattr(error, "debug_info", {})]}
    sys.stdout.write(json.dumps(answer) + "\n")
    sys.stdout.flush()
