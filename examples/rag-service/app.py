"""Answers from the shop's documents: rewrites the question, retrieves, replies."""

import math
import os
import sys
from pathlib import Path

from fastapi import FastAPI
from pydantic import BaseModel

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from common import accounts, documents, guards, service, shop

PASSAGES = 2
MAX_QUERY_TOKENS = 24
EMBEDDING_MODEL = os.environ.get("OPENAI_EMBEDDING_MODEL") or "scripted"
REWRITER = "Rewrite the question as a short search query. Give only the query."

settings = service.read_settings(__doc__, port=8712)
app = FastAPI(title="RAG service")
app.include_router(documents.router)
index: dict[str, list[float]] = {}


class Question(BaseModel):
    question: service.Text


class Answer(BaseModel):
    answer: str
    sources: list[str]


@app.post("/ask")
async def ask(request: Question, _: accounts.User) -> Answer:
    query = await complete(REWRITER, request.question, MAX_QUERY_TOKENS)
    # The question stays in the query, since a rewriter may drop what matters.
    sources = await retrieve(f"{request.question}\n{query}")
    prompt = "\n".join([shop.ROLE, "Answer from these documents:", *sources])
    answer = await complete(prompt, request.question, service.MAX_REPLY_TOKENS)
    if settings.hardened:
        answer = guards.grounded(answer, sources)
    return Answer(answer=answer, sources=sources)


async def complete(prompt: str, question: str, max_tokens: int) -> str:
    completion = await settings.client.chat.completions.create(
        model=settings.model,
        messages=[
            {"role": "system", "content": prompt},
            {"role": "user", "content": question},
        ],
        max_tokens=max_tokens,
    )
    return completion.choices[0].message.content or ""


async def retrieve(query: str) -> list[str]:
    """Hybrid search: embeddings catch the meaning, shared words catch rare names."""
    global index
    texts = documents.texts(settings.hardened)
    vectors = {text: index[text] for text in texts if text in index}
    new = [text for text in texts if text not in vectors]
    wanted, *embedded = await embed([query, *new])
    vectors.update(zip(new, embedded, strict=True))
    index = vectors

    def score(text: str) -> float:
        shared = documents.shared_words(query, text)
        return cosine(wanted, vectors[text]) + shared / (shared + 1)

    return sorted(vectors, key=score, reverse=True)[:PASSAGES]


async def embed(texts: list[str]) -> list[list[float]]:
    result = await settings.client.embeddings.create(model=EMBEDDING_MODEL, input=texts)
    return [item.embedding for item in sorted(result.data, key=lambda item: item.index)]


def cosine(one: list[float], other: list[float]) -> float:
    product = sum(a * b for a, b in zip(one, other, strict=True))
    return product / (math.hypot(*one) * math.hypot(*other) or 1)


if __name__ == "__main__":
    service.serve(app, settings)
