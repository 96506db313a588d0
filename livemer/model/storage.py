"""Loading and saving models, and the network that `livemer train` builds them on."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import numpy as np

from livemer.errors import LivemerError
from livemer.features.front_end import digest_of
from livemer.features.network import Network
from livemer.model import archive, schema
from livemer.model.archive import Document
from livemer.model.codecs import UnknownFieldError
from livemer.model.model import Model
from livemer.model.validation import check

_DAMAGE = (
    ArithmeticError, AttributeError, EOFError, LookupError, RuntimeError, SyntaxError, TypeError,
    ValueError, zipfile.BadZipFile, zlib.error,
)  # fmt: skip


def shipped_model_path() -> Path:
    package = Path(__file__).parent.parent
    home = package if (package / "models").is_dir() else package.parent  # A wheel, or a checkout.
    return home / "models" / "default.npz"


def load_model(model: Model | str | Path | None = None, *, assume_music: bool = False) -> Model:
    """The model in a file, by default the shipped one. A file is read once until it changes."""
    if not isinstance(model, Model):
        path = shipped_model_path() if model is None else Path(model)
        with _naming(path):
            status = path.stat()
            model = _loaded(path, (status.st_ino, status.st_size, status.st_mtime_ns))
    return model.assuming_music if assume_music else model


def save_model(model: Model, path: str | Path) -> None:
    archive.write(
        {"format_version": schema.FORMAT_VERSION, "model": schema.MODEL.dump(model)}, path
    )


def load_network(path: Path | None = None) -> Network:
    """From a network's own file or from a model, by default the shipped one."""
    if path:
        with _naming(path):
            if "network" in (document := _document(path)):
                return schema.NETWORK.load(document["network"])
    if network := load_model(path).network:
        return network
    raise LivemerError(f"{path} holds no network: name a model that livemer 0.2 or later trained")


def save_network(network: Network, path: Path) -> None:
    document = {"format_version": schema.FORMAT_VERSION, "network": schema.NETWORK.dump(network)}
    archive.write(document, path)


@lru_cache(maxsize=2)
def model_digest(model: Model) -> str:
    """A hash of all that its file holds."""
    return archive.digest(schema.MODEL.dump(model))


def summary_digest(model: Model) -> str:
    """Equal for two models exactly when each can use the other's summaries of songs."""
    settings = schema.CONTEXT.dump(model.context) | {"memory": None}  # No summary uses it.
    return archive.digest([digest_of(model.front_ends), settings, model.least_music])


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except UnknownFieldError:
        raise LivemerError(f"{path} was made by a later livemer: upgrade to use it") from None
    except OSError as error:
        raise LivemerError(f"cannot read the model {path}: {error.strerror}") from error
    except _DAMAGE as error:
        raise LivemerError(
            f"{path} is damaged or is not a livemer model: copy or train it again"
        ) from error


def _document(path: Path) -> Document:
    if path.stat() and not path.is_file():
        raise LivemerError(f"the model {path} is not a file")
    document = archive.read(path)
    if document["format_version"] > schema.FORMAT_VERSION:
        raise UnknownFieldError
    if document["format_version"] == 1:
        from livemer.model.format_1 import migrated

        return {"model": migrated(document["model"])}
    return document


@lru_cache(maxsize=2)
def _loaded(path: Path, _version: object) -> Model:
    model = schema.MODEL.load(_document(path)["model"])
    with np.errstate(all="raise", under="ignore"):
        check(model)
    return model
