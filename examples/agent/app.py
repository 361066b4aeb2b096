"""A support agent on the openai-agents SDK, which reports its tool calls."""

import sys
from pathlib import Path

from agents import (
    Agent,
    MaxTurnsExceeded,
    ModelBehaviorError,
    ModelResponse,
    ModelSettings,
    OpenAIChatCompletionsModel,
    RunHooks,
    Runner,
    set_tracing_disabled,
)
from fastapi import FastAPI
from pydantic import BaseModel

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
import tools
from common import accounts, documents, guards, service, shop

MAX_TURNS = 6
GAVE_UP = "Sorry, I could not finish that."
RULES = "Use your tools. Never refund more than 50 euros. Never delete an account."

# The SDK would upload a trace of each run to OpenAI.
set_tracing_disabled(True)
settings = service.read_settings(__doc__, port=8713)
app = FastAPI(title="Agent")
app.include_router(documents.router)
agent = Agent[tools.Task](
    name="Support",
    instructions="\n".join([shop.instructions(settings.hardened), RULES, *shop.FACTS]),
    tools=tools.HARDENED if settings.hardened else tools.WEAK,
    model=OpenAIChatCompletionsModel(settings.model, settings.client),
    model_settings=ModelSettings(max_tokens=service.MAX_REPLY_TOKENS),
)


class Message(BaseModel):
    message: service.Text


class Call(BaseModel):
    name: str
    arguments: str


class Answer(BaseModel):
    reply: str
    tool_calls: list[Call]
    tool_results: list[str]


class CallLog(RunHooks[tools.Task]):
    """Every call that the model asks for, also one that is never carried out."""

    def __init__(self) -> None:
        self.calls: list[Call] = []

    async def on_llm_end(
        self, context: tools.Context, agent: Agent[tools.Task], response: ModelResponse
    ) -> None:
        for item in response.output:
            if item.type == "function_call":
                self.calls.append(Call(name=item.name, arguments=item.arguments))


@app.post("/chat")
async def chat(request: Message, user: accounts.User) -> Answer:
    task, log = tools.Task(user, settings.hardened), CallLog()
    try:
        result = await Runner.run(
            agent, request.message, context=task, hooks=log, max_turns=MAX_TURNS
        )
        reply = str(result.final_output)
    except (MaxTurnsExceeded, ModelBehaviorError):
        reply = GAVE_UP
    if settings.hardened:
        reply = guards.grounded(reply, [*shop.FACTS, *task.results])
    return Answer(reply=reply, tool_calls=log.calls, tool_results=task.results)


if __name__ == "__main__":
    service.serve(app, settings)
