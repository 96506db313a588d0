"""Small collections to scan, cut from the demo piece."""

import json
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from functools import cache

import numpy as np

from livemer.cli import main
from livemer.demo.sound import DemoSound
from tests.sounds import write_audio
from tests.support import LIVEMER

RATE = DemoSound.sample_rate
HOSTILE_TITLE = '=HYPERLINK("x"), <img src=x onerror=alert(1)> [red]\x1b[2J\n/etc/passwd'


@cache
def _piece():
    return np.vstack(list(DemoSound().blocks())).astype(np.float32)


def music(number, seconds=10, of=12):
    """The `number`th of `of` different stretches of the piece."""
    start = number * (len(_piece()) - seconds * RATE) // of
    return _piece()[start : start + seconds * RATE]


def write_song(path, samples, codec="flac", **tags):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_audio(path, samples, RATE, codec, tags=tags)


class Library:
    """Runs commands on one library, in this process."""

    def __init__(self, path, capsys):
        self.path, self._capsys = path, capsys

    def run(self, *arguments, status=0):
        self._capsys.readouterr()
        try:
            code = main([*map(str, arguments), "--library", str(self.path)])
        except SystemExit as stop:
            code = stop.code
        output = self._capsys.readouterr()
        assert code == status, output.err
        return output

    def refusal(self, *arguments, status=1):
        output = self.run(*arguments, status=status)
        assert output.out == ""
        [line] = output.err.splitlines()
        return line

    def rows(self, *arguments):
        output = self.run(*arguments, "--format", "jsonl")
        return [json.loads(line) for line in output.out.splitlines()]

    def everything(self, *arguments):
        rows = self.rows("find", "--mood", "neutral", "--limit", 999, "--tags", *arguments)
        return {row["file"]: row for row in rows}

    def sql(self, query, *parameters):
        with closing(sqlite3.connect(self.path)) as database, database:
            return database.execute(query, parameters).fetchall()

    @contextmanager
    def serving(self, *arguments):
        """The real command in a process of its own, which yields its link and must end cleanly."""
        command = [*LIVEMER, *map(str, arguments), "--no-open", "--library", self.path]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as process:
            try:
                yield process.stdout.readline().strip()
            finally:
                process.send_signal(signal.SIGINT)
                try:
                    errors = process.communicate(timeout=30)[1]
                finally:
                    process.kill()
        assert (process.returncode, "Traceback" in errors) == (0, False), errors
