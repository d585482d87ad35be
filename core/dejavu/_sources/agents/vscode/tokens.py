"""The tokens of one of VS Code's requests, which is a whole turn of several rounds."""

from __future__ import annotations

from dejavu._base.model import Json
from dejavu._sources.content import count_of, fields_of, items_of, text_of
from dejavu._sources.sink import Sink


def tell_tokens(sink: Sink, request: Json, model: str) -> None:
    key = text_of(request.get("requestId"))
    totals = list(map(fields_of, items_of(request.get("modelTotals"))))
    for at, total in enumerate(totals):
        read, cached, output = (count_of(total.get(f"{kind}Tokens")) for kind in ("input", "cached", "output"))
        fresh = read - cached if read >= cached else read
        sink.usage(f"{key}:{at}", text_of(total.get("model")) or model, fresh, output, cached, 0, is_sum=True)
    if totals:
        return
    result = fields_of(request.get("result"))
    metadata = fields_of(result.get("metadata"))
    last = fields_of(result.get("usage")) or metadata
    # The output of all rounds is kept, but the input of only the last.
    read = count_of(request.get("promptTokens") or last.get("promptTokens"))
    output = count_of(request.get("completionTokens") or last.get("completionTokens") or last.get("outputTokens"))
    if read or output:
        sink.usage(key, model, read, output, 0, 0, is_sum=len(items_of(metadata.get("toolCallRounds"))) > 1)
