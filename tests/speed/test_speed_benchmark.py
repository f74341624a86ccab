import json
import socket
import socketserver
import threading

import pytest

from benchmarks import plot
from benchmarks.datasets import read_locomo
from benchmarks.speed import peer
from benchmarks.speed.__main__ import main
from benchmarks.speed.cluster.trips import relay
from benchmarks.speed.report import Report
from benchmarks.speed.timing import Queries
from benchmarks.speed.workload import workload


@pytest.mark.long
def test_the_command_gives_every_figure_at_both_sizes_and_the_plot_finds_its_own(locomo, tmp_path):
    out, kept = tmp_path / "out.json", tmp_path / "kept"
    sizes = ["--turns", "12", "30", "--timed", "12", "--queries", "3"]
    main(["--locomo", str(locomo), *sizes, "--keep", str(kept), "--json", str(out)])

    figures = json.loads(out.read_text())["figures"]
    values = {(figure["section"], figure["name"]): figure["value"] for figure in figures}
    for size in (12, 30):
        assert values[f"Ingest at {size} turns", "turns timed, the last before this size"] == 12
        assert values[f"Ingest at {size} turns", "texts embedded a turn"] >= 1
    assert sum("met" in figure for figure in figures) == 2 * 6 + 3
    assert [folder.name for folder in kept.iterdir()] == ["18-turns"]
    for wanted in (plot._LATENCIES, plot._RATES):
        assert [len(bars) for bars in plot.groups(figures, wanted).values()] == [2, 2]


def test_slices_of_a_workload_hold_each_turn_once(locomo):
    work = workload(read_locomo(locomo), 40)
    slices = [work.between(start, end) for start, end in ((0, 7), (7, 7), (7, 31), (31, 40))]
    assert [message for own in slices for session in own.values() for message in session] == work.messages
    assert len(work.messages) == 40


def test_no_query_is_asked_twice():
    queries = Queries(list("abcde"), 5)
    assert sorted(queries.take(2) + queries.take(3)) == list("abcde")
    with pytest.raises(SystemExit, match="needs 6 different questions"):
        Queries(list("abcde"), 6)


def test_a_figure_past_its_limit_is_marked_as_missed(capsys):
    report = Report(None)
    report.figure("slow", 3.01, most=3)
    report.figure("quick", 0.5, least=0.5)
    report.finish()
    shown = capsys.readouterr().out
    assert "at most 3: MISSED" in shown
    assert "at least 0.5: met" in shown
    assert "1 of 2 limits are met" in shown


def test_asking_for_mem0_without_it_says_how_to_install_it(locomo, monkeypatch):
    monkeypatch.setattr(peer, "find_spec", lambda _: None)
    with pytest.raises(SystemExit, match=r"pip install \"\.\[benchmark\]\""):
        main(["--locomo", str(locomo), "--mem0"])


def test_a_request_sent_in_pieces_is_one_round_trip():
    class Echo(socketserver.StreamRequestHandler):
        def handle(self):
            for line in self.rfile:
                self.wfile.write(line)

    trips = []
    with socketserver.TCPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with (
            relay(server.server_address[1], trips, "echo") as port,
            socket.create_connection(("127.0.0.1", port)) as client,
            client.makefile("rb") as answers,
        ):
            for _ in range(3):
                client.sendall(b"two ")
                client.sendall(b"pieces\n")
                assert answers.readline() == b"two pieces\n"
    assert trips == ["echo"] * 3
