"""The limits and retention times that hold for a tenant: its own where it has them, and otherwise the settings."""

from collections.abc import Mapping
from typing import Any

from stratamem._schemas.settings import LimitSettings, RetentionSettings, Settings


def limits_of(settings: Settings, own: Mapping[str, Any]) -> LimitSettings:
    return settings.limits.model_copy(update=own.get("limits"))


def retention_of(settings: Settings, own: Mapping[str, Any]) -> RetentionSettings:
    return settings.retention.model_copy(update=own.get("retention"))
