import re

from playwright.sync_api import expect

from tests.support.console import SPRING
from tests.support.helpers import code_chat, fact_about, listed


def test_a_user_is_found_by_the_start_of_their_id_and_shown_with_their_counts(visitor, memory, ana):
    memory.add("I keep bees.", user_id="somebody else", wait=True)
    visitor.open()
    expect(visitor.main).to_contain_text("somebody else")
    visitor.page.get_by_role("searchbox").fill(ana[:-2])
    visitor.page.keyboard.press("Enter")
    totals = [str(len(listed(memory, layer, ana, status="all"))) for layer in ("turn", "fact", "scene")]
    expect(visitor.main.get_by_role("cell")).to_have_text(totals)
    visitor.follow(ana)
    expect(visitor.main.locator(".row .text")).to_have_text([line.text for line in memory.persona(user_id=ana).lines])
    expect(visitor.page.get_by_role("link", name="Turns 4")).to_be_visible()


def test_a_persona_line_leads_to_its_fact_its_turn_and_its_place_in_the_conversation(visitor, ana):
    visitor.open("persona", user=ana)
    visitor.follow("User is allergic to sesame.")
    expect(visitor.panel.locator(".sources .text")).to_have_text([SPRING[0]["content"]])
    visitor.follow("Show in the conversation", visitor.panel)
    expect(visitor.items("Turns").locator(".text")).to_have_text([turn["content"] for turn in SPRING])
    expect(visitor.main.locator("[aria-current] .text")).to_have_text(SPRING[0]["content"])
    expect(visitor.panel).to_have_count(0)


def test_an_earlier_persona_can_be_read(visitor, ana):
    visitor.open("persona", user=ana)
    expect(visitor.main).to_contain_text("Porto")
    visitor.follow("Earlier")
    expect(visitor.main).to_contain_text("User lives in Lyon.")
    visitor.follow("Later")
    expect(visitor.main).to_contain_text("Porto")


def test_every_line_of_every_scene_leads_to_its_own_fact(visitor, memory, ana):
    visitor.open("scenes", user=ana)
    followed = []
    for scene in listed(memory, "scene", ana):
        visitor.main.get_by_role("heading", name=scene.summary, exact=True).click()
        expect(visitor.main.get_by_role("button", name="Forget scene")).to_be_visible()
        for line in visitor.items("Facts").all():
            followed.append(text := line.locator(".text").inner_text())
            line.click()
            expect(visitor.panel.locator(".lead")).to_have_text(text)
            visitor.press("Close", visitor.panel)
        visitor.follow("All scenes")
    assert sorted(followed) == sorted(fact.text for fact in listed(memory, "fact", ana))


def test_a_facts_timeline_shows_what_it_replaced_and_what_replaced_it(visitor, memory, ana):
    visitor.open("facts", user=ana)
    expect(visitor.items("Facts")).to_have_count(len(listed(memory, "fact", ana)))
    visitor.follow("Superseded")
    expect(visitor.items("Facts")).to_have_text([re.compile("User lives in Lyon")])
    visitor.follow("Lyon")
    # The move was said on the 9th by the speaker's clock, which was the 10th in UTC.
    both = [re.compile(r"^2 Mar 2025 to .*Lyon"), re.compile(r"^Since 9 Jun 2025.*Porto")]
    expect(visitor.items("Timeline")).to_have_text(both)
    expect(visitor.items("Changes").locator("b")).to_have_text(["Added", "Superseded"])
    visitor.follow("Porto", visitor.panel)
    expect(visitor.panel.locator(".lead")).to_have_text(fact_about(memory, "Porto", ana).text)
    expect(visitor.items("Timeline")).to_have_text(both)


def test_the_graph_is_drawn_tabled_walked_and_turned_back_in_time(visitor, ana):
    visitor.open("graph", user=ana)
    drawing = visitor.page.get_by_role("group", name="Graph of User")
    for tie in ("Porto (place): lives in", "Lyon (place): lives in, ended", "Marta (person): has sister"):
        expect(drawing.get_by_role("link", name=tie, exact=True)).to_be_visible()
    expect(visitor.main.get_by_role("row", name=re.compile("User lives in Lyon .* Ended"))).to_be_visible()

    visitor.page.get_by_label("As of").fill("2025-04-01")
    visitor.press("Show")
    expect(drawing.get_by_role("link", name="Porto")).to_have_count(0)
    expect(drawing.get_by_role("link", name="Lyon")).to_be_visible()

    drawing.get_by_role("link", name="Marta").locator("circle").click()
    visitor.follow("Fact: Marta lives in Oslo")
    expect(visitor.panel).to_contain_text(SPRING[2]["content"])


def test_a_long_list_is_fetched_a_page_at_a_time_and_keeps_its_page_over_a_reload(visitor, memory, someone):
    added = memory.add(messages := code_chat(120), user_id=someone, session_id="long")
    newest = [message["content"] for message in reversed(messages)]
    shown = visitor.items("Turns").locator(".text")
    visitor.open("turns", user=someone)
    for step, start in ((None, 0), ("Next", 50), ("Next", 100), ("Previous", 50)):
        if step:
            visitor.follow(step)
        expect(shown).to_have_text(newest[start : start + 50])
    assert len([url for url in visitor.requests if "/v1/memories" in url]) == 4
    visitor.page.reload()
    expect(shown).to_have_text(newest[50:100])

    visitor.page.goto(f"{visitor.base}/#/turns?user={someone}&session=long&turn={added.turn_ids[95]}")
    cited = visitor.items("Turns").locator("[aria-current]")
    expect(cited).to_contain_text(messages[95]["content"])
    expect(cited).to_be_in_viewport()


def test_every_page_says_when_it_has_nothing_to_show(visitor, someone):
    visitor.open("persona", user=someone)
    for section in ("Scenes", "Facts", "Turns", "Graph", "Search", "Playground", "Review", "Jobs", "Persona"):
        visitor.go(section)
        expect(visitor.main.get_by_role("heading", level=2)).to_have_text(re.compile("^No|^What|^Ask"))
        assert visitor.main.get_by_role("alert").count() == 0


def test_a_page_shows_that_it_loads_says_why_it_failed_and_can_be_tried_again(visitor, ana):
    waiting = []
    visitor.page.route("**/v1/memories?*", lambda route: waiting.append(route))
    with visitor.page.expect_request("**/v1/memories?*"):
        visitor.open("facts", user=ana)
    expect(visitor.main.get_by_role("img", name="Loading")).to_be_visible()
    waiting.pop().fulfill(status=502, body="<h1>Bad gateway</h1>")
    expect(visitor.main.get_by_role("alert")).to_contain_text("The server answered 502.")
    visitor.page.unroute("**/v1/memories?*")
    visitor.press("Try again")
    expect(visitor.main).to_contain_text("User loves pottery.")


def test_an_address_that_names_nothing_still_leads_somewhere(visitor, ana):
    visitor.open("constructor", user=ana, memory="gone")
    expect(visitor.panel.get_by_role("alert")).to_contain_text("This user has no such memory.")
    visitor.page.keyboard.press("Escape")
    expect(visitor.page).to_have_url(f"{visitor.base}/#/persona?user={ana}")
