"""The one engine that every job shares. Importing this module does not import torch."""

import threading
from functools import cache
from typing import TYPE_CHECKING

from studio import hub

if TYPE_CHECKING:
    from studio.engine import Engine

_loading = threading.Lock()


def shared_engine() -> "Engine":
    with _loading:
        return _engine()


@cache
def _engine() -> "Engine":
    hub.backbone_weights()  # first, so that the memory a first use takes is free again before torch loads

    from studio.device import best_device, fastest_dtype
    from studio.engine import Engine

    device = best_device()
    return Engine(device, fastest_dtype(device))
