"""Pipes a day of audio through `livemer listen`, as fast as it goes, while clients come and go.

    python tools/endurance.py [--hours 24] [--rate 10]

The audio is the demo's piece and a pause, over and over. It talks only to 127.0.0.1.
"""

import argparse
import json
import re
import subprocess
import threading
from contextlib import suppress
from itertools import count

import numpy as np
import psutil
from measuring import LIVEMER, MEGABYTE, report
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from livemer.demo.sound import DemoSound

RATE = DemoSound.sample_rate
PAUSE_SECONDS = 3
VALUES = ("arousal", "valence", "arousal_std", "valence_std")


def feed(live: subprocess.Popen, cycle: bytes, cycles: int) -> None:
    with live.stdin:
        for _ in range(cycles):
            live.stdin.write(cycle)


def come_and_go(address: str, over: threading.Event, visits: list[int]) -> None:
    """Every third visitor reads nothing, and every other one leaves without a goodbye."""
    for visit in count():
        with (
            suppress(OSError, WebSocketException),
            connect(address, proxy=None, close_timeout=0.1) as client,
        ):
            visits.append(visit)
            for _ in range(50 * (visit % 3)):
                client.recv(5)
            over.wait(0.3)
            if visit % 2:
                client.socket.close()
        if over.is_set():
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=24)
    parser.add_argument("--rate", type=int, default=10)
    args = parser.parse_args()
    piece = np.vstack(list(DemoSound().blocks()))
    seconds = len(piece) // RATE + 2 * PAUSE_SECONDS
    cycle = np.zeros((seconds * RATE, 2), np.float32)
    cycle[PAUSE_SECONDS * RATE :][: len(piece)] = piece
    cycles = max(3, int(np.ceil(args.hours * 3600 / seconds)))

    options = ["--raw", f"f32le:{RATE}:2", "--rate", str(args.rate), "--port", "0"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    live = psutil.Popen([*LIVEMER, "listen", "-", *options], **pipes)
    threading.Thread(target=feed, args=(live, cycle.tobytes(), cycles)).start()
    address = next(
        found[0] for line in live.stderr if (found := re.search(r"ws://\S+", line.decode()))
    )
    threading.Thread(target=live.stderr.read, daemon=True).start()
    over, visits = threading.Event(), []
    threading.Thread(target=come_and_go, args=(address, over, visits), daemon=True).start()

    first, last, memory, drift = [], [], [], 0.0
    for step, line in enumerate(live.stdout, start=args.rate):
        row, (number, place) = json.loads(line), divmod(step, seconds * args.rate)
        drift = max(drift, abs(row["time"] - step / args.rate))
        if number in (0, cycles - 1) and place >= args.rate:
            (last if number else first).append([row[name] for name in VALUES])
        if place == 0 and number < cycles:
            memory.append(live.memory_info().rss / MEGABYTE)
    over.set()

    first, last = np.array(first, float), np.array(last, float)
    assert live.wait() == 0 and np.array_equal(np.isnan(first), np.isnan(last))
    report("audio, and clients that came and went", f"{row['time'] / 3600:.1f} h, {len(visits)}")
    marks = ", ".join(f"{memory[round(share * (len(memory) - 1))]:.0f}" for share in (0.05, 0.5, 1))
    report("memory at 5%, 50% and 100% of the way", f"{marks} MB", "no growth")
    report("largest error of `time`", f"{drift:g} s", "0")
    report(
        "the piece's last trace against its first",
        f"{np.nanmax(np.abs(first - last)):.4f} at most",
        "the same",
    )


if __name__ == "__main__":
    main()
