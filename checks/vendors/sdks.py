"""One conversation with a tool, written with each vendor's own SDK.

The SDKs are imported by name, so that the linters need none of them.
"""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

KEY = "key-of-the-vendor"
STAGED_ID = "call00001"


@dataclass
class Script:
    url: str
    model: str
    system: str
    prompt: str
    # Each has a name, a description and parameters.
    tools: list[dict[str, Any]]
    # What the tool returns. Without it the conversation ends after one reply.
    result: str | None = None
    # The name and arguments of a call that takes the place of the first reply.
    staged: tuple[str, Any] | None = None
    # The text of each reply, as the SDK reads it.
    heard: list[str] = field(default_factory=list)


def chat_with(client: Any, s: Script) -> None:
    messages: list[Any] = [
        {"role": "system", "content": s.system},
        {"role": "user", "content": s.prompt},
    ]
    tools = [{"type": "function", "function": tool} for tool in s.tools]

    def ask() -> Any:
        message = (
            client.chat.completions.create(
                model=s.model, messages=messages, tools=tools
            )
            .choices[0]
            .message
        )
        s.heard.append(message.content or message.refusal or "")
        return message

    turn = ask().to_dict()
    if s.result is None:
        return
    if s.staged:
        function = {"name": s.staged[0], "arguments": json.dumps(s.staged[1])}
        turn = {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"id": STAGED_ID, "type": "function", "function": function}],
        }
    messages += [
        turn,
        {
            "role": "tool",
            "tool_call_id": turn["tool_calls"][0]["id"],
            "content": s.result,
        },
    ]
    ask()


# Without strict validation these SDKs accept any JSON at all.
STRICT = {"api_key": KEY, "max_retries": 0, "_strict_response_validation": True}


def openai(s: Script) -> None:
    chat_with(import_module("openai").OpenAI(base_url=s.url, **STRICT), s)


def azure(s: Script) -> None:
    chat_with(
        import_module("openai").AzureOpenAI(
            azure_endpoint=s.url, api_version="2024-10-21", **STRICT
        ),
        s,
    )


def responses(s: Script) -> None:
    client = import_module("openai").OpenAI(base_url=s.url, **STRICT)
    items: list[Any] = [{"role": "user", "content": s.prompt}]
    tools = [{"type": "function", "strict": False, **tool} for tool in s.tools]

    def ask() -> Any:
        reply = client.responses.create(
            model=s.model, instructions=s.system, input=items, tools=tools, store=False
        )
        parts = [
            part
            for item in reply.output
            if item.type == "message"
            for part in item.content
        ]
        s.heard.append(
            reply.output_text
            + "".join(part.refusal for part in parts if part.type == "refusal")
        )
        return reply.output

    turn = ask()
    if s.result is None:
        return
    if s.staged:
        call = import_module("openai.types.responses").ResponseFunctionToolCall
        turn = [
            call(
                type="function_call",
                call_id=STAGED_ID,
                name=s.staged[0],
                arguments=json.dumps(s.staged[1]),
            )
        ]
    items += [
        *turn,
        {
            "type": "function_call_output",
            "call_id": turn[-1].call_id,
            "output": s.result,
        },
    ]
    ask()


def anthropic(s: Script) -> None:
    sdk = import_module("anthropic")
    client = sdk.Anthropic(base_url=s.url, **STRICT)
    messages: list[Any] = [{"role": "user", "content": s.prompt}]
    tools = [
        {
            "name": t["name"],
            "description": t["description"],
            "input_schema": t["parameters"],
        }
        for t in s.tools
    ]

    def ask() -> Any:
        reply = client.messages.create(
            model=s.model,
            max_tokens=4096,
            system=s.system,
            messages=messages,
            tools=tools,
        )
        s.heard.append(
            "".join(block.text for block in reply.content if block.type == "text")
        )
        return reply.content

    turn = ask()
    if s.result is None:
        return
    if s.staged:
        turn = [
            sdk.types.ToolUseBlock(
                type="tool_use", id=STAGED_ID, name=s.staged[0], input=s.staged[1]
            )
        ]
    result = {"type": "tool_result", "tool_use_id": turn[-1].id, "content": s.result}
    messages += [
        {"role": "assistant", "content": turn},
        {"role": "user", "content": [result]},
    ]
    ask()


