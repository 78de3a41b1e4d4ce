"""The JavaScript and CSS in static/, and the base of the widgets that use them."""

from pathlib import Path
from typing import Any
from uuid import uuid4

import anywidget
import traitlets

STATIC_DIRECTORY = Path(__file__).with_name("static")


def read_assets(*names: str) -> str:
    """Concatenate files. A widget's module is one string, so its scripts cannot import others."""
    return "\n".join((STATIC_DIRECTORY / name).read_text(encoding="utf-8") for name in names)


class ScriptWidget(anywidget.AnyWidget):
    """A widget whose script includes connection.js, which looks up its model by `widget_id`."""

    widget_id = traitlets.Unicode().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        widget_id = uuid4().hex
        super().__init__(model_id=widget_id, widget_id=widget_id, **traits)
