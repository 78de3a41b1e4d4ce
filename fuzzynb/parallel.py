"""A thread pool for NumPy work, which releases the interpreter lock."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

MIN_ITEMS_PER_THREAD = 2  # with fewer, starting a thread costs more than it saves


@cache
def _get_controller() -> ThreadpoolController:
    return ThreadpoolController()


@cache
def _count_cores() -> int:
    return int(cpu_count(only_physical_cores=True))  # within a container's quota


def count_threads() -> int:
    """Return OMP_NUM_THREADS or else the core count, within any `threadpool_limits`."""
    if sys.platform in ("emscripten", "wasi"):
        return 1
    setting = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    requested = int(setting) if setting.isdigit() else _count_cores()
    libraries = _get_controller().select(user_api="openmp").lib_controllers
    return max(min([requested, *(library.num_threads for library in libraries)]), 1)


def map_in_threads(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Return the results in the order of `items`, so that their sum is the same on any machine."""
    max_threads = len(items) // MIN_ITEMS_PER_THREAD
    thread_count = min(count_threads(), max_threads) if max_threads > 1 else 1
    if thread_count == 1:
        return list(map(function, items))

    def process_share(index: int) -> list[Result]:
        start = index * len(items) // thread_count
        stop = (index + 1) * len(items) // thread_count
        return list(map(function, items[start:stop]))

    with (
        _get_controller().limit(limits=1, user_api="blas"),  # its threads would compete with ours
        ThreadPoolExecutor(thread_count - 1) as pool,
    ):
        others = pool.map(process_share, range(1, thread_count))
        shares = [process_share(0), *others]
    return [result for share in shares for result in share]
