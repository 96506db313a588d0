"""`livemer tag`, checked with FFmpeg and tinytag: it writes with mutagen."""

import json
import os
import resource
import subprocess
import sys

import av
import mutagen
import numpy as np
import pytest
from mutagen import id3
from tinytag import TinyTag

from livemer import rank
from livemer.audio.file import AudioFile
from tests.library.songs import Library
from tests.sounds import tune, write_audio
from tests.support import run_livemer

CODECS = {
    "a.mp3": "libmp3lame",
    "a.flac": "flac",
    "a.m4a": "aac",
    "a.ogg": "vorbis",
    "a.opus": "libopus",
    "a.aiff": "pcm_s16be",
    "a.wav": "pcm_s16le",
}


@pytest.fixture
def library(tmp_path, capsys):
    return Library(tmp_path / "library.db", capsys)


def song(path, **tags):
    stereo = np.column_stack([tune(4, 48_000), tune(4, 48_000, seed=1)])
    return write_audio(path, stereo, 48_000, CODECS[path.name], tags={"title": "Été"} | tags)


def tags_of(path):
    with av.open(str(path)) as file:
        found = file.metadata | file.streams.audio[0].metadata
    found = {name.lower(): text for name, text in found.items()}
    if path.suffix == ".wav":  # Where a WAV has INFO tags, FFmpeg shows no others.
        found |= {name: texts[0] for name, texts in TinyTag.get(path).other.items()}
    return {{"tmoo": "mood"}.get(name, name): text for name, text in found.items()}


def samples(path):
    with AudioFile(path) as file:
        return np.vstack(list(file.blocks()))


@pytest.mark.parametrize("name", CODECS)
def test_it_shows_then_writes_once_and_removes(library, tmp_path, name):
    path = song(tmp_path / name)
    original, before, audio, heard = path.read_bytes(), tags_of(path), samples(path), rank(path)
    [row] = library.rows("tag", path)
    assert (row["result"], path.read_bytes()) == ("to write", original)

    library.run("tag", path, "--write", "--comment")
    after, written = tags_of(path), path.stat()
    assert after["mood"] == heard.mood == row["mood"] and before.items() <= after.items()
    assert float(after["energy"]) == pytest.approx((heard.arousal + 1) / 2, abs=0.006)
    assert float(after["valence"]) == pytest.approx((heard.valence + 1) / 2, abs=0.006)
    assert TinyTag.get(path).comment.startswith("Energy ") and TinyTag.get(path).title == "Été"
    np.testing.assert_array_equal(samples(path), audio)
    assert library.rows("tag", path, "--write", "--comment")[0]["result"] == "unchanged"
    assert path.stat().st_mtime_ns == written.st_mtime_ns

    library.run("tag", path, "--remove")
    assert tags_of(path) == after
    library.run("tag", path, "--remove", "--write")
    assert tags_of(path) == before and {x.name for x in tmp_path.iterdir()} == {name}


@pytest.mark.parametrize("name", ["a.flac", "a.m4a", "a.opus"])
def test_the_users_comment_stays_beside_ours(library, tmp_path, name):
    path = song(tmp_path / name, comment="8A - peak time ✓")
    library.run("tag", path, "--write", "--comment")
    assert tags_of(path)["comment"][8:] == " - 8A - peak time ✓"
    library.run("tag", path, "--write", "--remove")
    assert tags_of(path)["comment"] == "8A - peak time ✓"


def test_anothers_mood_is_kept_unless_asked_and_comes_back(library, tmp_path):
    path = song(tmp_path / "a.flac", mood="Party")
    assert "kept another's mood" in library.rows("tag", path, "--write")[0]["result"]
    assert tags_of(path)["mood"] == "Party" and "energy" in tags_of(path)
    library.run("tag", path, "--write", "--overwrite")
    assert tags_of(path)["mood"] != "Party"
    edited = mutagen.File(path)
    edited["energy"] = "0.99"
    edited.save()
    library.run("tag", path, "--write", "--remove")
    assert (tags_of(path)["mood"], tags_of(path)["energy"]) == ("Party", "0.99")
    assert "valence" not in tags_of(path)


@pytest.mark.parametrize("version", [3, 4])
def test_cue_data_the_cover_and_both_id3_versions_stay(library, tmp_path, version):
    path, tags = song(tmp_path / "a.mp3"), id3.ID3()
    frames = [
        id3.GEOB(mime="application/octet-stream", desc="Serato Markers2", data=bytes(range(256))),
        id3.PRIV(owner="TRAKTOR4", data=b"\xff\x00\xfe" * 50),
        id3.APIC(mime="image/png", type=3, data=b"\x89PNG" + bytes(999)),
        id3.COMM(encoding=1, lang="eng", desc="iTunNORM", text=" 0000"),
        id3.TYER(encoding=0, text="1999") if version == 3 else id3.TDRC(encoding=0, text="1999"),
    ]
    for frame in frames:
        tags.add(frame)
    tags.save(path, v2_version=version)
    ending = b"TAG" + b"Another title".ljust(124, b"\0") + b"\x11"
    path.write_bytes(path.read_bytes() + ending)
    library.run("tag", path, "--write", "--comment")
    data = path.read_bytes()
    assert data[3] == version and data.endswith(ending) and data.count(b"Another title") == 1
    kept = id3.ID3(path, translate=False, load_v1=False)
    assert [repr(kept[frame.HashKey]) for frame in frames] == [*map(repr, frames)]


def test_a_full_disk_or_a_read_only_file_damages_nothing(tmp_path):
    path = song(tmp_path / "a.wav")
    before = path.read_bytes()
    for room in (len(before) // 2, len(before) + 8):
        limit = lambda room=room: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))  # noqa: E731
        result = run_livemer("tag", path, "--write", preexec_fn=limit)
        assert result.returncode == 1 and "left as it is" in result.stderr
    path.chmod(0o444)
    assert "read-only" in run_livemer("tag", path, "--write").stderr
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_it_uses_the_library_and_leaves_it_up_to_date(library, tmp_path):
    (tmp_path / "music").mkdir()
    path = song(tmp_path / "music/a.flac")
    library.run("scan", path.parent)
    library.sql("UPDATE ratings SET arousal = 0.5, valence = 0")
    [row] = library.rows("tag", path.parent, "--write")
    assert (row["mood"], row["energy"], row["valence"]) == ("intense", 0.75, 0.5)
    assert "0 analysed, 1 unchanged;" in library.run("scan", path.parent).err


def test_the_beets_plugin_fills_fields_on_import_and_by_command(tmp_path):
    def beet(*arguments, auto=True):
        config = {
            "plugins": ["livemer"],
            "directory": str(tmp_path / "Music"),
            "livemer": {"auto": auto},
        }
        (tmp_path / "config.yaml").write_text(json.dumps(config))
        environment = os.environ | {"BEETSDIR": str(tmp_path)}
        command = [sys.executable, "-m", "beets", *map(str, arguments)]
        return subprocess.check_output(command, env=environment, text=True).splitlines()

    paths = [song(tmp_path / name, title=name) for name in ("a.flac", "a.mp3")]
    moods = [rank(path).mood for path in paths]
    beet("import", "-A", "-s", paths[0])
    beet("import", "-A", "-s", paths[1], auto=False)
    assert beet("ls", "-f", "$title", f"mood:{moods[0]}", "energy:0..1") == ["a.flac"]
    beet("modify", "-y", "mood=mine", "title:flac")
    beet("livemer")
    assert beet("ls", "-f", "$mood", "valence:0..1") == ["mine", moods[1]]
    beet("livemer", "--force")
    assert beet("ls", "-f", "$mood") == moods
