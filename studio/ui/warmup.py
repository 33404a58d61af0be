"""The models, loaded in the background while the page is already up."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import studio
from studio import hub
from studio.errors import InputError
from studio.work import BUSY, Job, Steps, admit, is_full

Made = TypeVar("Made")


class Warmup:
    def __init__(self) -> None:
        self._job: Job | None = None
        self._began = 0.0

    def start(self) -> Job:
        """Again, if it failed."""
        if self._job is None or self._job.error:
            self._began = time.time()
            self._job = Job("Loading the models", _first_words())
        return self._job

    def wait(self) -> Steps:
        """The way in to the models, unless the studio is busy. As steps, so that Stop works in a download."""
        admit()
        job = self.start()
        while job.is_alive():
            yield 0.0
            job.join(0.1)
        if job.error:
            raise InputError(job.error)

    def in_turn(self, label: str, work: Callable[[], Made]) -> Made:
        """Short work for a caller that waits for it."""
        made: list[Made] = []

        def steps() -> Steps:
            yield from self.wait()
            made.append(work())

        if is_full():
            raise InputError(BUSY)
        (job := Job(label, steps())).join()
        if job.error:
            raise InputError(job.error)
        return made[0]

    def status(self) -> dict[str, str]:
        job = self._job
        if job and not job.is_alive():
            return {"state": "failed" if job.error else "ready", "text": job.error or "Ready"}
        if any(hub.cache_folder().glob("kokoro-*")):
            return {"state": "loading", "text": "Loading the models…"}
        so_far = f", {megabytes} MB so far" if (megabytes := self._downloaded() // 10**6) else ""
        return {"state": "loading", "text": f"First use: fetching the speech model (326 MB){so_far}…"}

    def _downloaded(self) -> int:
        from huggingface_hub.constants import HF_HUB_CACHE

        blobs = Path(HF_HUB_CACHE, f"models--{hub.REPOSITORY.replace('/', '--')}", "blobs")
        try:
            parts = [part.stat() for part in blobs.glob("*.incomplete")]
        except FileNotFoundError:  # it has just been completed
            return 0
        return sum(part.st_size for part in parts if part.st_mtime >= self._began)


def _first_words() -> Steps:
    studio.say("The studio is warming up, and will be ready in a moment.")
    yield 1.0
