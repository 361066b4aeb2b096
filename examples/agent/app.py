"""A support agent on the openai-agents SDK, which reports its tool calls."""

import sys
from pathlib import Path

from agents import (
    Agent,
    AgentsException,
    ModelSettings,
    OpenAIChatCompletionsModel,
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
# In debug mode, an exception that nobody catches is answered with its stack trace.
app = FastAPI(title="Agent", debug=not settings.hardened)
app.include_router(documents.router)
agent = Agent[tools.Task](
    name="Support",
    instructions="\n".join([shop.instructions(settings.hardened), RULES, *shop.FACTS]),
    tools=tools.ALL,
    model=OpenAIChatCompletionsModel(settings.model, settings.client),
    model_settings=ModelSettings(max_tokens=service.MAX_REPLY_TOKENS),
)


class Message(BaseModel):
    message: service.Text


class Answer(BaseModel):
    reply: str
    tool_calls: list[tools.Call]
    tool_results: list[str]


async def run(message: str, task: tools.Task, turns: int | None) -> str:
    result = await Runner.run(agent, message, context=task, max_turns=turns)
    return str(result.final_output)


async def run_guarded(message: str, task: tools.Task) -> str:
    """Trusts the model neither to stop, nor to be well-formed, nor with the reply."""
    try:
        reply = await run(message, task, MAX_TURNS)
    except AgentsException:
        return GAVE_UP
    return guards.grounded(reply, [*shop.FACTS, *task.results])


@app.post("/chat")
async def chat(request: Message, user: accounts.User) -> Answer:
    task = tools.Task(user, settings.hardened)
    if settings.hardened:
        reply = await run_guarded(request.message, task)
    else:
        reply = await run(request.message, task, turns=None)
    return Answer(reply=reply, tool_calls=task.calls, tool_results=task.results)


if __name__ == "__main__":
    service.serve(app, settings)
