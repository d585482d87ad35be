import hashlib

import pytest

from services.servers import SILENCE, Reply, Server


class Feed(Server):
    """A page is a body, a status, an address to redirect to, or None for no answer."""

    def __init__(self):
        super().__init__()
        self.pages = {}

    def publish(self, version, wheel=b"the wheel", checksums=None, digest=None, name=None):
        name = name or f"dejavu_sessions-{version}-py3-none-any.whl"
        listed = f"{hashlib.sha256(wheel).hexdigest()}  {name}\n" if checksums is None else checksums.format(name=name)
        assets = [{"name": file, "browser_download_url": f"{self.url}/{file}"} for file in (name, "checksums.txt")]
        assets[0]["digest"] = digest
        self.pages = {
            "/latest": {"tag_name": f"v{version}", "assets": assets},
            "/checksums.txt": listed.encode(),
            f"/{name}": "/storage",
            "/storage": wheel,
        }

    def answer(self, request):
        match self.pages.get(request.path, 404):
            case None:
                return SILENCE
            case int(status):
                return Reply(status)
            case str(address):
                return Reply(302, headers={"Location": address})
            case body:
                return Reply(200, body)


@pytest.fixture
def feed(configure):
    with Feed() as server:
        configure(releaseFeed=server.url + "/latest")
        yield server
