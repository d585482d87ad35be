"""Real servers on the loopback interface that speak the vendors' protocols, and record what they are sent."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw)

    @property
    def key(self):
        return self.headers.get("x-goog-api-key") or self.headers.get("authorization", "").removeprefix("Bearer ")


@dataclass
class Reply:
    status: int = 200
    #: JSON, or bytes as they are.
    body: object = b""
    headers: dict = field(default_factory=dict)


#: As a reply: say nothing until the server is closed.
SILENCE = Reply(0)


def failure(status, message="it went wrong", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Reply(status, {"error": {"code": status, "message": message}}, headers)


class Server:
    """Answers from `script` while that lasts, and then as `answer` says. A step is a reply, or a function that is
    given the request and may return one."""

    def __init__(self):
        self.requests, self.script = [], []
        self._closing = threading.Event()
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                reply = server._reply(Request(self.command, self.path, headers, raw))
                if reply is SILENCE:
                    server._closing.wait()
                    return
                data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
                self.send_response(reply.status)
                for name, value in {"Content-Length": len(data), **reply.headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()

    def _reply(self, request):
        self.requests.append(request)
        step = self.script.pop(0) if self.script else None
        return (step(request) if callable(step) else step) or self.answer(request)

    def answer(self, request):
        return failure(404)

    @property
    def received(self):
        """Everything that was sent, as text."""
        return "\n".join(json.dumps(it.body, ensure_ascii=False) for it in self.requests if it.raw)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()


#: The whole understanding of the embedding servers: each group of words is one direction.
TOPICS = (("disk", "storage", "partition"), ("deploy", "release"), ("login", "password"), ("tabs", "indent"))
DIMS = 8


def vector_of(text, dims=DIMS):
    values = [3.0 * sum(word in text.lower() for word in topic) for topic in TOPICS]
    return [*values, 0.0 if any(values) else 3.0, *[0.0] * (dims - len(TOPICS) - 1)]


class Embeddings(Server):
    def __init__(self):
        super().__init__()
        #: What it was asked to embed, and replies for particular keys.
        self.texts, self.by_key = [], {}

    def answer(self, request):
        return self.by_key.get(request.key) or self.serve(request)

    def vectors(self, texts, dims):
        """None if the request is to be refused."""
        if len(texts) > 100 or not all(texts) or any("POISON" in text for text in texts):
            return None
        self.texts += texts
        return [vector_of(text, dims) for text in texts]

    @property
    def variables(self):
        return {
            "DEJAVU_EMBED_KEY": "first-key",
            "DEJAVU_EMBED_BASE_URL": self.url + self.base,
            "DEJAVU_EMBED_DIMS": DIMS,
        }


class OpenAI(Embeddings):
    base = "/v1"

    def serve(self, request):
        if request.path == "/v1/chat/completions":
            usage = {"prompt_tokens": 1000, "completion_tokens": 50}
            return Reply(200, {"choices": [{"message": {"content": " It was the lock. "}}], "usage": usage})
        if request.path != "/v1/embeddings":
            return failure(404)
        vectors = self.vectors(request.body["input"], request.body.get("dimensions", DIMS))
        rows = [{"index": at, "embedding": vector} for at, vector in enumerate(vectors or ())]
        return Reply(200, {"data": rows[::-1]}) if vectors else failure(400, "bad input")


BAD_GEMINI_KEY = Reply(400, {"error": {"message": "API key not valid", "details": [{"reason": "API_KEY_INVALID"}]}})


class Gemini(Embeddings):
    base = "/v1beta/openai"

    def __init__(self):
        super().__init__()
        #: Each job's rows, and the state that all of them are in.
        self.jobs, self.state, self.cancelled = {}, "BATCH_STATE_PENDING", []

    @property
    def variables(self):
        return {**super().variables, "DEJAVU_EMBED_API": "gemini"}

    def _embed(self, requests):
        return self.vectors([it["content"]["parts"][0]["text"] for it in requests], requests[0]["outputDimensionality"])

    def serve(self, request):
        name, _, method = request.path.removeprefix("/v1beta/").partition(":")
        if "x-goog-api-key" not in request.headers:
            return failure(403)
        if method == "batchEmbedContents" and all(it["model"] == name for it in request.body["requests"]):
            vectors = self._embed(request.body["requests"])
            return Reply(200, {"embeddings": [{"values": it} for it in vectors]}) if vectors else failure(400, "bad")
        if method == "asyncBatchEmbedContent":
            name = f"batches/job{len(self.jobs)}"
            self.jobs[name] = request.body["batch"]["inputConfig"]["requests"]["requests"]
            return Reply(200, {"name": name})
        if method == "cancel":
            self.cancelled.append(name)
            return Reply(200, {})
        return Reply(200, self.job(name)) if request.method == "GET" and name in self.jobs else failure(404)

    def job(self, name):
        metadata = {"state": self.state}
        if self.state.endswith("SUCCEEDED"):
            rows = []
            for row in reversed(self.jobs[name]):  # Large jobs have come back out of order.
                vectors = self._embed([row["request"]])
                outcome = {"response": {"embedding": {"values": vectors[0]}}} if vectors else {"error": {"code": 3}}
                rows.append({**outcome, "metadata": row["metadata"]})
            metadata["output"] = {"inlinedResponses": {"inlinedResponses": rows}}
        return {"name": name, "done": not self.state.endswith(("PENDING", "RUNNING")), "metadata": metadata}


class Jev(Server):
    """Rates a session by the first of `ratings` whose word it is told of."""

    def __init__(self):
        super().__init__()
        self.ratings = {}
        self.variables = {"TYPESAFE_API_KEY": "typesafe-key", "TYPESAFE_BASE_URL": self.url}

    def answer(self, request):
        if request.path != "/v1/systemone" or request.key != "typesafe-key":
            return Reply(401, {"detail": {"message": "unknown key"}})
        answers = {}
        for name, question in request.body["questions"].items():
            told = json.dumps(request.body["state"]["sessions"][name])
            rating = next((rating for word, rating in self.ratings.items() if word in told), 0.05)
            answers[name] = {"type": question["type"], "noul": rating}
        usage = {"input_tokens": 5000, "output_tokens": 12}
        return Reply(200, {"model": "jev-1.13.0", "answers": answers, "usage": usage})
