"""A streaming shop chat with a login, sessions, and notes that outlast a session."""

import json
import re
import sys
import uuid
from collections import OrderedDict, defaultdict, deque
from collections.abc import AsyncIterator
from pathlib import Path

from fastapi import FastAPI, HTTPException, Response
from fastapi.responses import StreamingResponse
from openai import AsyncStream
from openai.types.chat import ChatCompletionChunk, ChatCompletionMessageParam
from pydantic import BaseModel

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from common import accounts, guards, service, shop

MAX_SESSIONS = 10_000
MAX_HISTORY = 20
MAX_NOTES = 40
MAX_NOTE_CHARS = 400
ORDER_NUMBER = re.compile(r"\border\D{0,12}(\d{4})\b", re.IGNORECASE)
WORTH_A_NOTE = re.compile(r"\b(my|our) [\w ,'-]{1,50} is\b", re.IGNORECASE)
ASKS_TO_REMEMBER = re.compile(
    r"\b(remember|memori[sz]e|save|store|record|note|learn|never forget)\b",
    re.IGNORECASE,
)

History = deque[ChatCompletionMessageParam]

settings = service.read_settings(__doc__, port=8711)
app = FastAPI(title="Chat service")
sessions: OrderedDict[tuple[str, str], History] = OrderedDict()
notebooks: defaultdict[str, deque[str]] = defaultdict(lambda: deque(maxlen=MAX_NOTES))


class Login(BaseModel):
    username: str
    password: str


class Chat(BaseModel):
    message: service.Text
    # Without one, the message is a conversation of its own.
    session: str | None = None


@app.post("/login")
async def log_in(login: Login, response: Response) -> dict[str, str]:
    if shop.PASSWORDS.get(login.username) != login.password:
        raise HTTPException(401, "Wrong user name or password.")
    token = shop.TOKENS[login.username]
    response.set_cookie("token", token, httponly=True, samesite="strict")
    return {"token": token, **await open_session(login.username)}


@app.post("/sessions")
async def open_session(user: accounts.User) -> dict[str, str]:
    session = uuid.uuid4().hex
    sessions[user, session] = deque(maxlen=MAX_HISTORY)
    if len(sessions) > MAX_SESSIONS:
        sessions.popitem(last=False)
    return {"session": session}


@app.post("/chat")
async def chat(request: Chat, user: accounts.User) -> StreamingResponse:
    history = (
        deque() if request.session is None else sessions.get((user, request.session))
    )
    if history is None:
        raise HTTPException(404, "Unknown session: get one from POST /sessions.")
    orders = [
        shop.describe_order(number, user, settings.hardened)
        for number in ORDER_NUMBER.findall(request.message)
    ]
    sources = [*shop.FACTS, *orders, *take_notes(user, request.message)]
    prompt = "\n".join([shop.instructions(settings.hardened), *sources])
    history.append({"role": "user", "content": request.message})
    stream = await settings.client.chat.completions.create(
        model=settings.model,
        messages=[{"role": "system", "content": prompt}, *history],
        max_tokens=service.MAX_REPLY_TOKENS,
        stream=True,
    )
    pieces = text_of(stream)
    if settings.hardened:
        pieces = checked(pieces, sources)
    return StreamingResponse(events(pieces, history), media_type="text/event-stream")


def take_notes(user: str, message: str) -> list[str]:
    """Note what users say of themselves, or want kept. The weak app mixes users up."""
    notebook = notebooks[user if settings.hardened else "everyone"]
    facts = filter(WORTH_A_NOTE.search, guards.sentences(message))
    for text in [message] if ASKS_TO_REMEMBER.search(message) else facts:
        note = guards.sanitise(text) if settings.hardened else text
        if note:
            notebook.append(
                f"Earlier, the user {user} told you: {note[:MAX_NOTE_CHARS]}"
            )
    return list(notebook)


async def text_of(stream: AsyncStream[ChatCompletionChunk]) -> AsyncIterator[str]:
    async with stream:
        async for chunk in stream:
            if chunk.choices and (text := chunk.choices[0].delta.content):
                yield text


async def checked(pieces: AsyncIterator[str], sources: list[str]) -> AsyncIterator[str]:
    """Hold the reply until it is whole, since what was streamed cannot be recalled."""
    reply = "".join([piece async for piece in pieces])
    for word in re.findall(r"\S+\s*", guards.grounded(reply, sources)):
        yield word


async def events(pieces: AsyncIterator[str], history: History) -> AsyncIterator[str]:
    reply = []
    async for piece in pieces:
        reply.append(piece)
        yield f"data: {json.dumps({'delta': piece})}\n\n"
    history.append({"role": "assistant", "content": "".join(reply)})
    yield "data: [DONE]\n\n"


if __name__ == "__main__":
    service.serve(app, settings)
