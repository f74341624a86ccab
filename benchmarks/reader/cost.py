"""Prints what ingesting costs a new process. It is run as a script, on this checkout and on another."""

import json
import re
import sys
import time
from pathlib import Path

from stratamem import Memory

if __name__ == "__main__":
    settings, (first, *sessions) = json.load(sys.stdin)
    with Memory(settings=settings) as memory:
        memory.add(first, user_id="cost", session_id="first", wait=True)
        memory.recall("What is new?", user_id="cost")
        resident = re.findall(r"VmRSS:\s+(\d+)", Path("/proc/self/status").read_text())[0]
        began = time.process_time()
        for number, messages in enumerate(sessions):
            memory.add(messages, user_id="cost", session_id=str(number), wait=True)
        print((time.process_time() - began) / sum(map(len, sessions)), int(resident) / 1024)
