"""Long work as steps that can be stopped. All jobs take turns, so a long one does not hold up the short."""

import logging
import threading
import time
from collections.abc import Callable, Generator
from contextvars import ContextVar, copy_context

from studio.errors import InputError
from studio.workers import Workers

Steps = Generator[float, None, None]  # work that yields how far it has come, and may be ended at any yield

AT_ONCE = 2  # turns
MOST_JOBS = 32  # running or waiting, beyond which the studio is busy
TURN = 0.05  # seconds, after which a job gives way at its next step
BUSY = "The studio is busy with other work: try again in a few seconds."

crowded = threading.Event()  # set whenever a job takes a turn while another is unfinished

_workers = Workers(AT_ONCE)
_unfinished: set["Job"] = set()
_lock = threading.RLock()
_running: ContextVar["Job"] = ContextVar("running")


class _StoppedError(Exception):
    pass


def is_full() -> bool:
    with _lock:
        return sum(not job.stopped for job in _unfinished) >= MOST_JOBS


def admit() -> None:
    """From a job that needs the models: it ends here if it came when the studio was full."""
    if (job := _running.get(None)) and job.is_surplus:
        raise InputError(BUSY)


def report(progress: float, label: str | None = None) -> None:
    """For work that cannot yield, from inside its job. It gives way to others, and ends a stopped job."""
    job = _running.get()
    job.progress, job.label = progress, label or job.label
    if not job.stopped and job.must_give_way:
        _workers.step_aside()
        job.turn_began = time.monotonic()
    if job.stopped:
        raise _StoppedError


class Job:
    """Its steps begin once the job before has ended, and see the shelf that its starter saw.

    While `has_room` is false it rests, with no place in the line, until it is woken.
    """

    def __init__(
        self,
        label: str,
        steps: Steps,
        before: "Job | None" = None,
        has_room: Callable[[], bool] = lambda: True,
    ) -> None:
        self.label, self.progress, self.stopped, self.turn_began = label, 0.0, False, 0.0
        self.error = ""
        self.failure: type[Exception] | None = None
        self._steps, self._has_room, self._context = steps, has_room, copy_context()
        self._resting, self._ended = False, threading.Event()
        self._followers: list[Callable[[], object]] = []
        self._context.run(_running.set, self)
        with _lock:
            self.is_surplus = is_full()
            _unfinished.add(self)
        if before:
            before.then(self._queue)
        else:
            self._queue()

    def is_alive(self) -> bool:
        return not self._ended.is_set()

    def join(self, timeout: float | None = None) -> None:
        self._ended.wait(timeout)

    def then(self, follow: Callable[[], object]) -> None:
        """Call this when it has ended, which may be now."""
        with _lock:
            if self.is_alive():
                self._followers.append(follow)
                return
        follow()

    def wake(self) -> None:
        with _lock:
            if self._resting:
                self._resting = False
                self._queue()

    def stop(self) -> None:
        self.stopped = True
        self.wake()

    @property
    def must_give_way(self) -> bool:
        return _workers.wanted and time.monotonic() - self.turn_began >= TURN

    def _queue(self) -> None:
        _workers.queue(self._take_turn)

    def _take_turn(self) -> None:
        if len(_unfinished) > 1:
            crowded.set()
        self.turn_began = time.monotonic()
        if not self._context.run(self._advance):
            self._end()
            return
        with _lock:
            self._resting = not (self.stopped or self._has_room())
            if not self._resting:
                self._queue()

    def _advance(self) -> bool:
        """Whether there is more to do."""
        try:
            while not self.stopped and (progress := next(self._steps, None)) is not None:
                self.progress = progress
                if self.must_give_way or not self._has_room():
                    return True
            self._steps.close()
        except _StoppedError:
            pass
        except InputError as error:
            self.error, self.failure = str(error), type(error)
        except Exception as error:
            logging.getLogger(__name__).exception("%s failed", self.label)
            self.error = f"{self.label} failed through a fault in Melisma: the server's log has the details."
            self.failure = type(error)
        return False

    def _end(self) -> None:
        with _lock:
            _unfinished.discard(self)
            self._ended.set()
        del self._context, self._has_room  # they refer back to this job
        while self._followers:
            self._followers.pop()()
