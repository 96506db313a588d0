import struct

import pytest

from livemer.audio.tags import read_tags
from tests.sounds import tune, write_audio

CODECS = {".mp3": "libmp3lame", ".flac": "flac"}


def id3v1(title, artist):
    return b"TAG" + title.ljust(30, b"\0") + artist.ljust(30, b"\0") + bytes(64) + b"\xff"


def id3v2(version, **frames):
    body = b"".join(k.encode() + struct.pack(">IH", len(v), 0) + v for k, v in frames.items())
    return b"ID3" + bytes([version, 0, 0, 0, 0, 0, len(body)]) + body


@pytest.mark.parametrize(
    ("suffix", "before", "after", "title", "artist"),
    [
        (".mp3", b"", id3v1(b"Caf\xe9 \xc9t\xe9", b"Zo\xeb"), "Café Été", "Zoë"),
        (".mp3", id3v2(3, TCON=b"\0House"), id3v1(b"Song", b"Band"), "Song", "Band"),
        (".mp3", id3v2(3, TIT2=b"\1" + "Song".encode("utf-16-le")), b"", "Song", ""),
        (".mp3", id3v2(4, TPE1=b"\0Alpha\0Bravo"), b"", "", "Alpha; Bravo"),
        (".flac", id3v2(3, TIT2=b"\0Song", TPE1=b"\0Band"), b"", "Song", "Band"),
    ],
    ids=["Latin-1", "both versions", "UTF-16 unmarked", "two artists", "ID3 on FLAC"],
)
def test_tags_as_old_programs_wrote_them(tmp_path, suffix, before, after, title, artist):
    data = write_audio(path := tmp_path / f"a{suffix}", tune(2), codec=CODECS[suffix]).read_bytes()
    own_tag = 10 + data[9] if data.startswith(b"ID3") else 0
    path.write_bytes(before + data[own_tag:] + after)
    tags = read_tags(path)
    assert (tags["title"], tags["artist"]) == (title, artist)


def test_an_aiffs_author_is_its_artist(tmp_path):
    tags = {"title": "Song", "author": "Band"}
    found = read_tags(write_audio(tmp_path / "a.aiff", tune(2), codec="pcm_s16be", tags=tags))
    assert found == {"title": "Song", "artist": "Band", "album": "", "genre": ""}


def test_a_format_without_tags_has_empty_ones(tmp_path):
    assert set(read_tags(write_audio(tmp_path / "a.tta", tune(2), codec="tta")).values()) == {""}
