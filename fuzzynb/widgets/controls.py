"""The ipywidgets control of each kind of setting. A control shows a value and reports moves."""

import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import ipywidgets as w

from fuzzynb.widgets.settings import (
    Choice,
    ControlledSetting,
    ControlState,
    LogSlider,
    Slider,
    Span,
    StepSlider,
    Switch,
    round_noise,
)

# ipywidgets 7, which Colab has, names these two traits differently.
PLAYING = "playing" if hasattr(w.Play, "playing") else "_playing"
TOOLTIP = "tooltip" if hasattr(w.DOMWidget, "tooltip") else "description_tooltip"
MAX_READOUT_DIGITS = 6
ROUNDING_TOLERANCE = 1e-5  # relative, between a value and the browser's slider; also in sliders.js

OnChange = Callable[[str, Any], None]


def set_tooltip(widget: Any, tooltip: str) -> Any:
    setattr(widget, TOOLTIP, tooltip)
    return widget


def create_control(setting: ControlledSetting, on_change: OnChange) -> "Control":
    """Return the control of a setting. It calls `on_change(name, value)` when the user moves it."""
    match setting:
        case StepSlider():
            return StepControl(setting, on_change)
        case LogSlider():
            return LogSliderControl(setting, on_change)
        case Slider():
            return SliderControl(setting, on_change)
        case Choice():
            kind = w.Dropdown if setting.menu else w.ToggleButtons
            return Control(setting, kind(options=setting.labelled_options), on_change)
        case Switch(in_toolbar=True):
            return Control(setting, w.ToggleButton(tooltip=setting.tooltip), on_change)
    return Control(setting, w.Checkbox(indent=False), on_change)


class Control:
    """`widget` is the input, `widgets` holds all inputs by name, and `box` is what is shown."""

    def __init__(self, setting: ControlledSetting, widget: Any, on_change: OnChange) -> None:
        self.setting = setting
        self.widget = set_tooltip(widget, setting.tooltip)
        self.widgets = {setting.name: widget}
        self.box = widget
        self._on_change = on_change
        self._suppress_callbacks = False
        self._override_label = None
        if setting.override:
            self._override_label = w.Label().add_class("fz-override")
            self._append_to_box(self._override_label)
        widget.description = setting.label
        widget.observe(lambda change: self._report(self.to_value(change["new"])), "value")

    def to_value(self, position: Any) -> Any:
        """Return the setting's value when the widget has been moved to `position`."""
        return position

    def list_stops(self) -> list[Any]:
        """Return every value that the control can give."""
        if isinstance(self.setting, Choice):
            return [value for _, value in self.setting.labelled_options]
        return [False, True]

    def show_value(self, value: Any, state: ControlState | None) -> None:
        """Update the widgets with no callback. `state` is None if there is no frame for `value`."""
        self._suppress_callbacks = True
        try:
            self._update_widgets(value, state)
        finally:
            self._suppress_callbacks = False
        if state and self._override_label:
            self._override_label.value = state.override
            for widget in self.widgets.values():
                widget.disabled = bool(state.override)

    def pause(self) -> None:
        """Stop any animation."""

    def _update_widgets(self, value: Any, state: ControlState | None) -> None:
        self.widget.value = value

    def _report(self, value: Any) -> None:
        if not self._suppress_callbacks:
            self._on_change(self.setting.name, value)

    def _append_to_box(self, *widgets: Any) -> None:
        if self.box is self.widget:
            self.box = w.HBox([self.widget])
        self.box.children = [*self.box.children, *widgets]


class IgnoresRounding:
    """For a float slider. The browser reports its own rounding of a value as a move."""

    value: float

    def set_state(self, sync_data: dict[str, Any]) -> None:
        changes = dict(sync_data)
        if math.isclose(changes.get("value", math.inf), self.value, rel_tol=ROUNDING_TOLERANCE):
            del changes["value"]
        super().set_state(changes)  # type: ignore[misc]


class FloatSlider(IgnoresRounding, w.FloatSlider):
    pass


class FloatLogSlider(IgnoresRounding, w.FloatLogSlider):
    pass


