"""Closing the explorers that a cell created the last time it ran.

ipywidgets keeps every widget until it is closed. Without this, each run of a cell would add an
explorer and its data to the kernel permanently. IPython's `Out` keeps the closed, empty object.
"""

from typing import Any

import ipywidgets as w
from IPython import get_ipython

MAX_SEARCHED_ITEMS = 100  # of a list in a user's variable

_widgets_by_cell: dict[str, list[tuple[str, Any]]] = {}


def close_tree(*widgets: Any) -> None:
    """Close widgets with their children, layouts and styles."""
    for widget in widgets:
        if isinstance(widget, w.Widget) and widget.comm is not None:
            parts = (getattr(widget, part, None) for part in ("layout", "style"))
            close_tree(*getattr(widget, "children", ()), *parts)
            widget.close()


def close_on_rerun(widget: Any) -> None:
    """Record the cell that creates `widget`, and close its earlier runs' unreferenced widgets."""
    shell: Any = get_ipython()
    request = shell.get_parent() if hasattr(shell, "get_parent") else {}
    source = request.get("content", {}).get("code")
    if source is None:  # not in a kernel, or in a widget's callback
        return
    cell_id = request["metadata"].get("cellId", source)
    run_id = request["header"]["msg_id"]
    variables = [value for name, value in shell.user_ns.items() if not name.startswith("_")]
    open_widgets = [(run_id, widget)]
    for earlier_run_id, earlier in _widgets_by_cell.get(cell_id, []):
        if earlier_run_id == run_id or any(_contains(value, earlier) for value in variables):
            open_widgets.append((earlier_run_id, earlier))
        else:
            earlier.close()
    _widgets_by_cell[cell_id] = open_widgets


def _contains(value: Any, widget: Any) -> bool:
    """Return whether `value` is the widget, or a list or box that contains it."""
    items = value.children if isinstance(value, w.Box) else value if type(value) is list else ()
    return value is widget or any(
        _contains(item, widget) for item in items[:MAX_SEARCHED_ITEMS] if isinstance(item, w.Widget)
    )
