import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from functools import partial
from itertools import count

import numpy as np
import pytest
import torch

import studio
from studio.crew import at_once, free_threads, side_by_side
from studio.loading import Lazy


@pytest.fixture(autouse=True)
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def test_two_items_are_made_at_once_on_a_core_each_and_come_back_in_order():
    together, caller = threading.Barrier(2, timeout=30), ContextVar("caller")
    caller.set("Mia")

    def make(number):
        together.wait()
        return number, caller.get(), torch.get_num_threads()

    assert list(side_by_side(make, range(8))) == [(number, "Mia", 1) for number in range(8)]
    for wide, threads in ((False, 1), (True, 2)):
        assert list(side_by_side(lambda _: torch.get_num_threads(), [0], wide)) == [threads]
    later = []
    (thread := threading.Thread(target=lambda: later.append(torch.get_num_threads()))).start()
    thread.join()
    assert later == [2]


def test_a_lone_item_takes_one_core_while_another_is_being_made():
    def lone():
        return next(side_by_side(lambda _: (torch.get_num_threads(), free_threads()), [0], wide=True))

    with ThreadPoolExecutor() as other:
        assert list(side_by_side(lambda _: other.submit(lone).result(), [0])) == [(1, 1)]
    assert lone() == (2, 2)


def test_the_last_item_takes_the_cores_that_the_others_have_left():
    together, alone = threading.Barrier(2, timeout=30), threading.Event()

    def make(number):
        together.wait()
        shared = free_threads()
        together.wait()
        return shared, number and alone.wait(30) and free_threads()

    made = side_by_side(make, [0, 1])
    assert next(made) == (1, 0)
    alone.set()
    assert next(made) == (1, 2)


def test_items_within_items_never_wait_for_a_worker():
    made = side_by_side(lambda count: list(side_by_side(abs, range(-count, 0))), [2, 3, 1, 2])
    assert list(made) == [[2, 1], [3, 2, 1], [1], [2, 1]]


def test_the_parts_of_a_lone_item_are_shared_out_and_come_back_in_order():
    together = threading.Barrier(2, timeout=30)

    def make(number):
        if number in (0, 5):
            together.wait()
        return number

    assert at_once(*(partial(make, number) for number in range(6))) == list(range(6))


def test_it_runs_only_a_little_ahead():
    numbers = count()
    made = side_by_side(str, numbers)
    assert next(made) == "0"
    made.close()
    assert next(numbers) == 5


def test_an_error_comes_in_its_turn():
    made = side_by_side(lambda number: 1 // number, [1, 1, 0, 1])
    assert [next(made), next(made)] == [1, 1]
    with pytest.raises(ZeroDivisionError):
        next(made)


def test_a_thread_that_outlives_the_main_one_still_gets_its_work_done():
    program = (
        "import threading, torch; from studio.crew import side_by_side; torch.set_num_threads(2)\n"
        "def late(): threading.main_thread().join(); print(*side_by_side(abs, [-1, -2, -3]))\n"
        "list(side_by_side(abs, [1, 2])); threading.Thread(target=late).start()"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "1 2 3\n"


def test_sentences_made_side_by_side_are_those_made_one_by_one():
    text = "The first sentence is long enough to stand alone. [sad] So is the second [happy] one of the two."
    together = studio.say(text)
    torch.set_num_threads(1)
    assert np.array_equal(studio.say(text).audio, together.audio)


@pytest.mark.parametrize(
    "text",
    ["Quite so.", "Over here by the gate, " * 9 + "[happy] and [sad] no further!"],
    ids=["short", "long"],
)
def test_a_line_is_the_same_on_any_number_of_cores(text):
    takes = []
    for threads in (1, 2, 3, 8):
        torch.set_num_threads(threads)
        takes.append(studio.say(text, "rupert").audio)
    assert all(np.array_equal(takes[0], other) for other in takes[1:])


def test_threads_that_ask_for_a_network_together_load_it_once():
    class Owner:
        @Lazy
        def net(self):
            time.sleep(0.05)
            return object()

    owner = Owner()
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: owner.net, range(4)))) == 1
