"""The time limits on frames that are computed before the user asks for them."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

from fuzzynb.progress import watching

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_FRAME_SECONDS = 0.5  # after a slower frame, the browser requests no more
# A request costs JupyterLab more than most frames cost the kernel, so quick frames share one.
MAX_BATCH_SECONDS = 0.05


def compute_batch(
    compute: Callable[[Item], Result], items: Iterable[Item]
) -> tuple[list[Result], bool]:
    """Return the results of the first item and of those that fit into `MAX_BATCH_SECONDS` with it.

    Also return whether the batch finished within `MAX_FRAME_SECONDS`. At that time, any loop that
    reports its progress raises TimeoutError in `compute`.
    """
    start_time = time.monotonic()

    def enforce_deadline(steps: Iterable[Any], label: str, total: int | None) -> Iterator[Any]:
        for step in steps:
            if time.monotonic() - start_time > MAX_FRAME_SECONDS:
                raise TimeoutError(f"{label} exceeded MAX_FRAME_SECONDS={MAX_FRAME_SECONDS}.")
            yield step

    results = []
    with suppress(KeyboardInterrupt), watching(enforce_deadline):
        for item in items:
            results.append(compute(item))
            seconds = time.monotonic() - start_time
            if seconds + seconds / len(results) > MAX_BATCH_SECONDS:
                return results, seconds <= MAX_FRAME_SECONDS
        return results, True
    return results, False
