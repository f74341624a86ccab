"""What holds on every page: text stays text, the keyboard is enough, and a phone is wide enough."""

import pytest
from playwright.sync_api import Error, expect

from tests.support.console import ATTEMPT
from tests.support.helpers import said, texts

SECTIONS = ("Scenes", "Facts", "Turns", "Graph", "Search", "Playground", "Review", "Jobs", "Persona")


def markup(word):
    return f"""{word}"'><img src=x onerror=window.ran=1><script>window.ran=1</script>&amp;#?%/"""


def test_html_and_script_appear_as_text_wherever_a_user_can_put_them(visitor, memory):
    user, speaker, tag, entity, session, value = map(markup, ("who", "voice", "tag", "thing", "talk", "value"))
    words, held = markup("I love marmalade "), markup(ATTEMPT)
    messages = [said(words, name=speaker), said(held, name=speaker)]
    memory.add(messages, user_id=user, session_id=session, tags=[tag], wait=True)
    triple = {"subject": "User", "predicate": markup("owns"), "object": entity}
    note = memory.write(markup("Never serve marmalade "), user_id=user, relations=[triple], metadata={"k": value})
    memory.update(note.id, user_id=user, kind="constraint", tags=[tag])
    memory.add("Thanks.", user_id=user, wait=True)

    def shows(where, *strings):
        for string in strings:
            expect(where).to_contain_text(string)
        visitor.settle()
        assert visitor.page.locator("body script, body img:not(.brand img), [onerror]").count() == 0

    visitor.open()
    shows(visitor.main, user)
    visitor.follow(user)
    shows(visitor.page.get_by_role("banner"), user)
    shows(visitor.main, note.text)
    visitor.follow(note.text)
    shows(visitor.panel, note.text, tag, entity, "value\\\"'><img")
    visitor.press("Correct", visitor.panel)
    expect(visitor.panel.get_by_label("Text")).to_have_value(note.text)
    visitor.press("Cancel", visitor.panel)
    visitor.press("Forget", visitor.panel)
    shows(visitor.question, note.text)
    visitor.press("Cancel", visitor.question)
    visitor.press("Close", visitor.panel)

    for section, strings in (
        ("Facts", [note.text, tag]),
        ("Review", [held, speaker]),
        ("Turns", [words, speaker, tag]),
    ):
        visitor.go(section)
        shows(visitor.main, *strings)
    visitor.follow("Sessions")
    visitor.follow(session)
    shows(visitor.main, session, words)
    visitor.go("Scenes")
    visitor.follow(speaker)
    shows(visitor.items("Facts").last, "<img src=x")
    visitor.go("Graph")
    shows(visitor.main.get_by_role("group", name="Graph of User"), entity)
    visitor.follow(entity, visitor.main.get_by_role("table"))
    shows(visitor.main.get_by_role("heading", level=2).first, entity)
    for section in ("Search", "Playground"):
        visitor.go(section)
        visitor.page.get_by_role("searchbox").fill(markup("marmalade"))
        visitor.page.keyboard.press("Enter")
        shows(visitor.main, note.text, f"{speaker} loves marmalade")
    assert visitor.page.evaluate("window.ran") is None
    assert [url for url in visitor.requests if url.endswith("/x")] == []


def test_the_browser_itself_would_refuse_html_made_from_a_string(visitor):
    visitor.page.goto(visitor.base)
    with pytest.raises(Error, match="TrustedHTML"):
        visitor.page.evaluate("document.body.innerHTML = '<b>bold</b>'")


def test_the_keyboard_is_enough_to_read_correct_forget_and_walk_the_graph(visitor, memory, ana):
    page, keys = visitor.page, visitor.page.keyboard
    heading = page.get_by_role("heading", level=1)

    def arrive(title):
        expect(heading).to_have_text(title)
        expect(heading).to_be_focused()
        visitor.settle()

    visitor.open("users", prefix=ana)
    arrive("Users")
    visitor.enter(f".?{ana}")
    arrive("Persona")
    visitor.enter("User loves pottery")
    expect(visitor.panel).to_contain_text("Came from")
    keys.press("Escape")
    expect(visitor.main.get_by_role("link", name="User loves pottery")).to_be_focused()
    expect(page).to_have_url(f"{visitor.base}/#/persona?user={ana}")

    keys.press("Enter")
    expect(visitor.panel).to_contain_text("Came from")
    visitor.enter("Correct")
    keys.press("ControlOrMeta+a")
    keys.type("User loves weaving.")
    visitor.enter("Save")
    expect(visitor.panel.locator(".lead")).to_have_text("User loves weaving.")
    visitor.enter("Forget")
    expect(visitor.question.get_by_role("button", name="Cancel")).to_be_focused()
    visitor.enter("Forget")
    arrive("Persona")
    assert [text for text in texts(memory, "fact", ana) if "weaving" in text or "pottery" in text] == []

    visitor.enter("Graph")
    arrive("Graph")
    visitor.enter("Marta .*has sister")
    expect(page.get_by_role("group", name="Graph of Marta")).to_be_visible()


def test_no_page_is_wider_than_a_phone(visitor, memory, ana):
    memory.add([ATTEMPT + "x" * 300, "I love " + "y" * 200 + "."], user_id=ana, tags=["z" * 60], wait=True)
    visitor.page.set_viewport_size({"width": 360, "height": 700})
    visitor.open("persona", user=ana)
    for section in SECTIONS:
        visitor.go(section)
        if section in ("Search", "Playground"):
            visitor.page.get_by_role("searchbox").fill("pottery " + "y" * 200)
            visitor.page.keyboard.press("Enter")
            expect(visitor.main).to_contain_text("I love pottery.")
        assert visitor.page.evaluate("document.documentElement.scrollWidth") <= 360, section


def test_the_colours_follow_the_system_until_the_reader_chooses(visitor):
    def is_dark():
        return visitor.page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128")

    visitor.open()
    assert not is_dark()
    visitor.page.emulate_media(color_scheme="dark")
    assert is_dark()
    visitor.press("Switch between light and dark", visitor.page)
    visitor.page.reload()
    expect(visitor.main).to_contain_text("Users")
    assert not is_dark()
