"""Scenes as a caller reads them. No model is loaded, so these hold by themes and words alone."""

import numpy as np
import pytest

from stratamem._pipeline.scenes.similarity_scale import _PAIRS, similarity_scale
from stratamem._store import memories

BEES = ["I keep bees.", "I bought a second beehive.", "I sell honey from my bees.", "I joined a beekeeping club."]


@pytest.fixture
def memory(open_memory):
    return open_memory(pipeline={"workers": 1})


def tell(memory, *texts, name=None, at="2025-03-12T09:00:00Z"):
    """Each in a session of its own, so that only what it says can place it."""
    for text in texts:
        message = {"role": "user", "content": text, "at": at, **({"name": name} if name else {})}
        memory.add([message], user_id="ana", session_id=text, wait=True)


def by_title(memory):
    return {scene.summary: scene for scene in memory.memories(user_id="ana", layer="scene")}


def fact_lines(scene):
    return scene.text.splitlines()[2:]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["I signed up for a pottery class.", "I bought a kiln.", "I love working with clay."], "Pottery"),
        (["I am planning a trip to Japan.", "I booked a hotel in Japan."], "Trip to Japan"),
        (["I am building a recipe sharing app.", "My recipe sharing app has 40 users."], "Recipe sharing app"),
        (["I own a theremin.", "I built a case for my theremin."], "Theremin"),
        (["我每周去三次健身房。", "我喜欢力量训练。"], "健身"),
        (["我最近工作压力很大。", "我经常加班。"], "工作压力"),
    ],
)
def test_facts_of_one_topic_share_a_scene_with_a_plain_title(memory, texts, expected):
    tell(memory, "I drive a Volvo.", *texts)
    assert {title: len(fact_lines(scene)) for title, scene in by_title(memory).items()} == {
        "Cars": 1,
        expected: len(texts),
    }


def test_two_trips_are_two_scenes(memory):
    tell(memory, "I am planning a trip to Japan.", "I went on a trip to Peru.")
    assert by_title(memory).keys() == {"Trip to Japan", "Trip to Peru"}


def test_in_a_chat_of_several_a_title_says_whose_topic_it_is(memory):
    tell(memory, "I drive a Volvo.", name="Rui")
    tell(memory, "I volunteer at a food bank.", "I started volunteering at a hospice.", name="Rose")
    assert "Rose's volunteering" in by_title(memory)


def test_the_text_is_the_title_a_summary_and_the_facts_by_when_they_happened(memory):
    tell(memory, "I keep bees.", at="2025-03-12T09:00:00Z")
    tell(memory, "I bought my first beehive in 2019.", at="2025-04-02T09:00:00Z")
    title, summary, *lines = by_title(memory)["Bees"].text.splitlines()
    assert title == "Bees"
    assert summary.startswith("User mentioned ")
    assert summary.endswith(" between 2025-03-12 and 2025-04-02.")
    assert [line.partition(": ")[0] for line in lines] == ["2019", "2025-03-12"]


def test_the_id_and_the_title_stay_as_facts_arrive(memory):
    seen = set()
    for text in BEES:
        tell(memory, text)
        seen |= {(scene.id, title) for title, scene in by_title(memory).items()}
    assert len(seen) == 1


def test_a_forgotten_fact_leaves_nothing_in_the_title_the_summary_or_the_stored_lines(memory):
    tell(memory, "I am planning a trip to Quillfern.", "I love travelling.")
    [scene] = by_title(memory).values()
    assert scene.summary == "Trip to Quillfern"
    memory.forget(user_id="ana", session_id="I am planning a trip to Quillfern.")
    with memory.engine.store.read(1) as space:
        [stored] = memories.of_layer(space, "scene")
    assert (stored.id, stored.summary) == (scene.id, "Travel")
    assert "quillfern" not in repr(stored).lower()


def test_upkeep_reads_each_fact_once(memory, monkeypatch):
    reader = memory.engine.store.reader
    read, describe = [], reader.describe
    monkeypatch.setattr(reader, "describe", lambda claim: read.append(claim.text) or describe(claim))
    tell(memory, *BEES)
    memory.forget(user_id="ana", session_id=BEES[0])
    assert len(read) == len(set(read)) == len(BEES)


def test_at_the_cap_small_scenes_merge_and_a_new_topic_gets_its_own(open_memory):
    memory = open_memory(pipeline={"workers": 1, "max_scenes": 3})
    tell(memory, *BEES, "I drive a Volvo.", "I play chess.")
    bees = by_title(memory)["Bees"]
    tell(memory, "I signed up for a pottery class.", "I bought a kiln.")
    found = by_title(memory)
    assert len(found) == 3
    assert (found["Bees"].id, len(fact_lines(found["Pottery"]))) == (bees.id, 2)
    assert sum(len(fact_lines(scene)) for scene in found.values()) == 8


def test_a_theme_that_had_to_lodge_elsewhere_takes_its_facts_back(memory):
    tell(memory, "I have a beagle.", "I have a kitten.")
    assert by_title(memory).keys() == {"Dogs and cats"}
    tell(memory, "I walk my dog every morning.", "I bought a tower for my cat.")
    assert {title: len(fact_lines(scene)) for title, scene in by_title(memory).items()} == {"Dogs": 2, "Cats": 2}


def test_a_tagged_scene_is_not_merged_away(open_memory):
    memory = open_memory(pipeline={"workers": 1, "max_scenes": 2})
    tell(memory, "I drive a Volvo.", *BEES)
    cars = by_title(memory)["Cars"]
    memory.update(cars.id, user_id="ana", tags=["keep"])
    tell(memory, "I play chess.", "I joined a chess club.", "I bought a chess clock.")
    assert memory.get(cars.id, user_id="ana").tags == ["keep"]


class Model:
    """Knows the English pairs' topics, and squeezes all its cosines towards 1 by `shared`."""

    def __init__(self, shared):
        self.name, self._shared = f"squeezed by {shared}", shared

    def embed(self, texts):
        rows = []
        for text in texts:
            row = np.random.default_rng(list(text.encode())).normal(size=256) / 16
            row[0] = self._shared
            for number, pair in enumerate(_PAIRS["english"], 1):
                row[number] += text in pair
            rows.append(row / np.linalg.norm(row))
        return np.array(rows, np.float32)


@pytest.mark.parametrize("shared", [0.3, 6])
def test_closeness_means_the_same_whatever_the_scale_of_a_models_cosines(shared):
    model = Model(shared)
    stick = similarity_scale(model, chinese=False)
    first, same, other = stick.direction(model.embed([*_PAIRS["english"][0], _PAIRS["english"][1][0]]))
    assert stick.closeness(first @ same) > 0.6
    assert stick.closeness(first @ other) < 0.1


def test_a_model_is_not_asked_about_a_language_that_it_cannot_read():
    assert similarity_scale(Model(1), chinese=True) is None
