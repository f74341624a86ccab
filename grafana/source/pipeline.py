"""Whether turns become memory, and how soon."""

from grafana.source.panels import dashboard, graph, heading, stat, worse_above
from grafana.source.queries import quantile, quantiles, rate, series

# Every replica of the schedule reports the same queue, hence `max` and not `sum`.
_OPEN = f"max({series('jobs_open')})"
_OLDEST = f"max({series('oldest_job_age_seconds')})"
_BACKLOG = f"max by (stage) ({series('backlog_spaces')})"
_TOKENS = f"rate({series('llm_tokens_total')}[$__rate_interval])"
_FAILED = series("job_seconds_count", 'status="failed"')
_ABOUT_FACTS = "From a turn's commit to its facts."

DASHBOARD = dashboard(
    "pipeline",
    "pipeline",
    [
        stat("Turns", "Turns stored, a second.", rate("turns_total"), "ops"),
        stat("Backlog", "Runs that are due, over all stages.", f"sum({_BACKLOG})", "short"),
        stat("Open jobs", "Jobs that are queued or running.", _OPEN, "short"),
        stat("Oldest job", "The age of the oldest open job.", _OLDEST, "s", worse_above(300, 3600)),
        stat("Turn to fact p95", _ABOUT_FACTS, quantile(0.95, "turn_to_fact_seconds"), "s", worse_above(60, 300)),
        stat(
            "Failed jobs",
            "In the time range shown.",
            f"round(sum(increase({_FAILED}[$__range])))",
            "short",
            {None: "green", 1: "red"},
        ),
    ],
    heading("Backlog"),
    [
        graph("Spaces waiting", "Spaces with work that is due.", {"{{stage}}": _BACKLOG}, "short", stacked=True),
        graph(
            "Longest wait",
            "How long the oldest due work has waited. A steady climb means that no worker takes the stage.",
            {
                "{{stage}}": f"max by (stage) ({series('backlog_age_seconds')})",
                "oldest open job": _OLDEST,
            },
            "s",
        ),
        graph("Open jobs", "Jobs that are queued or running.", {"open": _OPEN}, "short"),
    ],
    heading("Time to memory"),
    [
        graph("Turn to fact", _ABOUT_FACTS, quantiles("turn_to_fact_seconds", 0.5, 0.95, 0.99), "s"),
        graph("Whole job", "From a turn's commit to its job's end.", quantiles("job_seconds", 0.5, 0.95, 0.99), "s"),
    ],
    heading("Throughput"),
    [
        graph(
            "Stored and forgotten",
            "Turns stored and memories forgotten, a second.",
            {"turns stored": rate("turns_total"), "forgotten: {{layer}}": rate("forgotten_total", by="layer")},
            "ops",
        ),
        graph("Runs", "Runs a second.", {"{{stage}}": rate("stage_seconds_count", by="stage")}, "ops", stacked=True),
        graph(
            "Busy workers",
            "How many worker children each stage keeps busy. Compare it with their number.",
            {"{{stage}}": rate("stage_seconds_sum", by="stage")},
            "short",
            stacked=True,
        ),
    ],
    heading("LLM"),
    [
        graph(
            "Tokens",
            "Tokens a second, for the ten tenants that use the most. Empty without an LLM.",
            {"{{tenant}}": f"topk(10, sum by (tenant) (max by (tenant, way) ({_TOKENS})))"},
            "short",
            stacked=True,
        ),
        graph(
            "Fallbacks",
            "Requests that failed for good, so that the built-in path did the work. Job warnings have the cause.",
            {"{{stage}}": rate("llm_fallbacks_total", by="stage")},
            "ops",
        ),
        graph(
            "Refused output",
            "Facts, verdicts, headings and persona lines that failed validation.",
            {"{{stage}}": rate("llm_refused_total", by="stage")},
            "ops",
        ),
    ],
    heading("Failures"),
    [
        graph(
            "Failed runs",
            "Runs that raised, and tasks that Redis did not take. Both are tried again.",
            {"{{stage}}": rate("stage_failures_total", by="stage"), "not queued": rate("queue_failures_total")},
            "ops",
        ),
        graph(
            "Jobs ended",
            "A failed job holds a turn that was set aside.",
            {"{{status}}": rate("job_seconds_count", by="status")},
            "ops",
        ),
        graph(
            "Processes up",
            "Processes that answer Prometheus.",
            {"{{component}}": 'sum by (component) (up{job="$job"})'},
            "short",
        ),
    ],
)
