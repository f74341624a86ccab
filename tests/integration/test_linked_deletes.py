"""Mem0's `delete_linked` forgets a fact and those that it replaced together, or none of them."""

import pytest

from stratamem import UnavailableError
from stratamem._lifecycle import forget
from stratamem._schemas.requests import SpaceRequest
from stratamem_services.mem0 import operations
from tests.support.helpers import fact_about, said, texts


def test_a_failure_leaves_the_whole_chain_and_a_second_try_takes_it(open_memory, monkeypatch):
    memory, homes = open_memory(), {2021: "Lyon", 2022: "Braga", 2023: "Porto"}
    moves = [said(f"I moved to {town}.", f"{year}-01-01T00:00Z") for year, town in homes.items()]
    memory.add([*moves, said("I keep bees.")], user_id="ana", wait=True)
    backend, latest, remove = memory._link.backend(), fact_about(memory, "Porto").id, forget.remove
    memory_id = f"{backend.handle(SpaceRequest(user_id='ana'))}.{latest}"

    def fail_at_the_latest(space, records):
        if latest in [record.id for record in records]:
            raise UnavailableError("the disk is full")
        return remove(space, records)

    with monkeypatch.context() as patch:
        patch.setattr(forget, "remove", fail_at_the_latest)
        with pytest.raises(UnavailableError):
            operations.delete(backend, memory_id, linked=True)
    assert len(texts(memory, "fact", status="all")) == 4
    operations.delete(backend, memory_id, linked=True)
    assert texts(memory, "fact", status="all") == ["User keeps bees."]
    assert texts(memory, "turn") == ["I keep bees."]
