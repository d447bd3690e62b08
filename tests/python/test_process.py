"""What iskra shares with the process around it."""

import ctypes
import multiprocessing
from datetime import UTC, datetime

import pytest

import iskra


@pytest.mark.filterwarnings("ignore:.*use of fork")
@pytest.mark.parametrize(
    "text", ["uuid()", "rand()", "randn()", "uniform(0D, 1D)", "randstr(20)", "shuffle(sequence(1, 30))"]
)
def test_forked_workers_draw_their_own_numbers(text: str) -> None:
    draw = iskra.compile(f"string({text})")
    draw({})
    forks = multiprocessing.get_context("fork")
    drawn = forks.SimpleQueue()
    for _ in range(2):
        worker = forks.Process(target=lambda: drawn.put(draw({})))
        worker.start()
        worker.join()
        assert worker.exitcode == 0
    assert len({drawn.get(), drawn.get(), draw({})}) == 3


def test_openssls_error_queue_stays_empty() -> None:
    last_error = ctypes.CDLL(iskra._native.__file__).ERR_peek_last_error
    for mode in "ECB", "CBC", "GCM":
        assert iskra.evaluate("try_aes_decrypt(b, 'abcdefghijklmnop', m)", b=bytes(48), m=mode) is None
        assert last_error() == 0


def test_the_clock_can_be_fixed() -> None:
    now = datetime(2020, 1, 2, tzinfo=UTC)
    assert iskra.Context(now=now).evaluate("current_timestamp()") == now
