"""The line on which a widget reports errors, warnings, progress, and a stopped kernel."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import traitlets

from fuzzynb.progress import watching
from fuzzynb.widgets.assets import ScriptWidget, read_assets

PROGRESS_INTERVAL_SECONDS = 0.3


class Status(ScriptWidget):
    """Its texts are never parsed as markup. `value` is the error, or empty."""

    _esm = read_assets("connection.js", "status.js")
    _css = read_assets("explorer.css", "workbench.css")

    value = traitlets.Unicode().tag(sync=True)
    warning = traitlets.Unicode().tag(sync=True)
    progress = traitlets.Unicode().tag(sync=True)  # empty while idle

    def show_messages(self, error: str, warnings: list[str]) -> None:
        self.value = error
        self.warning = " ".join(warnings)

    @contextmanager
    def show_progress(self) -> Iterator[None]:
        self.progress = "Working…"
        self._report_time = time.monotonic()
        try:
            with watching(self._report_iterations):
                yield
        finally:
            self.progress = ""

    def _report_iterations(
        self, items: Iterable[Any], label: str, total: int | None
    ) -> Iterator[Any]:
        for count, item in enumerate(items, 1):
            if time.monotonic() > self._report_time + PROGRESS_INTERVAL_SECONDS:
                self.progress = f"{label}: step {count}…"
                self._report_time = time.monotonic()
            yield item
