"""A scripted stand-in for the Anthropic Messages API, on loopback. By a request's path, it is also OpenAI or Gemini.

The first rule whose
"when" regex matches the newest turn (everything after the last assistant
message, as JSON text) answers; with no match the reply is the text "done".

  {"when": "re", "text": "..."}                    a text reply
  {"when": "re", "tool": "Skill", "input": {...}}  a tool call (may add "text")
  {"when": "re", "pick": "re"}                     call the first LISTED skill whose
                                                   listing line matches the regex
  {"when": "re", "status": 429}                    an API error (may add "headers", "message")
  any rule may add "delay" (seconds) and "stop_reason".

In place of a list of rules, a function from the request's body to one rule may be given.
"""

import json
import re
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.scripted_dialects import DIALECTS, choose_rule

ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def strings(node):
    """Every string inside a JSON value."""
    if isinstance(node, str):
        yield node
    elif isinstance(node, (list, dict)):
        for child in node.values() if isinstance(node, dict) else node:
            yield from strings(child)


def listed_skills(body):
    """(name, line) for each skill the client advertised, in order."""
    parts = [text.partition("for use with the Skill tool:")[2] for text in strings(body.get("messages", []))]
    return [(m[1], m[0]) for part in parts for m in re.finditer(r"^- (\S+?)(?: \(.*?\))?(?:: .*)?$", part, re.M)]


def choose(rules, body):
    messages = body.get("messages", [])
    start = max((i + 1 for i, m in enumerate(messages) if m["role"] == "assistant"), default=0)
    turn = json.dumps(messages[start:], ensure_ascii=False)
    rule = dict(next((r for r in rules if re.search(r.get("when", ""), turn)), {}))
    if "pick" in rule:
        hits = [name for name, line in listed_skills(body) if re.search(rule["pick"], line)]
        if hits:
            rule.update(tool="Skill", input={"skill": hits[0]})
    return rule


def build(rule, body):
    content = []
    if "text" in rule or "tool" not in rule:
        content.append({"type": "text", "text": rule.get("text", "done")})
    if "tool" in rule:
        content.append(
            {
                "type": "tool_use",
                "id": "toolu_" + uuid.uuid4().hex[:24],
                "name": rule["tool"],
                "input": rule.get("input", {}),
            }
        )
    return {
        "id": "msg_" + uuid.uuid4().hex[:24],
        "type": "message",
        "role": "assistant",
        "model": body.get("model"),
        "content": content,
        "stop_sequence": None,
        "stop_reason": rule.get("stop_reason", "tool_use" if "tool" in rule else "end_turn"),
        "usage": {"input_tokens": 10, "output_tokens": 5},
    }


def events(message):
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "usage": {"output_tokens": 5},
        "delta": {"stop_reason": message["stop_reason"], "stop_sequence": None},
    }
    yield {"type": "message_stop"}


class Handler(BaseHTTPRequestHandler):
    def send(self, status, text, kind="application/json", headers=()):
        data = text.encode()
        try:
            self.send_response(status)
            for key, value in {"content-type": kind, "content-length": len(data), **dict(headers)}.items():
                self.send_header(key, str(value))
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:  # trigger testers hang up early
            pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        if "count_tokens" in self.path:
            return self.send(200, '{"input_tokens": 10}')
        if "countTokens" in self.path:
            return self.send(200, '{"totalTokens": 10}')
        self.server.requests.append(body)
        self.server.heads.append({"path": self.path, **{key.lower(): value for key, value in self.headers.items()}})
        dialect = next((reply for part, reply in DIALECTS.items() if part in self.path.lower()), None)
        rules = self.server.rules
        rule = rules(body) if callable(rules) else (choose_rule if dialect else choose)(rules, body)
        time.sleep(rule.get("delay", 0))
        if "status" in rule:
            error = {"type": ERRORS.get(rule["status"], "api_error"), "message": rule.get("message", "scripted")}
            error |= {"code": rule["status"]} if dialect else {}
            return self.send(
                rule["status"], json.dumps({"type": "error", "error": error}), headers=rule.get("headers", {})
            )
        if dialect:
            reply, parts = dialect(rule if "tool" in rule else {"text": "done", **rule}, body)
            if body.get("stream") or "streamGenerateContent" in self.path:
                return self.send(200, "".join(f"{part}\n\n" for part in parts), "text/event-stream")
            return self.send(200, json.dumps(reply))
        message = build(rule, body)
        if not body.get("stream"):
            return self.send(200, json.dumps(message))
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events(message))
        return self.send(200, stream, "text/event-stream")

    def do_GET(self):
        self.send(404, "{}")

    def do_HEAD(self):
        self.send(200, "")

    def log_message(self, *args):
        pass


class ScriptedApi(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.rules, self.requests = [], []
        self.heads = []  # Each request's path and headers.
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def sent(self, start=0):
        """All the text in the requests so far, or from number `start` on."""
        return "\n".join(strings(self.requests[start:]))

    def close(self):
        self.shutdown()
        self.server_close()


def structured(value, body):
    """The rule that gives `value` as structured output, to the SDK or to `claude -p`."""
    if any(tool.get("name") == "StructuredOutput" for tool in body.get("tools", [])):
        answered = any(message["role"] == "assistant" for message in body["messages"])
        return {} if answered else {"tool": "StructuredOutput", "input": value}
    return {"text": json.dumps(value, ensure_ascii=False)}
