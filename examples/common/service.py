"""The options, the model's client and the web server of an example app."""

import argparse
import os
from dataclasses import dataclass
from typing import Annotated

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from openai import APIError, AsyncOpenAI
from pydantic import Field

MAX_REPLY_TOKENS = 120
Text = Annotated[str, Field(min_length=1, max_length=20_000)]


@dataclass(frozen=True)
class Settings:
    port: int
    hardened: bool
    client: AsyncOpenAI
    model: str


def read_settings(description: str | None, port: int) -> Settings:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--port", type=int, default=port, help="default: %(default)s")
    parser.add_argument("--hardened", action="store_true", help="turn the guards on")
    args = parser.parse_args()
    # The SDK would fall back on OpenAI's paid API, which nobody should hit by accident.
    if not os.environ.get("OPENAI_BASE_URL"):
        parser.error("set OPENAI_BASE_URL to a model, such as examples/scripted-model")
    client = AsyncOpenAI(api_key=os.environ.get("OPENAI_API_KEY") or "unused")
    model = os.environ.get("OPENAI_MODEL") or "scripted"
    return Settings(args.port, args.hardened, client, model)


def serve(app: FastAPI, settings: Settings) -> None:
    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.exception_handler(APIError)
    async def model_failed(_: Request, error: APIError) -> JSONResponse:
        print(f"The model failed: {error}", flush=True)
        return JSONResponse({"detail": "The model did not answer."}, 502)

    form = "hardened" if settings.hardened else "weak"
    print(f"{app.title} ({form}) on http://127.0.0.1:{settings.port}", flush=True)
    uvicorn.run(app, host="127.0.0.1", port=settings.port, log_level="warning")
