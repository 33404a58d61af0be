"""Pieces of work done side by side, a little ahead of whoever asks for them.

A sentence is too small to keep several cores busy, so each core takes a sentence of its own.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import chain, islice
from operator import call
from threading import Barrier, main_thread
from typing import Any, TypeVar

import torch

Given = TypeVar("Given")
Made = TypeVar("Made")

MOST_WORKERS = 8  # more would only wait for Python's lock

_in_hand: set[object] = set()  # of all callers: a mark for each item that is being made
_threads: ContextVar[int] = ContextVar("threads")  # of the caller whose item this is


@cache
def _crew(threads: int) -> ThreadPoolExecutor:
    workers = min(threads, MOST_WORKERS)
    crew, ready = ThreadPoolExecutor(workers, "melisma"), Barrier(workers + 1)

    def begin() -> None:
        torch.get_num_threads()  # or its first sum would set the number again
        torch.set_num_threads(threads // workers)
        ready.wait()

    for _ in range(workers):
        crew.submit(begin)
    ready.wait()
    torch.set_num_threads(threads)  # threads yet to start take the last number that was set
    return crew


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_crew.cache_clear)
    os.register_at_fork(after_in_child=_in_hand.clear)


def free_threads() -> int:
    """All of them while no other item is being made, as with a lone line or a paragraph's last."""
    own = _threads.get(0)
    return 1 if len(_in_hand) > bool(own) else own or torch.get_num_threads()


def in_hand(make: Callable[[Given], Made], item: Given, threads: int) -> Made:
    """Make it here, with these threads at most."""
    _in_hand.add(mark := object())
    token = _threads.set(threads)
    try:
        return make(item)
    finally:
        _threads.reset(token)
        _in_hand.discard(mark)


def _can_share(threads: int) -> bool:
    return threads > 1 and main_thread().is_alive()  # pools end with that thread


def at_once(*parts: Callable[[], Any]) -> list[Any]:
    """The results of the parts of one item, each made on one core. Free cores help, from the far end."""
    if not _can_share(threads := free_threads()):
        return [in_hand(call, part, 1) for part in parts]
    offers = [(part, _crew(threads).submit(in_hand, call, part, 1)) for part in parts[:0:-1]]
    first = in_hand(call, parts[0], 1)
    return [first, *(in_hand(call, part, 1) if one.cancel() else one.result() for part, one in offers[::-1])]


def side_by_side(make: Callable[[Given], Made], items: Iterable[Given], wide: bool = False) -> Iterator[Made]:
    """As `map`. Closing it drops what has not begun.

    If items are `wide`, a lone one keeps all of PyTorch's threads. Others must not wake those: they go on
    spinning after their work, on the cores that onnxruntime needs next.
    """
    items, threads = iter(items), torch.get_num_threads()
    if _threads.get(0):  # within an item, whose worker must not wait for another
        yield from map(make, items)
        return
    first = list(islice(items, 2))
    waiting: deque[Future[Made]] = deque()
    try:
        for item in chain(first, items):
            if (wide and len(first) == 1 and not _in_hand) or not _can_share(threads):
                yield from (waiting.popleft().result() for _ in range(len(waiting)))
                yield in_hand(make, item, threads)
                continue
            waiting.append(_crew(threads).submit(copy_context().run, in_hand, make, item, threads))
            if len(waiting) > 2 * min(threads, MOST_WORKERS):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()
