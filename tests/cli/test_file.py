"""`livemer file`, and its exports."""

import csv
import json
import os
import resource
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread

from livemer import track
from livemer.cli import main
from livemer.demo.sound import DemoSound
from livemer.estimate import FIELDS, MOODS
from tests.rig import Terminal, write_wav
from tests.support import LIVEMER, run_livemer

RATE = DemoSound.sample_rate


@pytest.fixture
def file(capsys, tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder: its status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main(["file", *map(str, arguments)])
        output, messages = capsys.readouterr()
        return status, output.splitlines(), messages.splitlines()

    return run


@pytest.fixture(scope="module")
def gapped(music, tmp_path_factory):
    """Ten seconds of music, six of silence, and eight of music."""
    samples = np.vstack([music[: 10 * RATE], np.zeros((6 * RATE, 2)), music[-8 * RATE :]])
    return write_wav(tmp_path_factory.mktemp("gapped") / "$\\x$ <&> 曲.wav", samples, RATE)


def test_rows_are_the_trackers_in_both_formats(file, song):
    expected = [{"file": str(song)} | e.as_row() for e in track(song, rate=2, start=5, duration=9)]
    part = (song, "--rate", 2, "--start", "0:05", "--duration", 9)
    assert list(map(json.loads, file(*part, "--format", "jsonl")[1])) == expected
    rows = list(csv.DictReader(file(*part)[1]))
    assert list(rows[0]) == ["file", *FIELDS]
    assert [float(row["time"]) for row in rows] == [half / 2 for half in range(12, 29)]
    assert rows[-1]["arousal"] == str(expected[-1]["arousal"])


def test_bad_files_in_a_folder_are_named_and_the_rest_go_on(file, music, tmp_path):
    names = ["-a.wav", '=b\n\x1b[2J,".wav', os.fsdecode(b"caf\xe9.wav")]
    for name in names:
        write_wav(tmp_path / name, music[: 2 * RATE], RATE)
    (tmp_path / "bad.mp3").write_text("not audio")
    write_wav(tmp_path / "brief.wav", music[:999], RATE)
    status, output, messages = file(".", "missing.wav", "--format", "jsonl")
    assert status == 1
    assert [json.loads(line)["file"] for line in output[::2]] == names
    assert [line.split(": ")[1] for line in messages] == ["bad.mp3", "brief.wav", "missing.wav"]
    assert file(".", "-o", "all.csv")[0] == 1
    lines = (tmp_path / "all.csv").read_text().splitlines()
    assert len(lines) == 7
    assert not any(row["file"][0] in "=-" or "\x1b" in row["file"] for row in csv.DictReader(lines))


def test_workers_give_what_one_process_gives(song, tmp_path):
    for index in range(4):
        shutil.copy(song, tmp_path / f"{index}.wav")
    rows = list(csv.DictReader(run_livemer("file", ".", cwd=tmp_path).stdout.splitlines()))
    expected = [estimate.as_row()["arousal"] or 0 for estimate in track(song)]
    assert [row["file"] for row in rows] == [f"{i}.wav" for i in range(4) for _ in expected]
    assert [float(row["arousal"] or 0) for row in rows] == pytest.approx(expected * 4, abs=2e-4)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_jams_is_valid_and_has_valence_first(file, gapped):
    import jams

    assert file(gapped, "--start", 2, "-o", "out.jams")[0] == 0
    document = jams.load("out.jams", validate=True, strict=True)
    (annotation,) = document.search(namespace="mood_thayer")
    expected = [estimate.as_row() for estimate in track(gapped, start=2) if estimate.mood]
    assert [(o.time, o.duration, o.value) for o in annotation.data] == [
        (row["time"] - 1, 1, [row["valence"], row["arousal"]]) for row in expected
    ]
    assert (document.file_metadata.duration, annotation.time) == (24, 2)


def test_audacity_labels_cover_the_file(file, gapped, tmp_path):
    file(gapped, "-o", "out.txt")
    lines = (tmp_path / "out.txt").read_text().splitlines()
    starts, ends, labels = zip(*(line.split("\t") for line in lines), strict=True)
    assert (float(starts[0]), starts[1:], float(ends[-1])) == (0, ends[:-1], 24)
    assert float(starts[labels.index("silence")]) == pytest.approx(10, abs=1)
    assert set(labels) & {*MOODS, "neutral"}


def test_sonic_visualiser_gets_a_layer_for_each_axis(file, gapped):
    file(gapped, "-o", "out.svl")
    root = ElementTree.parse("out.svl").getroot()
    expected = [estimate.as_row() for estimate in track(gapped) if estimate.mood]
    assert [layer.get("name") for layer in root.iter("layer")] == ["arousal", "valence"]
    for layer in root.iter("layer"):
        model = root.find(f"data/model[@id='{layer.get('model')}']")
        points = root.find(f"data/dataset[@id='{model.get('dataset')}']")
        rate = int(model.get("sampleRate"))
        assert [(int(p.get("frame")) / rate, float(p.get("value"))) for p in points] == [
            (row["time"], row[layer.get("name")]) for row in expected
        ]


def test_figures(file, gapped, tmp_path):
    assert file(gapped, "-o", "out.PNG") == (0, [], [])
    pixels = imread(tmp_path / "out.PNG")
    assert (np.ptp(pixels[:, pixels.shape[1] // 2 :, :3], axis=2) > 0.05).mean() > 0.02
    assert file(gapped, "--start", 12, "--duration", 1, "-o", "silent.svg") == (0, [], [])
    assert ElementTree.parse("silent.svg").getroot().tag.endswith("svg")


def test_one_export_for_each_input(file, song, gapped, tmp_path):
    assert "{name}.jams" in file(song, gapped, "-o", "out.jams")[2][0]
    shutil.copy(song, "song.flac")
    assert "2 inputs" in file(song, "song.flac", "-o", "{name}.csv")[2][0]
    assert file(song, gapped, "-o", "{name}.csv")[0] == 0
    lengths = {path.stem: len(path.read_text().splitlines()) for path in tmp_path.glob("*.csv")}
    assert lengths == {song.stem: 31, gapped.stem: 25}


@pytest.mark.parametrize(
    ("mistake", "remedy"),
    [
        ("SONG -o out.xyz", ".jams"),
        ("SONG -o out.png --format csv", ".csv"),
        ("SONG -o absent/out.csv", "cannot write"),
        ("SONG --start 99 -o old.csv --overwrite", "99"),
        ("SONG --duration 0.5", "1 second"),
        ("SONG --osc 127.0.0.1:7000", "--play"),
        ("SONG SONG --model old.csv", "old.csv"),
        ("old.csv -o link.csv", "also an input"),
        ("missing.wav -o old.csv --overwrite", "missing.wav"),
        (".", "no audio"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(file, song, tmp_path, mistake, remedy):
    (tmp_path / "old.csv").write_text("old")
    (tmp_path / "link.csv").symlink_to("old.csv")
    status, output, (message,) = file(*(song if w == "SONG" else w for w in mistake.split()))
    assert (status, output) == (1, [])
    assert remedy in message
    assert sorted(os.listdir()) == ["link.csv", "old.csv"]
    assert (tmp_path / "old.csv").read_text() == "old"


@pytest.mark.parametrize("name", ["out.csv", "out.svl"])
def test_a_full_disk_leaves_the_old_file(song, tmp_path, name):
    (tmp_path / name).write_text("old")
    result = run_livemer(
        *("file", song, "-o", tmp_path / name, "--overwrite"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
    )
    (message,) = result.stderr.splitlines()
    assert "cannot write" in message
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_closed_pipe_ends_it_quietly(song):
    command = [*LIVEMER, "file", "--rate", "10", *[song] * 3]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_terminal_gets_a_chart_and_a_summary(gapped):
    with Terminal("file", gapped) as terminal:
        assert terminal.finish() == 0
    for words in (gapped.name, "gloomy", "valence", "0:24 long, on average", "silence 2"):
        assert words in terminal.text.replace("\r\n", "")
    assert max(map(len, terminal.text.splitlines())) <= 80


def test_the_piped_path_imports_nothing_that_it_does_not_need(song):
    script = "import sys, livemer.cli as c; c.main(sys.argv[1:]); print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script, "file", song], text=True)
    loaded = set(output.splitlines()[-1].split())
    assert "av" in loaded
    assert not loaded & {"asyncio", "joblib", "matplotlib", "rich", "scipy", "sounddevice", "torch"}
