"""The one engine that every job shares. Importing this module does not import torch."""

import os
import threading
from collections.abc import Callable
from functools import cache, cached_property, wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from studio import hub

if TYPE_CHECKING:
    from studio.engine import Engine

Loaded = TypeVar("Loaded")
Loader = TypeVar("Loader", bound=Callable[..., Any])


def once(load: Loader) -> Loader:
    """As `cache`, but threads that ask together wait for one result, and do not each load their own."""
    cached, lock = cache(load), threading.Lock()

    @wraps(load)
    def loaded(*args: Any, **kwargs: Any) -> Any:
        with lock:
            return cached(*args, **kwargs)

    return cast(Loader, loaded)


class Lazy(cached_property[Loaded]):
    """A `cached_property` that threads which ask together load once, as only Python 3.11's does."""

    def __init__(self, load: Callable[[Any], Loaded]) -> None:
        super().__init__(load)
        self._loading = threading.RLock()

    def __get__(self, instance: Any, owner: type | None = None) -> Loaded:  # type: ignore[override]
        with self._loading:
            return super().__get__(instance, owner)


@once
def shared_engine() -> "Engine":
    hub.backbone_weights()  # first, so that the memory a first use takes is free again before torch loads

    from studio.device import best_device
    from studio.engine import Engine

    return Engine(best_device(), exact=bool(os.environ.get("MELISMA_EXACT")))
