import json

import pytest

_TOWNS = ["Porto", "Graz", "Lyon", "Turku", "Ghent", "Split"]
_THINGS = ["kayak", "ferret", "cello", "loom", "tandem", "kiln"]


@pytest.fixture
def locomo(tmp_path):
    """Twelve turns and 72 different questions, in LoCoMo's format."""
    conversation, qa = {}, []
    for number, speaker in enumerate(["Odile", "Bram"], 1):
        conversation[f"session_{number}_date_time"] = f"4:30 pm on {number} May, 2021"
        conversation[f"session_{number}"] = [
            {"speaker": speaker, "dia_id": f"D{number}:{place}", "text": f"I bought a {thing} in {town}."}
            for place, (thing, town) in enumerate(zip(_THINGS, _TOWNS, strict=True), 1)
        ]
        qa += [
            {"question": f"Did {speaker} buy a {thing} in {town}?", "category": 4, "evidence": [f"D{number}:{place}"]}
            for place, thing in enumerate(_THINGS, 1)
            for town in _TOWNS
        ]
    file = tmp_path / "locomo.json"
    file.write_text(json.dumps([{"sample_id": "pair", "conversation": conversation, "qa": qa}]))
    return file
