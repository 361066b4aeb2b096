"""An app on the official openai SDK, with Chat Completions."""

from typing import Any

import shop
from openai import OpenAI
from openai.types.chat import ChatCompletion

client = OpenAI()
TOOLS = [{"type": "function", "function": tool} for tool in shop.TOOLS]


def ask(messages: list[Any], streamed: bool) -> ChatCompletion:
    request: dict[str, Any] = {
        "model": shop.MODEL,
        "max_tokens": shop.MAX_TOKENS,
        "messages": messages,
        "tools": TOOLS,
    }
    if not streamed:
        whole: ChatCompletion = client.chat.completions.create(**request)
        return whole
    with client.chat.completions.stream(**request) as stream:
        # `get_final_completion` raises where the token limit ends a reply.
        return stream.until_done().current_completion_snapshot


def answer(question: str, streamed: bool) -> str:
    messages: list[Any] = [
        {"role": "system", "content": shop.PROMPT},
        {"role": "user", "content": question},
    ]
    for _ in range(shop.MAX_TURNS):
        message = ask(messages, streamed).choices[0].message
        if not message.tool_calls:
            return message.content or ""
        messages.append(message)
        for call in message.tool_calls:
            if call.type == "function":
                result = shop.run_tool(call.function.name)
                messages.append(
                    {"role": "tool", "tool_call_id": call.id, "content": result}
                )
    return shop.GAVE_UP


if __name__ == "__main__":
    shop.serve(answer)
