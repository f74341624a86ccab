"""The one address in front: nginx, routing as the ingress does."""

from collections.abc import Sequence
from pathlib import Path

from scripts.local_cluster.process import HOST, Process, answers
from scripts.local_cluster.servers import Server

_SETTINGS = """
daemon off;
pid nginx.pid;
# Lesser levels quote the request's line, whose query string names a user.
error_log stderr emerg;
events {{ worker_connections 1000; }}
http {{
    access_log off;
    {temporary_paths}
    server {{
        listen {address};
        client_max_body_size 32m;
        large_client_header_buffers 4 32k;
        # Unbuffered both ways: events arrive as they are sent, and no body is written to disk.
        proxy_http_version 1.1;
        proxy_buffering off;
        proxy_request_buffering off;
        proxy_read_timeout 300s;
        proxy_set_header Host $http_host;
        location /v1/recall {{ proxy_pass {recall}; }}
        location ~ ^/(mcp|mem0)(/|$) {{ proxy_pass {recall}; }}
        location / {{ proxy_pass {ingest}; }}
    }}
}}
"""


class Proxy(Server):
    def __init__(self, folder: Path, log: Path, ingest: Process, recall: Process, port: int | None = None) -> None:
        super().__init__(folder, "proxy", "nginx", "nginx")
        self.log = log
        self.port = port or self.port
        self.url = f"http://{HOST}:{self.port}"
        self._routes = {"ingest": ingest.url, "recall": recall.url}

    def prepare(self) -> Sequence[str]:
        # The built-in paths are ones that only root may create.
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        paths = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
        text = _SETTINGS.format(address=f"{HOST}:{self.port}", temporary_paths=paths, **self._routes)
        return [str(self.program), "-e", "stderr", "-p", str(self.data), "-c", str(self._write("nginx.conf", text))]

    def ready(self) -> bool:
        return answers(f"{self.url}/healthz")
