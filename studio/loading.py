"""The one engine that every job shares. Importing this module does not import torch."""

import os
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

    from studio.device import best_device
    from studio.engine import Engine

    return Engine(best_device(), exact=bool(os.environ.get("MELISMA_EXACT")))
