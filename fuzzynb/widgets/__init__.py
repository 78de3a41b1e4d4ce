"""The widgets that host explorers, and the names with which a new explorer is declared."""

from fuzzynb.widgets.data_explorer import DataExplorer
from fuzzynb.widgets.explorer import Explorer
from fuzzynb.widgets.settings import Auto, Choice, LogSlider, Setting, Slider, StepSlider, Switch

__all__ = [
    "Auto",
    "Choice",
    "DataExplorer",
    "Explorer",
    "LogSlider",
    "Setting",
    "Slider",
    "StepSlider",
    "Switch",
]
