"""Changing a song's tags on a copy, which takes its place only when it is whole and checked."""

import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from mutagen import MutagenError

from livemer.errors import LivemerError
from livemer.files import written_whole
from livemer.library.index.analysis import identify
from livemer.library.index.stamps import stamp_of
from livemer.tagging.formats import open_fields


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (MutagenError, OSError) as error:
        raise LivemerError(f"{path}: cannot use its tags: {error}") from error


def write_fields(path: Path, changes: Mapping[str, list[str]]) -> None:
    status, stamp = path.stat(), stamp_of(path)
    if not (status.st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise LivemerError(f"{path}: is read-only, and is left as it is")
    audio = identify(path)[0]
    with written_whole(path) as draft:
        try:
            shutil.copy2(path, draft)  # With its extended attributes, such as a desktop's labels.
            with suppress(AttributeError, OSError):
                os.chown(draft, status.st_uid, status.st_gid)
            fields = open_fields(draft)
            for name, texts in changes.items():
                fields.set(name, texts)
            fields.save()
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
        except (MutagenError, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise LivemerError(
                f"{path}: cannot be tagged, and is left as it is: {cause}"
            ) from error
        if identify(draft)[0] != audio:
            raise LivemerError(f"{path}: a tag would disturb its audio, so it is left as it is")
        if stamp_of(path) != stamp:
            raise LivemerError(f"{path}: another program changed it just now: run this again")
