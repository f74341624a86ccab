import re
import subprocess
import sys
from pathlib import Path

from tests.support.mem0 import environment_for

PAGE = Path(__file__).parents[3] / "docs" / "integrations" / "mem0.md"


def test_the_manuals_sample_runs(server, key, tmp_path):
    [sample] = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    environment = environment_for(tmp_path) | {"STRATAMEM_URL": server.url, "STRATAMEM_API_KEY": key}
    printed = subprocess.check_output([sys.executable, "-c", sample], env=environment, cwd=tmp_path, text=True)
    assert printed.startswith("User moved to Porto. 0.")
