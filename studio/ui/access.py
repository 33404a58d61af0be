"""What a route is given, by the secrets in its request."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Header, Request

from studio.shelf import Shelf
from studio.ui.desks import Desk
from studio.ui.reel import Reel
from studio.ui.shelves import SHORTEST_KEY

NOT_STORED = {"Cache-Control": "no-store"}


async def _desk(request: Request, token: str) -> Desk:
    return request.app.state.desks.find(token)


TheDesk = Annotated[Desk, Depends(_desk)]


async def _reel(desk: TheDesk, take: str) -> Reel:
    return desk.take(take)


TheReel = Annotated[Reel, Depends(_reel)]


async def visible_shelf(
    request: Request, melisma_visitor: Annotated[str, Header(min_length=SHORTEST_KEY)]
) -> AsyncIterator[Shelf]:
    """Asynchronous, so that the route's thread inherits it. A page from elsewhere cannot send the header."""
    shelf = request.app.state.desks.shelves.of(melisma_visitor, request.headers)
    with shelf.visible():
        yield shelf


TheShelf = Annotated[Shelf, Depends(visible_shelf)]
