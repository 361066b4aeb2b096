"""OpenAI Chat, Responses and Anthropic: a request as Chat's messages, and the answer."""

import json
import re
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from behaviour import Call, Json, respond

MODEL = "scripted"


def new_id(prefix: str) -> str:
    return f"{prefix}{uuid.uuid4().hex}"


def pieces(text: str) -> list[str]:
    """They cut through words, as tokens do."""
    return re.findall(r"(?s).{1,12}", text)


def event(kind: str, **fields: object) -> str:
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


def called(name: str) -> Json:
    return {"role": "assistant", "tool_calls": [{"function": {"name": name}}]}


def chat(request: Json) -> Json:
    tools = [tool["function"] for tool in request.get("tools") or []]
    answer = respond(request["messages"], tools)
    message: Json = {"role": "assistant", "content": answer}
    if isinstance(answer, Call):
        function = {"name": answer.name, "arguments": json.dumps(answer.arguments)}
        call = {"id": new_id("call_"), "type": "function", "function": function}
        message |= {"content": None, "tool_calls": [call]}
    ending = "tool_calls" if isinstance(answer, Call) else "stop"
    return {
        "id": new_id("chatcmpl-"),
        "object": "chat.completion",
        "created": int(time.time()),
        "model": MODEL,
        "choices": [{"index": 0, "message": message, "finish_reason": ending}],
    }


def chat_stream(whole: Json) -> Iterator[str]:
    choice = whole["choices"][0]
    deltas: list[Json] = [{"role": "assistant"}]
    deltas += [{"content": text} for text in pieces(choice["message"]["content"] or "")]
    for call in choice["message"].get("tool_calls", []):
        parts = [call | {"function": call["function"] | {"arguments": ""}}]
        for text in pieces(call["function"]["arguments"]):
            parts.append({"function": {"arguments": text}})
        deltas += [{"tool_calls": [{"index": 0, **part}]} for part in parts]
    for delta in [*deltas, {}]:
        ending = None if delta else choice["finish_reason"]
        part = {"index": 0, "delta": delta, "finish_reason": ending}
        chunk = whole | {"object": "chat.completion.chunk", "choices": [part]}
        yield f"data: {json.dumps(chunk)}\n\n"
    yield "data: [DONE]\n\n"


def responses(request: Json) -> Json:
    given = request["input"]
    messages: list[Json] = [{"role": "system", "content": request.get("instructions")}]
    for item in (
        [{"role": "user", "content": given}] if isinstance(given, str) else given
    ):
        if item.get("type") == "function_call":
            messages.append(called(item["name"]))
        elif item.get("type") == "function_call_output":
            messages.append({"role": "tool", "content": item["output"]})
        elif "role" in item:
            messages.append(item)
    answer = respond(messages, request.get("tools") or [])
    output: Json
    if isinstance(answer, Call):
        output = {
            "type": "function_call",
            "id": new_id("fc_"),
            "call_id": new_id("call_"),
            "name": answer.name,
            "arguments": json.dumps(answer.arguments),
        }
    else:
        output = {
            "type": "message",
            "id": new_id("msg_"),
            "role": "assistant",
            "content": [{"type": "output_text", "text": answer, "annotations": []}],
        }
    return {
        "id": new_id("resp_"),
        "object": "response",
        "created_at": int(time.time()),
        "model": MODEL,
        "status": "completed",
        "output": [output | {"status": "completed"}],
    }


def responses_stream(whole: Json) -> Iterator[str]:
    item = whole["output"][0]
    at: Json = {"output_index": 0, "item_id": item["id"]}
    inner: list[tuple[str, Json]]
    if item["type"] == "function_call":
        empty: Json = {"arguments": ""}
        text, kind = item["arguments"], "function_call_arguments"
        inner = [(f"{kind}.delta", {"delta": piece}) for piece in pieces(text)]
        inner.append((f"{kind}.done", {"arguments": text, "name": item["name"]}))
    else:
        empty, part = {"content": []}, item["content"][0]
        at["content_index"] = 0
        inner = [
            ("content_part.added", {"part": part | {"text": ""}}),
            *(("output_text.delta", {"delta": text}) for text in pieces(part["text"])),
            ("output_text.done", {"text": part["text"]}),
            ("content_part.done", {"part": part}),
        ]
    events: list[tuple[str, Json]] = [
        ("created", {"response": whole | {"status": "in_progress", "output": []}}),
        ("output_item.added", {"output_index": 0, "item": item | empty}),
        *((kind, at | fields) for kind, fields in inner),
        ("output_item.done", {"output_index": 0, "item": item}),
        ("completed", {"response": whole}),
    ]
    for number, (kind, fields) in enumerate(events):
        yield event(f"response.{kind}", sequence_number=number, **fields)


def anthropic(request: Json) -> Json:
    messages: list[Json] = [{"role": "system", "content": request.get("system")}]
    for message in request["messages"]:
        content = message["content"]
        blocks = (
            [{"type": "text", "text": content}] if isinstance(content, str) else content
        )
        if texts := [block for block in blocks if block["type"] == "text"]:
            messages.append({"role": message["role"], "content": texts})
        for block in blocks:
            if block["type"] == "tool_use":
                messages.append(called(block["name"]))
            elif block["type"] == "tool_result":
                messages.append({"role": "tool", "content": block.get("content")})
    tools = request.get("tools") or []
    answer = respond(messages, [t | {"parameters": t["input_schema"]} for t in tools])
    said: Json = {"type": "text", "text": answer}
    if isinstance(answer, Call):
        said = {
            "type": "tool_use",
            "id": new_id("toolu_"),
            "name": answer.name,
            "input": answer.arguments,
        }
    return {
        "id": new_id("msg_"),
        "type": "message",
        "role": "assistant",
        "model": MODEL,
        "content": [said],
        "stop_reason": "tool_use" if isinstance(answer, Call) else "end_turn",
        "usage": {"input_tokens": 0, "output_tokens": 0},
    }


def anthropic_stream(whole: Json) -> Iterator[str]:
    block = whole["content"][0]
    yield event("message_start", message=whole | {"content": [], "stop_reason": None})
    if block["type"] == "tool_use":
        start, text = block | {"input": {}}, json.dumps(block["input"])
        kind, field = "input_json_delta", "partial_json"
    else:
        start, text = block | {"text": ""}, block["text"]
        kind, field = "text_delta", "text"
    yield event("content_block_start", index=0, content_block=start)
    for piece in pieces(text):
        yield event("content_block_delta", index=0, delta={"type": kind, field: piece})
    yield event("content_block_stop", index=0)
    ending = {"stop_reason": whole["stop_reason"]}
    yield event("message_delta", delta=ending, usage={"output_tokens": 0})
    yield event("message_stop")


@dataclass(frozen=True)
class Format:
    answer: Callable[[Json], Json]
    stream: Callable[[Json], Iterator[str]]


FORMATS = {
    "/v1/chat/completions": Format(chat, chat_stream),
    "/v1/responses": Format(responses, responses_stream),
    "/v1/messages": Format(anthropic, anthropic_stream),
}
