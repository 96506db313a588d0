import csv
import io
import json
import math
import os
import shutil
import subprocess
from itertools import pairwise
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
        (["playlist"], 1, "give a mood"),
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


@pytest.fixture
def crate(empty, tmp_path):
    """Eight songs by two artists, in two folders."""
    for number in range(8):
        artist, genre = ("Bjørk", "Art Pop") if number < 4 else ("Łódź Trio", "Jazz")
        path = tmp_path / "music" / "ab"[number % 2] / f"{number}.flac"
        write_song(path, music(number, 5), title=f"Don’t {number}", artist=artist, genre=genre)
    empty.run("scan", tmp_path / "music")
    return tmp_path / "music"


def numbers_of(rows):
    return [int(row["file"][-6]) for row in rows]


def test_export_gives_finds_rows_for_every_song(library):
    every = library.everything()
    assert library.rows("export") == [pytest.approx(every[x], abs=1.1e-4) for x in sorted(every)]
    headings = (
        library.run(*x).out.splitlines()[0]
        for x in (["export"], ["find", "--valence", 0, "--tags"])
    )
    assert len(set(headings)) == 1


@pytest.mark.parametrize(
    ("only", "expected"),
    [
        (["--artist", "bjork"], [0, 1, 2, 3]),
        (["--artist", "jazz"], []),
        (["--genre", "JAZZ", "--folder", "b"], [5, 7]),
        (["--genre", "pop", "--genre", "jazz", "--words", "don't lodz"], [4, 5, 6, 7]),
        (["--words", "%"], []),
    ],
)
def test_filters_narrow_every_listing(empty, crate, monkeypatch, only, expected):
    monkeypatch.chdir(crate)
    for command in (["export"], ["find", "--mood", "sad"], ["find"]):
        assert sorted(numbers_of(empty.rows(*command, *only))) == expected
    if expected:
        assert sorted(numbers_of(empty.rows("playlist", "sad", "happy", *only))) == expected
    else:
        assert "no song" in empty.refusal("playlist", "sad", *only)


def test_a_playlist_stays_at_a_mood_or_starts_from_a_song(empty, crate):
    near = empty.rows("find", "--mood", "calm", "--limit", 5)
    assert set(files(empty.rows("playlist", "calm", "--songs", 3))) <= set(files(near))
    for more in ([], ["happy"], ["happy", "--artist", "bjork"], ["--minutes", 1]):
        for first in (4, 7):
            found = numbers_of(empty.rows("playlist", *more, "--start", f"trio dont {first}.flac"))
            assert found[0] == first and len(set(found)) == len(found) > 4


def test_artists_take_turns(empty, crate):
    rows = empty.rows("playlist", "sad", "happy", "--vary-artists", "--tags")
    assert len(rows) == 8 and all(a["artist"] != b["artist"] for a, b in pairwise(rows))


def test_relative_paths_hold_from_the_playlists_folder(empty, crate):
    empty.run("playlist", "sad", "--relative", "-o", saved := crate / "a" / "set.m3u8")
    lines = saved.read_text(encoding="utf-8").splitlines()[2::2]
    assert {"0.flac", "../b/1.flac"} <= set(lines)


def test_a_crate_is_ordered_along_the_path_and_what_is_missing_is_counted(empty, crate):
    lines = [
        *("#EXTM3U", "#EXTINF:5,x", "a\\0.flac", "a/6.flac", str(crate / "b/3.flac"), ""),
        *((crate / "b/5.flac").as_uri(), "a/6.flac", "gone.flac", "http://radio.example/x"),
    ]
    (path := crate / "crate.m3u8").write_text("\r\n".join(lines), encoding="utf-8-sig")
    rising, falling = (
        empty.run("playlist", *points, "--from", path, "--format", "jsonl")
        for points in (("sleepy", "intense"), ("intense", "sleepy"))
    )
    up, down = ([*map(json.loads, x.out.splitlines())] for x in (rising, falling))
    assert sorted(numbers_of(up)) == sorted(numbers_of(down)) == [0, 3, 5, 6]
    assert up[0]["arousal"] < up[-1]["arousal"] and down[0]["arousal"] > down[-1]["arousal"]
    assert rising.err.splitlines() == [f"livemer: missing files left out of {path}: 2"]
    assert "also an input" in empty.refusal("playlist", "sad", "--from", path, "-o", path)
    path.write_text("a/0.flac", encoding="utf-16")
    assert "not text in UTF-8" in empty.refusal("playlist", "sad", "--from", path)


def test_files_that_went_since_the_scan_are_left_out_and_counted(empty, crate):
    shutil.rmtree(crate / "b")
    output = empty.run("playlist", "sad", "happy", "--songs", 4, "--format", "m3u8")
    assert "left out: 4" in output.err and output.out.count("/a/") == 4


@pytest.mark.parametrize(
    "address", ["//nas/music/1.flac", "file://nas/1.flac", "file:////nas/1.flac", "file://[/1.flac"]
)
def test_a_crates_song_on_another_computer_is_only_missing(empty, crate, address):
    (path := crate / "crate.m3u8").write_text(f"{address}\na/%30.flac")
    output = empty.run("playlist", "sad", "--from", path, "--format", "jsonl")
    assert numbers_of(map(json.loads, output.out.splitlines())) == [0]
    assert output.err.splitlines() == [f"livemer: missing files left out of {path}: 1"]
