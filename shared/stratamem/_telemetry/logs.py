"""A server's logs. Each line carries the id of the request or task that caused it, and never a user's text."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Literal

from stratamem._schemas.settings import ReportSettings

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class _Lines(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage().rstrip()
        if record.exc_info and record.exc_info[0]:
            # The exception's own message may quote a turn.
            message += f"\n{''.join(traceback.format_tb(record.exc_info[2]))}{record.exc_info[0].__name__}"
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        request = request_id.get()
        if not self._as_json:
            return f"{time} {record.levelname} {message}" + (f" [{request}]" if request else "")
        line = {"time": time, "level": record.levelname.lower(), "logger": record.name, "message": message}
        return json.dumps({**line, "request_id": request, **getattr(record, "fields", {})})


def configure(settings: ReportSettings, default_format: Literal["json", "text"]) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Lines((settings.log_format or default_format) == "json"))
    # Other libraries stay at warnings: below that, some of them log the values that they handle.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("stratamem").setLevel(settings.log_level.upper())
    quiet_search_clients()


def quiet_search_clients() -> None:
    """They log each failed request, with its body. The product logs one line for an outage instead."""
    for name in ("opensearch", "elastic_transport"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
