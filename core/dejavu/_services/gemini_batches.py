"""Gemini's batch jobs: half the price, and up to a day's wait."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from dejavu._base.errors import DejavuError
from dejavu._services.embedders import NoBatchAccessError, Text
from dejavu._services.replies import dig
from dejavu._services.web import ServiceError

if TYPE_CHECKING:
    from dejavu._base.model import Json
    from dejavu._services.embeddings import RemoteEmbedder

_MOST_BYTES = 8_000_000
_ENVELOPE_BYTES = 200
_ENDED = ("SUCCEEDED", "FAILED", "CANCELLED", "EXPIRED")
_RESULT_PLACES = (("metadata", "output"), ("response",), ("response", "output"))
#: The free tier's refusal has no documented status. One that says to come back later is not it.
_REFUSALS = (400, 401, 403, 404, 405, 412, 501)


class GeminiBatches:
    def __init__(self, embedder: RemoteEmbedder, service: str) -> None:
        self._embedder = embedder
        self.service = service

    def submit(self, passages: Mapping[int, Text]) -> Iterator[tuple[str, list[int]]]:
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
