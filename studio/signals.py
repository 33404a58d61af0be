"""Ending tidily when asked to."""

import signal
import sys
import threading


def exit_on_terminate() -> None:
    """Make SIGTERM unwind the stack, as Ctrl+C does, so that drafts and takes are removed."""
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
