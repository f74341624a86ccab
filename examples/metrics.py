"""Report which memories a reply used, and read the metrics that Prometheus would scrape."""

from stratamem import Memory

with Memory() as memory:
    memory.add("I keep bees.", user_id="ana", wait=True)
    found = memory.recall("Do I keep bees?", user_id="ana")
    memory.used(found.recall_id, [found.hits[0].id], user_id="ana")
    for line in memory.metrics().splitlines():
        if line.startswith("stratamem_") and "_total" in line and not line.endswith(" 0.0"):
            print(line)