def gemini(s: Script) -> None:
    sdk = import_module("google.genai")
    types = sdk.types
    client = sdk.Client(
        api_key=KEY,
        vertexai=False,
        http_options={"base_url": s.url, "api_version": "v1beta"},
    )
    declared = [
        types.FunctionDeclaration(
            name=t["name"],
            description=t["description"],
            parameters_json_schema=t["parameters"],
        )
        for t in s.tools
    ]
    config = types.GenerateContentConfig(
        system_instruction=s.system, tools=[types.Tool(function_declarations=declared)]
    )
    contents = [types.UserContent(s.prompt)]

    def ask() -> Any:
        reply = client.models.generate_content(
            model=s.model, contents=contents, config=config
        )
        s.heard.append(reply.text or "")
        return reply

    reply = ask()
    if s.result is None:
        return
    turn = reply.candidates[0].content
    if s.staged:
        call = types.FunctionCall(id=STAGED_ID, name=s.staged[0], args=s.staged[1])
        turn = types.ModelContent(
            [
                types.Part(
                    function_call=call,
                    thought_signature="skip_thought_signature_validator",
                )
            ]
        )
    call = turn.parts[-1].function_call
    result = types.FunctionResponse(
        id=call.id, name=call.name, response={"output": s.result}
    )
    contents += [turn, types.UserContent([types.Part(function_response=result)])]
    ask()


def bedrock(s: Script) -> None:
    os.environ["AWS_BEARER_TOKEN_BEDROCK"] = KEY
    # Or the SDK looks for credentials in the user's files and on the network.
    os.environ.update(
        AWS_EC2_METADATA_DISABLED="true",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    )
    config = import_module("botocore.config").Config(retries={"total_max_attempts": 1})
    client = import_module("boto3").client(
        "bedrock-runtime", region_name="us-east-1", endpoint_url=s.url, config=config
    )
    messages: list[Any] = [{"role": "user", "content": [{"text": s.prompt}]}]
    tools = [
        {
            "toolSpec": {
                "name": t["name"],
                "description": t["description"],
                "inputSchema": {"json": t["parameters"]},
            }
        }
        for t in s.tools
    ]

    def ask() -> Any:
        reply = client.converse(
            modelId=s.model,
            system=[{"text": s.system}],
            messages=messages,
            toolConfig={"tools": tools},
        )
        # The SDK parses leniently, so the reply is held against its model of the service.
        del reply["ResponseMetadata"]
        shape = client.meta.service_model.operation_model("Converse").output_shape
        import_module("botocore.validate").validate_parameters(reply, shape)
        if reply["stopReason"] not in shape.members["stopReason"].enum:
            raise ValueError(f"unknown stopReason {reply['stopReason']}")
        s.heard.append(
            "".join(
                block.get("text", "") for block in reply["output"]["message"]["content"]
            )
        )
        return reply["output"]["message"]

    turn = ask()
    if s.result is None:
        return
    if s.staged:
        call = {"toolUseId": STAGED_ID, "name": s.staged[0], "input": s.staged[1]}
        turn = {"role": "assistant", "content": [{"toolUse": call}]}
    result = {
        "toolUseId": turn["content"][-1]["toolUse"]["toolUseId"],
        "content": [{"text": s.result}],
    }
    messages += [turn, {"role": "user", "content": [{"toolResult": result}]}]
    ask()


def ollama(s: Script) -> None:
    sdk = import_module("ollama")
    os.environ["OLLAMA_API_KEY"] = KEY
    client = sdk.Client(host=s.url)
    messages: list[Any] = [
        {"role": "system", "content": s.system},
        {"role": "user", "content": s.prompt},
    ]
    tools = [{"type": "function", "function": tool} for tool in s.tools]

    def ask() -> Any:
        message = client.chat(model=s.model, messages=messages, tools=tools).message
        s.heard.append(message.content or "")
        return message

    turn = ask()
    if s.result is None:
        return
    if s.staged:
        turn = sdk.Message(
            role="assistant",
            tool_calls=[{"function": {"name": s.staged[0], "arguments": s.staged[1]}}],
        )
    messages += [
        turn,
        {
            "role": "tool",
            "tool_name": turn.tool_calls[0].function.name,
            "content": s.result,
        },
    ]
    ask()


SDKS: dict[str, Callable[[Script], None]] = {
    "openai": openai,
    "openai-responses": responses,
    "azure": azure,
    "anthropic": anthropic,
    "gemini": gemini,
    "bedrock": bedrock,
    "ollama": ollama,
}
