"""Embedding through Gemini's API or an OpenAI-compatible one. Every text is masked on its way out."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import quote

from dejavu._base.credentials.detector import mask_secrets
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Json
from dejavu._base.text.matching import to_utf8
from dejavu._services.embedders import (
    Embeddable,
    Embedder,
    NoBatchAccessError,
    RateLimitedError,
    RejectedTextError,
)
from dejavu._services.replies import dig, dig_list, is_number
from dejavu._services.vectors import packed
from dejavu._services.web import Retries, Service, ServiceError

GEMINI = "gemini"
OPENAI = "openai"
_GOOGLE_HOST = "generativelanguage.googleapis.com"
_DEFAULT_BASE_URL = f"https://{_GOOGLE_HOST}/v1beta/openai"
_DEFAULT_MODEL = "gemini-embedding-2"
_DEFAULT_DIMS = 768
_MOST_DIMS = 8192
#: In seconds.
_TIMEOUT = 120
_HURRIED_TIMEOUT = 20
_QUERY_TIMEOUT = 6
#: The vendors' rules, but for 429, which goes to the next key and then to the caller.
_RETRIES = {
    GEMINI: Retries(5, 1, 60, {408, 500, 502, 503, 504, 529}),
    OPENAI: Retries(3, 0.5, 60, {408, 409, *range(500, 600)}),
}
#: Someone is waiting for results, and keywords will do.
_HURRIED_RETRIES = Retries(2, 0.25, 1, {408, 409, *range(500, 600)}, within=3)
#: Of a batch job.
_MOST_BYTES = 8_000_000
_ENVELOPE_BYTES = 200
_ENDED = ("SUCCEEDED", "FAILED", "CANCELLED", "EXPIRED")
_RESULT_PLACES = (("metadata", "output"), ("response",), ("response", "output"))
#: The free tier's refusal has no documented status. One that says to come back later is not it.
_REFUSALS = (400, 401, 403, 404, 405, 412, 501)


class RemoteEmbedder(Embedder):
    def __init__(self, env: Environment, keys: list[str], hurried: bool = False) -> None:
        self._base_url = (env.get("DEJAVU_EMBED_BASE_URL").strip() or _DEFAULT_BASE_URL).rstrip("/")
        is_google = re.match(rf"https?://{re.escape(_GOOGLE_HOST)}(?:[:/]|$)", self._base_url, re.IGNORECASE)
        self._api = env.get("DEJAVU_EMBED_API").strip().lower() or (GEMINI if is_google else OPENAI)
        if self._api not in _RETRIES:
            raise DejavuError(f"DEJAVU_EMBED_API must be {GEMINI} or {OPENAI}, not {self._api!r}")
        dims = env.get("DEJAVU_EMBED_DIMS").strip() or str(_DEFAULT_DIMS)
        if not (dims.isdecimal() and len(dims) < 9 and 1 <= int(dims) <= _MOST_DIMS):
            raise DejavuError(f"DEJAVU_EMBED_DIMS must be a whole number from 1 to {_MOST_DIMS}, not {dims!r}")
        self._dims = int(dims)
        model = env.get("DEJAVU_EMBED_MODEL").strip() or _DEFAULT_MODEL
        if self._api == GEMINI:
            model = model.removeprefix("models/")
            self._base_url = self._base_url.removesuffix("/openai")
        super().__init__(env, model, f"{model}/{self._dims}")
        self._first_key = keys[:1]
        self._keys = list(keys)
        self._timeout = _HURRIED_TIMEOUT if hurried else _TIMEOUT
        self._retries = _HURRIED_RETRIES if hurried else _RETRIES[self._api]
        if self._api == GEMINI:
            self.open_batches = GeminiBatches(self, self._base_url)
            self.batches = None if env.get("DEJAVU_EMBED_BATCH").strip() == "0" else self.open_batches

    @cached_property
    def _service(self) -> Service:
        return Service(self._base_url)

    def close(self) -> None:
        if "_service" in vars(self):
            self._service.close()

    def embed(self, passages: Sequence[Embeddable]) -> list[bytes]:
        return self._embed([self.worded(passage) for passage in passages], self._timeout)

    def embed_query(self, query: str) -> bytes:
        text = _outbound(f"task: search result | query: {query}" if self._wants_prefixes else query)
        return self._embed([text], _QUERY_TIMEOUT)[0]

    @property
    def _wants_prefixes(self) -> bool:
        return _DEFAULT_MODEL in self.name

    def worded(self, passage: Embeddable) -> str:
        title = passage.title
        text = passage.text
        return _outbound(f"title: {title} | text: {text}" if self._wants_prefixes else f"{title}\n{text}")

    def gemini_path(self, method: str) -> str:
        return f"/models/{quote(to_utf8(self.name), safe='')}:{method}"

    def gemini_request(self, text: str) -> Json:
        content = {"parts": [{"text": text}]}
        return {"model": f"models/{self.name}", "content": content, "outputDimensionality": self._dims}

    def _embed(self, texts: list[str], seconds: float) -> list[bytes]:
        if self._api == GEMINI:
            body: Json = {"requests": [self.gemini_request(text) for text in texts]}
            reply = self._call(self.gemini_path("batchEmbedContents"), body, seconds)
            vectors = [dig(row, "values") for row in dig_list(reply, "embeddings")]
        else:
            body = {"model": self.name, "input": texts, "encoding_format": "float"}
            body |= {} if "ada-002" in self.name else {"dimensions": self._dims}  # That model refuses the field.
            vectors = self._in_order(dig_list(self._call("/embeddings", body, seconds), "data"))
        if len(vectors) != len(texts):
            raise DejavuError(f"{self._service.host} sent {len(vectors)} vectors for {len(texts)} texts")
        return [self.checked(vector) for vector in vectors]

    def _in_order(self, rows: list[Any]) -> list[Any]:
        numbers = [dig(row, "index") for row in rows]
        if any(number is not None for number in numbers):
            numbers = [number or 0 for number in numbers]  # Some servers leave out a zero.
            if not all(map(is_number, numbers)) or sorted(numbers) != list(range(len(rows))):
                raise DejavuError(f"{self._service.host} numbered its vectors wrongly")
            rows = [rows[numbers.index(number)] for number in range(len(rows))]
        return [dig(row, "embedding") for row in rows]

    def checked(self, vector: Any) -> bytes:
        if not (isinstance(vector, list) and all(map(is_number, vector)) and any(vector)):
            raise DejavuError(f"{self._service.host} sent something that is not a vector")
        if len(vector) != self._dims:
            raise DejavuError(
                f"{self._service.host} sent a vector of {len(vector)} dimensions, not {self._dims}: "
                "set DEJAVU_EMBED_DIMS to the model's size"
            )
        return packed(vector)

    def _call(self, path: str, body: Json, seconds: float) -> Any:
        """With each key in turn. The one that works stays first, and one that is refused is dropped."""
        limited = refused = None
        for key in list(self._keys):
            try:
                return self._service.call(path, self._headers(key), body, seconds, self._retries)
            except ServiceError as error:
                if error.status != 429 and not refuses_key(error):
                    raise RejectedTextError(str(error)) if error.status == 400 else error from None
                self._keys.remove(key)
                if error.status == 429:
                    limited = error
                    self._keys.append(key)
                else:
                    refused = error
        if limited:
            raise RateLimitedError(f"rate limited: {limited}", limited.wait)
        raise DejavuError(f"the embedding key was refused: {refused}" if refused else "every embedding key was refused")

    def call_with_first_key(self, path: str, body: Json | None, retry: bool = True) -> Any:
        """A batch job can be seen only from the project that made it."""
        retries = self._retries if retry else Retries()
        return self._service.call(path, self._headers(self._first_key[0]), body, self._timeout, retries)

    def _headers(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key} if self._api == GEMINI else {"Authorization": f"Bearer {key}"}


class GeminiBatches:
    """Gemini's batch jobs: half the price, and up to a day's wait."""

    def __init__(self, embedder: RemoteEmbedder, service: str) -> None:
        self._embedder = embedder
        self.service = service

    def submit(self, passages: Mapping[int, Embeddable]) -> Iterator[tuple[str, list[int]]]:
        """Each job's name, and the keys of the passages in it."""
        job: dict[int, Json] = {}
        size = _ENVELOPE_BYTES
        for key, passage in passages.items():
            request = self._embedder.gemini_request(self._embedder.worded(passage))
            row = {"request": request, "metadata": {"key": str(key)}}
            row_size = len(json.dumps(row)) + 2
            if job and size + row_size > _MOST_BYTES:
                yield self._start(job), list(job)
                job = {}
                size = _ENVELOPE_BYTES
            job[key] = row
            size = size + row_size
        if job:
            yield self._start(job), list(job)

    def _start(self, job: dict[int, Json]) -> str:
        body = {"batch": {"displayName": "dejavu", "inputConfig": {"requests": {"requests": list(job.values())}}}}
        try:
            # Never retried: a job whose reply was lost would be made, and paid for, twice.
            path = self._embedder.gemini_path("asyncBatchEmbedContent")
            name = self._embedder.call_with_first_key(path, body, retry=False).get("name")
        except ServiceError as error:
            raise NoBatchAccessError(str(error)) if error.status in _REFUSALS else error from None
        if not (isinstance(name, str) and re.fullmatch(r"batches/[\w-]+", name, re.ASCII)):
            raise DejavuError("the service accepted a batch, but did not name it")
        return name

    def results(self, name: str) -> dict[int, bytes] | None:
        """The sound vectors of a job that has ended or vanished, by key. None while it runs."""
        try:
            job = self._embedder.call_with_first_key(f"/{name}", None)
        except ServiceError as error:
            if error.status == 404:
                return {}
            raise
        if not (job.get("done") is True or str(dig(job, "metadata", "state")).endswith(_ENDED)):
            return None
        places = (dig(job, *place, "inlinedResponses", "inlinedResponses") for place in _RESULT_PLACES)
        vectors = {}
        # Rows can come back shuffled, so one without its key is of no use.
        for row in next((rows for rows in places if isinstance(rows, list)), []):
            with suppress(DejavuError, ValueError):
                vector = self._embedder.checked(dig(row, "response", "embedding", "values"))
                vectors[int(str(dig(row, "metadata", "key")))] = vector
        return vectors

    def cancel(self, name: str) -> None:
        with suppress(ServiceError):  # It expires by itself.
            self._embedder.call_with_first_key(f"/{name}:cancel", {}, retry=False)


def refuses_key(error: ServiceError) -> bool:
    """Gemini answers a bad key with 400, as it does a bad text."""
    reasons = [dig(detail, "reason") for detail in dig_list(error.body, "error", "details")]
    return error.status in (401, 403) or (error.status == 400 and "API_KEY_INVALID" in reasons)


def _outbound(text: str) -> str:
    return mask_secrets(to_utf8(text).decode())  # A file name can hold bytes that no service accepts.
