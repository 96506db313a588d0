"""A JSON document with arrays in it, as a NumPy .npz archive. Nothing in it is pickled or run."""

import json
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from livemer.arrays import Array
from livemer.errors import LivemerError
from livemer.features.front_end import short_hash
from livemer.files import written_whole

MAX_BYTES = 256_000_000
_MANIFEST = "model.json"

Document = dict[str, Any]


def digest(document: Any) -> str:
    arrays: dict[str, Array] = {}
    return short_hash(_split(document, "", arrays, {}), arrays.values())


def write(document: Document, path: str | Path) -> None:
    arrays: dict[str, Array] = {}
    manifest = json.dumps(_split(document, "", arrays, {}))
    with written_whole(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        # Entries made this way carry no date, so equal models are equal files.
        archive.writestr(zipfile.ZipInfo(_MANIFEST), manifest, zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as entry:
                np.save(entry, array, allow_pickle=False)


def read(path: Path) -> Document:
    with zipfile.ZipFile(path) as archive:
        too_large = LivemerError(f"{path}: a model may hold at most {MAX_BYTES // 10**6} MB")
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise too_large
        array_named, used = cache(lambda name: _array(archive, f"{name}.npy")), 0

        def joined(node: dict[str, Any]) -> Any:
            nonlocal used
            if node.keys() != {"array"}:
                return node
            array = array_named(node["array"])
            if (used := used + array.nbytes) > MAX_BYTES:  # One array may be named many times.
                raise too_large
            return array

        return json.loads(archive.read(_MANIFEST), object_hook=joined, parse_constant=_not_finite)


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    """Built on the bytes that are there, so that a header's claims allocate nothing."""
    with archive.open(name) as entry:
        np.lib.format.read_magic(entry)
        shape, fortran, dtype = np.lib.format.read_array_header_1_0(entry)
        array = np.frombuffer(entry.read(), dtype).reshape(shape, order="F" if fortran else "C")
    if dtype == np.float16:  # NumPy has no fast test for these: all exponent bits set.
        finite = (array.view(np.uint16) & 0x7FFF).max(initial=0) < 0x7C00
    else:
        finite = np.isfinite(array).all()
    if not finite:
        _not_finite(name)
    return array


def _not_finite(name: str) -> None:
    raise ValueError(f"{name} is not finite")


def _split(node: Any, path: str, arrays: dict[str, Array], names: dict[int, str]) -> Any:
    """Moves each array to `arrays`, once however often it occurs, and leaves its name."""
    if isinstance(node, np.ndarray):
        arrays[name := names.setdefault(id(node), path.removeprefix("."))] = node
        return {"array": name}
    if isinstance(node, dict):
        return {key: _split(item, f"{path}.{key}", arrays, names) for key, item in node.items()}
    if isinstance(node, list):
        return [_split(item, f"{path}.{key}", arrays, names) for key, item in enumerate(node)]
    return node
