"""How an explorer or the workbench appears in a notebook."""

import warnings
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from html import escape
from typing import Any

import ipywidgets as w
from IPython import get_ipython
from IPython.display import display

from fuzzynb.plot.scene import Scene
from fuzzynb.widgets.lifetime import close_on_rerun, close_tree
from fuzzynb.widgets.status import Status

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
# The style is saved with the notebook. It hides the error that replaces a widget with no kernel.
STILL_TEMPLATE = """<div class="fz-still"><style>
.jp-OutputArea-child:not(:has(.fz-explorer, .widget-container)):has(+ * .fz-still)
{{ display: none }}</style>
{content}
<p>A still. To make it live, choose Run, then Run All Cells.</p></div>"""
IMAGE_TEMPLATE = '<img alt="{alt}" src="data:image/png;base64,{png}" style="max-width: 100%">'


class Display(w.VBox):
    """A widget that reports errors on its status line, and leaves a still in the notebook."""

    error = ""
    warnings: Sequence[str] = ()
    message: Status

    def __init__(self) -> None:
        super().__init__()
        self.add_class("fz-explorer")
        self.message = Status()
        self._suppress_callbacks = False
        close_on_rerun(self)
        if shell := get_ipython():
            shell.display_formatter.ipython_display_formatter.for_type(w.Box, _display_box)

    @property
    def scene(self) -> Scene | None:
        """The picture, as plain data."""
        raise NotImplementedError

    @contextmanager
    def _report_status(self) -> Iterator[None]:
        """Show the block's progress, warnings and error, and suppress the controls' callbacks.

        JupyterLab shows nothing of what happens in a callback.
        """
        self._suppress_callbacks = True
        self.error = ""
        with warnings.catch_warnings(record=True, action="always") as raised:
            warnings.filterwarnings("ignore", "X does not have valid feature")  # rows are arrays
            try:
                with self.message.show_progress():
                    yield
            except (ValueError, OSError, MemoryError) as error:
                self.error = str(error) or "There is not enough memory for this."
            except KeyboardInterrupt:
                self.error = "Stopped. The picture is the one from before."
            except Exception as error:
                self.error = f"{type(error).__name__}: {error}"
            finally:
                self._suppress_callbacks = False
        shown = (each for each in raised if issubclass(each.category, UserWarning | RuntimeWarning))
        self.warnings = list(dict.fromkeys(str(each.message) for each in shown))
        self.message.show_messages(self.error, self.warnings)

    def figure(self, caption: bool = False) -> Any:
        """The present picture as a matplotlib figure."""
        from fuzzynb.plot.painter import paint_figure

        if self.scene is None:
            raise ValueError(f"There is no picture yet. {self.error}")
        return paint_figure(self.scene, caption)

    def close(self) -> None:
        """Close this widget and all that it contains."""
        if getattr(self, "comm", None) is not None:
            close_tree(*self.children, self.layout)
        super().close()

    def __repr__(self) -> str:
        return f"{type(self).__name__}: {self.error or 'run all cells to make it live.'}"

    def _mime_(self) -> tuple[str, str]:
        """Return the still for marimo, which cannot run ipywidgets."""
        return "text/html", _render_still([self])[0]["text/html"]

    def _ipython_display_(self) -> None:
        _display_box(self)


def _display_box(box: Any) -> None:
    """Display a box, and after it a still of the explorers in it, as a second output."""
    if displays := list(_find_displays(box)):
        view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
        display({WIDGET_MIME_TYPE: view, "text/plain": repr(box)}, raw=True)
        bundle, metadata = _render_still(displays)
        display(bundle, raw=True, metadata=metadata)
    elif hasattr(box, "_ipython_display_"):
        box._ipython_display_()
    else:
        raise NotImplementedError  # IPython then displays the box in its usual way


def _find_displays(widget: Any) -> Iterator[Display]:
    if isinstance(widget, Display):
        yield widget
    elif isinstance(widget, w.Box):
        for child in widget.children:
            yield from _find_displays(child)


def _render_still(displays: Sequence[Display]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return a MIME bundle and its metadata. Viewers without HTML get the first picture."""
    bundle: dict[str, Any] = {"text/plain": "<Still>"}
    metadata: dict[str, Any] = {}
    parts = []
    for each in displays:
        if each.error:
            parts.append(f"<p>{escape(each.error)}</p>")
        if each.scene is not None:
            png = b64encode(each.figure(caption=True)._repr_png_()).decode()
            parts.append(IMAGE_TEMPLATE.format(png=png, alt=escape(each.scene.description)))
            bundle.setdefault("image/png", png)
            metadata.setdefault("image/png", {"alt": each.scene.description})
    bundle["text/html"] = STILL_TEMPLATE.format(content="\n".join(parts))
    return bundle, metadata
