"""One view of a few text fields in ID3, Vorbis comments and MP4, which leaves all else alone."""

import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import mutagen
from mutagen import aiff, flac, id3, mp3, mp4, oggflac, oggopus, oggvorbis, wave

from livemer.errors import LivemerError

_ID3_KINDS = (mp3.MP3, aiff.AIFF, wave.WAVE)
_VORBIS_KINDS = (flac.FLAC, oggvorbis.OggVorbis, oggopus.OggOpus, oggflac.OggFLAC)
_ID3V1_BYTES = 128


class Fields(ABC):
    """A field is named in lower case, and holds a list of texts, which is empty if it is absent."""

    def __init__(self, file: Any) -> None:
        if file.tags is None:
            file.add_tags()
        self._file, self._tags = file, file.tags

    @abstractmethod
    def get(self, name: str) -> list[str]: ...

    @abstractmethod
    def set(self, name: str, texts: list[str]) -> None: ...

    def save(self) -> None:
        self._file.save()


def open_fields(path: Path) -> Fields:
    kinds = [*_ID3_KINDS, *_VORBIS_KINDS, mp4.MP4]
    file = mutagen.File(path, kinds)
    if file is None:
        raise LivemerError(f"{path}: only MP3, FLAC, M4A, Ogg, Opus, AIFF and WAV can be tagged")
    if isinstance(file, _ID3_KINDS):
        return _Id3(file, path)
    return _Mp4(file) if isinstance(file, mp4.MP4) else _Vorbis(file)


class _Vorbis(Fields):
    def get(self, name: str) -> list[str]:
        return list(self._tags.get(self._key(name), []))

    def set(self, name: str, texts: list[str]) -> None:
        self._tags[self._key(name)] = texts

    def _key(self, name: str) -> str:
        """Some programs keep a comment as a description, and players show either."""
        is_described = name == "comment" and name not in self._tags and "description" in self._tags
        name = "description" if is_described else name
        return next((key for key, _ in self._tags if key.lower() == name), name.upper())


class _Mp4(Fields):
    def get(self, name: str) -> list[str]:
        values = self._tags.get(self._key(name), [])
        return [x.decode(errors="replace") if isinstance(x, bytes) else x for x in values]

    def set(self, name: str, texts: list[str]) -> None:
        key = self._key(name)
        self._tags.pop(key, None)
        if texts:
            self._tags[key] = texts if name == "comment" else [text.encode() for text in texts]

    def _key(self, name: str) -> str:
        key = "©cmt" if name == "comment" else f"----:com.apple.iTunes:{name.upper()}"
        return next((own for own in self._tags if own.lower() == key.lower()), key)


class _Id3(Fields):
    """A tag keeps its version, since DJ programs and car radios are particular about it."""

    def __init__(self, file: Any, path: Path) -> None:
        self._path, version = path, file.tags.version[:2] if file.tags is not None else None
        if version in ((2, 3), (2, 4)):  # Again, with no frame converted or copied from ID3v1.
            file = type(file)(path, translate=False, load_v1=False)
        super().__init__(file)
        self._version = 4 if version == (2, 4) else 3
        if version not in ((2, 3), (2, 4)):
            self._tags.update_to_v23()

    def get(self, name: str) -> list[str]:
        return [str(text) for text in frame.text] if (frame := self._frame(name)) else []

    def set(self, name: str, texts: list[str]) -> None:
        frame = self._frame(name) or _new_frame(name)
        self._tags.pop(frame.HashKey, None)
        if texts:
            frame.text = texts
            if not "".join(texts).isascii():
                frame.encoding = id3.Encoding.UTF16
            self._tags.add(frame)

    def save(self) -> None:
        if not isinstance(self._file, mp3.MP3):
            self._file.save(v2_version=self._version, v23_sep=None)
            return
        # mutagen would write an ID3v1 tag anew from the other one, so it is put back as it was.
        with self._path.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(0, size - _ID3V1_BYTES))
            ending = file.read()
        self._file.save(v2_version=self._version, v23_sep=None)
        with self._path.open("r+b") as file:
            file.seek(-len(ending), os.SEEK_END)
            if ending.startswith(b"TAG"):
                file.write(ending)

    def _frame(self, name: str) -> Any:
        wanted = _new_frame(name)
        frames = self._tags.getall(wanted.FrameID)
        description = getattr(wanted, "desc", "").lower()
        return next((x for x in frames if getattr(x, "desc", "").lower() == description), None)


def _new_frame(name: str) -> Any:
    plain = id3.Encoding.LATIN1
    if name == "comment":
        return id3.COMM(encoding=plain, lang="eng", desc="")
    return (
        id3.TMOO(encoding=plain) if name == "mood" else id3.TXXX(encoding=plain, desc=name.upper())
    )
