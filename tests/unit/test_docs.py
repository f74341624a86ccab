import re
from pathlib import Path

import pytest

import stratamem
from scripts import settings_reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SAMPLES = [
    pytest.param(code, id=f"{page.name}-{number}")
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    # Mem0's client has an environment of its own, so its tests run that page.
    if page.name != "mem0.md"
]


def test_the_settings_reference_is_current():
    assert settings_reference.PAGE.read_text("utf-8") == settings_reference.page(), "run scripts/settings_reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("code", SAMPLES)
def test_python_samples_run_and_show_what_they_remembered(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(code, {"__name__": "__main__"})
    assert "User " in capsys.readouterr().out


def test_the_package_shows_no_name_but_its_public_ones():
    shown = {name for name in dir(stratamem) if not name.startswith("_")} - {"langgraph"}
    assert shown == set(stratamem.__all__) - {"__version__"}
