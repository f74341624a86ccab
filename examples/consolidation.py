"""A repeat joins its fact, a change retires the old one, and the past can still be asked for."""

from stratamem import Memory

TALK = {
    "2024-02-01": "I live in Lyon. I keep bees.",
    "2024-09-10": "I keep bees.",
    "2025-03-12": "I moved to Porto.",
}

with Memory() as memory:
    for day, text in TALK.items():
        memory.add({"role": "user", "content": text, "at": day}, user_id="ana", session_id=day, wait=True)

    for fact in memory.memories(user_id="ana", layer="fact", status="all"):
        print(f"{fact.text} ({fact.status}, sources: {fact.source_count})")
    for scene in memory.memories(user_id="ana", layer="scene"):
        print("Scene:", scene.summary)
    print(memory.recall("Where do I live?", user_id="ana", as_of="2024-06-01").context)
