"""Times `livemer listen` from outside: launch, CPU, memory, latency and a crowd of clients.

    python tools/benchmark_live.py
    python tools/benchmark_live.py --soak 20

It runs on Linux, with the `dev` extra, pulseaudio and paplay, and talks only to 127.0.0.1.
"""

import argparse
import asyncio
import json
import signal
import socket
import statistics
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import psutil
from measuring import MEGABYTE, peak_memory, report
from websockets.asyncio.client import connect

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from livemer.demo.sound import DemoSound, save_demo
from tests.rig import (
    Running,
    SoundServer,
    Terminal,
    deaf_client,
    receive,
    subscribe,
    wait_until,
)

TICK = 0.1
PIPED = ("listen", "-", "--raw", f"f32le:{DemoSound.sample_rate}:2")


def ticks_of_music() -> list[bytes]:
    samples = np.concatenate(list(DemoSound().blocks()))
    size = round(TICK * DemoSound.sample_rate)
    return [samples[at : at + size].tobytes() for at in range(0, len(samples) - size, size)]


@contextmanager
def room_with_music() -> Iterator[SoundServer]:
    with SoundServer() as server:
        server.start()
        save_demo(song := server.folder / "demo.wav")
        over = threading.Event()

        def play_on() -> None:
            while not over.is_set():
                player = server.play(song)
                while player.poll() is None and not over.wait(TICK):
                    pass

        thread = threading.Thread(target=play_on)
        thread.start()
        try:
            yield server
        finally:
            over.set()
            thread.join()


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def time_launch(room: SoundServer) -> None:
    times = []
    for _ in range(5):
        began = time.monotonic()
        with Running("listen", env=room.environment) as live:
            wait_until(lambda: live.rows)
            times.append(time.monotonic() - began)
    report(
        "listen: launch to first estimate, median of 5", f"{statistics.median(times):.2f} s", "2 s"
    )


def measure_cost(room: SoundServer, seconds: float, *, midi: bool) -> None:
    receiver = socket.socket(type=socket.SOCK_DGRAM)
    receiver.bind(("127.0.0.1", 0))
    address = f"127.0.0.1:{receiver.getsockname()[1]}"
    outputs = [word for name in ("osc", "artnet", "sacn") for word in (f"--{name}", address)]
    outputs += ["-o", room.folder / "night.csv", *["--midi"] * midi]
    for what, target, size in (
        ("rows", "4%", None),
        (f"every output{'' if midi else ' but MIDI'}", "6%", None),
        ("UI at 80x24", "10%", (80, 24)),
        ("UI at 200x50", "10%", (200, 50)),
    ):
        if size:
            live = Terminal("listen", "--port", 0, env=room.environment, size=size)
        else:
            live = Running("listen", *outputs * (what != "rows"), env=room.environment)
        with live, subscribe(live.address) as client:
            receive(client, "estimate")
            time.sleep(20 if size else 1)  # Until the trail has its full length.
            process = psutil.Process(live.process.pid)
            cpu, began = cpu_seconds(process), time.monotonic()
            time.sleep(seconds)
            share = (cpu_seconds(process) - cpu) / (time.monotonic() - began)
            report(f"listen, {what}: share of a core", f"{share:.1%}", f"under {target}")
            memory = f"{peak_memory(process) / MEGABYTE:.0f} MB"
            report(f"listen, {what}: peak memory", memory, "under 200 MB")


def paced(count: int) -> Iterator[tuple[float, bytes]]:
    """Each tick of music when it is due, with the time at its end."""
    music, began = ticks_of_music(), time.monotonic()
    for index in range(count):
        time.sleep(max(0, began + index * TICK - time.monotonic()))
        yield round((index + 1) * TICK, 1), music[index % len(music)]


