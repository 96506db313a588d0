"""Which fields change, given what livemer wrote before and what others did.

The field `livemer` records, for each field that it wrote, its own text and what was there before.
A field is livemer's only while it still holds that text.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from livemer.tagging.formats import Fields
from livemer.tagging.values import energy_level

_RECORD, _COMMENT = "livemer", "comment"
_SEPARATOR = " - "

Record = dict[str, tuple[str, list[str]]]


class Edit(NamedTuple):
    changes: dict[str, list[str]]
    kept: list[str]
    """Fields that someone else wrote."""


def adding(
    fields: Fields, values: Mapping[str, str | float], *, comment: bool, overwrite: bool
) -> Edit:
    record, wanted, kept = _record(fields), {}, []
    for name, value in values.items():
        now = fields.get(name)
        ours, before = record.pop(name, ("", []))
        if now != [ours]:
            before = now
            if any(now) and not overwrite:
                kept.append(name)
                continue
        text = value if isinstance(value, str) else f"{value:.2f}"
        wanted[name], record[name] = [text], (text, before)
    if comment or _COMMENT in record:  # One that is there must not go stale.
        level = f"Energy {energy_level(float(values['energy']))}"
        first, *rest = _without_level(fields, record) or [""]
        wanted[_COMMENT] = [_SEPARATOR.join(filter(None, [level, first])), *rest]
        record[_COMMENT] = level, []
    wanted[_RECORD] = [json.dumps(record, sort_keys=True, separators=(",", ":"))] if record else []
    return Edit(_differing(fields, wanted), kept)


def removing(fields: Fields) -> Edit:
    record = _record(fields)
    wanted = {x: before for x, (ours, before) in record.items() if fields.get(x) == [ours]}
    if _COMMENT in record:
        wanted[_COMMENT] = _without_level(fields, record)
    return Edit(_differing(fields, wanted | {_RECORD: []}), [])


def _record(fields: Fields) -> Record:
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        [text] = fields.get(_RECORD)
        entries = json.loads(text).items()
        known = ("mood", "energy", "valence", _COMMENT)
        return {x: (str(ours), [*map(str, before)]) for x, (ours, before) in entries if x in known}
    return {}


def _without_level(fields: Fields, record: Record) -> list[str]:
    """The comment as the user has it, with whatever they added since."""
    texts = fields.get(_COMMENT)
    if _COMMENT not in record or not texts:
        return texts
    level = record[_COMMENT][0]
    ours = level + _SEPARATOR if level + _SEPARATOR in texts[0] else level
    return [*filter(None, [texts[0].replace(ours, "", 1), *texts[1:]])]


def _differing(fields: Fields, wanted: Mapping[str, list[str]]) -> dict[str, list[str]]:
    return {name: texts for name, texts in wanted.items() if fields.get(name) != texts}
