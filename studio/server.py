"""The web server around the page and the APIs."""

import asyncio
import ctypes
import errno
import gc
import os
import socket
import sys
import threading
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from studio.errors import InputError
from studio.signals import exit_on_terminate
from studio.work import crowded

FIRST_PORT, PORTS_TRIED = 7860, 100
MOST_SESSIONS = 500  # Gradio keeps half a megabyte for each, even once it is closed
TRIM_EVERY, TRIM_AT_REST = 10, 300  # seconds, while jobs overlap and otherwise
NO_ANALYTICS = {
    "GRADIO_ANALYTICS_ENABLED": "False",
    "GRADIO_ANALYTICS_CACHE_FREQUENCY": str(2**62),  # or every call is followed by a summary of all calls
    "GRADIO_ANALYTICS_MAX_EVENTS": "100",
}


def launch(host: str | None = None, port: int | None = None, password: str | None = None) -> None:
    """Serve until interrupted. The models load while the page is already up."""
    password = _password(password)
    host = host or os.environ.get("GRADIO_SERVER_NAME") or "127.0.0.1"
    port = _free_port(host, port or os.environ.get("GRADIO_SERVER_PORT"))
    exit_on_terminate()
    sys.unraisablehook = _unless_a_spare_loop
    with TemporaryDirectory(prefix="melisma-", ignore_cleanup_errors=True) as folder:
        os.environ.update(NO_ANALYTICS)
        os.environ["GRADIO_TEMP_DIR"] = str(Path(folder, "uploads"))  # Gradio serves all that lies there
        _serve(host, port, password, Path(folder, "takes"))


def _serve(host: str, port: int, password: str | None, folder: Path) -> None:
    from studio.api.app import app_options
    from studio.api.named import Switchboard
    from studio.space import suit_zero_gpu
    from studio.ui import page, theme, uploads
    from studio.ui.desks import Desks
    from studio.ui.warmup import Warmup

    warmup = Warmup()
    with closing(Desks(folder, is_shared(host))) as desks:
        blocks = page.build(desks, warmup)
        suit_zero_gpu(blocks)
        Switchboard(blocks, desks.shelves, warmup)
        _, address, _ = blocks.launch(
            server_name=host,
            server_port=port,
            share=_has_link(),  # or Gradio might make one unasked
            app_kwargs=app_options(desks, warmup, password),
            max_file_size=uploads.LARGEST,
            state_session_capacity=MOST_SESSIONS,
            prevent_thread_lock=True,
            quiet=True,
            ssr_mode=False,
            run_history=False,
            enable_monitoring=False,
            **theme.launch_options(),
        )
        print(f"Melisma is open at {address} (Ctrl+C closes it)", flush=True)
        warmup.start().then(_settle)
        blocks.block_thread()


def _settle() -> None:
    """Unless the libraries are frozen, each full collection stops every job for a fifth of a second."""
    gc.collect()
    gc.freeze()
    threading.Thread(target=_keep_trim, daemon=True).start()


def _keep_trim() -> None:
    """glibc holds on to what each thread has freed, which under load comes to most of a gigabyte.

    A job that comes alone is faster for finding the last one's memory still there.
    """
    while sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
        crowded.wait(TRIM_AT_REST)
        crowded.clear()
        time.sleep(TRIM_EVERY)


def is_shared(host: str) -> bool:
    """Whether others may come, so that nobody is to be shown the user's own voices."""
    from studio.ui.shelves import THIS_COMPUTER

    told = os.environ.get("SPACE_ID") or os.environ.get("MELISMA_SHARED")
    return bool(told) or _has_link() or host.strip("[]").lower() not in THIS_COMPUTER


def _password(given: str | None) -> str | None:
    """An empty one is more likely a variable that was not filled in than a wish to have none."""
    password = os.environ.get("MELISMA_PASSWORD") if given is None else given
    if password is not None and not password.strip():
        raise InputError("The password is empty: give one, or leave out --password and MELISMA_PASSWORD.")
    return password and password.strip()


def _unless_a_spare_loop(failure: "sys.UnraisableHookArgs") -> None:
    """Gradio opens event loops that it never uses, and collecting one can print a traceback."""
    if failure.object is not asyncio.BaseEventLoop.__del__:  # type: ignore[attr-defined]
        sys.__unraisablehook__(failure)


def _has_link() -> bool:
    return os.environ.get("GRADIO_SHARE", "").lower() == "true"


def _free_port(host: str, asked: int | str | None) -> int:
    if asked and not (str(asked).isdecimal() and 0 < int(asked) < 2**16):
        raise InputError(f"The port must be a number from 1 to 65535, not {asked!r}.")
    ports = [int(asked)] if asked else range(FIRST_PORT, FIRST_PORT + PORTS_TRIED)
    for port in ports:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            socket.create_server((host.strip("[]"), port), family=family).close()
            return port
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InputError(f"Cannot listen on {host}, port {port}: choose another address.") from error
    raise InputError(
        f"Port {ports[0]} is in use: close the program that has it, "
        "or choose another with `melisma serve --port` or GRADIO_SERVER_PORT."
    )
