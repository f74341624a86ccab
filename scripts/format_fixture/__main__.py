"""Writes tests/fixtures/formats/REVISION: a data folder, a PostgreSQL dump, and what must be readable from each."""

import argparse
import gzip
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from scripts.format_fixture import story
from scripts.local_cluster.cluster import Cluster
from scripts.local_cluster.process import HOST, Process, free_port
from stratamem._store.schema import REVISIONS

FIXTURES = Path(__file__).parents[2] / "tests" / "fixtures" / "formats"
_COMMAND = [sys.executable, "-m", "stratamem_services"]
# What only psql, or only the newest servers, would understand.
_NOT_PORTABLE = re.compile(rb"^(\\(un)?restrict |SET transaction_timeout |-- Dumped ).*\n", re.MULTILINE)


def make_folder(work: Path, target: Path) -> None:
    data, port = work / "store", free_port()

    def run(*arguments: str) -> str:
        return subprocess.check_output([*_COMMAND, *arguments, "--data", str(data)], text=True)

    def server(workers: int) -> Process:
        (config := work / f"{workers}.yaml").write_text(json.dumps({"pipeline": {"workers": workers}}))
        options = ["--data", str(data), "--host", HOST, "--port", str(port), "--config", str(config)]
        return Process("serve", work / "serve.log", port, [*_COMMAND, "serve", *options], dict(os.environ))

    working, idle = server(2), server(0)

    def stop_work() -> None:
        working.stop()
        idle.start()

    try:
        working.start()
        expected = story.tell(working.url, run, stop_work)
    finally:
        working.stop()
        idle.stop()
    with tarfile.open(work / "folder.tar", "w") as archive:
        for file in sorted(file for file in data.rglob("*") if file.is_file() and file.suffix != ".lock"):
            member = tarfile.TarInfo(file.relative_to(data).as_posix())
            member.size, member.mode = file.stat().st_size, 0o600
            with file.open("rb") as content:
                archive.addfile(member, content)
    _save(target / "folder.tar.gz", (work / "folder.tar").read_bytes(), expected, work)


def make_dump(work: Path, target: Path) -> None:
    with Cluster(work / "cluster", {"STRATAMEM_REPORT__PROBE_SECONDS": "0"}) as cluster:

        def stop_work() -> None:
            for name, process in cluster.processes.items():
                if name.startswith("worker"):
                    process.stop()

        expected = story.tell(cluster.url, cluster.run, stop_work)
        program = cluster.postgres.program.with_name("pg_dump")
        dump = subprocess.check_output([program, "--inserts", "--no-owner", "--no-privileges", cluster.postgres.url])
    _save(target / "postgres.sql.gz", _NOT_PORTABLE.sub(b"", dump), expected, work)


def _save(file: Path, content: bytes, expected: story.Json, work: Path) -> None:
    described = json.dumps(expected, ensure_ascii=False, indent=1) + "\n"
    for place in (work, Path.cwd(), Path(sys.prefix), Path.home() / ".cache"):
        if str(place).encode() in content + described.encode():
            sys.exit(f"{file.name} would hold the path {place}")
    file.write_bytes(gzip.compress(content, mtime=0))
    file.with_name(f"{file.name.partition('.')[0]}.json").write_text(described, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.format_fixture", description=__doc__)
    parser.add_argument("--replace", action="store_true", help="only for a schema that no release has had")
    target = FIXTURES / REVISIONS[-1]
    if not parser.parse_args().replace and target.exists():
        sys.exit(f"{target} exists. A released fixture is never made again; for an unreleased one, give --replace.")
    for name in [name for name in os.environ if name.startswith("STRATAMEM_")]:
        del os.environ[name]
    os.environ["STRATAMEM_RECALL__DEADLINE_SECONDS"] = "60"
    # So that the servers are stopped on the way out.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with tempfile.TemporaryDirectory(prefix="stratamem-fixture-") as folder:
        work = Path(folder)
        (draft := work / "draft").mkdir()
        make_folder(work, draft)
        make_dump(work, draft)
        shutil.copytree(draft, target, dirs_exist_ok=True)
    print(target)


if __name__ == "__main__":
    main()
