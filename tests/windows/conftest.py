"""The built wheel on a real Windows CPython, under Wine. `make test-windows` sets it up."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.rig import SoundServer
from tests.support import ROOT, require

FOLDER = Path(os.environ.get("WINDOWS_FOLDER", ROOT / "build" / "windows"))


class Windows:
    def __init__(self, sound_server):
        self.sound_server, self.python = sound_server, FOLDER / "python" / "python.exe"
        folders = (self.python.parent, self.python.parent / "Library" / "bin")
        self.environment = sound_server.environment | {
            "WINEPREFIX": str(FOLDER / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=;ucrtbase=n,b",
            "WINEPATH": ";".join(f"Z:{folder}".replace("/", "\\") for folder in folders),
            "LANG": "C.UTF-8",
            "PYTHONUTF8": "1",  # The default from 3.15 on; this CPython may be the one before.
        }
        self.environment.pop("PYTHONPATH", None)
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)  # Compiling under Wine is slow.
        # Debian's `wine` is a script that complains about 32-bit support on standard error.
        self.wine = shutil.which("wine64", path="/usr/lib/wine") or "wine"
        self.livemer = [self.wine, str(self.python), "-P", "-m", "livemer"]

    def call(self, *command, **options):
        options = {"input": b"", "capture_output": True, "timeout": 120} | options
        return subprocess.run(list(map(str, command)), env=self.environment, **options)

    def run(self, *arguments, status=0, **options):
        result = self.call(*self.livemer, *arguments, **options)
        errors = result.stderr.decode()
        assert result.returncode == status and "Traceback" not in errors, errors
        return result.stdout.decode().splitlines(), errors

    def start(self, *arguments, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        command = [*self.livemer, *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, **pipes, **options)


@pytest.fixture(scope="session")
def windows():
    require(shutil.which("wine") and (FOLDER / "python").is_dir(), "`make test-windows`, and Wine")
    require(shutil.which("pulseaudio"), "pulseaudio")
    with SoundServer() as server:
        server.start()
        machine = Windows(server)
        quiet = {
            "capture_output": False,
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.DEVNULL,
        }
        (FOLDER / "prefix").mkdir(exist_ok=True)
        # Kept running, Wine's services start once, and hold none of a test's pipes open.
        machine.call("wineserver", "--persistent", **quiet)
        try:
            machine.call(machine.wine, "wineboot", "--init", check=True, timeout=300, **quiet)
            machine.call(machine.wine, "winecfg", "-v", "win10", check=True, **quiet)
            yield machine
        finally:
            machine.call("wineserver", "--kill", **quiet)
