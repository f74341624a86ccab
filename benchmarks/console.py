"""Times the console's pages in Chromium, on one large space: `python -m benchmarks.console LOCOMO_FILE --data DIR`."""

import argparse
import shutil
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Page, sync_playwright

from benchmarks.datasets import read_locomo
from benchmarks.speed.workload import Workload, workload
from stratamem import Memory
from stratamem._engine.embedded import EmbeddedEngine
from stratamem._schemas.settings import load_settings
from stratamem_services.server import Server, listen

USER = "large"
_SETTINGS = {"embedding": {"enabled": False}, "pipeline": {"workers": 0}}
_SESSIONS_A_WAIT = 400
# Goes to a place, and answers at the first frame in which nothing is loading any more.
_VISIT = """async (place) => {
    const frame = () => new Promise(requestAnimationFrame);
    performance.clearResourceTimings();
    const began = performance.now();
    await new Promise((arrived) => { addEventListener("hashchange", arrived, { once: true }); location.hash = place; });
    do await frame(); while (document.querySelector("[aria-busy]"));
    await frame();
    if (document.querySelector(".failed")) throw new Error(document.querySelector(".failed").textContent);
    const bytes = performance.getEntriesByType("resource").reduce((sum, entry) => sum + entry.encodedBodySize, 0);
    return [performance.now() - began, bytes / 1000, document.querySelectorAll("*").length];
}"""


def _fill(memory: Memory, load: Workload) -> None:
    for number, (session_id, messages) in enumerate(load.sessions.items(), 1):
        wait = number % _SESSIONS_A_WAIT == 0 or number == len(load.sessions)
        memory.add(messages, user_id=USER, session_id=session_id, wait=wait)


def _places(memory: Memory, query: str) -> dict[str, str]:
    [fact, *_] = memory.recall(query, user_id=USER, layers=["fact"], limit=1).hits
    source = fact.sources[0]
    places: dict[str, tuple[str, dict[str, str]]] = {
        "Users": ("users", {}),
        "Persona": ("persona", {}),
        "Scenes": ("scenes", {}),
        "Facts": ("facts", {}),
        "Superseded facts": ("facts", {"status": "superseded"}),
        "Facts, with one open": ("facts", {"memory": fact.id}),
        "Turns": ("turns", {}),
        "Sessions": ("turns", {"view": "sessions"}),
        "A turn in its session": ("turns", {"session": source.session_id, "turn": source.turn_id}),
        "Graph": ("graph", {}),
        "Search": ("search", {"q": query}),
        "Playground": ("playground", {"q": query}),
        "Review": ("review", {}),
        "Jobs": ("jobs", {}),
    }
    return {name: f"#/{page}?{urlencode({'user': USER, **more})}" for name, (page, more) in places.items()}


@contextmanager
def _serving(folder: Path) -> Iterator[tuple[str, str]]:
    """The server's address, and a key. It runs in this process, so this process's CPU time is the server's."""
    with closing(EmbeddedEngine(folder, load_settings(_SETTINGS))) as engine, listen("127.0.0.1", 0) as listener:
        server = Server(engine)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}", engine.create_key("default")
        finally:
            server.should_exit = True
            thread.join()


def _measure(page: Page, rounds: list[dict[str, str]]) -> None:
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable")

    def cpu() -> tuple[float, float]:
        metrics = {metric["name"]: metric["value"] for metric in devtools.send("Performance.getMetrics")["metrics"]}
        return time.process_time(), metrics["ProcessTime"]

    print("| Page | Shown in, ms | Slowest, ms | Server CPU, ms | Page CPU, ms | Data, kB | Elements |")
    print("|---" * 7 + "|")
    for name in rounds[0]:
        visits = []
        for places in rounds:
            page.evaluate(_VISIT, f"#/search?user={USER}")
            before = cpu()
            wall, size, elements = page.evaluate(_VISIT, places[name])
            server, own = (1000 * (now - then) for now, then in zip(cpu(), before, strict=True))
            visits.append((wall, server, own, size, elements))
        wall, *rest = (statistics.median(column) for column in zip(*visits, strict=True))
        print(f"| {name} |", *(f"{value:,.0f} |" for value in (wall, max(visits)[0], *rest)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path, help="LoCoMo's JSON file")
    parser.add_argument("--data", type=Path, required=True, help="a data folder, which is filled if it is new")
    parser.add_argument("--turns", type=int, default=70_000)
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    if (browser := shutil.which("chromium")) is None:
        parser.error("chromium is not on PATH")
    load = workload(read_locomo(arguments.locomo), arguments.turns)
    if not arguments.data.exists():
        with Memory(arguments.data, settings=_SETTINGS) as memory:
            _fill(memory, load)
    with _serving(arguments.data) as (url, key), Memory.connect(url, key) as memory, sync_playwright() as playwright:
        print(*memory.users())
        began, spent = time.perf_counter(), time.process_time()
        memory.recall("first", user_id=USER)
        wall, cpu = time.perf_counter() - began, time.process_time() - spent
        print(f"The first recall loads the index: {wall:.1f} s, with {cpu:.1f} s of CPU")
        rounds = [_places(memory, query) for query in load.queries[: arguments.rounds]]
        page = playwright.chromium.launch(executable_path=browser).new_page(reduced_motion="reduce")
        page.goto(f"{url}/console")
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        page.get_by_role("table").wait_for()
        _measure(page, rounds)


if __name__ == "__main__":
    main()
