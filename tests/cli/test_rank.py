import csv
import io
import json
import os
import resource
import signal
import subprocess
import time
from importlib.util import find_spec

import psutil
import pytest

from livemer import LivemerError
from livemer.estimate import SONG_FIELDS
from livemer.files import written_whole
from livemer.outputs.tables import RowWriter
from tests.sounds import tune, write_audio
from tests.support import LIVEMER, require, run_livemer


def test_rank_names_a_bad_file_and_goes_on(tmp_path):
    write_audio(tmp_path / "a calm.wav", tune(beat=1.0, drums=0.0))
    (tmp_path / "b.mp3").write_text("not a song")
    write_audio(tmp_path / "c fierce.flac", tune(beat=0.125, drums=2.0), codec="flac")
    result = run_livemer("rank", tmp_path, "--format", "jsonl")
    calm, fierce = map(json.loads, result.stdout.splitlines())
    assert list(calm) == ["file", *SONG_FIELDS] and calm["file"].endswith("a calm.wav")
    assert calm["arousal"] < fierce["arousal"] and calm["arousal_rank"] < fierce["arousal_rank"]
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and "b.mp3" in result.stderr


@pytest.fixture
def large_folder(tmp_path):
    """Enough files for workers to start."""
    first = write_audio(tmp_path / "00.wav", tune(2))
    for number in range(1, 60):
        (tmp_path / f"{number:02}.wav").write_bytes(first.read_bytes())
    return tmp_path


@pytest.mark.parametrize("delay", [0.0, 0.15])
def test_ctrl_c_while_workers_start_is_quiet(large_folder, delay):
    with psutil.Popen(
        [*LIVEMER, "rank", large_folder],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and len(process.children()) < 3:
            time.sleep(0.01)
        time.sleep(delay)
        os.killpg(process.pid, signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=60)[1]


def test_a_disk_that_fills_during_a_folder_gets_one_line(large_folder):
    result = run_livemer(
        *("file", large_folder, "--rate", 10, "-o", large_folder / "all.csv"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)),
    )
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and "all.csv" in result.stderr
    assert {path.suffix for path in large_folder.iterdir()} == {".wav"}


def test_a_large_folder_gives_the_same_rows_in_order(large_folder):
    first = large_folder / "00.wav"
    rows = list(csv.DictReader(io.StringIO(run_livemer("rank", large_folder).stdout)))
    assert [row["file"] for row in rows] == sorted(map(str, large_folder.iterdir()))
    (alone,) = csv.DictReader(io.StringIO(run_livemer("rank", first).stdout))
    assert {row["arousal"] for row in rows} == {alone["arousal"]} != {""}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rank", "."], "no audio files"),
        (["rank", "a.wav", "--model", "missing"], "missing"),
        (["rank"], "required"),
        (["train", ".", "-o", "m", "--kernel", "SE+"], "kernel"),
        (["train", ".", "-o", "m", "--features", "lyrics"], "lyrics"),
        (["train", ".", "-o", "m", "--seed", "-1"], "seed"),
        (["dance"], "dance"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, arguments, cause):
    require(find_spec("torch") or arguments[0] != "train", "PyTorch")
    result = run_livemer(*arguments, cwd=tmp_path)
    assert result.returncode and result.stderr.count("\n") == 1 and cause in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_closed_or_full_output_gives_no_traceback(tmp_path):
    command = [*LIVEMER, "rank", write_audio(tmp_path / "a.wav", tune(2))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    with open("/dev/full", "w") as full:
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and "space" in result.stderr


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "kept.csv").write_text("earlier")
    with pytest.raises(LivemerError, match="No space"), written_whole(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "earlier"


@pytest.mark.parametrize(
    ("format", "written"),
    [
        ("csv", "file,x\n'=A1\\x1b[2J\\n曲\u3000,-0.5\n"),
        ("table", "file                  x\n=A1\\x1b[2J\\n曲\u3000  -0.50\n"),
        ("jsonl", '{"file": "=A1\\u001b[2J\\n\\u66f2\\u3000", "x": -0.5}\n'),
    ],
)
def test_a_name_stays_text(format, written):
    writer = RowWriter(stream := io.StringIO(), format, ["file", "x"])
    writer.write({"file": "=A1\x1b[2J\n曲\u3000", "x": -0.5})
    writer.close()
    assert stream.getvalue() == written
