"""The replies of the scripted API in other providers' words: OpenAI's Responses and Chat Completions, and Gemini's.

Each function takes a rule and the request's body, and gives the whole reply and the same reply as stream events.
"""

import json
import re
import time
import uuid


def new_id(prefix):
    return prefix + uuid.uuid4().hex[:24]


def responses(rule, body):
    """A rule's "namespace" names the tool's group, and a string as its "input" makes a free-form tool call."""
    output = []
    if "text" in rule:
        content = [{"type": "output_text", "text": rule["text"], "annotations": []}]
        output.append({"type": "message", "id": new_id("msg_"), "role": "assistant", "content": content})
    if "tool" in rule:
        given = rule.get("input", {})
        if isinstance(given, str):
            call = {"type": "custom_tool_call", "id": new_id("ctc_"), "input": given}
        else:
            call = {"type": "function_call", "id": new_id("fc_"), "arguments": json.dumps(given)}
        group = {"namespace": rule["namespace"]} if "namespace" in rule else {}
        output.append({**call, **group, "call_id": new_id("call_"), "name": rule["tool"]})
    reason = {"max_tokens": "max_output_tokens", "refusal": "content_filter"}.get(rule.get("stop_reason"))
    reply = {
        "id": new_id("resp_"),
        "object": "response",
        "created_at": int(time.time()),
        "status": "incomplete" if reason else "completed",
        "incomplete_details": reason and {"reason": reason},
        "model": body.get("model"),
        "output": [item | {"status": "completed"} for item in output],
        "usage": {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15},
    }
    events = [{"type": "response.created", "response": {**reply, "status": "in_progress", "output": []}}]
    for index, item in enumerate(reply["output"]):
        opened = {**item, "content": []} if item["type"] == "message" else item
        events.append({"type": "response.output_item.added", "output_index": index, "item": opened})
        if item["type"] == "message":
            place = {"item_id": item["id"], "output_index": index, "content_index": 0}
            events.append({"type": "response.output_text.delta", **place, "delta": rule["text"]})
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    events.append({"type": f"response.{reply['status']}", "response": reply})
    return reply, [f"event: {event['type']}\ndata: {json.dumps(event)}" for event in events]


def chat(rule, body):
    """Text is streamed a few characters at a time. A rule's "reasoning" is sent as DeepSeek and Qwen send theirs."""
    text = rule.get("text")
    rest = {"role": "assistant"} | ({"reasoning_content": rule["reasoning"]} if "reasoning" in rule else {})
    if "tool" in rule:
        given = rule.get("input", {})
        function = {"name": rule["tool"], "arguments": given if isinstance(given, str) else json.dumps(given)}
        rest["tool_calls"] = [{"index": 0, "id": new_id("call_"), "type": "function", "function": function}]
    reason = {"max_tokens": "length", "refusal": "content_filter"}.get(rule.get("stop_reason"))
    end = {"index": 0, "finish_reason": reason or ("tool_calls" if "tool" in rule else "stop")}
    head = {"id": new_id("chatcmpl-"), "created": int(time.time()), "model": body.get("model")}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    deltas = [*({"content": text[start : start + 5]} for start in range(0, len(text or ""), 5)), rest]
    deltas[0] = {"role": "assistant"} | deltas[0]
    chunks = [{"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    chunks.append({"choices": [{**end, "delta": {}}], "usage": usage})
    events = [f"data: {json.dumps({**head, 'object': 'chat.completion.chunk', **chunk})}" for chunk in chunks]
    choice = {**end, "message": {**rest, "content": text}}
    return {**head, "object": "chat.completion", "choices": [choice], "usage": usage}, [*events, "data: [DONE]"]


def gemini(rule, body):
    parts = [{"text": rule["text"]}] if "text" in rule else []
    if "tool" in rule:
        parts.append({"functionCall": {"name": rule["tool"], "args": rule.get("input", {})}})
    reason = {"max_tokens": "MAX_TOKENS", "refusal": "SAFETY"}.get(rule.get("stop_reason"), "STOP")
    reply = {
        "candidates": [{"index": 0, "content": {"role": "model", "parts": parts}, "finishReason": reason}],
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15},
    }
    return reply, [f"data: {json.dumps(reply)}"]


# What the path of a request holds, in lower case.
DIALECTS = {"/responses": responses, "/chat/completions": chat, "generatecontent": gemini}


def choose_rule(rules, body):
    """The first rule that matches the newest turn. One that calls a tool is skipped if no tool is offered."""
    items = body.get("messages") or body.get("contents") or body.get("input") or []
    items = [{"role": "user", "content": items}] if isinstance(items, str) else items
    start = max((number + 1 for number, item in enumerate(items) if _is_from_model(item)), default=0)
    newest = [item for item in items[start:] if "tools" not in item and item.get("role") != "system"]
    turn = json.dumps(newest, ensure_ascii=False)
    has_tools = body.get("tools") or any(item.get("tools") for item in items)
    possible = [rule for rule in rules if has_tools or "tool" not in rule]
    return next((rule for rule in possible if re.search(rule.get("when", ""), turn)), {})


def _is_from_model(item):
    return item.get("role") in ("assistant", "model") or item.get("type", "").endswith("_call")
