import socket
from email.utils import formatdate
from time import time

import pytest

from dejavu._services.web import Retries, Service, ServiceError
from services.servers import Reply, Server, failure

RETRIES = Retries(3, 0.5, 5, {429, 500})
KEY = {"Authorization": "Bearer my-very-own-key"}
FINE = Reply(200, {"fine": True})


@pytest.fixture
def server():
    with Server() as server:
        yield server


def call(url, headers=KEY, retries=RETRIES):
    with Service(url) as service:
        return service.call("/path", headers, {"text": "private"}, 5, retries)


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({}, 0.5),
        ({"retry_after": "3"}, 3),
        ({"retry_after": "3", "retry_after_ms": "250"}, 0.25),
        ({"retry_after": "x"}, 0.5),
    ],
)
def test_the_wait_that_is_asked_for_is_kept(server, pauses, headers, wait):
    server.script = [failure(429, **headers), FINE]
    assert (call(server.url), pauses) == ({"fine": True}, [wait])


def test_a_wait_can_be_a_date(server, pauses):
    server.script = [failure(429, retry_after=formatdate(time() - 60, usegmt=True)), FINE]
    assert (call(server.url), pauses) == ({"fine": True}, [0])


@pytest.mark.parametrize(
    ("reply", "retries", "attempts"),
    [
        (failure(500), RETRIES, 3),
        (failure(400), RETRIES, 1),
        (failure(429, retry_after=3600), RETRIES, 1),
        (failure(500), Retries(3, 2, 5, {500}, within=1), 1),
    ],
)
def test_when_it_gives_up(server, reply, retries, attempts):
    server.script = [reply] * 3
    with pytest.raises(ServiceError, match=f"HTTP {reply.status}: it went wrong"):
        call(server.url, retries=retries)
    assert len(server.requests) == attempts


@pytest.mark.parametrize(
    "body",
    [
        {"error": "WHY"}, {"error": {"message": "WHY"}}, {"message": "WHY"}, {"detail": "WHY"},
        {"detail": {"message": "WHY"}}, {"detail": [{"msg": "WHY"}]}, b"WHY",
    ],
)  # fmt: skip
def test_the_reason_is_found_wherever_it_is(server, body):
    server.script = [Reply(422, body)]
    with pytest.raises(ServiceError, match=r"HTTP 422: WHY$"):
        call(server.url)


def test_an_error_shows_neither_the_key_nor_escapes(server):
    server.script = [failure(401, "bad key my-very-own-key\x1b]0;x\nand more" + "!" * 1000)]
    with pytest.raises(ServiceError) as raised:
        call(server.url)
    assert "bad key [key]␛]0;x and more" in str(raised.value)
    assert len(str(raised.value)) < 400


def test_neither_a_redirect_nor_a_proxy_takes_text_elsewhere(server, monkeypatch):
    with Server() as other:
        monkeypatch.setenv("HTTP_PROXY", other.url)
        server.script = [Reply(307, b"", {"Location": other.url})]
        with pytest.raises(ServiceError, match="HTTP 307"):
            call(server.url)
    assert other.requests == []


def test_a_refused_connection_is_retried_and_named(pauses):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(ServiceError, match=r"cannot reach 127\.0\.0\.1|no answer"):
            call(f"http://127.0.0.1:{reserved.getsockname()[1]}")
    assert pauses == [0.5, 1]


def test_a_bad_address_or_key_is_worded(server):
    with pytest.raises(ServiceError, match="must start with http"):
        call(server.url.removeprefix("http://"))
    with pytest.raises(ServiceError, match="cannot carry"):
        call(server.url, {"Authorization": "Bearer ключ"})
    assert server.requests == []
