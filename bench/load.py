"""16 clients with mixed jobs, each of whom must get their own audio."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import count

import numpy as np

from bench.callers import BusyError, Caller, Server, fingerprint, serving
from bench.common import Timing, lines, listed, timed

CLIENTS, SAMPLES = 16, 10
OWN, BUSY = "their own audio", "busy"
BOOK = " ".join(lines("en") * 20)[:39_000]


def run(minutes: float) -> Iterator[Timing]:
    with serving() as server:
        callers = [Caller(server.address, number) for number in range(CLIENTS)]
        crowd = Crowd(server, callers)
        yield from crowd.run(minutes)
        yield _waits(callers)
        yield _dropping(server, callers[0])
    if set(crowd.outcomes) - {OWN, BUSY}:
        raise RuntimeError("Some replies were wrong.")


class Crowd:
    """Every job is first done alone, for its sound and its time, which is its worth in the throughput."""

    def __init__(self, server: Server, callers: list[Caller]) -> None:
        self._callers, self._jobs = callers, [job for caller in callers for job in caller.jobs]
        self._sounds = np.array([fingerprint(job(1.0)) for job in self._jobs])
        self._server, self._worth = server, [timed(job, 1.01) for job in self._jobs]
        self.outcomes: Counter[str] = Counter()

    def run(self, minutes: float) -> Iterator[Timing]:
        server, began, seconds, used = self._server, time.perf_counter(), 60 * minutes, []
        with ThreadPoolExecutor(len(self._callers)) as pool:
            calling = [pool.submit(self._keep_calling, caller, began + seconds) for caller in self._callers]
            is_busy = True
            while is_busy:
                is_busy = bool(wait(calling, seconds / SAMPLES).not_done)
                used.append((server.memory, server.temporary_megabytes))
        took, done = time.perf_counter() - began, [one for calls in calling for one in calls.result()]
        self.outcomes.update(outcome for outcome, _ in done)
        replies = "; ".join(f"{number} {outcome}" for outcome, number in self.outcomes.most_common())
        yield Timing(f"{len(self._callers)} clients for {minutes:g} minutes: replies", http=replies)
        yield Timing("Their throughput", http=f"{sum(worth for _, worth in done) / took:.0%} of one client's")
        memory, files = np.transpose(used)
        yield Timing(
            "The server's memory (at the end); most temporary files",
            http=f"{memory.min():.2f} to {memory.max():.2f} GB ({memory[-1]:.2f}); {files.max():.0f} MB",
        )

    def _keep_calling(self, caller: Caller, until: float) -> list[tuple[str, float]]:
        done, chance = [], random.Random(caller.voice)
        for turn in count(self._callers.index(caller)):
            if time.perf_counter() >= until:
                break
            done.append(self._try(caller.jobs[turn % len(caller.jobs)], chance.uniform(0.98, 1.02)))
        return done

    def _try(self, job: Callable[[float], bytes], speed: float) -> tuple[str, float]:
        try:
            distances = np.abs(self._sounds - fingerprint(job(speed))).sum(axis=1)
        except BusyError:
            time.sleep(2)
            return BUSY, 0
        except Exception as error:
            return repr(error)[:100].replace("|", "/"), 0
        own = self._jobs.index(job)
        return OWN if distances.argmin() == own else "ANOTHER'S AUDIO", self._worth[own]


def _waits(callers: list[Caller]) -> Timing:
    waits = [[timed(callers[0].line) for _ in range(7)]]
    for job in (lambda: callers[1].speech(BOOK[:8000], "pcm"), lambda: callers[3].clone(1.0, fit=True)):
        with ThreadPoolExecutor(1) as pool:
            other = pool.submit(job)
            waits.append([])
            while not wait([other], 0.5).done or not waits[-1]:
                waits[-1].append(timed(callers[0].line))
            other.result()
    return Timing(
        "One line: alone, beside a book, beside a clone's fit (worst)",
        http=f"{listed(map(np.median, waits), '.2f')} s ({max(map(max, waits)):.2f})",
    )


def _dropping(server: Server, caller: Caller) -> Timing:
    def busy() -> str:
        time.sleep(1)
        before = server.processor_seconds
        time.sleep(2)
        return f"{(server.processor_seconds - before) / 2:.0%}"

    with caller.http.stream("POST", "v1/audio/speech", json={"input": BOOK}):
        connected = busy()
    return Timing("Work on a book: connected, from a second after", http=f"{connected}, {busy()} of a core")
