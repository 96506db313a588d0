"""The words in which `schema.py` is written. Each takes a value to a document's node, and back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np


class UnknownFieldError(Exception):
    """The document has something that only a later release could have written."""


@dataclass(frozen=True)
class Codec:
    dump: Callable[[Any], Any]
    load: Callable[[Any], Any]


def _plain(dump: Callable[[Any], Any], *kinds: type) -> Codec:
    def load(node: Any) -> Any:
        if type(node) not in kinds:
            raise TypeError(f"{type(node).__name__} in place of {kinds[0].__name__}")
        return node

    return Codec(dump, load)


ARRAY = _plain(np.asarray, np.ndarray)
NUMBER = _plain(float, float, int)
INTEGER = _plain(int, int)
TEXT = _plain(str, str)
JSON = _plain(dict, dict)


def optional(codec: Codec) -> Codec:
    return Codec(
        lambda value: None if value is None else codec.dump(value),
        lambda node: None if node is None else codec.load(node),
    )


def sequence(codec: Codec) -> Codec:
    return Codec(lambda items: [*map(codec.dump, items)], lambda node: (*map(codec.load, node),))


def mapping(codec: Codec) -> Codec:
    return Codec(
        lambda items: {name: codec.dump(item) for name, item in items.items()},
        lambda node: {name: codec.load(item) for name, item in node.items()},
    )


def record(kind: type, fields: Mapping[str, Codec], **attributes: str) -> Codec:
    """`fields` are named as in the file. When an attribute is renamed, `attributes` maps to it."""

    def dump(value: Any) -> dict[str, Any]:
        return {key: c.dump(getattr(value, attributes.get(key, key))) for key, c in fields.items()}

    def load(node: Any) -> Any:
        if node.keys() - fields.keys():
            raise UnknownFieldError
        return kind(**{attributes.get(key, key): c.load(node[key]) for key, c in fields.items()})

    return Codec(dump, load)


def by_name(codecs: Mapping[str, Codec]) -> Codec:
    """One of several records, chosen by the value's `name`."""

    def load(node: Any) -> Any:
        if node["name"] not in codecs:
            raise UnknownFieldError
        return codecs[node["name"]].load({key: node[key] for key in node.keys() - {"name"}})

    return Codec(lambda value: {"name": value.name, **codecs[value.name].dump(value)}, load)
