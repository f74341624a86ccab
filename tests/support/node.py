import os
import re
import subprocess
import sys
from pathlib import Path

from scripts import node_tools


def run_node(*arguments, folder, **environment):
    environment = {**os.environ, "STRATAMEM_EMBEDDING__ENABLED": "false", **environment}
    done = subprocess.run([node_tools.node(), *arguments], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_node_tests(file, folder, **environment):
    """Runs a file of `node:test` tests, all of which must pass."""
    program = str(Path(sys.executable).with_name("stratamem"))
    report = run_node("--test-reporter=tap", file, folder=folder, PROGRAM=program, **environment)
    written = len(re.findall(r"^test\(", file.read_text("utf-8"), re.MULTILINE))
    assert f"\n# pass {written}\n" in report, report
