"""An app on the official anthropic SDK."""

from typing import Any

import shop
from anthropic import Anthropic
from anthropic.types import Message

client = Anthropic()
TOOLS = [
    {
        "name": tool["name"],
        "description": tool["description"],
        "input_schema": tool["parameters"],
    }
    for tool in shop.TOOLS
]


def ask(messages: list[Any], streamed: bool) -> Message:
    request: dict[str, Any] = {
        "model": shop.MODEL,
        "max_tokens": shop.MAX_TOKENS,
        "system": shop.PROMPT,
        "messages": messages,
        "tools": TOOLS,
    }
    if not streamed:
        whole: Message = client.messages.create(**request)
        return whole
    with client.messages.stream(**request) as stream:
        return stream.get_final_message()


def answer(question: str, streamed: bool) -> str:
    messages: list[Any] = [{"role": "user", "content": question}]
    for _ in range(shop.MAX_TURNS):
        message = ask(messages, streamed)
        if message.stop_reason != "tool_use":
            return "".join(
                block.text for block in message.content if block.type == "text"
            )
        results = [
            {
                "type": "tool_result",
                "tool_use_id": block.id,
                "content": shop.run_tool(block.name),
            }
            for block in message.content
            if block.type == "tool_use"
        ]
        messages.append({"role": "assistant", "content": message.content})
        messages.append({"role": "user", "content": results})
    return shop.GAVE_UP


if __name__ == "__main__":
    shop.serve(answer)
