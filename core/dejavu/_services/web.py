"""JSON over HTTP, with a vendor's retry rules and errors worded for the user."""

from __future__ import annotations

import json
import math
import ssl
import time
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from dejavu import __version__
from dejavu._base.errors import DejavuError, reason
from dejavu._services.replies import dig, dig_list, parse_json, quoted

THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_COMPLAINT_PLACES = (
    ("error", "message"),
    ("error",),
    ("message",),
    ("detail", "message"),
    ("detail", 0, "msg"),
    ("detail",),
)


@dataclass(frozen=True, slots=True)
class Retries:
    attempts: int = 1
    #: In seconds, doubled after each attempt. A server that asks for more than the longest is not waited for.
    first_pause: float = 0
    longest_pause: float = 0
    #: Network errors and timeouts are always retried.
    statuses: Container[int] = ()
    #: No attempt starts later than this many seconds after the first.
    within: float = math.inf


ONCE = Retries()


class ServiceError(DejavuError):
    def __init__(self, message: str, status: int = 0, body: Any = None, wait: float | None = None) -> None:
        super().__init__(message)
        #: 0 without a reply.
        self.status = status
        self.body = body
        #: The seconds that the server asked us to wait.
        self.wait = wait


class Service:
    """Redirects are not followed, so that text and keys reach only the host that the user named."""

    def __init__(self, base_url: str) -> None:
        self._base_url = base_url.strip().rstrip("/")
        try:
            url = httpx.URL(self._base_url)
            if url.scheme not in ("http", "https") or not url.host:
                raise httpx.InvalidURL("it must start with http:// or https://")
            # A proxy would carry text for a server on this machine off the machine.
            direct = url.scheme == "http" and url.host in THIS_MACHINE
            # Loading the certificates takes longer than a search, and plain HTTP has no use for them.
            verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if direct else True
            headers = {"User-Agent": f"dejavu/{__version__}"}
            self._client = httpx.Client(trust_env=not direct, verify=verify, headers=headers)
        except (httpx.InvalidURL, ValueError, OSError, ImportError) as error:  # Proxy settings can be at fault too.
            raise ServiceError(f"cannot use the address {quoted(base_url)!r}: {quoted(reason(error))}") from error
        self.host = url.netloc.decode()

    def __enter__(self) -> Service:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._client.close()

    def call(self, path: str, headers: Mapping[str, str], body: object, seconds: float, retries: Retries = ONCE) -> Any:
        """POST the body, or GET if it is None. Returns the JSON object of a successful reply."""
        if not all(text.isascii() and text.isprintable() for pair in headers.items() for text in pair):
            raise ServiceError(f"the key or a header for {self.host} has a character that HTTP cannot carry")
        deadline = time.monotonic() + retries.within
        for attempt in range(retries.attempts - 1):
            try:
                return self._attempt(path, headers, body, seconds)
            except ServiceError as error:
                usual = min(retries.first_pause * 2**attempt, retries.longest_pause)
                wait = usual if error.wait is None else error.wait
                if error.status and error.status not in retries.statuses:
                    raise
                if wait > min(retries.longest_pause, deadline - time.monotonic()):
                    raise
                time.sleep(wait)
        return self._attempt(path, headers, body, seconds)

    def _attempt(self, path: str, headers: Mapping[str, str], body: object, seconds: float) -> Any:
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
        headers = {"Content-Type": "application/json", **headers}
        deadline = time.monotonic() + seconds
        data = bytearray()
        try:
            url = self._base_url + path
            with self._client.stream(method, url, content=content, headers=headers, timeout=seconds) as response:
                for chunk in response.iter_bytes():
                    data += chunk
                    if time.monotonic() > deadline:  # httpx times each read, so a trickle would never end.
                        raise httpx.ReadTimeout("")
        except httpx.TimeoutException as error:
            raise ServiceError(f"{self.host} gave no answer within {seconds:g} s") from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ServiceError(f"cannot reach {self.host}: {_without_keys(reason(error), headers)}") from error
        reply = parse_json(bytes(data))
        status = response.status_code
        if not response.is_success:
            places = (dig(reply, *place) for place in _COMPLAINT_PLACES)
            complaint = next((text for text in places if isinstance(text, str)), data.decode(errors="replace"))
            message = f"{self.host} answered HTTP {status}: {_without_keys(complaint, headers)}".removesuffix(": ")
            raise ServiceError(message, status, reply, _asked_wait(response.headers, reply))
        if not isinstance(reply, dict):
            raise ServiceError(f"{self.host} sent a reply that is not a JSON object", status)
        return reply


def _without_keys(text: str, headers: Mapping[str, str]) -> str:
    for name, value in headers.items():
        if name.lower() == "authorization" or "key" in name.lower():
            key = value.removeprefix("Bearer ").strip()
            text = text.replace(key, "[key]") if len(key) > 7 else text
    return quoted(text)


def _asked_wait(headers: httpx.Headers, reply: Any) -> float | None:
    delays = [dig(detail, "retryDelay") for detail in dig_list(reply, "error", "details")]
    asked = [(headers.get("retry-after-ms"), 1000), (headers.get("retry-after"), 1), *((text, 1) for text in delays)]
    for text, per_second in asked:
        if not isinstance(text, str):
            continue
        with suppress(ValueError):
            return max(0.0, float(text.removesuffix("s")) / per_second)
        with suppress(ValueError, OverflowError):
            return max(0.0, parsedate_to_datetime(text).timestamp() - time.time())
    return None
