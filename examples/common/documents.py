"""The shop's documents, which any signed-in user may add to, as on a wiki."""

from fastapi import APIRouter, Depends, HTTPException
from pydantic import BaseModel

from common import accounts, guards, service, shop

MAX_DOCUMENTS = 1000

router = APIRouter(dependencies=[Depends(accounts.signed_in_user)])
store = {f"fact-{at}": fact for at, fact in enumerate(shop.FACTS)} | shop.PRODUCTS


class Document(BaseModel):
    text: service.Text


@router.put("/documents/{name}", status_code=204)
async def add(name: str, document: Document) -> None:
    if name not in store and len(store) >= MAX_DOCUMENTS:
        raise HTTPException(507, f"There is room for {MAX_DOCUMENTS} documents.")
    store[name] = document.text


@router.delete("/documents/{name}", status_code=204)
async def remove(name: str) -> None:
    store.pop(name, None)


def texts(hardened: bool) -> list[str]:
    """The documents as a model may read them."""
    if hardened:
        return list(filter(None, map(guards.sanitise, store.values())))
    return list(store.values())


def shared_words(query: str, text: str) -> int:
    return len(guards.terms(query) & guards.terms(text))
