import re

import pytest
from playwright.sync_api import expect

from stratamem._schemas.admin import KeyRequest
from tests.support.console import ATTEMPT, PREFIX
from tests.support.helpers import fact_about


def test_a_key_is_checked_kept_for_the_tab_alone_and_dropped_at_sign_out(visitor, server, ana):
    page = visitor.page
    page.goto(visitor.base)
    for wrong, told in (("sm_wrong", "key"), ("ключ", "ASCII")):
        visitor.sign_in(wrong)
        expect(page.get_by_role("alert")).to_contain_text(told)
    assert [url for url in visitor.requests if "/v1/" in url] == [f"{server.url}/v1/key"]

    visitor.sign_in(f" {server.key} ")
    visitor.follow(ana)
    page.reload()
    expect(visitor.main).to_contain_text("User is allergic to sesame.")
    assert page.evaluate("Object.values(sessionStorage)") == [server.key]
    assert server.key not in str([page.url, visitor.requests, page.context.storage_state(), page.content()])

    visitor.press("Sign out", page)
    expect(page.get_by_label("API key")).to_be_focused()
    assert page.evaluate("sessionStorage.length") == 0
    assert ana not in page.url + page.content()


def test_a_revoked_key_leads_back_to_signing_in_and_then_to_the_same_place(visitor, server, ana):
    key = server.new_key()
    visitor.open("facts", key.secret, user=ana)
    visitor.settle()
    server.admin.revoke_key(KeyRequest(id=key.id))
    visitor.follow("sesame")
    expect(visitor.page.get_by_role("alert")).to_contain_text("revoked")
    assert "sesame" not in visitor.page.content()
    visitor.sign_in(server.key)
    expect(visitor.panel).to_contain_text("User is allergic to sesame.")


@pytest.mark.parametrize("kind", ["read-only", "team reader"])
def test_a_key_that_may_only_read_a_space_is_offered_no_change(visitor, server, memory, ana, kind):
    memory.add(ATTEMPT, user_id=ana, wait=True)
    changes = visitor.page.get_by_role("button", name=re.compile("Forget|Correct|Edit|Release"))
    scope = {"access": "read"} if kind == "read-only" else {"user_id": "member", "read_teams": [ana]}
    visitor.open("persona", server.new_key(**scope).secret, user=ana)
    for section, link, shown in (
        ("Scenes", "sesame", "All scenes"),
        ("Facts", "sesame", "Show in the conversation"),
        ("Review", "Open", "The guard holds this back"),
        ("Persona", "sesame", "Show in the conversation"),
    ):
        visitor.go(section)
        visitor.follow(link)
        expect(visitor.page.get_by_text(shown).last).to_be_visible()
        visitor.settle()
        assert changes.count() == 0, section
        visitor.page.go_back()


def test_a_users_key_opens_that_user_and_their_teams_and_nobody_else(visitor, server, memory, ana):
    memory.add(ATTEMPT, user_id=ana, wait=True)
    memory.add("We use Rust.", user_id="crew", wait=True)
    memory.add("I keep bees.", user_id="stranger", wait=True)
    visitor.open(key=server.new_key(user_id=ana, teams=["crew"]).secret)
    expect(visitor.main).to_contain_text("User is allergic to sesame.")
    expect(visitor.main.get_by_role("button", name="Forget user")).to_be_visible()
    visitor.go("Review")
    expect(visitor.main.get_by_role("button")).to_have_text(["Forget"])

    visitor.follow(f"User {ana}", visitor.page)
    expect(visitor.main.get_by_role("link")).to_contain_text([ana, "crew"])
    visitor.follow("crew")
    expect(visitor.page.get_by_role("heading", level=1)).to_have_text("Persona")
    assert visitor.main.get_by_role("button", name="Forget user").count() == 0

    visitor.page.goto(f"{visitor.base}/#/facts?user=stranger")
    expect(visitor.main.get_by_role("alert")).to_contain_text("this key does not open that user's memory")


def test_everything_stays_under_a_proxys_path_prefix(visitor, server, memory, ana):
    visitor.base = f"{server.url}{PREFIX}/console"
    visitor.open("playground", user=ana, q="pottery", memory=fact_about(memory, "sesame", ana).id)
    expect(visitor.panel).to_contain_text("I'm allergic to sesame.")
    expect(visitor.page.locator(".hit").first).to_contain_text("pottery")
    assert [url for url in visitor.requests if not url.startswith(f"{server.url}{PREFIX}/")] == []
