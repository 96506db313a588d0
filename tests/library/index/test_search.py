import csv
import io
import math
import os
import shutil
import subprocess
from urllib.parse import unquote_to_bytes

import pytest

from livemer.estimate import SONG_FIELDS
from tests.library.songs import HOSTILE_TITLE, music, write_song
from tests.support import LIVEMER


def distance(row, arousal, valence):
    return math.hypot(row["arousal"] - arousal, row["valence"] - valence)


def files(rows):
    return [row["file"] for row in rows]


def test_find_gives_the_nearest_songs_in_ranks_rows(library):
    rows = library.rows("find", "--arousal", -0.3, "--valence", 0.2, "--limit", 4)
    every = sorted(library.everything().values(), key=lambda row: distance(row, -0.3, 0.2))
    assert files(rows) == files(every[:4])
    assert list(rows[0]) == ["file", *SONG_FIELDS]


def test_a_negative_number_is_not_an_option(library):
    written, plain = (library.rows("find", "--valence", x) for x in ("-1e-01", "-0.1"))
    assert written == plain != []


def test_one_axis_leaves_the_other_free(library):
    every = sorted(library.everything().values(), key=lambda row: -row["valence"])
    assert files(library.rows("find", "--valence", 1, "--limit", 12)) == files(every)


def test_a_mood_is_a_point_in_its_sector(library):
    by_point = library.rows("find", "--arousal", -0.45, "--valence", 0)
    assert library.rows("find", "--mood", "Sleepy") == by_point


def test_spread_positions_follow_the_order_alone(library):
    every = sorted(library.everything().values(), key=lambda row: row["arousal"])
    for place, row in enumerate(every):
        found = library.rows("find", "--spread", "--arousal", place / 5.5 - 1, "--limit", 1)
        assert files(found) == [row["file"]]


def test_like_takes_a_file_a_copy_or_words_and_leaves_the_song_out(library, collection, tmp_path):
    every = library.everything()
    song = every.pop(str(collection / "3.flac"))
    others = sorted(every.values(), key=lambda row: distance(row, song["arousal"], song["valence"]))
    copy = shutil.copy(song["file"], tmp_path)
    for name in (song["file"], copy, "asa STUDY 3.flac"):
        assert files(library.rows("find", "--like", name, "--limit", 3)) == files(others[:3])
    stranger = write_song(tmp_path / "stranger.flac", music(1, of=24))
    assert len(library.rows("find", "--like", stranger, "--spread", "--limit", 99)) == 12


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["find"], 1, "give one of"),
        (["find", "--mood", "sad", "--arousal", 0], 1, "give one of"),
        (["find", "--arousal", "nan", "--valence", 0], 2, "from -1 to 1"),
        (["find", "--mood", "sad", "--limit", 0], 2, "1 or more"),
        (["find", "--like", "study"], 1, "several songs"),
        (["find", "--like", "' OR 1 --"], 1, "neither a file nor"),
        (["playlist", "calm"], 1, "two or more points"),
        (["playlist", "calm", "0,3"], 1, "0,3 is not a point"),
        (["playlist", "calm", "sad", "--songs", 10**9], 2, "from 1 to 1000"),
        (["playlist", "calm", "sad", "-o", "song.mp3"], 1, "must end in .m3u8"),
    ],
)
def test_mistakes_get_one_line(library, arguments, status, cause):
    assert cause in library.refusal(*arguments, status=status)


def test_a_playlist_follows_its_path_and_is_saved_as_m3u8(library, tmp_path):
    saved = tmp_path / "rise.m3u8"
    rows = library.rows("playlist", "-0.8,0", "0.8,0", "--spread", "--songs", 4, "-o", saved)
    assert len(set(files(rows))) == 4
    assert rows[0]["arousal"] + rows[1]["arousal"] < rows[2]["arousal"] + rows[3]["arousal"]
    header, *entries = saved.read_text(encoding="utf-8").splitlines()
    assert (header, entries[1::2]) == ("#EXTM3U", files(rows))
    assert all(line.startswith("#EXTINF:10,") for line in entries[::2])


def test_minutes_set_the_length(library):
    assert len(library.rows("playlist", "calm", "tense", "happy", "--minutes", 1)) == 6


def test_copies_count_as_repeats_and_odd_paths_stay_on_one_line(empty, folder):
    shutil.copy(folder / "8.flac", folder / "copy.flac")
    odd = [folder / "two\nlines.flac", folder / os.fsdecode(b"caf\xe9.flac")]
    for name, path in zip(("0.flac", "4.flac"), odd, strict=True):
        (folder / name).rename(path)
    empty.run("scan", folder)
    output = empty.run("playlist", "sad", "happy", "--format", "m3u8")
    assert "only 3 songs" in output.err
    locations = [line.removeprefix("file://") for line in output.out.splitlines()[2::2]]
    assert set(map(unquote_to_bytes, locations)) == set(map(os.fsencode, [*odd, folder / "8.flac"]))


def test_a_hostile_title_stays_text_in_every_format(library):
    everything = ["playlist", "sad", "happy", "--songs", 12, "--tags"]
    assert HOSTILE_TITLE in [row["title"] for row in library.rows(*everything)]
    for format, lines in (("table", 13), ("csv", 13), ("m3u8", 25)):
        output = library.run(*everything, "--format", format).out
        assert len(output.splitlines()) == lines
        assert "\x1b" not in output and "<img src=x onerror=alert(1)> [red]" in output
    sheet = csv.DictReader(io.StringIO(library.run(*everything, "--format", "csv").out))
    [row] = (row for row in sheet if row["file"].endswith("hostile.flac"))
    assert (row["title"][:2], row["artist"]) == ("'=", "'@everyone")


def test_a_closed_pipe_is_no_error(library):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*LIVEMER, "find", "--mood", "sad", "--library", library.path]
    result = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, timeout=120)
    os.close(writing)
    assert (result.returncode, result.stderr) == (0, b"")
