"""A feed of releases in the form of GitHub's API. A request carries our version and nothing of the user's."""

from __future__ import annotations

import hashlib
import re
import time
from dataclasses import dataclass

import httpx

from dejavu import __version__
from dejavu._base.errors import DejavuError, reason
from dejavu._base.text.versions import numbers_of
from dejavu._services.replies import dig, dig_list, parse_json, quoted
from dejavu._services.web import THIS_MACHINE

CHECKSUMS = "checksums.txt"
_REPOSITORY = re.compile(r"[A-Za-z0-9-]+/[\w.-]+", re.ASCII)
_WHEEL = re.compile(r"dejavu_sessions-([\w.+]+)-py3-none-any\.whl", re.ASCII)
_MAX_BYTES = 64 << 20
_MAX_REDIRECTS = 5
_DOWNLOAD_SECONDS = 300


@dataclass(frozen=True, slots=True)
class Release:
    version: str
    #: By file name: its address, and the digest that the feed gives for it, if any.
    assets: dict[str, tuple[str, str]]


def latest_release(feed: str, seconds: float) -> Release:
    """`feed` is an address, or a GitHub repository as OWNER/NAME."""
    url = f"https://api.github.com/repos/{feed}/releases/latest" if _REPOSITORY.fullmatch(feed) else feed
    reply = parse_json(_get(url, "application/vnd.github+json", seconds, "has no release yet"))
    tag = dig(reply, "tag_name")
    listed = dig_list(reply, "assets")
    if not numbers_of(tag):
        raise DejavuError(f"the release feed {quoted(feed)} names no version")
    rows = [[dig(asset, key) for key in ("name", "browser_download_url", "digest")] for asset in listed]
    assets = {name: (str(link), str(digest or "")) for name, link, digest in rows if isinstance(name, str) and link}
    return Release(tag.removeprefix("v"), assets)


def verified_wheel(release: Release) -> tuple[str, bytes]:
    """The name and bytes of the release's wheel. Raises unless they are what its checksums say."""
    wheels = (match for name in release.assets if (match := _WHEEL.fullmatch(name)))
    name = next((match[0] for match in wheels if numbers_of(match[1]) == numbers_of(release.version)), "")
    if not name or CHECKSUMS not in release.assets:
        raise DejavuError(f"release {release.version} has no {CHECKSUMS if name else 'wheel'}")
    lines = (line.split() for line in _download(release, CHECKSUMS).decode("utf-8-sig", "replace").splitlines())
    promised = {words[0].lower() for words in lines if len(words) == 2 and words[1].removeprefix("*") == name}
    if not promised:
        raise DejavuError(f"{CHECKSUMS} of release {release.version} does not list {name}")
    if (digest := release.assets[name][1]).startswith("sha256:"):
        promised.add(digest.removeprefix("sha256:").lower())
    wheel = _download(release, name)
    if promised != {hashlib.sha256(wheel).hexdigest()}:
        raise DejavuError(f"{name} does not match its checksum")
    return name, wheel


def _download(release: Release, name: str) -> bytes:
    return _get(release.assets[name][0], "application/octet-stream", _DOWNLOAD_SECONDS, f"does not have {name}")


def _get(address: str, accept: str, seconds: float, if_missing: str) -> bytes:
    headers = {"Accept": accept, "User-Agent": f"dejavu/{__version__}"}
    deadline = time.monotonic() + seconds
    try:
        url = httpx.URL(address)
        for _ in range(_MAX_REDIRECTS + 1):
            is_local = url.scheme == "http" and url.host in THIS_MACHINE
            # Checked at every redirect: a checksum that came in the clear proves nothing.
            if not is_local and url.scheme != "https":
                raise DejavuError(f"releases come only over https, which {quoted(str(url))} does not use")
            with httpx.stream(
                "GET", url, headers=headers, timeout=min(seconds, 30), trust_env=not is_local
            ) as response:
                if not response.has_redirect_location:
                    return _body(response, deadline, if_missing)
                url = url.join(response.headers["location"])
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, OSError, ImportError) as error:  # Proxy settings too.
        raise DejavuError(f"cannot reach {quoted(address)}: {quoted(reason(error))}") from error
    raise DejavuError(f"{quoted(address)} redirects too often")


def _body(response: httpx.Response, deadline: float, if_missing: str) -> bytes:
    host = response.url.netloc.decode()
    status = response.status_code
    if status == 404:
        raise DejavuError(f"{host} {if_missing}")
    if status == 429 or (status == 403 and response.headers.get("x-ratelimit-remaining") == "0"):
        raise DejavuError(f"{host} has had too many requests from this address; try again in an hour")
    if not response.is_success:
        raise DejavuError(f"{host} answered HTTP {status}")
    data = bytearray()
    for chunk in response.iter_bytes():
        data += chunk
        if len(data) > _MAX_BYTES or time.monotonic() > deadline:
            raise DejavuError(f"the answer of {host} is too {'long' if len(data) > _MAX_BYTES else 'slow'}")
    return bytes(data)
