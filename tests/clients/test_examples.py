import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
PRINTS = {
    "consolidation": ["User lives in Lyon. (superseded", "User keeps bees. (active, sources: 2)"],
    "files": ["allergic to walnuts"],
    "graph_recall": ["Marta works_at Aldeia Labs", "blue pot"],
    "guard": ["held (extraction)", "[redacted card]", "## Constraints"],
    "http_server": ["User lives in Porto.", "does not open that user"],
    "langgraph_agent": ["I was told", "User is allergic to sesame."],
    "mcp_client": ["User moved to Porto."],
    "metrics": ["stratamem_turns"],
    "migration": ["User lives in Porto.", "Invoices go out on Mondays."],
    "quickstart": ["User is allergic to sesame."],
}


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_an_example_runs_and_shows_what_it_is_about(path, tmp_path):
    ran = subprocess.run([sys.executable, path], cwd=tmp_path, capture_output=True, encoding="utf-8", check=False)
    assert ran.returncode == 0, ran.stderr
    assert [wanted for wanted in PRINTS[path.stem] if wanted not in ran.stdout] == [], ran.stdout
    assert list(tmp_path.iterdir()) == []
