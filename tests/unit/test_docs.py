import re
from pathlib import Path

import pytest

import stratamem
from scripts import settings_reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
SAMPLES = [
    pytest.param(code, id=f"{page.name}-{number}")
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    # Mem0's client has an environment of its own, so its tests run that page.
    if page.name != "mem0.md"
]
ENGINE = ROOT / "shared" / "stratamem"
# The manual names a source file from the repository's root, or from the root of its package.
SOURCE_ROOTS = [ROOT, ENGINE, ROOT / "services" / "stratamem_services"]
SOURCE_FOLDERS = {
    path.name for root in SOURCE_ROOTS for path in root.iterdir() if path.is_dir() and not path.name.startswith(".")
}


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def source_paths(page):
    """Quoted paths in a folder of the source, in a private package, or to a Python or TOML file."""
    for path in re.findall(r"`([\w.][\w.*/-]*)`", prose(page)):
        folder, slash, _ = path.partition("/")
        if path.endswith((".py", ".toml")) or (slash and (folder in SOURCE_FOLDERS or folder.startswith("_"))):
            yield path


def exists(path):
    # A bare file name stands for a file of the package that the sentence is about.
    return any(any(root.glob(path)) for root in SOURCE_ROOTS) or ("/" not in path and any(ENGINE.rglob(path)))


def test_the_settings_reference_is_current():
    assert settings_reference.PAGE.read_text("utf-8") == settings_reference.page(), "run scripts/settings_reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_headings(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", prose(page))
    assert [(file, anchor) for file, anchor in links if anchor not in anchors(page.parent / (file or page.name))] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_source_paths_that_a_page_names_exist(page):
    assert [path for path in source_paths(page) if not exists(path)] == []


@pytest.mark.parametrize("code", SAMPLES)
def test_python_samples_run_and_show_what_they_remembered(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(code, {"__name__": "__main__"})
    assert "User " in capsys.readouterr().out


def test_the_package_shows_no_name_but_its_public_ones():
    shown = {name for name in dir(stratamem) if not name.startswith("_")} - {"langgraph"}
    assert shown == set(stratamem.__all__) - {"__version__"}
