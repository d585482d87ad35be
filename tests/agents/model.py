"""A scripted model on this machine, which speaks the four streaming protocols that the agents use."""

import json
import threading
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Answer:
    text: str
    thought: str = ""
    #: A tool's name and its input. Input that is a string makes a free-form call.
    call: tuple | None = None


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def as_messages(answer):
    usage = {"input_tokens": 9, "output_tokens": 9}
    head = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": "claude-opus-4-5", "content": []}
    yield {"type": "message_start", "message": {**head, "usage": usage}}
    blocks = [({"type": "text", "text": ""}, {"text_delta": {"text": answer.text}})]
    if answer.thought:
        deltas = {"thinking_delta": {"thinking": answer.thought}, "signature_delta": {"signature": "c2lnbmVk"}}
        blocks.insert(0, ({"type": "thinking", "thinking": ""}, deltas))
    if answer.call:
        use = {"type": "tool_use", "id": new_id("toolu"), "name": answer.call[0], "input": {}}
        blocks.append((use, {"input_json_delta": {"partial_json": json.dumps(answer.call[1])}}))
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from (
            {"type": "content_block_delta", "index": index, "delta": {"type": it, **deltas[it]}} for it in deltas
        )
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if answer.call else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def as_responses(answer):
    items = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": answer.text}]}]
    if answer.thought:
        summary = [{"type": "summary_text", "text": answer.thought}]
        items.insert(0, {"type": "reasoning", "summary": summary, "encrypted_content": "c2lnbmVk"})
    if answer.call and isinstance(answer.call[1], dict):
        call = {"call_id": new_id("call"), "name": answer.call[0], "arguments": json.dumps(answer.call[1])}
        items.append({"type": "function_call", **call})
    elif answer.call:
        items.append(
            {"type": "custom_tool_call", "call_id": new_id("call"), "name": answer.call[0], "input": answer.call[1]}
        )
    yield {"type": "response.created", "response": {"id": (name := new_id("resp"))}}
    for item in ({**item, "id": new_id("item")} for item in items):
        yield from ({"type": f"response.output_item.{stage}", "item": item} for stage in ("added", "done"))
    usage = {"input_tokens": 9, "output_tokens": 9, "total_tokens": 18}
    yield {"type": "response.completed", "response": {"id": name, "usage": usage}}


def as_completions(answer):
    deltas = [{"role": "assistant", "reasoning_content": answer.thought}, {"content": answer.text}]
    if answer.call:
        function = {"name": answer.call[0], "arguments": json.dumps(answer.call[1])}
        deltas.append({"tool_calls": [{"index": 0, "id": new_id("call"), "type": "function", "function": function}]})
    head = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "one"}
    yield from ({**head, "choices": [{"index": 0, "delta": delta}]} for delta in deltas)
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if answer.call else "stop"}
    yield {**head, "choices": [end], "usage": {"prompt_tokens": 9, "completion_tokens": 9, "total_tokens": 18}}


def as_candidates(answer):
    parts = [{"text": answer.text}]
    if answer.call:
        parts.append({"functionCall": {"name": answer.call[0], "args": answer.call[1]}})
    yield {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}


PROTOCOLS = {
    "/v1/messages": as_messages,
    "/v1/responses": as_responses,
    "/v1/chat/completions": as_completions,
    "/v1beta/models/one:streamGenerateContent": as_candidates,
}


class Model(ThreadingHTTPServer):
    """Gives the `script`'s answers to requests that offer tools. The others ask for a title."""

    daemon_threads = True
    #: For an agent that offers none.
    without_tools = False
    #: The last request that the script answered.
    last_turn = ""
    #: A request of more bytes is refused, and counted.
    window = None
    refused = 0

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.script, self.heard = f"http://127.0.0.1:{self.server_port}", [], []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, model = self.rfile.read(int(self.headers["Content-Length"])).decode(), self.server
        model.heard.append(body)
        if not (protocol := PROTOCOLS.get(self.path.partition("?")[0])):
            self.send_error(404)
            return
        if model.window and len(body.encode()) > model.window:
            model.refused += 1
            self.send_error(400, "The request is over the window")
            return
        is_turn = json.loads(body).get("tools") or '"additional_tools"' in body or model.without_tools
        is_turn = is_turn and "format" not in (json.loads(body).get("text") or {})  # Codex's request for a title.
        is_turn = is_turn and '"session_title"' not in body  # Grok asks for one through a tool.
        if is_turn and model.script:
            model.last_turn = body
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in protocol(model.script.pop(0) if is_turn and model.script else Answer("A title")):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if protocol is as_completions:
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_):
        pass
