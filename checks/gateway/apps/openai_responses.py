"""An app on the official openai SDK, with Responses."""

from typing import Any

import shop
from openai import OpenAI
from openai.types.responses import Response

client = OpenAI()
TOOLS = [{"type": "function", **tool} for tool in shop.TOOLS]


def ask(items: list[Any], streamed: bool) -> Response:
    request: dict[str, Any] = {
        "model": shop.MODEL,
        "max_output_tokens": shop.MAX_TOKENS,
        "instructions": shop.PROMPT,
        "input": items,
        "tools": TOOLS,
    }
    if not streamed:
        whole: Response = client.responses.create(**request)
        return whole
    with client.responses.stream(**request) as stream:
        return stream.get_final_response()


def answer(question: str, streamed: bool) -> str:
    items: list[Any] = [{"role": "user", "content": question}]
    for _ in range(shop.MAX_TURNS):
        response = ask(items, streamed)
        calls = [item for item in response.output if item.type == "function_call"]
        if not calls:
            return response.output_text
        items += response.output
        items += [
            {
                "type": "function_call_output",
                "call_id": call.call_id,
                "output": shop.run_tool(call.name),
            }
            for call in calls
        ]
    return shop.GAVE_UP


if __name__ == "__main__":
    shop.serve(answer)
