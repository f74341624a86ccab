"""Programs that fork with a `Memory` open. Each runs in a process of its own: `python -m ... NAME FOLDER`."""

import asyncio
import faulthandler
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from pathlib import Path

from stratamem import Adapter, Admin, AsyncMemory, Memory, UnavailableError
from stratamem._store import fork
from tests.support.helpers import PATIENCE_SECONDS, code_chat, texts

PLAIN = {"embedding": {"enabled": False}, "pipeline": {"idle_seconds": 0, "close_seconds": 0}}


def child(work, *, killed=True):
    """Gives a call that waits for the child, and checks that `work` ran to its end."""
    if not (pid := os.fork()):
        signal.alarm(PATIENCE_SECONDS)
        try:
            work()
        except BaseException:  # noqa: BLE001
            traceback.print_exc()
            os._exit(1)
        if killed:
            os.kill(os.getpid(), signal.SIGKILL)
        sys.exit(0)

    def join():
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert code == (-signal.SIGKILL if killed else 0), code

    return join


def add(memory, user_id, turns=20):
    for number in range(turns):
        memory.add(f"Turn {number}.", user_id=user_id)


def kept(folder, user_id):
    with Memory(folder, settings=PLAIN) as memory:
        return len(texts(memory, "turn", user_id))


def parent_closes(folder):
    memory, closed = Memory(folder, settings=PLAIN), multiprocessing.Event()
    add(memory, "parent")
    inherits = child(lambda: closed.wait() and add(memory, "inherits"))
    opens = child(lambda: closed.wait() and add(Memory(folder, settings=PLAIN), "opens"))
    memory.close()
    closed.set()
    inherits()
    opens()
    assert [kept(folder, user_id) for user_id in ("parent", "inherits", "opens")] == [20] * 3


def parent_closes_while_the_child_writes(folder):
    memory, began, closed = Memory(folder, settings=PLAIN), multiprocessing.Event(), multiprocessing.Event()

    def work():
        own = Memory(folder, settings=PLAIN)
        add(own, "ana", 10)
        memory.close()
        began.set()
        closed.wait()
        add(own, "ana", 10)

    join = child(work)
    began.wait()
    memory.close()
    closed.set()
    join()
    assert kept(folder, "ana") == 20


def parent_dies(folder):
    done = multiprocessing.Event()

    def parent():
        memory, pid = Memory(folder, settings=PLAIN), os.getpid()
        memory.add(code_chat(200), user_id="parent")

        def orphan():
            while os.getppid() == pid:
                time.sleep(0.01)
            add(memory, "ana")
            done.set()

        child(orphan)

    child(parent)()
    assert done.wait(PATIENCE_SECONDS)
    assert [kept(folder, "parent"), kept(folder, "ana")] == [200, 20]


def parent_is_busy(folder):
    memory = Memory(folder, settings={**PLAIN, "embedding": {"threads": 2}})
    stop = threading.Event()

    def keep_asking():
        while not stop.is_set():
            memory.add("我住在南京。I keep bees.", user_id="busy")
            memory.recall("bees", user_id="busy")

    def work(user_id):
        memory.add("My violin needs new strings. I live in Porto.", user_id=user_id, wait=True)
        assert "violin" in memory.recall("musical instrument", user_id=user_id, strategy="embedding").context
        assert "Porto" in memory.persona(user_id=user_id).text

    memory.add(code_chat(100), user_id="busy")
    (asking := threading.Thread(target=keep_asking)).start()
    joins = [child(lambda n=n: work(str(n)), killed=bool(n % 2)) for n in range(4)]
    joins.append(child(lambda: None, killed=False))
    stop.set()
    asking.join()
    for join in joins:
        join()
    assert [len(texts(memory, "turn", str(n))) for n in range(4)] == [1] * 4


def every_client(folder):
    memory, admin, twin = Memory(folder, settings=PLAIN), Admin(folder), AsyncMemory(folder, settings=PLAIN)
    adapter = Adapter(memory, timeout=PATIENCE_SECONDS)

    def work():
        admin.create_key("red")
        asyncio.run(twin.add("Hello.", user_id="twin"))
        adapter.after_llm_call(["Hello."], "Hi.", user_id="adapter", session_id=str(os.getpid()))

    work()
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    process.join()
    assert [len(list(admin.keys("red"))), kept(folder, "twin"), kept(folder, "adapter")] == [2, 2, 4]


def temporary_store(folder):
    memory, closed = Memory(settings=PLAIN), multiprocessing.Event()
    add(memory, "ana", 1)
    child(lambda: None, killed=False)()
    child(memory.close)()
    child(lambda: add(memory, "ana", 1), killed=False)()
    assert len(texts(memory, "turn")) == 2

    def outlive():
        closed.wait()
        add(memory, "ana", 1)
        assert len(texts(memory, "turn")) == 3

    join = child(outlive, killed=False)
    memory.close()
    closed.set()
    join()
    assert not list(folder.glob("stratamem-*"))


def child_leaves_memory_alone(folder):
    memory = Memory(folder, settings=PLAIN)
    memory.add(code_chat(100), user_id="ana")

    def holds_nothing():
        assert threading.active_count() == 1
        assert not [fd for fd in Path("/dev/fd").iterdir() if fd.resolve().is_relative_to(folder)]

    child(holds_nothing, killed=False)()
    subprocess.run(["true"], preexec_fn=os.setsid, check=True)
    memory.add("I live in Porto.", user_id="ana", wait=True)


def a_read_outlasts_the_wait(folder):
    memory, reading, forked = Memory(folder, settings=PLAIN), threading.Event(), threading.Event()
    fork.MAX_WAIT_SECONDS = 0.1

    def read():
        with memory._link.backend()._store.read(0):
            reading.set()
            forked.wait()

    def refused():
        try:
            add(memory, "ana")
        except UnavailableError as error:
            assert "forked" in str(error)
        else:
            raise AssertionError("a write was acknowledged")

    threading.Thread(target=read).start()
    reading.wait()
    join = child(refused, killed=False)
    forked.set()
    join()
    add(memory, "ana")


def connected(_folder, url, key):
    memory = Memory.connect(url, key)
    memory.health()

    def work(user_id):
        for number in range(20):
            added = memory.add(f"Turn {number}.", user_id=user_id)
            assert memory.get(added.turn_ids[0], user_id=user_id).text == f"Turn {number}."
        memory.close()

    joins = [child(lambda n=n: work(f"fork-{n}")) for n in range(3)]
    work("fork-parent")
    for join in joins:
        join()


if __name__ == "__main__":
    faulthandler.register(signal.SIGALRM, chain=True)
    signal.alarm(2 * PATIENCE_SECONDS)
    globals()[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
