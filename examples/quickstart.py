"""Remember in one conversation, and recall in the next."""

from stratamem import Memory

with Memory() as memory:  # Memory("./memory") keeps it
    memory.add(
        [
            {"role": "user", "content": "I'm allergic to sesame. I live in Porto."},
            {"role": "assistant", "content": "Noted."},
        ],
        user_id="ana",
        session_id="monday",
        wait=True,
    )
    found = memory.recall("What should I cook tonight?", user_id="ana", budget=300)
    print(found.context)
