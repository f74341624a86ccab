import subprocess
import sys
from pathlib import Path

from stratamem import Admin


def test_the_children_of_a_fork_share_no_connection_to_the_server(server):
    with Admin(server.folder) as admin:
        key = admin.create_key("forks").secret
    command = [sys.executable, "-m", "tests.support.fork_scenes", "connected", ".", server.url, key]
    ran = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
