"""The WebSocket protocol, and the clients in its documentation."""

import json
import re
import resource
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import InvalidStatus

from livemer.audio.events import Start
from livemer.estimate import FIELDS, Estimate
from livemer.outputs import broadcast
from tests.rig import Running, deaf_client, receive, subscribe, wait_until
from tests.support import ROOT, run_livemer
from tests.web.serving import get


def estimate(time):
    return Estimate(time, "music", 0.5, -0.5, 0.1, 0.2, 0.8, 0.3, "tense")


def address_of(server):
    return server.url.replace("http", "ws")


def test_a_latecomer_gets_the_last_minute_then_every_estimate(broadcaster):
    broadcaster.start(Start("/home/me/song.mp3", 44_100, 2, is_file=True))
    for tenth in range(1, 701):
        broadcaster.estimate(estimate(tenth / 10))
    with subscribe(address_of(broadcaster)) as client:
        hello = json.loads(client.recv(60))
        assert (hello["type"], hello["version"], hello["source"]) == ("hello", 1, "song.mp3")
        assert hello["history"] == [estimate(tenth / 10).as_row() for tenth in range(101, 701)]
        broadcaster.estimate(estimate(70.1))
        assert list(json.loads(client.recv(60))) == ["type", *FIELDS]
        broadcaster.status("paused")
        assert json.loads(client.recv(60)) == {"type": "status", "input": "paused"}


def test_a_seek_or_a_new_song_leaves_nothing_of_the_old_one(broadcaster):
    with subscribe(address_of(broadcaster)) as client:
        receive(client, "hello")
        for start, told in [
            (Start("/a/intro.mp3", 8000, 1, is_file=True), {"type": "source", "name": "intro.mp3"}),
            (Start("/b/intro.mp3", 8000, 1, is_file=True), {"type": "source", "name": "intro.mp3"}),
            (Start("/b/intro.mp3", 8000, 1, 10, run_up=20, is_seek=True), {"type": "seek"}),
        ]:
            broadcaster.estimate(estimate(5))
            broadcaster.start(start)
            assert receive(client, **told)["time"] == start.time + start.run_up
            with subscribe(address_of(broadcaster)) as latecomer:
                hello = receive(latecomer, "hello")
            assert (hello["history"], hello["time"]) == ([], start.time + start.run_up)


def test_the_state_is_the_latest_estimate_and_never_a_stale_one(broadcaster):
    def state(**headers):
        response = get(broadcaster.port, "/state", **headers)
        return json.loads(response.body) if response.status == 200 else response.status

    assert state()["mood"] is None
    broadcaster.estimate(estimate(3))
    assert state() == estimate(3).as_row() | {"input": "ok", "source": None}
    assert state(Origin="https://foe.example") == state(Host="foe.example") == 403
    broadcaster.status("lost")
    assert (state()["mood"], state()["input"]) == (None, "lost")


def test_a_stalled_client_is_cut_off_and_the_others_lose_nothing(broadcaster):
    with deaf_client(broadcaster.port), subscribe(address_of(broadcaster)) as client:
        wait_until(lambda: broadcaster.clients == 2)
        for junk in ("{", b"\xff\x00", "x" * 999):
            client.send(junk)
        sent = 0
        while broadcaster.clients == 2:
            assert sent < 100_000
            sent += 1
            broadcaster.estimate(estimate(sent))
            assert receive(client, "estimate")["time"] == sent
        broadcaster.estimate(estimate(sent + 1))
        assert receive(client, "estimate")["time"] == sent + 1


def test_clients_past_the_limit_are_told_so(broadcaster, monkeypatch):
    monkeypatch.setattr(broadcast, "MOST_CLIENTS", 1)
    with subscribe(address_of(broadcaster)) as first:
        receive(first, "hello")
        with subscribe(address_of(broadcaster)) as second:
            assert wait_until(lambda: second.close_code) == 1013


def test_an_idle_server_shows_that_it_is_alive(broadcaster, monkeypatch):
    monkeypatch.setattr(broadcast, "HEARTBEAT_SECONDS", 0)
    with subscribe(address_of(broadcaster)) as client:
        assert receive(client, "heartbeat") == {"type": "heartbeat"}


def test_the_command_refuses_other_sites_and_a_busy_port():
    with Running("listen", "-", "--allow-origin", "https://friend.example") as live:
        with subscribe(live.address, origin="https://friend.example") as client:
            assert receive(client, "hello")["history"] == []
        with pytest.raises(InvalidStatus), subscribe(live.address, origin="https://foe.example"):
            pass
        wait_until(lambda: live.said("--allow-origin https://foe.example"))
        port = re.search(r":(\d+)/", live.address)[1]
        busy = run_livemer("listen", "-", "--port", port, input="")
    assert busy.returncode == 1
    assert re.fullmatch(f"livemer: port {port} is in use.*--port\n", busy.stderr)


def test_serving_beyond_loopback_prints_a_link_with_its_token():
    with Running("listen", "-", "--host", "0.0.0.0") as live:
        port, query = re.search(r":(\d+)/(\?token=\S{16,})", live.address).groups()
        assert get(int(port), "/").status == get(int(port), "/state").status == 403
        assert get(int(port), f"/state{query}").status == 200
        assert get(int(port), f"/{query}", Host="stage.local").status == 200
        with pytest.raises(InvalidStatus), subscribe(f"ws://127.0.0.1:{port}/"):
            pass
        with subscribe(f"ws://127.0.0.1:{port}/{query}") as client:
            assert receive(client, "hello")


def documented(language, server):
    text = (ROOT / "docs" / "protocol.md").read_text()
    return re.search(f"```{language}\n(.*?)```", text, re.S)[1].replace("8765", str(server.port))


def test_the_documented_python_client(broadcaster):
    command = [sys.executable, "-u", "-c", documented("python", broadcaster)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as client:
        try:
            wait_until(lambda: broadcaster.clients or client.poll() is not None)
            broadcaster.estimate(Estimate(1, "silence"))
            broadcaster.estimate(estimate(2))
            assert client.stdout.readline() == "tense 0.5 -0.5\n"
        finally:
            client.kill()


def test_the_documented_javascript_client(broadcaster, page, tmp_path):
    (tmp_path / "index.html").write_text(f"<script>{documented('js', broadcaster)}</script>")
    with served(tmp_path) as url:
        page.goto(url)
        wait_until(lambda: broadcaster.clients)
        with page.expect_console_message(lambda message: message.text == "tense 0.5 -0.5"):
            broadcaster.estimate(Estimate(1, "silence"))
            broadcaster.estimate(estimate(2))


@contextmanager
def served(folder):
    """As `python -m http.server` would."""
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://localhost:{server.server_port}/"
        server.shutdown()


def test_running_out_of_descriptors_is_survived_quietly():
    def ration():
        resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40))

    with Running("listen", "-", preexec_fn=ration) as live:
        with subscribe(live.address) as early, ExitStack() as crowd:
            for _ in range(40):
                address = ("127.0.0.1", urlsplit(live.address).port)
                crowd.enter_context(socket.create_connection(address))
            assert early.ping().wait(60)
        with subscribe(live.address) as late:
            assert receive(late, "hello")
    assert all(line.startswith("livemer: ") for line in live.messages)
