"""The live picture: a widget that paints frames, and reports the pointer and cache misses."""

from collections.abc import Iterable
from typing import Any

import traitlets

from fuzzynb.plot.scene import Scene
from fuzzynb.plot.style import SHAPES
from fuzzynb.widgets.assets import ScriptWidget, read_assets
from fuzzynb.widgets.frames import BufferPool, encode_scene
from fuzzynb.widgets.settings import Settings

SCENE_SCRIPTS = ("painter.js", "panel.js", "scene.js", "frames.js")
SHAPE_OUTLINES = [shape.round(3).tolist() for shape in SHAPES]


class Canvas(ScriptWidget):
    """`frame` is the kernel's latest frame. Frames for the browser's cache go as messages.

    `event` is {kind: "click" | "drag" | "stroke", panel, handle, path: [[x, y], ...]}, with
    positions as fractions of the panel. It is a trait, so ipywidgets drops stale drag events.
    """

    _esm = read_assets(*SCENE_SCRIPTS, "connection.js", "sliders.js", "canvas.js")
    _css = read_assets("scene.css")

    shapes: Any = traitlets.Any(SHAPE_OUTLINES).tag(sync=True)
    frame: Any = traitlets.Any().tag(sync=True)
    event: Any = traitlets.Any().tag(sync=True, echo_update=False)

    def show_scene(self, scene: Scene, **fields: Any) -> None:
        """Paint a scene. `fields` are the frame's `values`, `sliders` and `prefetch`, if any."""
        pool = BufferPool()
        self.frame = {"scene": encode_scene(scene, pool), "buffer": bytes(pool.buffer), **fields}

    def send_scenes(self, scenes: Iterable[tuple[Settings, Scene | None]], prefetch: bool) -> None:
        """Add frames to the browser's cache by their encoded settings. A failed one is None."""
        frames = []
        buffers = []
        for values, scene in scenes:
            pool = BufferPool()
            frames.append({"values": values, "scene": scene and encode_scene(scene, pool)})
            buffers.append(bytes(pool.buffer))
        self.send({"frames": frames, "prefetch": prefetch}, buffers)
