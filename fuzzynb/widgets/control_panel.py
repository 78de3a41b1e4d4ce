"""An explorer's toolbar and controls, as one box."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any

import ipywidgets as w

from fuzzynb.widgets.controls import Control, SliderControl, create_control, set_tooltip
from fuzzynb.widgets.frames import Frame, encode_value
from fuzzynb.widgets.settings import ControlledSetting, Setting, Settings

NO_PRESET = "Try…"


class ControlPanel(w.VBox):
    """It holds no setting: it shows the explorer's, and reports what the user changes."""

    def __init__(
        self,
        title: str,
        declared: Sequence[Setting],
        preset_titles: Sequence[str],
        show: Iterable[str] | None,
        hide: Iterable[str],
    ) -> None:
        controlled = [each for each in declared if isinstance(each, ControlledSetting)]
        names = [*(setting.name for setting in controlled), "preset", "reset"]
        self.visible_names = _select_visible(names, show, hide)
        if not preset_titles:
            self.visible_names.discard("preset")
        super().__init__()
        self._declared = declared
        self._shown_preset = NO_PRESET
        self.controls = {each.name: create_control(each, self._report) for each in controlled}
        self.preset_menu = set_tooltip(w.Dropdown(options=[NO_PRESET, *preset_titles]), "Presets")
        self._reset_button = w.Button(description="Reset")

        tools = {name: c.box for name, c in self.controls.items() if c.setting.in_toolbar}
        tools |= {"preset": self.preset_menu, "reset": self._reset_button}
        others = {name: c.box for name, c in self.controls.items() if name not in tools}
        for name, box in (tools | others).items():
            if name not in self.visible_names:
                box.layout.display = "none"
        heading = w.HTML(escape(title)).add_class("fz-heading")
        self.toolbar = w.HBox([heading, *tools.values()]).add_class("fz-tools")
        self.children = [self.toolbar, w.Box(list(others.values())).add_class("fz-controls")]

    def connect(
        self,
        on_change: Callable[[str, Any], None],
        on_preset: Callable[[str], None],
        on_reset: Callable[[], None],
    ) -> None:
        def handle_menu(change: Any) -> None:
            if change["new"] not in (NO_PRESET, self._shown_preset):
                on_preset(change["new"])

        self._on_change = on_change
        self.preset_menu.observe(handle_menu, "value")
        self._reset_button.on_click(lambda _: on_reset())

    @property
    def widgets(self) -> dict[str, Any]:
        controls = self.controls.values()
        return {name: widget for control in controls for name, widget in control.widgets.items()}

    @property
    def visible_controls(self) -> dict[str, Control]:
        return {name: each for name, each in self.controls.items() if name in self.visible_names}

    def show_frame(self, settings: Settings, frame: Frame | None, preset: str | None) -> None:
        """Update every control. `frame` is None if the settings gave an error."""
        self._shown_preset = preset or NO_PRESET
        self.preset_menu.value = self._shown_preset
        for name, control in self.controls.items():
            state = None
            if frame is not None and frame.model is not None:
                state = control.setting.compute_state(frame.model, settings, frame.data)
            control.show_value(settings[name], state)

    def pause(self, names: Iterable[str]) -> None:
        """Stop the animation of these settings."""
        for name in self.controls.keys() & set(names):
            self.controls[name].pause()

    def snap_values(self, settings: Settings) -> Settings:
        """Return the settings with each slider's number at the nearest stop."""
        snapped = dict(settings)
        for name, value in settings.items():
            control = self.controls.get(name)
            if isinstance(control, SliderControl) and not control.setting.is_auto(value):
                snapped[name] = min(control.list_stops(), key=lambda stop: abs(stop - value))
        return snapped

    def describe_sliders(self) -> dict[str, Any]:
        """Return what sliders.js needs to know of each slider that the user can move."""
        return {
            name: {
                "id": control.widget.model_id,
                "position": control.widget.value,
                "step": control.span.step,
                "resets": {
                    setting.name: encode_value(setting.default)
                    for setting in self._declared
                    if name in setting.reset_by
                },
            }
            for name, control in self.visible_controls.items()
            if isinstance(control, SliderControl) and not control.widget.disabled
        }

    def _report(self, name: str, value: Any) -> None:
        self._on_change(name, value)


def _select_visible(names: list[str], show: Iterable[str] | None, hide: Iterable[str]) -> set[str]:
    shown = set(names) if show is None else {*_to_set(show), "reset"}
    hidden = _to_set(hide)
    if unknown := (shown | hidden) - set(names):
        raise ValueError(f"No control is named {sorted(unknown)}. There are {names}.")
    return shown - hidden


def _to_set(names: Iterable[str]) -> set[str]:
    return {names} if isinstance(names, str) else set(names)
