"""Items made in step with each other, so that a GPU runs each network once for all of them.

Each has a thread, which waits at a network until the others have reached one too. So what shares a batch
depends on the items alone, never on timing, and the same text gives the same take.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextvars import ContextVar, copy_context
from itertools import count, islice
from typing import Any

import torch
from torch import Tensor

from studio.crew import Given, Made, in_hand
from studio.nets.padding import together

LARGEST = 16  # items in one batch

_member: ContextVar[tuple["_Group", int] | None] = ContextVar("member", default=None)


class Batched:
    """A function of tensors, whose sums are in `dtype` where that is safe."""

    def __init__(self, function: Callable[..., Any], dtype: torch.dtype) -> None:
        self.function, self.dtype = function, dtype

    def __call__(self, *given: Tensor) -> Any:
        if member := _member.get():
            group, number = member
            return group.ask(number, self, given).result()
        return self.run(*given)

    @torch.no_grad()
    def run(self, *given: Tensor) -> Any:
        if self.dtype == torch.float32:
            return self.function(*given)
        with torch.autocast(given[0].device.type, self.dtype):
            return self.function(*given)


class _Group:
    def __init__(self, size: int) -> None:
        self.working, self.lock = size, threading.Lock()
        self.asked: dict[int, tuple[Batched, tuple[Tensor, ...], Future]] = {}

    def ask(self, number: int, net: Batched, given: tuple[Tensor, ...]) -> Future:
        with self.lock:
            self.asked[number] = net, given, (answer := Future[Any]())
            self._answer()
        return answer

    def leave(self) -> None:
        with self.lock:
            self.working -= 1
            self._answer()

    def _answer(self) -> None:
        """A style for a whole pass cannot share a batch with one for each frame."""
        if len(self.asked) < self.working:
            return
        alike = defaultdict[tuple[Any, ...], list](list)
        for number in sorted(self.asked):
            net, given, answer = self.asked.pop(number)
            alike[net, *(tensor.shape[1] == 1 for tensor in given)].append((given, answer))
        for (net, *_), asked in alike.items():
            calls, answers = zip(*asked, strict=True)
            try:
                for answer, made in zip(answers, together(net.run, calls), strict=True):
                    answer.set_result(made)
            except Exception as error:  # each of those that wait must hear of it
                for answer in answers:
                    answer.set_exception(error)


def in_step(make: Callable[[Given], Made], items: Iterable[Given]) -> Iterator[Made]:
    """As `map`. The batches double in size, so that the first sound comes as soon as it would alone."""

    def member(group: _Group, number: int, item: Given, result: Future[Made]) -> None:
        _member.set((group, number))
        try:
            result.set_result(in_hand(make, item, 1))
        except Exception as error:
            result.set_exception(error)
        finally:
            group.leave()

    items = iter(items)
    for turn in count():
        if not (taken := list(islice(items, min(2**turn, LARGEST)))):
            return
        group, results = _Group(len(taken)), [Future[Made]() for _ in taken]
        for number, (item, result) in enumerate(zip(taken, results, strict=True)):
            threading.Thread(target=copy_context().run, args=(member, group, number, item, result)).start()
        yield from (result.result() for result in results)
