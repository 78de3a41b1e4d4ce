"""The traits that expose an explorer's settings."""

from collections.abc import Iterable
from typing import Any

import traitlets

from fuzzynb.widgets.settings import Setting


class SettingTrait(traitlets.TraitType):
    """A trait that is validated by its owner's declaration of the setting."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting.default)
        self.setting_name = setting.name

    def validate(self, explorer: Any, value: Any) -> Any:
        try:
            return explorer._declared[self.setting_name].validate(value)
        except ValueError as error:
            raise traitlets.TraitError(str(error)) from None


def get_trait_name(cls: type, name: str) -> str:
    """Return `name`, with an underscore appended if `cls` has another attribute of that name."""
    is_taken = hasattr(cls, name) or name in _list_annotations(cls)
    return f"{name}_" if is_taken and not _has_setting_trait(cls, name) else name


def create_traits(cls: type, settings: Iterable[Setting]) -> dict[str, SettingTrait]:
    """Return, by trait name, a trait for each setting that has none in `cls`."""
    traits = {get_trait_name(cls, setting.name): SettingTrait(setting) for setting in settings}
    return {name: trait for name, trait in traits.items() if not _has_setting_trait(cls, name)}


def _has_setting_trait(cls: type, name: str) -> bool:
    return isinstance(getattr(cls, name, None), SettingTrait)


def _list_annotations(cls: type) -> set[str]:
    return {name for base in cls.__mro__ for name in getattr(base, "__annotations__", ())}
