"""Mirror a user's memory as Markdown, correct a fact in its file, and take the edit back."""

import subprocess
import sys
import tempfile
from pathlib import Path

from stratamem import Memory

with tempfile.TemporaryDirectory() as folder, Memory(data := Path(folder, "memory")) as memory:
    memory.add("I'm allergic to peanuts.", user_id="ana", wait=True)

    mirror = Path(folder, "ana")
    stratamem = [sys.executable, "-m", "stratamem_services"]
    sync = [*stratamem, "sync-files", "--user", "ana", "--data", str(data), "--dir", str(mirror)]
    subprocess.run(sync, check=True)

    [fact] = (mirror / "facts").glob("*.md")
    fact.write_text(fact.read_text("utf-8").replace("allergic to peanuts", "allergic to walnuts"), "utf-8")
    subprocess.run(sync, check=True)
    print(memory.persona(user_id="ana").text)
