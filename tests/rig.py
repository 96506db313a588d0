"""A real sound server and a real livemer process, for the tests and the benchmark."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
import wave
from contextlib import suppress
from pathlib import Path

import numpy as np
from websockets.sync.client import connect

from livemer.estimate import FIELDS
from tests.support import LIVEMER

PATIENCE = 40


def wait_until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def write_wav(path, samples, rate):
    with wave.open(str(path), "wb") as file:
        file.setparams((samples.shape[1], 2, rate, len(samples), "NONE", ""))
        file.writeframes((samples * 32767).astype(np.int16).tobytes())
    return path


class SoundServer:
    """A PulseAudio of its own, whose default input hears what is played into the sink `room`."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="pulse"))  # A socket's path must be short.
        self.environment = os.environ | {
            "HOME": str(self.folder),
            "XDG_RUNTIME_DIR": str(self.folder),
            "PULSE_SERVER": f"unix:{self.folder}/sock",
        }
        self.process = None
        self._players = []

    def start(self):
        (self.folder / "sock").unlink(missing_ok=True)
        self.process = subprocess.Popen(
            [
                *("pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--disable-shm"),
                "--use-pid-file=no",
                *("-L", "module-null-sink sink_name=room rate=48000 norewinds=1"),
                *("-L", f"module-native-protocol-unix socket={self.folder}/sock auth-anonymous=1"),
            ],
            env=self.environment | {"DBUS_SESSION_BUS_ADDRESS": "disabled:"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        wait_until((self.folder / "sock").exists)

    def kill(self):
        for process in filter(None, [*self._players, self.process]):
            process.kill()
            process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)

    def pactl(self, *arguments):
        command = ["pactl", *map(str, arguments)]
        return subprocess.check_output(command, env=self.environment, text=True).strip()

    def play(self, path, *options):
        command = ["paplay", *options, str(path)]
        self._players.append(subprocess.Popen(command, env=self.environment))
        return self._players[-1]


class PipeWire(SoundServer):
    """The same from PipeWire, with its session manager and its PulseAudio service."""

    def start(self):
        self.environment["PULSE_SERVER"] = f"unix:{self.folder}/pulse/native"
        self.environment["DBUS_SESSION_BUS_ADDRESS"] = bus = f"unix:path={self.folder}/bus"
        services = [
            (["dbus-daemon", "--session", f"--address={bus}"], "bus"),
            (["pipewire"], "pipewire-0"),
            (["wireplumber"], "."),
            (["pipewire-pulse"], "pulse/native"),
        ]
        for command, sign in services:
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            self._players.append(subprocess.Popen(command, env=self.environment, **quiet))
            wait_until((self.folder / sign).exists)
        self.pactl("load-module", "module-null-sink", "sink_name=room")
        wait_until(lambda: self.pactl("get-default-sink") == "room")


class Running:
    """A livemer command on a free port, with its rows and its messages collected as they come."""

    def __init__(self, *arguments, env=None, **options):
        self.process = subprocess.Popen(
            [*LIVEMER, *map(str, arguments), "--port", "0"],
            env=env,
            **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE} | options,
            stderr=subprocess.PIPE,
        )
        self.rows, self.messages = [], []
        self._readers = [
            _collect(self.process.stdout or [], json.loads, self.rows),
            _collect(self.process.stderr, bytes.decode, self.messages),
        ]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.finish()

    @property
    def estimates(self):
        """The rows, without what only live output has."""
        return [{k: v for k, v in row.items() if k in ("file", *FIELDS)} for row in self.rows]

    def said(self, pattern):
        return re.search(pattern, "".join(self.messages))

    @property
    def address(self):
        wait_until(lambda: self.said(r"ws://") or self.process.poll() is not None)
        assert self.said(r"ws://"), self.messages
        return self.said(r"ws://\S+")[0]

    def feed(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def finish(self, number=None):
        """The exit status, after the signal `number` or else the end of the input."""
        if number:
            self.process.send_signal(number)
            self.process.wait(PATIENCE)
        if self.process.stdin:
            with suppress(BrokenPipeError):
                self.process.stdin.close()
        status = self.process.wait(PATIENCE)
        for reader in self._readers:
            reader.join(PATIENCE)
        return status

    def freeze(self, seconds):
        self.process.send_signal(signal.SIGSTOP)
        time.sleep(seconds)
        self.process.send_signal(signal.SIGCONT)


def _collect(lines, parse, into):
    def read():
        for line in lines:
            into.append(parse(line))

    thread = threading.Thread(target=read, daemon=True)
    thread.start()
    return thread


def subscribe(address, **options):
    return connect(address, proxy=None, max_queue=None, open_timeout=PATIENCE, **options)


def deaf_client(port):
    """A socket that subscribes, and then never reads."""
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    client.connect(("127.0.0.1", port))
    client.sendall(
        b"GET / HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        b"Sec-WebSocket-Key: " + b"A" * 22 + b"==\r\nSec-WebSocket-Version: 13\r\n\r\n"
    )
    return client


def receive(client, type, **fields):
    """The next message of that type that has those fields."""
    deadline = time.monotonic() + PATIENCE
    while True:
        message = json.loads(client.recv(deadline - time.monotonic()))
        if message["type"] == type and fields.items() <= message.items():
            return message


class Terminal:
    """A livemer command in a pseudo-terminal of a given size."""

    def __init__(self, *arguments, env=None, size=(80, 24), stdin=None):
        import fcntl
        import pty
        import termios

        self._master, slave = pty.openpty()
        termios.tcsetwinsize(slave, size[::-1])
        look = {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.process = subprocess.Popen(
            [*LIVEMER, *map(str, arguments)],
            env=(env or os.environ) | look | {"COLUMNS": str(size[0]), "LINES": str(size[1])},
            stdin=slave if stdin is None else stdin,
            stdout=slave,
            stderr=slave,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0),
        )
        os.close(slave)
        self._output = b""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.finish()
        os.close(self._master)

    def _read(self):
        with suppress(OSError):
            while data := os.read(self._master, 1 << 16):
                self._output = self._output[-(1 << 20) :] + data

    @property
    def raw(self):
        return self._output.decode(errors="replace")

    @property
    def text(self):
        """All that was lately written, without the escape sequences."""
        return re.sub(r"\x1b\[[0-9;?<>=$]*[a-zA-Z]", "", self.raw)

    @property
    def address(self):
        return wait_until(lambda: re.search(r"(ws://\S+)\s", self.text))[1]

    def press(self, keys):
        os.write(self._master, keys.encode())

    def finish(self):
        status = self.process.wait(PATIENCE)
        self._reader.join(PATIENCE)
        return status
