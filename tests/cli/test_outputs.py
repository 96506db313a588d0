"""What every command owes to the user's files, terminal and processes."""

import os
import shutil
import signal
import subprocess
from importlib.util import find_spec

import psutil
import pytest

from livemer.cli import main
from tests.rig import Terminal, wait_until
from tests.sounds import tune, write_audio
from tests.support import LIVEMER, require, run_livemer

LIBRARY = "--library library.db"
WRITERS = {
    "file 0.wav -o OUT": ".csv",
    "file 0.wav 1.wav -o OUT": ".jsonl",
    "file 0.wav --format csv -o OUT": ".txt",
    "file 0.wav --rate 2 -o OUT": ".png",
    "listen - -o OUT": ".csv",
    "demo --save OUT": ".wav",
    f"playlist sad happy {LIBRARY} -o OUT": ".m3u8",
    f"annotate {LIBRARY} --export OUT": ".csv",
    f"adapt {LIBRARY} -o OUT": ".npz",
    "adapt ratings.csv -o OUT": ".npz",
    "evaluate ratings.csv --predictions OUT": ".csv",
    "train ratings.csv -o OUT": ".npz",
    "evaluate ratings.csv --json OUT": ".json",
}


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    for number in range(2):
        write_audio(folder / f"{number}.wav", tune(3, seed=number))
    (folder / "ratings.csv").write_text("file,arousal,valence\n0.wav,-.5,.1\n1.wav,.5,-.2\n")
    assert main(["scan", str(folder), "--library", str(folder / "library.db")]) == 0
    return folder


@pytest.fixture
def home(template, tmp_path, monkeypatch, capsys):
    """Runs a command that must be refused at once, and gives its one line."""
    monkeypatch.chdir(shutil.copytree(template, tmp_path / "home"))

    def contents():
        return {name: (tmp_path / "home" / name).read_bytes() for name in os.listdir()}

    def refusal(command):
        before, _ = contents(), capsys.readouterr()
        assert main(command.split()) == 1
        assert contents() == before
        *reports, line = capsys.readouterr().err.splitlines()
        assert all("clips" in report for report in reports)
        return line

    return refusal


@pytest.mark.parametrize(("command", "suffix"), WRITERS.items())
def test_an_existing_file_needs_overwrite_and_a_library_is_never_replaced(home, command, suffix):
    require(find_spec("torch") or not command.startswith("train"), "PyTorch")
    shutil.copy("ratings.csv", f"old{suffix}")
    assert "--overwrite" in home(command.replace("OUT", f"old{suffix}"))
    shutil.copy("library.db", f"other{suffix}")
    assert "is a livemer library" in home(command.replace("OUT", f"other{suffix} --overwrite"))


@pytest.mark.parametrize(
    "command",
    [
        "train ratings.csv -o 0.wav",
        "train ratings.csv -o ratings.csv",
        "evaluate ratings.csv --json 1.wav",
        "file 0.wav -o hard-link.csv",
        "file 0.wav --model ratings.csv -o ratings.csv",
    ],
)
def test_an_input_is_never_replaced(home, command):
    require(find_spec("torch") or not command.startswith("train"), "PyTorch")
    os.link("0.wav", "hard-link.csv")
    assert "also an input" in home(f"{command} --overwrite")


def test_lyrics_beside_the_last_song_stop_the_work_before_it_starts(home):
    shutil.copy("ratings.csv", "1.txt")
    assert "1.txt exists" in home("file 0.wav 1.wav -o {name}.txt")
    assert main(["file", "0.wav", "1.wav", "-o", "{name}.txt", "--overwrite"]) == 0
    assert os.path.getsize("0.txt") and os.path.getsize("1.txt") != os.path.getsize("ratings.csv")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_leaves_no_worker_and_no_draft(tmp_path, number):
    first = write_audio(tmp_path / "0.wav", tune(12))
    for copy in range(1, 400):
        os.link(first, tmp_path / f"{copy}.wav")
    with psutil.Popen(
        [*LIVEMER, "file", ".", "--rate", "10", "-o", "all.csv"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        wait_until(lambda: list(tmp_path.glob(".livemer-*")))
        workers = process.children(recursive=True)
        process.send_signal(number)
        errors = process.communicate(timeout=60)[1]

    def is_running(worker):
        try:
            return worker.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    assert workers and wait_until(lambda: not any(map(is_running, workers)))
    if number != signal.SIGKILL:
        assert (process.returncode, errors) == (128 + number, b"")
        assert {path.suffix for path in tmp_path.iterdir()} == {".wav"}


def test_piped_output_is_utf_8_and_a_terminal_gets_a_substitute(tmp_path):
    path = write_audio(tmp_path / "歌é.wav", tune(2))
    legacy = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "歌é.wav,".encode() in run_livemer("rank", path, env=legacy, text=False).stdout
    for command in ("rank", "file"):
        with Terminal(command, path, env=legacy, size=(200, 40)) as terminal:
            assert terminal.finish() == 0
        assert f"{tmp_path}/?" in terminal.text and "Traceback" not in terminal.text
