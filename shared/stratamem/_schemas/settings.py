"""Settings. Arguments win over `STRATAMEM_*` variables, which win over the YAML file."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from stratamem._schemas.errors import InvalidInputError
from stratamem._schemas.fields import MAX_INSTRUCTIONS_CHARS, Days, Role, describe

# Beyond any real use, and within what SQL can hold.
_MAX_COUNT = 10**9


class _Group(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class CaptureSettings(_Group):
    max_body_bytes: int = Field(32_000_000, ge=1000, description="The largest HTTP request body.")
    max_archive_bytes: int = Field(1_000_000_000, ge=1000, description="The largest archive to import, unpacked.")
    wait_seconds: float = Field(30, ge=0, description="How long a server holds a `wait` request before it answers 202.")
    guard: bool = Field(True, description="Whether suspected prompt injections are held for review.")
    redact: bool = Field(True, description="Whether keys, passwords and card numbers are redacted before storage.")
    exclude_agents: list[str] = Field([], description="Turns of these agents are not stored. `*` matches anything.")
    exclude_sessions: list[str] = Field([], description="The same for sessions, such as `incognito-*`.")
    exclude_roles: list[Role] = Field([], description="Messages in these roles are not stored.")
    exclude_patterns: list[re.Pattern[str]] = Field(
        [], description="Messages that match one of these regular expressions are not stored."
    )


class LimitSettings(_Group):
    requests_per_second: int = Field(
        1000, ge=1, le=_MAX_COUNT, description="A tenant's HTTP requests, averaged over ten seconds."
    )
    backlog_turns: int = Field(
        1_000_000, ge=1, le=_MAX_COUNT, description="A tenant's turns that wait for the workers."
    )
    space_memories: int = Field(2_000_000, ge=1, le=_MAX_COUNT, description="The memories in one space, of all layers.")
    llm_tokens_per_month: int | None = Field(
        None, ge=0, description="A tenant's LLM tokens, in and out. Beyond this, the LLM is not called."
    )


class RetentionSettings(_Group):
    turn_days: Days | None = Field(None, description="How long a turn is kept after it was said. By default, forever.")
    fact_days: Days | None = Field(None, description="How long a fact or a note is kept after it was last said.")
    scene_days: Days | None = Field(None, description="How long a scene is kept after its latest fact.")
    persona_days: Days | None = Field(None, description="How long the persona's earlier versions are kept.")
    keep_facts: bool = Field(
        True,
        description="Whether facts outlive `turn_days`, with their source sentences, or are deleted with the turn.",
    )
    audit_days: Days | None = Field(None, description="How long the audit log's entries are kept.")
    sweep_seconds: float = Field(60, ge=0, le=_MAX_COUNT, description="How often clean-up runs. 0 turns that off.")


class BackupSettings(_Group):
    folder: Path | None = Field(None, description="Where an open data folder backs itself up, and keeps its ledger.")
    every_hours: float = Field(24, gt=0, le=_MAX_COUNT, description="The time between backups.")
    keep: int = Field(7, ge=1, description="How many of the latest backups stay there.")


class FilesSettings(_Group):
    folder: Path | None = Field(None, description="Where an open data folder keeps a Markdown mirror of each space.")
    every_seconds: float = Field(2, gt=0, le=_MAX_COUNT, description="How often changes are written there.")


class ExtractionSettings(_Group):
    enabled: bool = Field(True, description="Whether facts are extracted from turns.")
    min_confidence: float = Field(0.3, ge=0, le=1, description="Statements with a lower confidence give no fact.")
    max_fact_chars: int = Field(1000, ge=20, le=_MAX_COUNT, description="Longer statements give no fact.")
    max_facts: int = Field(
        500, ge=1, description="The most facts that one run extracts. Remaining turns go to the next run."
    )
    instructions: str | None = Field(
        None,
        max_length=MAX_INSTRUCTIONS_CHARS,
        description="Tells the LLM what to remember and what to leave out. A tenant can override it.",
    )


class ReaderSettings(_Group):
    enabled: bool = Field(
        True, description="Whether to load its model. Without it, facts wait for a process that does."
    )
    model: str = Field(
        "rules",
        min_length=1,
        description="`rules`, or the trained reader's encoder: a Hugging Face id, or a folder from `stratamem model`.",
    )
    threads: int = Field(1, ge=1, le=64, description="ONNX Runtime threads for one text.")


class PersonaSettings(_Group):
    max_tokens: int = Field(600, ge=20, le=_MAX_COUNT, description="The size limit of the stored persona.")
    versions: int = Field(50, ge=1, le=_MAX_COUNT, description="How many of its latest versions are kept.")
    batch_facts: int = Field(
        1,
        ge=1,
        le=_MAX_COUNT,
        description="This many new facts trigger a persona update. A constraint or change always does.",
    )
    idle_seconds: float = Field(
        60, ge=0, le=_MAX_COUNT, description="A smaller batch updates the persona after this much idle time."
    )


class PipelineSettings(_Group):
    workers: int = Field(
        2,
        ge=0,
        le=64,
        description="Background threads. From 2 up, one more serves small writes. With 0, jobs need a waiting caller.",
    )
    batch_turns: int = Field(10, ge=1, le=_MAX_COUNT, description="This many waiting turns trigger fact extraction.")
    idle_seconds: float = Field(
        3, ge=0, le=_MAX_COUNT, description="A smaller batch is extracted after this much idle time."
    )
    lease_seconds: float = Field(10, gt=0, description="How soon the work of a killed process is taken over.")
    close_seconds: float = Field(5, ge=0, description="How long `close` keeps processing pending work.")
    max_scenes: int = Field(64, ge=1, description="The most scenes in a space.")
    scene_batch_facts: int = Field(1, ge=1, le=_MAX_COUNT, description="This many new facts trigger a scene update.")
    scene_idle_seconds: float = Field(
        60, ge=0, le=_MAX_COUNT, description="A smaller batch is put in scenes after this much idle time."
    )


class RecallSettings(_Group):
    budget: int = Field(1000, ge=0, description="The default token budget of a recall.")
    deadline_seconds: float = Field(2, gt=0, description="After this long, recall returns a degraded answer.")
    cache_megabytes: int = Field(1024, ge=1, description="The memory cap on a process's or shard's loaded indexes.")


class EmbeddingSettings(_Group):
    enabled: bool = Field(True, description="Whether to use a model. Without one, recall is by keyword.")
    provider: Literal["onnx", "openai", "sentence-transformers"] = Field(
        "onnx", description="`onnx`, `openai` for any compatible server, or `sentence-transformers`, an extra."
    )
    model: str = Field(
        "Xenova/all-MiniLM-L6-v2",
        min_length=1,
        description="A Hugging Face model id, a folder, an ONNX file, or the model's name on the server.",
    )
    query_prefix: str | None = Field(None, description="Prepended to each query. Defaults to the model's own.")
    document_prefix: str | None = Field(None, description="Prepended to each memory.")
    max_tokens: int | None = Field(
        None, ge=16, le=32768, description="Longer texts are cut. Defaults to the model's limit, or 512."
    )
    revision: str | None = Field(
        None, coerce_numbers_to_str=True, description="Any label. Changing it embeds everything again."
    )
    threads: int = Field(1, ge=1, le=64, description="ONNX Runtime threads for one text.")
    onnx_file: str | None = Field(None, description="The weights to use in the model, such as `onnx/model_O3.onnx`.")
    pooling: Literal["mean", "cls", "last"] | None = Field(
        None, description="`mean`, `cls` or `last`, for ONNX. Defaults to the model's own, or `mean`."
    )
    base_url: str | None = Field(
        None, pattern=r"^https?://\S+$", description="The server for `openai`, such as `https://api.openai.com/v1`."
    )
    api_key: SecretStr | None = Field(None, description="Sent as a bearer token. `OPENAI_API_KEY` is never read.")
    dimensions: int | None = Field(None, ge=1, description="Asks the server for vectors of this width.")
    batch_size: int = Field(64, ge=2, le=2048, description="The most texts in one request to the server.")
    timeout_seconds: float = Field(30, gt=0, le=300, description="The timeout of a background request.")
    query_timeout_seconds: float = Field(
        3, gt=0, le=300, description="The timeout during a recall or at start-up. These are not retried."
    )

    @model_validator(mode="after")
    def _fits_the_provider(self) -> Self:
        owners = {"onnx_file": "onnx", "pooling": "onnx", "base_url": "openai", "dimensions": "openai"}
        for name, owner in owners.items():
            if getattr(self, name) is not None and self.provider != owner:
                raise ValueError(f"{name} is for the provider {owner}, and provider is {self.provider}")
        if self.provider == "openai" and self.base_url is None:
            raise ValueError("the provider openai needs base_url")
        if self.provider != "onnx" and "model" not in self.model_fields_set:
            raise ValueError(f"the provider {self.provider} needs model")
        return self


class LlmSettings(_Group):
    base_url: str | None = Field(
        None,
        pattern=r"^https?://\S+$",
        description="An OpenAI-compatible server, such as `https://api.openai.com/v1`. With `model`, turns the LLM on.",
    )
    model: str | None = Field(None, min_length=1, description="The model's name on that server.")
    api_key: SecretStr | None = Field(None, description="Sent as a bearer token. `OPENAI_API_KEY` is never read.")
    timeout_seconds: float = Field(60, gt=0, le=300, description="The timeout of one request.")
    retries: int = Field(2, ge=0, le=8, description="Retries after a timeout, a 429, a 5xx or an unreadable reply.")
    max_wait_seconds: float = Field(
        30, ge=0, le=120, description="The longest `Retry-After` to wait for before falling back."
    )
    window_tokens: int = Field(3000, ge=200, description="The most conversation tokens in one request.")
    max_reply_tokens: int = Field(4096, ge=50, description="The limit on one reply, its reasoning included.")
    options: dict[str, Any] = Field({}, description='Extra fields for every request, such as `{"temperature": 0}`.')

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if (self.base_url is None) != (self.model is None):
            raise ValueError("give both base_url and model, or neither")
        return self


class ReportSettings(_Group):
    log_level: Literal["debug", "info", "warning", "error"] = Field("info", description="The server's log level.")
    log_format: Literal["json", "text"] | None = Field(
        None, description="`json` or `text`. By default a cluster's processes log JSON, and `serve` logs text."
    )
    traces_url: str | None = Field(
        None, description="An OTLP/HTTP endpoint, such as `http://collector:4318/v1/traces`. Needs the `tracing` extra."
    )
    probe_seconds: float = Field(60, ge=0, description="How often the recall probe runs. 0 turns it off.")
    metrics: bool = Field(True, description="Whether the server answers `/metrics`.")


class ClusterSettings(_Group):
    database_url: SecretStr | None = Field(
        None, description="PostgreSQL, as `postgresql://user:password@host/name`. Add `?sslmode=verify-full` for TLS."
    )
    database_connections: int = Field(20, ge=2, description="The most connections that one process holds.")
    redis_url: SecretStr | None = Field(
        None, description="Redis, as `redis://:password@host/0`, or `rediss://...?ssl_ca_certs=FILE` for TLS."
    )
    search_url: str | None = Field(None, description="The search server's nodes, separated by commas.")
    search_client: Literal["elasticsearch", "opensearch"] = Field(
        "elasticsearch", description="`elasticsearch` or `opensearch`: which official client talks to it."
    )
    search_username: str | None = Field(None, description="With `search_password`, for basic authentication.")
    search_password: SecretStr | None = Field(None, description="The password of `search_username`.")
    search_api_key: SecretStr | None = Field(
        None, description="An encoded Elasticsearch API key, instead of a password."
    )
    search_ca_file: Path | None = Field(None, description="The CA file for the search server's certificate.")
    search_alias: str = Field(
        "stratamem",
        pattern=r"^[a-z][a-z0-9_]{0,60}$",
        description="The alias, and the prefix of the indexes behind it.",
    )
    search_shards: int = Field(1, ge=1, description="Primary shards of a new search index.")
    search_replicas: int = Field(1, ge=0, description="Replicas of a new search index.")
    shard_urls: str | None = Field(
        None, description="The vector shards, comma-separated. `dns+http://NAME:PORT` finds them by DNS."
    )
    shard_token: SecretStr | None = Field(
        None, min_length=16, description="The secret that callers must send to shards."
    )
    shard_ca_file: Path | None = Field(None, description="The CA file for the shards' certificates.")
    sweep_seconds: float = Field(0.5, ge=0, description="How often the scheduler queues due work. 0 turns that off.")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="STRATAMEM_", env_nested_delimiter="__", frozen=True, extra="forbid")

    capture: CaptureSettings = CaptureSettings()
    extraction: ExtractionSettings = ExtractionSettings()
    reader: ReaderSettings = ReaderSettings()
    persona: PersonaSettings = PersonaSettings()
    pipeline: PipelineSettings = PipelineSettings()
    recall: RecallSettings = RecallSettings()
    embedding: EmbeddingSettings = EmbeddingSettings()
    llm: LlmSettings = LlmSettings()
    limits: LimitSettings = LimitSettings()
    retention: RetentionSettings = RetentionSettings()
    backup: BackupSettings = BackupSettings()
    files: FilesSettings = FilesSettings()
    report: ReportSettings = ReportSettings()
    cluster: ClusterSettings = ClusterSettings()


def load_settings(overrides: Mapping[str, Any] | None = None, file: str | os.PathLike[str] | None = None) -> Settings:
    """Merge the YAML file (`file`, or else `STRATAMEM_CONFIG`), the environment and `overrides`, group by group."""
    file = file or os.environ.get("STRATAMEM_CONFIG")
    merged: dict[str, Any] = {}
    try:
        for source in (_read_yaml(Path(file)) if file else {}, EnvSettingsSource(Settings)(), overrides or {}):
            for group, values in source.items():
                below = merged.get(group)
                both = isinstance(below, Mapping) and isinstance(values, Mapping)
                merged[str(group)] = {**merged[group], **values} if both else values
        return Settings(**{group: values for group, values in merged.items() if values is not None})
    except ValidationError as error:
        raise InvalidInputError(f"settings: {describe(error.errors())}") from None
    except SettingsError as error:
        raise InvalidInputError(f"settings: {error}") from None


def _read_yaml(path: Path) -> Mapping[str, Any]:
    try:
        values = yaml.safe_load(path.read_bytes())
    except OSError as error:
        raise InvalidInputError(f"settings: cannot read {path}: {error.strerror}") from None
    except yaml.YAMLError as error:
        raise InvalidInputError(f"settings: {path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(values, Mapping | None):
        raise InvalidInputError(f"settings: {path} must map group names to their settings")
    return values or {}
