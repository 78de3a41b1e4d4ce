"""The Python that reproduces a result. Values go through `repr`, so text stays text."""

import sys
from collections.abc import Iterable, Iterator
from inspect import isclass, isroutine, signature
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

FUZZYNB_ALIASES: dict[str | None, str] = {"fuzzynb": "fz.", "fuzzynb.data": "fz.data."}


class Code(str):
    """Source code that a notebook prints as it is, without quotes."""

    @classmethod
    def from_lines(cls, lines: Iterable[str]) -> Self:
        return cls("\n".join(["import numpy as np", "import fuzzynb as fz", "", *lines]))

    def __repr__(self) -> str:
        return str(self)


def format_value(value: Any) -> str:
    """Return an expression for a value. `list_imports` gives the imports that it needs."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, BaseEstimator):
        return format_call(_format_name(type(value)), **get_changed_parameters(value))
    if isclass(value) or isroutine(value):
        return _format_name(value)
    if isinstance(value, list):
        return f"[{', '.join(map(format_value, value))}]"
    if type(value) is tuple:
        return f"({', '.join(map(format_value, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        items = (f"{format_value(key)}: {format_value(item)}" for key, item in value.items())
        return f"{{{', '.join(items)}}}"
    if isinstance(value, float):
        return repr(value).replace("inf", "np.inf").replace("nan", "np.nan")
    return repr(value)


def format_call(function: str, *arguments: Any, **keywords: Any) -> str:
    named = (
        f"{name}={name if _is_lambda(value) else format_value(value)}"
        for name, value in keywords.items()
    )
    return f"{function}({', '.join([*map(format_value, arguments), *named])})"


def get_changed_parameters(estimator: Any) -> dict[str, Any]:
    """Return the parameters that differ from their defaults."""
    defaults = signature(type(estimator)).parameters
    parameters = estimator.get_params(deep=False)
    return {
        name: parameters[name]
        for name, parameter in defaults.items()
        if name in parameters and not _is_same_value(parameters[name], parameter.default)
    }


def list_imports(value: Any) -> list[str]:
    """Return an import for each name in `format_value(value)`, or a comment if it has none."""
    return sorted(set(_iter_imports(value)))


def _iter_imports(value: Any, parameter_name: str = "") -> Iterator[str]:
    if isinstance(value, BaseEstimator):
        yield from _iter_imports(type(value))
        for name, parameter in get_changed_parameters(value).items():
            yield from _iter_imports(parameter, name)
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _iter_imports(item)
    elif isclass(value) or isroutine(value):
        module = _find_public_module(value)
        if module is None:
            name = parameter_name if _is_lambda(value) else value.__name__
            yield f"# {name} is the one that you gave."
        elif module not in FUZZYNB_ALIASES:
            yield f"from {module} import {value.__name__}"


def _format_name(definition: Any) -> str:
    return FUZZYNB_ALIASES.get(_find_public_module(definition), "") + definition.__name__


def _find_public_module(definition: Any) -> str | None:
    """Return the shortest module path that exports a class or function, if there is one."""
    parts = (definition.__module__ or "").split(".")
    paths = [".".join(parts[:length]) for length in range(1, len(parts) + 1)]
    if parts[0] == "fuzzynb":
        paths.insert(1, "fuzzynb.data")
    for path in paths:
        exported = getattr(sys.modules.get(path), definition.__name__, None)
        if exported is definition and path != "__main__":
            return path
    return None


def _is_lambda(value: Any) -> bool:
    return isroutine(value) and value.__name__ == "<lambda>"


def _is_same_value(first: Any, second: Any) -> bool:
    if np.isscalar(first) and first == second:
        return True
    return format_value(first) == format_value(second)