def measure_latency(seconds: float) -> None:
    """Through a pipe, since only there is it known when a sample reaches livemer."""
    delays = []
    with Running(*PIPED) as live, subscribe(live.address) as client:
        for now, samples in paced(round(seconds / TICK) + 9):
            sent = time.perf_counter()
            live.feed(samples)
            if now >= 1:
                receive(client, "estimate", time=now)
                delays.append(1000 * (time.perf_counter() - sent))
    what = f"last sample to client, {len(delays)} windows"
    report(f"{what}: median", f"{np.median(delays):.1f} ms")
    report(f"{what}: 99th percentile", f"{np.percentile(delays, 99):.1f} ms", "under 10 ms")


async def measure_crowd(clients: int, seconds: float) -> None:
    sent: dict[float, float] = {}

    def feed() -> None:
        for now, samples in paced(round(seconds / TICK) + 9):
            sent[now] = time.perf_counter()
            live.feed(samples)
        time.sleep(1)
        live.process.stdin.close()

    async def follow(connection) -> list[tuple[float, float]]:
        arrivals = [(text, time.perf_counter()) async for text in connection]
        messages = ((json.loads(text), at) for text, at in arrivals)
        return [(message["time"], at) for message, at in messages if message["type"] == "estimate"]

    with Running(*PIPED) as live, deaf_client(urlsplit(live.address).port):
        crowd = [await connect(live.address, proxy=None) for _ in range(clients - 1)]
        *heard, _ = await asyncio.gather(*map(follow, crowd), asyncio.to_thread(feed))
    due = [now for now in sent if now >= 1]
    lost = sum(len(set(due) - {now for now, _ in arrivals}) for arrivals in heard)
    delays = [1000 * (at - sent[now]) for arrivals in heard for now, at in arrivals]
    what = f"{clients} clients, one stalled"
    report(f"{what}: estimates lost by the others", f"{lost} of {len(due) * len(heard)}", "0")
    report(f"{what}, read by one process: 99th percentile", f"{np.percentile(delays, 99):.0f} ms")


def soak(room: SoundServer, minutes: int) -> None:
    """The real device and UI, with a new client each minute."""
    print("minute  memory MB  CPU %  drift s  estimates  input lost")
    with Terminal("listen", "--port", 0, env=room.environment, size=(120, 36)) as live:
        process, address, first = psutil.Process(live.process.pid), live.address, None
        for minute in range(1, minutes + 1):
            cpu, began, lags, troubles = cpu_seconds(process), time.monotonic(), [], 0
            with subscribe(address) as client:
                while time.monotonic() - began < 60:
                    message = json.loads(client.recv(60))
                    troubles += message["type"] == "status" and message["input"] != "ok"
                    if message["type"] == "estimate":
                        lags.append(time.monotonic() - message["time"])
            lag = statistics.median(lags)
            first = lag if first is None else first
            print(
                f"{minute:6}  {process.memory_info().rss / MEGABYTE:9.1f}  "
                f"{(cpu_seconds(process) - cpu) / 0.6:5.1f}  {lag - first:+7.3f}  "
                f"{len(lags):9}  {troubles:10}",
                flush=True,
            )
        live.process.send_signal(signal.SIGTERM)
        print(f"exit status {live.finish()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=30, help="for each measurement")
    parser.add_argument("--clients", type=int, default=500)
    parser.add_argument("--only", choices=("launch", "cost", "latency", "crowd"))
    parser.add_argument("--midi", action="store_true", help="needs ALSA's sequencer, or JACK")
    parser.add_argument("--soak", type=int, metavar="MINUTES", help="run only the soak")
    args = parser.parse_args()
    with room_with_music() as room:
        if args.soak:
            soak(room, args.soak)
            return
        if args.only in (None, "launch"):
            time_launch(room)
        if args.only in (None, "cost"):
            measure_cost(room, args.seconds, midi=args.midi)
    if args.only in (None, "latency"):
        measure_latency(2 * args.seconds)
    if args.only in (None, "crowd"):
        asyncio.run(measure_crowd(args.clients, args.seconds))


if __name__ == "__main__":
    main()
