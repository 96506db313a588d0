"""How long loops tell whoever is waiting."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

Progress = Callable[[Iterable[Any], str, int | None], Iterator[Any]]
"""Wraps items in a display, given a description and their number."""


def no_progress(items: Iterable[Any], _description: str, _total: int | None) -> Iterator[Any]:
    return iter(items)
