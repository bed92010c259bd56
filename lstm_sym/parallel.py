"""Running many small tasks on every core."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from typing import Any, TypeVar

from lstm_sym.errors import InputError

Result = TypeVar("Result")
# Told how many tasks are done, and how many there are.
Progress = Callable[[int, int], None]

_FEWEST_TO_SHARE = 4
_inherited: Callable[[int], Any]


def in_parallel(task: Callable[[int], Result], count: int, progress: Progress | None = None) -> Iterator[Result]:
    """task(0), task(1), … in order. Results must be picklable."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if count < _FEWEST_TO_SHARE or cores == 1:
        yield from _reported(map(task, range(count)), count, progress)
        return
    pool, run = _pool(task, min(cores, count))
    try:
        results = pool.map(run, range(count), chunksize=max(1, min(8, count // (8 * cores))))
        yield from _reported(results, count, progress)
    except BrokenExecutor:
        raise InputError("a worker process was killed, perhaps for lack of memory; nothing was written") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _reported(results: Iterator[Result], count: int, progress: Progress | None) -> Iterator[Result]:
    for done, result in enumerate(results, 1):
        if progress:
            progress(done, count)
        yield result


def _pool(task: Callable[[int], Result], workers: int) -> tuple[Executor, Callable[[int], Result]]:
    import multiprocessing

    # A fork copies no threads, Typst's own included, and would wait on them for ever; and the worker of a caller's
    # pool may not fork. Threads then do instead: they share only the typesetting, but that is most of the work.
    has_threads = threading.active_count() > 1 or "typst" in sys.modules
    if sys.platform != "linux" or has_threads or multiprocessing.current_process().daemon:
        return ThreadPoolExecutor(workers), task
    from concurrent.futures import ProcessPoolExecutor

    return ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker, (task,)), _run_inherited


def _start_worker(task: Callable[[int], Any]) -> None:
    import multiprocessing

    global _inherited
    _inherited = task
    gc.freeze()  # collecting would touch, and so copy, all that the parent shares
    gc.set_threshold(20_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _run_inherited(place: int) -> Any:
    return _inherited(place)
