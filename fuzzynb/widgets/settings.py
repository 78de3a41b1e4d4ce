"""Declarations of an explorer's settings. They hold no value and know no widget.

One declaration gives the control, the trait, the constructor's parameter and the export's stops.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np

from fuzzynb.checks import require_count, require_number

Settings = Mapping[str, Any]


class Span(NamedTuple):
    """The range of a slider. An integer `step` makes it a slider of integers."""

    low: float
    high: float
    step: float

    def list_stops(self) -> list[float]:
        count = math.floor((self.high - self.low) / self.step + 1e-9)
        return [round_noise(self.low + index * self.step) for index in range(count + 1)]

    def widen(self, value: float) -> "Span":
        """Return the least span that has these stops and covers `value`."""
        below = max(math.ceil((self.low - value) / self.step - 1e-9), 0)
        above = max(math.ceil((value - self.high) / self.step - 1e-9), 0)
        low = round_noise(self.low - below * self.step)
        high = round_noise(self.high + above * self.step)
        return Span(low, high, self.step)


def round_noise(value: float) -> float:
    """Remove the rounding error from a sum of decimal steps. An integer stays one."""
    return value if isinstance(value, int) else float(f"{value:.12g}")


@dataclass(frozen=True)
class ControlState:
    """What a control shows for one frame, besides the setting's value."""

    position: float | None = None  # of a slider, or None if no number applies
    span: Span | None = None
    override: str = ""  # why the setting has no effect


class Auto(NamedTuple):
    """A checkbox beside a slider, which gives the setting this `value` while it is ticked."""

    value: Any = "auto"
    label: str = "auto"


AT_END = Auto(None, "end")


@dataclass(frozen=True)
class Setting:
    """A setting with no control, such as the position of the last click.

    It returns to its default when a setting in `reset_by` changes. When it changes itself,
    `implies(value)` gives the other settings that follow from it.
    """

    name: str
    default: Any = None
    _: KW_ONLY
    reset_by: tuple[str, ...] = ()
    implies: Callable[[Any], Settings] | None = None

    def validate(self, value: Any) -> Any:
        """Return the value as it is stored, or raise ValueError."""
        return _copy_as_builtin(value)


@dataclass(frozen=True)
class ControlledSetting(Setting):
    """A setting with a control.

    If `override(settings, data)` returns a reason, the control is disabled and shows it.
    """

    label: str = ""
    _: KW_ONLY
    tooltip: str = ""
    in_toolbar: bool = False
    override: Callable[[Settings, Any], str] | None = None

    def compute_state(self, model: Any, settings: Settings, data: Any) -> ControlState:
        return ControlState(override=self._get_override(settings, data))

    def _get_override(self, settings: Settings, data: Any) -> str:
        return self.override(settings, data) if self.override else ""


@dataclass(frozen=True)
class Switch(ControlledSetting):
    """True or False."""

    def validate(self, value: Any) -> bool:
        if value not in (True, False):
            raise ValueError(f"{self.name} must be True or False, not {value!r}.")
        return bool(value)


@dataclass(frozen=True)
class Choice(ControlledSetting):
    """One of the `options`, as buttons or as a `menu`. A mapping gives each value a label."""

    options: Mapping[str, Any] | Iterable[Any] = ()
    _: KW_ONLY
    menu: bool = False

    @property
    def labelled_options(self) -> list[tuple[str, Any]]:
        if isinstance(self.options, Mapping):
            return list(self.options.items())
        return [(getattr(value, "__name__", str(value)), value) for value in self.options]

    def validate(self, value: Any) -> Any:
        values = [option for _, option in self.labelled_options]
        if value not in values:
            raise ValueError(f"{self.name} must be one of {values}, not {value!r}.")
        return values[values.index(value)]


@dataclass(frozen=True)
class Slider(ControlledSetting):
    """A number in the `span` (low, high, step). A value from Python may lie off or beyond it.

    With `auto`, the slider shows the model's attribute `<name>_` while the box is ticked.
    `compute_span(settings, data)` replaces a float `span` that depends on other settings.
    """

    span: tuple[float, float, float] = (0.0, 1.0, 0.05)
    _: KW_ONLY
    format: str = ".2f"
    auto: Auto | None = None
    compute_span: Callable[[Settings, Any], Span] | None = None

    @property
    def is_integer(self) -> bool:
        return isinstance(self.span[2], int)

    def is_auto(self, value: Any) -> bool:
        return self.auto is not None and np.ndim(value) == 0 and value == self.auto.value

    def validate(self, value: Any) -> Any:
        if self.is_auto(value):
            return value
        if self.is_integer:
            return require_count(self.name, value, at_least=min(int(self.span[0]), 0))
        return require_number(self.name, value)

    def compute_state(self, model: Any, settings: Settings, data: Any) -> ControlState:
        position = settings[self.name]
        override = self._get_override(settings, data)
        if self.is_auto(position):
            position = _round_fitted_value(getattr(model, f"{self.name}_", None))
        span = self.compute_span(settings, data) if self.compute_span else Span(*self.span)
        return ControlState(position, span, override)


@dataclass(frozen=True)
class LogSlider(Slider):
    """A power of ten, whose `span` holds exponents."""

    _: KW_ONLY
    format: str = ".0e"

    def validate(self, value: Any) -> Any:
        return require_number(self.name, value, at_least=0)


@dataclass(frozen=True, kw_only=True)
class StepSlider(Slider):
    """An index from 0 to `get_last_step(model)`, or None for the last, with a play button."""

    get_last_step: Callable[[Any], int]
    interval_ms: int = 500
    span: tuple[float, float, float] = (0, 1, 1)
    auto: Auto | None = AT_END

    def resolve(self, model: Any, settings: Settings) -> int:
        """Return the index of the step to show."""
        last = self.get_last_step(model)
        return last if settings[self.name] is None else min(settings[self.name], last)

    def compute_state(self, model: Any, settings: Settings, data: Any) -> ControlState:
        return ControlState(self.resolve(model, settings), Span(0, self.get_last_step(model), 1))


def apply_changes(
    declared: Mapping[str, Setting], settings: Settings, changes: Settings
) -> dict[str, Any]:
    """Return the settings after validated `changes`, and the resets and implications of those."""
    if unknown := changes.keys() - declared.keys():
        raise ValueError(f"No setting is named {sorted(unknown)}. Use {list(declared)}.")
    valid = {name: declared[name].validate(value) for name, value in changes.items()}
    changed = {name for name, value in valid.items() if value != settings[name]}
    result = dict(settings)
    for name, setting in declared.items():
        if changed.intersection(setting.reset_by):
            result[name] = setting.validate(setting.default)
    result |= valid
    for name, setting in declared.items():
        if name in changed and setting.implies:
            implied = setting.implies(valid[name])
            result |= {other: value for other, value in implied.items() if other in declared}
    return result


def select_settings(settings: Settings, *names: str) -> dict[str, Any]:
    return {name: settings[name] for name in names}


def _round_fitted_value(value: Any) -> float | None:
    if isinstance(value, int | np.integer):
        return int(value)
    return float(f"{value:.3g}") if isinstance(value, float) and math.isfinite(value) else None


def _copy_as_builtin(value: Any) -> Any:
    """Copy nested sequences, with NumPy's types as Python's, so that `==` gives one bool."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list):
        return [_copy_as_builtin(item) for item in value]
    if isinstance(value, tuple):
        return tuple(_copy_as_builtin(item) for item in value)
    return value
