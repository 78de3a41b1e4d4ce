"""The cache that estimators and explorers use to skip a computation whose inputs are unchanged."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Self, TypeVar

Value = TypeVar("Value")


class CacheEntry(NamedTuple):
    """A value, and the key that identifies the inputs it was computed from."""

    key: Any  # the types differ from one name to the next
    value: Any


class Cache:
    """Holds the latest value for each name, so moving a slider does not grow it.

    Keys are compared with `==` and need not be hashable.
    """

    def __init__(self) -> None:
        self._entries: dict[Hashable, CacheEntry] = {}

    def get_or_compute(
        self, name: Hashable, compute: Callable[[], Value], key: object = None
    ) -> Value:
        """Return the value stored for `name` if its key equals `key`, or compute and store it.

        If `compute` raises, the previous entry is kept.
        """
        entry = self._entries.get(name)
        if entry is None or entry.key != key:
            entry = CacheEntry(key, compute())
            self._entries[name] = entry
        return entry.value

    def get_entry(self, name: Hashable) -> CacheEntry | None:
        """Return the entry stored for `name` whatever its key, or None."""
        return self._entries.get(name)

    def copy(self) -> Self:
        """Return a cache that shares the current values, but whose entries change independently."""
        duplicate = type(self)()
        duplicate._entries = self._entries.copy()
        return duplicate
