"""The client and the plugin's parts, under Node and the compiler."""

import re
import shutil
from pathlib import Path

import pytest

from scripts import node_tools, typescript_client
from tests.support.node import run_node, run_node_tests

HERE = Path(__file__).parent
ROOT = node_tools.INTEGRATIONS.parent


@pytest.mark.parametrize("part", ["client", "turns", pytest.param("memory", marks=pytest.mark.long), "plugin"])
def test_under_node(part, server, key, tmp_path):
    run_node_tests(HERE / f"{part}.test.ts", tmp_path, SERVER_URL=server.url, SERVER_KEY=key)


def test_the_generated_files_are_current():
    stale = [path.name for path, text in typescript_client.files().items() if path.read_text("utf-8") != text]
    assert stale == [], f"run {typescript_client.COMMAND}"


def test_the_compiler_finds_each_wrong_call_and_no_fault_in_the_client_the_plugin_or_their_tests(tmp_path):
    tests = HERE.relative_to(ROOT)
    for folder in ("integrations/openclaw", "integrations/typescript", tests):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "node_modules").symlink_to(node_tools.packages("openclaw"))
    options = ["--noEmit", "--allowImportingTsExtensions", "--erasableSyntaxOnly", "--verbatimModuleSyntax"]
    errors = node_tools.tsc(*options, *(str(tests / file.name) for file in HERE.glob("*.ts")), folder=tmp_path)
    lines = enumerate((HERE / "wrong_calls.ts").read_text("utf-8").splitlines(), 1)
    wrong = {("wrong_calls.ts", str(number)) for number, line in lines if line.endswith("// wrong")}
    assert set(re.findall(r"([\w.]+)\((\d+),\d+\): error", errors)) == wrong, errors


@pytest.mark.parametrize("way", ["--install-links=false", "--install-links"], ids=["linked", "copied"])
def test_the_manuals_sample_compiles_and_runs_in_a_project_that_installed_the_client(way, server, key, tmp_path):
    page = (ROOT / "docs" / "integrations" / "typescript.md").read_text("utf-8")
    (tmp_path / "main.mts").write_text("\n".join(re.findall(r"```ts\n(.*?)```", page, re.DOTALL)), "utf-8")
    (tmp_path / "package.json").write_text("{}")
    node_tools.npm("install", "--offline", way, str(node_tools.INTEGRATIONS / "typescript"), folder=tmp_path)
    assert node_tools.tsc("--noEmit", "main.mts", folder=tmp_path) == ""
    shown = run_node("main.mts", folder=tmp_path, STRATAMEM_URL=server.url, STRATAMEM_API_KEY=key)
    assert "<memory>" in shown
    assert "User is allergic to sesame." in shown
    assert "not_found" in shown
