"""The one engine that every job shares. Importing this module does not import torch."""

import os
import threading
from collections.abc import Callable
from functools import cache, wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from studio import hub

if TYPE_CHECKING:
    from studio.engine import Engine

Loader = TypeVar("Loader", bound=Callable[..., Any])


def once(load: Loader) -> Loader:
    """As `cache`, but threads that ask together wait for one result, and do not each load their own."""
    cached, lock = cache(load), threading.Lock()

    @wraps(load)
    def loaded(*args: Any, **kwargs: Any) -> Any:
        with lock:
            return cached(*args, **kwargs)

    return cast(Loader, loaded)


@once
def shared_engine() -> "Engine":
    hub.backbone_weights()  # first, so that the memory a first use takes is free again before torch loads

    from studio.device import best_device
    from studio.engine import Engine

    return Engine(best_device(), exact=bool(os.environ.get("MELISMA_EXACT")))
