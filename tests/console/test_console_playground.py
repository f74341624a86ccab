import threading

import pytest
from playwright.sync_api import expect

from stratamem import UnavailableError
from stratamem._engine.backend import EngineBackend

QUERY = "Does she live in Lyon?"
# The left and right edges of each part of each bar, and of its marks, in pixels from its zero.
EDGES = """bars => bars.map(bar => {
    const zero = bar.querySelector(".zero").offsetLeft;
    const edges = part => [part.offsetLeft - zero, part.offsetLeft + part.offsetWidth - zero];
    return Object.fromEntries([...bar.querySelectorAll("span")].map(part => [part.dataset.part, edges(part)]));
})"""


@pytest.fixture
def after_the_persona(monkeypatch):
    """Runs something in the server between a stream's first event and the rest."""
    real = EngineBackend.recall_stream

    def interpose(step):
        def recall_stream(backend, request):
            events = real(backend, request)
            yield next(events)
            step()
            yield from events

        monkeypatch.setattr(EngineBackend, "recall_stream", recall_stream)

    return interpose


def test_the_context_streams_in_and_ends_as_the_one_that_the_api_gives(visitor, memory, ana, after_the_persona):
    go_on = threading.Event()
    after_the_persona(go_on.wait)
    context = visitor.page.get_by_role("region", name="Context")
    try:
        visitor.open("playground", user=ana)
        visitor.page.get_by_label("Query").fill(QUERY)
        visitor.press("Recall")
        expect(context).to_contain_text("User is allergic to sesame.")
        assert visitor.items("Hits").count() == 0
    finally:
        go_on.set()
    found = memory.recall(QUERY, user_id=ana, budget=800)
    expect(visitor.main).to_contain_text(f"{found.tokens} of 800 tokens")
    assert context.text_content() == found.context + "\n"
    expect(visitor.items("Hits").locator(".text")).to_have_text([hit.text for hit in found.hits])
    expect(visitor.main).to_contain_text("Recall had to do without: vector.")


def test_moving_the_budget_recalls_again_and_is_kept_in_the_address(visitor, memory, ana):
    visitor.open("playground", user=ana, q=QUERY)
    expect(visitor.main).to_contain_text("of 800 tokens")
    visitor.page.get_by_role("slider", name="Budget").press("Home")
    small = memory.recall(QUERY, user_id=ana, budget=50)
    for _ in range(2):
        expect(visitor.main).to_contain_text(f"{small.tokens} of 50 tokens")
        expect(visitor.items("Hits")).to_have_count(len(small.hits))
        visitor.page.reload()


def test_each_part_of_a_score_is_drawn_to_one_scale_and_negative_ones_left_of_zero(visitor, memory, ana):
    hits = memory.recall(QUERY, user_id=ana, budget=800, explain=True).hits
    visitor.open("playground", user=ana, q=QUERY)
    expect(visitor.items("Hits").locator(".score")).to_have_text([f"{hit.score:.2f}" for hit in hits])
    bars = visitor.page.locator(".bar").evaluate_all(EDGES)
    scale = max(right for _, right in bars[0].values()) / sum(max(part, 0) for part in hits[0].explain.values())
    assert scale > 100
    for hit, bar in zip(hits, bars, strict=True):
        drawn = {name: (right - left) * (1 if left + right >= 0 else -1) for name, (left, right) in bar.items()}
        assert drawn == pytest.approx({name: part * scale for name, part in hit.explain.items() if part}, abs=2)
    loss = min(hit.explain.get("outdated", 0) for hit in hits)
    assert loss < 0
    expect(visitor.main).to_contain_text(f"outdated −{-loss:.2f}")


def test_a_stream_that_fails_says_why(visitor, ana, after_the_persona):
    def fail():
        raise UnavailableError("the store is away")

    after_the_persona(fail)
    visitor.open("playground", user=ana, q=QUERY)
    expect(visitor.main.get_by_role("alert")).to_contain_text("The store is away.")