class SliderControl(Control):
    """A slider, whose range widens and whose step shrinks to show a value from Python exactly."""

    setting: Slider

    def __init__(self, setting: Slider, on_change: OnChange) -> None:
        self._declared_span = Span(*setting.span)
        super().__init__(setting, self._create_slider(setting), on_change)
        self.widget.add_class(f"fz-slider-{self.widget.model_id}")
        if setting.format.endswith("%"):
            self.widget.add_class("fz-percent")
        self.checkbox: Any = None
        if setting.auto:
            self.checkbox = w.Checkbox(description=setting.auto.label, indent=False)
            self.checkbox.observe(self._handle_checkbox, "value")
            self.widgets[f"auto_{setting.name}"] = self.checkbox
            self._append_to_box(self.checkbox)

    @property
    def span(self) -> Span:
        """The range on screen, with the declared step."""
        return Span(self.widget.min, self.widget.max, self._declared_span.step)

    def to_value(self, position: Any) -> Any:
        return round_noise(position)

    def list_stops(self) -> list[Any]:
        return self.span.list_stops()

    def _create_slider(self, setting: Slider) -> Any:
        low, high, step = setting.span
        kind = w.IntSlider if setting.is_integer else FloatSlider
        return kind(low, min=low, max=high, step=step)

    def _handle_checkbox(self, change: Any) -> None:
        assert self.setting.auto is not None
        self._report(self.setting.auto.value if change["new"] else self.widget.value)

    def _update_widgets(self, value: Any, state: ControlState | None) -> None:
        is_auto = self.setting.is_auto(value)
        position = state.position if state else None if is_auto else value
        span = self.span
        if state and state.span and state.span != self._declared_span:
            span = self._declared_span = state.span
        traits = {} if position is None else self._compute_traits(span, position)
        self._push_traits(traits)
        has_number = bool(traits) and not (state and state.override)
        (self.widget.remove_class if has_number else self.widget.add_class)("fz-no-readout")
        if self.checkbox:
            self.checkbox.value = is_auto

    def _compute_traits(self, span: Span, position: float) -> dict[str, Any]:
        """Return the slider's traits. The browser would round `position` to a coarser step."""
        low, high, step = span.widen(position)
        traits = {"min": low, "max": high, "step": step, "value": position}
        if self.setting.is_integer:
            return traits | {"step": 1 if (position - low) % step else step}
        number = Decimal(f"{position:.{MAX_READOUT_DIGITS}g}")
        if abs(math.remainder(position - low, step)) > 1e-9 * step:
            decimals = max(_count_decimals(each) for each in (number, low, step))
            traits["step"] = 10.0**-decimals
        return traits | {"readout_format": _extend_format(self.setting.format, number)}

    def _push_traits(self, traits: dict[str, Any]) -> None:
        """Move the slider. Continuous updates pause, or the browser would report the move back."""
        slider = self.widget
        current = {name: getattr(slider, name) for name in traits}
        if "value" in current:
            current["value"] = round_noise(slider.value)
        if current != traits:
            with slider.hold_sync(), slider.hold_trait_notifications():
                for name, value in {"continuous_update": False, **traits}.items():
                    setattr(slider, name, value)
            slider.continuous_update = True


class LogSliderControl(SliderControl):
    def list_stops(self) -> list[Any]:
        return [round_noise(10.0**exponent) for exponent in self.span.list_stops()]

    def _create_slider(self, setting: Slider) -> Any:
        low, high, step = setting.span
        return FloatLogSlider(10.0**low, min=low, max=high, step=step)

    def _compute_traits(self, span: Span, position: float) -> dict[str, Any]:
        if position == 0:
            return {}
        exponent = math.log10(position)
        low, high, step = span.widen(exponent)
        number = Decimal(f"{position:.{MAX_READOUT_DIGITS}g}").normalize()
        return {
            "min": low,
            "max": high,
            "step": step if exponent.is_integer() else ROUNDING_TOLERANCE / 10,
            "value": position,
            "readout_format": f".{len(number.as_tuple().digits) - 1}e",
        }


class StepControl(SliderControl):
    """A slider with Back, Next and Play. At its last stop, the setting's value is None."""

    def __init__(self, setting: StepSlider, on_change: OnChange) -> None:
        super().__init__(setting, on_change)
        self.play = w.Play(interval=setting.interval_ms, show_repeat=False)
        self.play.observe(self._handle_play, ["value", PLAYING])
        self._append_to_box(self._create_button("Back", -1), self._create_button("Next", 1))
        self._append_to_box(self.play)
        self.box.add_class("fz-wide")

    def to_value(self, position: Any) -> Any:
        return None if position >= self._declared_span.high else position

    def pause(self) -> None:
        setattr(self.play, PLAYING, False)

    def _create_button(self, text: str, offset: int) -> Any:
        button = w.Button(description=text)
        button.on_click(lambda _: setattr(self.widget, "value", self.widget.value + offset))
        return button

    def _handle_play(self, change: Any) -> None:
        if not self._suppress_callbacks and change["new"] is not False:
            self.widget.value = self.play.value

    def _compute_traits(self, span: Span, position: float) -> dict[str, Any]:
        return {"max": max(span.high, position, 1), "value": position}

    def _update_widgets(self, value: Any, state: ControlState | None) -> None:
        super()._update_widgets(value, state)
        last = self._declared_span.high
        with self.play.hold_sync():
            self.play.max = last
            if not getattr(self.play, PLAYING):  # from the last step, play restarts
                self.play.value = 0 if self.widget.value == last else self.widget.value


def _count_decimals(number: Decimal | float) -> int:
    return -int(Decimal(str(number)).normalize().as_tuple().exponent)


def _extend_format(format: str, number: Decimal) -> str:
    """Return a format such as ".2f", ".1%" or ".3g", with enough digits to show `number`."""
    digits_by_notation = {
        "f": _count_decimals(number),
        "%": _count_decimals(number) - 2,
        "g": len(number.normalize().as_tuple().digits),
    }
    return re.sub(
        r"\.(\d+)([f%g])",
        lambda match: f".{max(int(match[1]), digits_by_notation[match[2]])}{match[2]}",
        format,
    )
