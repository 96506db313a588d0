import json
import re
import shutil
import socket
import sqlite3
import struct
from contextlib import closing, contextmanager
from urllib.request import ProxyHandler, build_opener

import pytest
from tinytag import TinyTag
from websockets.sync.client import connect

from livemer import track
from tests.library.songs import music, write_song
from tests.support import ROOT

NAMES = ["[live] a.flac", "b.flac", "c.flac", "歌.flac"]


@pytest.fixture(scope="module")
def home(tmp_path_factory, windows):
    """A folder with `Music` in it, and its library."""
    folder = tmp_path_factory.mktemp("home")
    for number, name in enumerate(NAMES):
        write_song(folder / "Music" / name, music(3 * number, seconds=4), title=f"Été {number}")
    assert "4 analysed" in windows.run("scan", "Music", "--library", "l.db", cwd=folder)[1]
    return folder


def rows(lines):
    return list(map(json.loads, lines))


@contextmanager
def running(windows, *arguments, **options):
    with windows.start(*arguments, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def test_file_expands_a_pattern_writes_utf_8_and_agrees_with_linux(windows, home):
    lines, errors = windows.run("file", "Music\\*.flac", cwd=home)
    assert [line.split(",")[0] for line in lines[1::4]] == [f"Music\\{name}" for name in NAMES]
    expected = [estimate.arousal for estimate in track(home / "Music" / NAMES[-1])]
    assert [float(line.split(",")[3]) for line in lines[-4:]] == pytest.approx(expected, abs=0.002)
    assert errors == ""


def test_rank_finds_home_and_uses_every_core(windows, home):
    [profile] = (
        x
        for x in (windows.python.parents[1] / "prefix/drive_c/users").iterdir()
        if x.name != "Public"
    )
    (folder := profile / "Many").mkdir(exist_ok=True)
    for number in range(52):
        shutil.copy(home / "Music/b.flac", folder / f"{number}.flac")
    found = rows(windows.run("rank", "~\\Many", "--format", "jsonl")[0])
    assert len(found) == 52 and len({row["arousal"] for row in found}) == 1


def test_the_docs_quoting_works_in_cmd(windows, home):
    [quoted] = set(re.findall(r"-o (\S*\{name\}\.jams\S*)", (ROOT / "docs/files.md").read_text()))
    (home / "run.bat").write_text(f"python -P -m livemer file Music\\b.flac -o {quoted}\r\n")
    assert windows.call(windows.wine, "cmd", "/c", "run.bat", cwd=home).returncode == 0
    assert json.loads((home / "b.jams").read_text())["file_metadata"]["title"] == "Été 1"


def test_nothing_is_replaced_unasked_in_any_spelling(windows, home):
    windows.run("file", "Music\\b.flac", "-o", "plot.png", cwd=home)
    assert (
        "--overwrite"
        in windows.run("file", "Music\\b.flac", "-o", "PLOT.png", cwd=home, status=1)[1]
    )
    windows.run("file", "Music\\b.flac", "-o", "PLOT.png", "--overwrite", cwd=home)
    refusal = windows.run(
        "file", "Music\\b.flac", "-o", "music\\B.FLAC", "--overwrite", cwd=home, status=1
    )
    assert "also an input" in refusal[1] and not list(home.glob(".livemer*"))


def test_a_closed_pipe_ends_it_quietly(windows, home):
    with windows.start("file", "Music", "--rate", 10, cwd=home) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait(60)) == (b"", 0)


def test_demo(windows, home):
    assert sum(",music," in line for line in windows.run("demo")[0]) > 60
    windows.run("demo", "--save", "demo.wav", cwd=home)
    assert (home / "demo.wav").stat().st_size > 1e6


def test_a_folder_in_another_case_is_not_indexed_twice(windows, home):
    assert (
        "0 analysed, 4 unchanged" in windows.run("scan", "music", "--library", "l.db", cwd=home)[1]
    )
    # As on macOS, where the system's own call keeps the spelling that was typed.
    code = "from livemer.audio.search import *; print(as_listed(Path('MUSIC').absolute()).name)"
    assert (
        windows.call(windows.wine, windows.python, "-c", code, cwd=home).stdout.strip() == b"Music"
    )


