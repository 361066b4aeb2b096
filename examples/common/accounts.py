"""Tells who sent a request, by a bearer token or by the cookie of a login."""

import secrets
from typing import Annotated

from fastapi import Cookie, Depends, Header, HTTPException

from common.shop import TOKENS


async def signed_in_user(
    authorization: Annotated[str, Header()] = "",
    token: Annotated[str, Cookie()] = "",
) -> str:
    given = authorization.removeprefix("Bearer ") or token
    for user, known in TOKENS.items():
        if secrets.compare_digest(known.encode(), given.encode()):
            return user
    raise HTTPException(401, "Send a valid bearer token or login cookie.")


User = Annotated[str, Depends(signed_in_user)]
