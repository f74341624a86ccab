"""Start a server, and give a backend a tenant's key and a browser a key for one user."""

import socket
import subprocess
import sys
import tempfile
import time

from stratamem import Admin, ForbiddenError, Memory

with tempfile.TemporaryDirectory() as data:
    with Admin(data) as admin:
        backend_key = admin.create_key("acme").secret or ""
        browser_key = admin.create_key("acme", user_id="ana", access="read").secret or ""

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = subprocess.Popen(
        [sys.executable, "-m", "stratamem_services", "serve", "--data", data, "--port", str(port)]
    )
    try:
        while server.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        url = f"http://127.0.0.1:{port}"
        with Memory.connect(url, backend_key) as backend, Memory.connect(url, browser_key) as browser:
            backend.add("I live in Porto.", user_id="ana", wait=True)
            print(browser.persona(user_id="ana").text)
            try:
                browser.persona(user_id="ben")
            except ForbiddenError as refusal:
                print(refusal)
    finally:
        server.terminate()
        server.wait()
