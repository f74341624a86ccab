"""Serves the console's pages. They hold no data and need no key: the browser asks `/v1` for all that it shows."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePosixPath

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

router = APIRouter(include_in_schema=False)

# Not `mimetypes`, which on some systems calls a script plain text; a browser then refuses the module.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With these two, the browser itself refuses to make HTML from a string.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    # Asked for again at each load, so that an upgrade never leaves old modules beside new ones.
    "Cache-Control": "no-cache",
}


@dataclass(frozen=True, slots=True)
class _Asset:
    content: bytes
    media_type: str
    tag: str


@router.api_route("/console", methods=["GET", "HEAD"])
async def enter_console() -> Response:
    """Relative, as is every address in the pages, so that a proxy may put a prefix in front."""
    return RedirectResponse("console/")


@router.api_route("/console/{path:path}", methods=["GET", "HEAD"])
async def console_file(path: str, http: Request) -> Response:
    asset = _assets().get(path or "index.html")
    if asset is None:
        raise HTTPException(404)
    headers = {**_HEADERS, "ETag": asset.tag}
    if asset.tag in http.headers.get("If-None-Match", ""):
        return Response(status_code=304, headers=headers)
    return Response(asset.content, media_type=asset.media_type, headers=headers)


@cache
def _assets() -> dict[str, _Asset]:
    """A request's path is only ever a key of this, and never reaches the file system."""
    return dict(_read(files("stratamem_services.console") / "static", ""))


def _read(folder: Traversable, prefix: str) -> Iterator[tuple[str, _Asset]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _read(entry, f"{prefix}{entry.name}/")
        elif media_type := _MEDIA_TYPES.get(PurePosixPath(entry.name).suffix):
            content = entry.read_bytes()
            yield prefix + entry.name, _Asset(content, media_type, f'"{hashlib.sha256(content).hexdigest()[:20]}"')