def test_find_playlist_annotate_and_adapt(windows, home):
    def run(*arguments):
        return windows.run(*arguments, "--library", "l.db", cwd=home)[0]

    found = rows(run("find", "--like", "été 1", "--tags", "--format", "jsonl"))
    assert {row["title"] for row in found} == {"Été 0", "Été 2", "Été 3"}
    run("playlist", "calm", "excited", "--songs", 4, "-o", "set.m3u8")
    assert "\\Music\\歌.flac" in (home / "set.m3u8").read_text(encoding="utf-8")
    with closing(sqlite3.connect(home / "l.db")) as database, database:
        query = (
            "INSERT INTO judgements (a, b, axis, winner, rater) VALUES (?, ?, 'arousal', 'a', '')"
        )
        database.executemany(query, [(1, 2), (2, 3), (3, 4)])
    run("annotate", "--export", "pairs.csv")
    assert len((home / "pairs.csv").read_bytes().splitlines()) == 4
    assert rows(run("adapt", "-o", "mine.npz", "--format", "jsonl"))[0]["judgements"] == 3


@pytest.mark.parametrize("command", ["browse", "annotate"])
def test_a_page_is_served(windows, home, command):
    with running(windows, command, "--no-open", "--library", "l.db", cwd=home) as process:
        link = process.stdout.readline().decode().strip()
        assert b"<title>" in build_opener(ProxyHandler({})).open(link, timeout=30).read()


def test_a_pipe_is_followed(windows, home):
    data = (home / "Music/b.flac").read_bytes()
    found = rows(windows.run("listen", "-", "--rate", 1, "--port", 0, input=data)[0])
    assert [row["state"] for row in found] == ["music"] * 4


def test_the_server_outlives_clients_that_reset_and_a_crowd(windows):
    with running(windows, "listen", "-", "--port", 0) as process:
        address = re.search(r"ws://\S+", process.stderr.readline().decode())[0]
        port = int(re.search(r":(\d+)/", address)[1])
        crowd = [socket.create_connection(("127.0.0.1", port)) for _ in range(600)]
        for _ in range(50):
            with socket.create_connection(("127.0.0.1", port)) as client:
                client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        crowd[-1].settimeout(30)
        assert crowd[-1].recv(1) == b""
        for client in crowd:
            client.close()
        with connect(address, proxy=None) as client:
            assert json.loads(client.recv(30))["type"] == "hello"
        assert "in use" in windows.run("listen", "-", "--port", port, status=1)[1]


def test_each_input_is_listed_once_and_can_be_heard(windows, song):
    listed = rows(windows.run("devices", "--format", "jsonl")[0])
    names = [row["name"] for row in listed]
    assert len(set(names)) == len(names) and not any("Mapper" in name for name in names)
    assert "system audio" in {row["note"] for row in listed}
    [default] = (row["name"] for row in listed if row["note"] == "default")
    player = windows.sound_server.play(song)
    heard = rows(windows.run("listen", "--device", default, "--duration", 4, "--port", 0)[0])
    player.kill()
    assert heard[-1]["state"] == "music"


def test_system_takes_the_default_outputs_loopback_and_never_a_microphone(windows):
    """Wine 8 has no loopback to open, so there the command ends with one line that names it."""
    result = windows.call(*windows.livemer, "listen", "--system", "--duration", 1, "--port", 0)
    assert b"(what it plays)" in result.stderr and b"Traceback" not in result.stderr


def test_export_tag_and_cues(windows, home):
    library = ("--library", "l.db", "--format", "jsonl")
    assert len(rows(windows.run("export", "--artist", "", *library, cwd=home)[0])) == 4
    copy = shutil.copy(home / "Music/歌.flac", home / "copy 歌.flac")
    [row] = rows(windows.run("tag", copy.name, "--write", *library, cwd=home)[0])
    assert TinyTag.get(copy).other["mood"] == [row["mood"]]
    assert ",start," in windows.run("file", "Music\\b.flac", "--cues", cwd=home)[0][1]


def test_a_file_is_played(windows, home):
    with socket.socket(type=socket.SOCK_DGRAM) as desk:
        desk.bind(("127.0.0.1", 0))
        desk.settimeout(30)
        options = ("--port", 0, "--format", "jsonl", "--sacn", f"127.0.0.1:{desk.getsockname()[1]}")
        heard = rows(windows.run("file", "--play", "Music\\b.flac", *options, cwd=home)[0])
        assert b"ASC-E1.17" in desk.recv(999)
    assert heard[-1]["time"] == pytest.approx(4, abs=0.2)


def test_training_asks_for_its_extra(windows):
    assert "[train]" in windows.run("train", ".", "-o", "m.npz", status=1)[1]
