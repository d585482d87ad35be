import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Feed(ThreadingHTTPServer):
    """A release feed on the loopback interface. A page is bytes, a status, a path to redirect to, or None to hang."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Page)
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.url, self.pages, self.requests, self.closing = self.root + "/latest", {}, [], threading.Event()

    def publish(self, version, wheel=b"the wheel", checksums=None, digest=None, name=None):
        name = name or f"dejavu_sessions-{version}-py3-none-any.whl"
        listed = f"{hashlib.sha256(wheel).hexdigest()}  {name}\n" if checksums is None else checksums.format(name=name)
        assets = [{"name": file, "browser_download_url": f"{self.root}/{file}"} for file in (name, "checksums.txt")]
        assets[0]["digest"] = digest
        self.pages = {
            "/latest": json.dumps({"tag_name": f"v{version}", "assets": assets}).encode(),
            "/checksums.txt": listed.encode(),
            f"/{name}": "/storage",
            "/storage": wheel,
        }


class Page(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, dict(self.headers)))
        page = self.server.pages.get(self.path, 404)
        if page is None:
            self.server.closing.wait()
            return
        self.send_response(page if isinstance(page, int) else 302 if isinstance(page, str) else 200)
        if isinstance(page, str):
            self.send_header("Location", page)
        self.end_headers()
        self.wfile.write(page if isinstance(page, bytes) else b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def feed(configure):
    with Feed() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        configure(releaseFeed=server.url)
        yield server
        server.closing.set()
        server.shutdown()
