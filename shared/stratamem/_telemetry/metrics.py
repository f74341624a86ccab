"""Prometheus metrics. No label names a user, so their number stays fixed however many there are."""

import collections
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from stratamem._schemas.errors import UnavailableError
from stratamem._schemas.fields import ENDED, Layer
from stratamem._schemas.results import Recall
from stratamem._store import clock, jobs, lanes, tenants
from stratamem._store.database import Database
from stratamem._telemetry.traces import Tracer

STAGES = ("index", "search", "extract", "reconcile", "consolidate", "profile", "purge")
ARMS = ("words", "meaning", "time", "graph", "neighbours", "hop")
_LLM_STAGES = ("extract", "reconcile", "consolidate", "profile")
_MAX_TENANTS = 200
_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 1800)
_SHARES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)


class Metrics:
    """Each engine has a registry of its own, apart from the host application's."""

    def __init__(self, tracer: Tracer | None = None) -> None:
        self.tracer = tracer or Tracer(None, "")
        self.registry = CollectorRegistry()
        self.turns = self._counter("turns", "Turns stored.")
        self.forgotten = self._counter("forgotten", "Memories forgotten.", "layer")

        self.stage_seconds = self._histogram("stage_seconds", "Time of one pipeline run.", "stage")
        self.stage_failures = self._counter("stage_failures", "Pipeline runs that raised.", "stage")
        self.fact_seconds = self._histogram("turn_to_fact_seconds", "Time from a turn's commit to its facts.")
        self.job_seconds = self._histogram("job_seconds", "Time from a turn's commit to its job's end.", "status")
        self.queue_failures = self._counter("queue_failures", "Tasks that Redis did not take, left to the sweep.")
        self.llm_fallbacks = self._counter("llm_fallbacks", "LLM requests that the built-in path took over.", "stage")
        self.llm_refused = self._counter("llm_refused", "Items of the LLM's output that were dropped.", "stage")

        self.recall_seconds = self._histogram("recall_seconds", "Time of one recall.")
        self.arm_seconds = self._histogram("recall_arm_seconds", "Time of one call to a part of recall.", "arm")
        self.recalls_empty = self._counter("recalls_empty", "Recalls with no hit.")
        self.recalls_degraded = self._counter("recalls_degraded", "Recalls that went without any part.")
        self.parts_missing = self._counter("recall_parts_missing", "Recalls that went without this part.", "part")
        self.top_score = self._histogram("recall_top_score", "The best hit's score.", buckets=_SHARES)
        self.budget_use = self._histogram("recall_budget_use", "The share of its budget used.", buckets=_SHARES)
        self.hits = self._counter("recall_hits", "Hits, by the arm that gave most of their score.", "arm")
        self.hits_used = self._counter("recall_hits_used", "Hits that callers reported as used.")

        # A series that appears with its first event has no rate at that event.
        for metric, values in (
            (self.stage_failures, STAGES),
            (self.llm_fallbacks, _LLM_STAGES),
            (self.llm_refused, _LLM_STAGES),
            (self.job_seconds, ENDED),
            (self.parts_missing, ("vector", "vector_backlog", "lexical", "lexical_backlog")),
            (self.hits, ARMS),
            (self.forgotten, get_args(Layer)),
        ):
            for value in values:
                metric.labels(value)

    def stage(self, name: str) -> AbstractContextManager[None]:
        return self._timed(self.stage_seconds, "stage", name)

    def arm(self, name: str) -> AbstractContextManager[None]:
        return self._timed(self.arm_seconds, "arm", name)

    @contextmanager
    def _timed(self, histogram: Histogram, kind: str, name: str) -> Iterator[None]:
        with histogram.labels(name).time(), self.tracer.span(f"{kind} {name}"):
            yield

    def jobs_moved(self, settled: jobs.Settled) -> None:
        for histogram, ages in (
            (self.fact_seconds, settled.distilled),
            (self.job_seconds.labels("done"), settled.done),
            (self.job_seconds.labels("failed"), settled.failed),
        ):
            for age in ages:
                histogram.observe(age)

    def recalled(self, result: Recall, parts: Sequence[Mapping[str, float]], budget: int, seconds: float) -> None:
        """`parts` are those of each hit's score."""
        self.recall_seconds.observe(seconds)
        self.recalls_empty.inc(not result.hits)
        self.recalls_degraded.inc(bool(result.degraded))
        for part in result.degraded:
            self.parts_missing.labels(part).inc()
        self.budget_use.observe(result.tokens / (budget or 1))
        if result.hits:
            self.top_score.observe(result.hits[0].score)
        for arm, count in collections.Counter(max(ARMS, key=lambda a: own.get(a, 0)) for own in parts).items():
            self.hits.labels(arm).inc(count)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(name, meaning, labels, namespace="stratamem", registry=self.registry)

    def _histogram(self, name: str, meaning: str, *labels: str, buckets: Sequence[float] = _SECONDS) -> Histogram:
        return Histogram(name, meaning, labels, namespace="stratamem", registry=self.registry, buckets=buckets)

    def render(self, tenants: Collection[str] | None = None) -> str:
        """With `tenants`, the series that name any other are left out."""
        return generate_latest(self.registry if tenants is None else _OfTenants(self.registry, tenants)).decode()


class _OfTenants(Collector):
    def __init__(self, registry: CollectorRegistry, tenants: Collection[str]) -> None:
        self._registry = registry
        self._shown = {None, *tenants}

    def collect(self) -> Iterator[Metric]:
        for metric in self._registry.collect():
            metric.samples = [sample for sample in metric.samples if sample.labels.get("tenant") in self._shown]
            yield metric


class Backlog(Collector):
    """Reads the queue and the LLM's usage from SQL at each scrape, so they are right whichever process did the work."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[Metric]:
        try:
            backlog = lanes.backlog(self._database)
            open_jobs, first_made = jobs.unended(self._database)
            spenders = tenants.heaviest_users(self._database, _MAX_TENANTS)
        except UnavailableError:
            # The other metrics matter most while the store is away; these go absent.
            return
        spaces = GaugeMetricFamily("stratamem_backlog_spaces", "Spaces with work that is due.", labels=["stage"])
        age = GaugeMetricFamily("stratamem_backlog_age_seconds", "How long the oldest has waited.", labels=["stage"])
        now = clock.now()
        for stage in STAGES:
            count, oldest = backlog.get(stage, (0, now))
            spaces.add_metric([stage], count)
            age.add_metric([stage], max(0, now - oldest) / clock.SECOND)
        yield from (spaces, age)
        yield GaugeMetricFamily("stratamem_jobs_open", "Jobs that have not ended.", open_jobs)
        waited = max(0, now - (first_made or now)) / clock.SECOND
        yield GaugeMetricFamily("stratamem_oldest_job_age_seconds", "The age of the oldest of them.", waited)
        tokens = CounterMetricFamily("stratamem_llm_tokens", "Tokens to and from the LLM.", labels=["tenant", "way"])
        for tenant, usage in spenders.items():
            tokens.add_metric([tenant, "input"], usage.input_tokens)
            tokens.add_metric([tenant, "output"], usage.output_tokens)
        yield tokens
