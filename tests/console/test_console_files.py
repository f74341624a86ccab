import re
from pathlib import Path

import httpx2
import pytest

from stratamem_services import console

STATIC = Path(console.__file__).with_name("static")
FILES = sorted(path.relative_to(STATIC).as_posix() for path in STATIC.rglob("*.*"))


@pytest.fixture(scope="module")
def http(server):
    with httpx2.Client(base_url=server.url) as client:
        yield client


def test_every_file_is_served_without_a_key_under_a_policy_that_names_no_other_host(http):
    assert {"index.html", "app.js"} < set(FILES)
    for name in FILES:
        answer = http.get(f"/console/{name}")
        assert answer.content == (STATIC / name).read_bytes()
        policy = dict(rule.split(" ", 1) for rule in answer.headers["Content-Security-Policy"].split("; "))
        assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
        assert set(policy.values()) == {"'none'", "'self'", "'script'"}


def test_no_file_names_another_host_or_makes_html_from_a_string():
    text = "".join((STATIC / name).read_text("utf-8") for name in FILES)
    assert set(re.findall(r"\w+://[^\s\"']+", text)) == {"http://www.w3.org/2000/svg"}
    assert re.findall(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|DOMParser|srcdoc", text) == []


def test_an_unchanged_file_is_not_sent_again(http):
    known = {"If-None-Match": http.get("/console/app.js").headers["ETag"]}
    assert [http.get(path, headers=known).status_code for path in ("/console/app.js", "/console/")] == [304, 200]


@pytest.mark.parametrize("path", ["nothing.js", "pages", "routes.py", "%2e%2e/routes.py", "app.js%00"])
def test_only_the_consoles_own_files_are_served(http, path):
    assert http.get(f"/console/{path}").json()["error"]["code"] == "not_found"


def test_the_console_is_not_part_of_the_api_document(http):
    assert [path for path in http.get("/openapi.json").json()["paths"] if "console" in path] == []
