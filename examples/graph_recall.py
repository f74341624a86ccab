"""Follow an entity to its relations, and a note to the one that it links to."""

from stratamem import Memory

with Memory() as memory:
    memory.add("My sister Marta works at Aldeia Labs.", user_id="ana", wait=True)
    for relation in memory.graph("Marta", user_id="ana").relations:
        print(relation.subject, relation.predicate, relation.object)

    memory.write("The spare is under the blue pot.", user_id="ana", id="spare")
    memory.write("The shed is locked on Sundays.", user_id="ana", relations=["spare"])
    print(memory.recall("When is the shed locked?", user_id="ana").context)
