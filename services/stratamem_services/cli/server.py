"""`serve`. The engine and the web server are imported inside it, to keep `--help` quick."""

from contextlib import closing

from stratamem._schemas.settings import load_settings
from stratamem_services.cli import options as opt


def serve(
    data: opt.Folder,
    host: opt.Host = "127.0.0.1",
    port: opt.Port = 8000,
    tls_cert: opt.TlsCert = None,
    tls_key: opt.TlsKey = None,
    config: opt.Config = None,
) -> None:
    """Serve every HTTP route, in one process."""
    from stratamem._engine.embedded import EmbeddedEngine
    from stratamem._telemetry import logs
    from stratamem_services.server import Address, Server

    folder, settings, address = (
        opt.data_folder(data),
        load_settings(file=config),
        Address(host, port, tls_cert, tls_key),
    )
    logs.configure(settings.report, "text")
    with address.listen() as listener, closing(EmbeddedEngine(folder, settings)) as engine:
        Server(engine, address=address).run([listener])
