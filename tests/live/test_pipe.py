"""`listen -`, and what hangs on it: the recording, OSC and smoothing."""

import csv
import io
import json
import resource
import signal
import subprocess

import av
import numpy as np
import pytest

from livemer import track
from livemer.audio.pipe import PipeSource, RawFormat
from livemer.demo.sound import DemoSound
from livemer.errors import LivemerError
from livemer.estimate import LIVE_FIELDS, Estimate
from livemer.live.smoothing import Smoother
from tests.rig import Running, receive, subscribe, wait_until
from tests.support import LIVEMER, run_livemer

RATE = DemoSound.sample_rate
RAW = ("listen", "-", "--raw", f"f32le:{RATE}:2")


class Unseekable:
    def __init__(self):
        self.buffer = io.BytesIO()
        self.write = self.buffer.write


def streamed(samples, format, codec):
    """As FFmpeg writes it to a pipe, where it cannot go back to state the length."""
    pipe = Unseekable()
    with av.open(pipe, "w", format=format) as container:
        stream = container.add_stream(codec, RATE, layout="stereo")
        frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), format="flt", layout="stereo")
        frame.sample_rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return pipe.buffer.getvalue()


def read_back(data, tmp_path, **options):
    (tmp_path / "pipe").write_bytes(data)
    with open(tmp_path / "pipe", "rb") as file:
        start, *blocks = (e for e in PipeSource(file.fileno(), **options).events() if e is not None)
    return start, np.concatenate([block for block in blocks if isinstance(block, np.ndarray)])


@pytest.mark.parametrize(
    ("format", "codec"),
    [
        ("wav", "pcm_s16le"),
        ("wav", "pcm_s24le"),
        ("wav", "pcm_f32le"),
        ("flac", "flac"),
        ("nut", "pcm_s16le"),
        ("au", "pcm_s16be"),
    ],
)
def test_streams_give_their_samples(music, tmp_path, format, codec):
    start, samples = read_back(streamed(music[: 3 * RATE], format, codec), tmp_path)
    assert (start.sample_rate, start.channels) == (RATE, 2)
    np.testing.assert_allclose(samples, music[: 3 * RATE], atol=1e-4)


def test_a_lossy_stream(music, tmp_path):
    _, samples = read_back(streamed(music[: 3 * RATE], "mp3", "libmp3lame"), tmp_path)
    assert len(samples) == pytest.approx(3 * RATE, abs=0.1 * RATE)
    assert samples.std() == pytest.approx(music[: 3 * RATE].std(), rel=0.15)


def test_tags_after_a_wavs_samples_are_not_heard(song, music, tmp_path):
    _, samples = read_back(song.read_bytes() + b"id3 " + b"\x7f" * 50_000, tmp_path)
    assert samples.shape == music.shape


def test_a_tag_that_is_not_utf_8_does_no_harm(song, music, tmp_path):
    wav, tag = song.read_bytes(), b"LIST\x12\0\0\0INFOINAM\x06\0\0\0caf\xe9\0\0"
    _, samples = read_back(wav[:36] + tag + wav[36:], tmp_path)
    assert samples.shape == music.shape


def test_less_than_a_second_is_explained(song, tmp_path):
    with pytest.raises(LivemerError, match="within the second"):
        read_back(song.read_bytes()[:50_000], tmp_path)


def test_one_channel_of_bare_samples(tmp_path):
    data = np.array([[0, 16384, 0], [0, -16384, 0]] * 4000, "<i2").tobytes() + b"\x01"
    _, samples = read_back(data, tmp_path, raw=RawFormat.parse("s16le:8000:3"), channels=[2])
    assert samples.tolist() == [[0.5], [-0.5]] * 4000


@pytest.mark.parametrize("data", [b"", b"hello\n" * 999, b"ffconcat version 1.0\nfile song.wav\n"])
def test_what_is_not_audio_is_refused(data, tmp_path):
    with pytest.raises(LivemerError, match="standard input"):
        read_back(data, tmp_path)


def test_a_pipe_gives_the_rows_of_file_and_records_them(song, tmp_path):
    with Running("listen", "-", "-o", tmp_path / "night.jsonl") as live:
        live.feed(song.read_bytes())
        assert live.finish() == 0
    expected = [estimate.as_row() for estimate in track(song, rate=10)]
    assert live.estimates == [pytest.approx(row, abs=2e-3) for row in expected]
    assert list(live.rows[0]) == list(LIVE_FIELDS)
    assert list(map(json.loads, (tmp_path / "night.jsonl").read_text().splitlines())) == live.rows


def test_no_sample_is_held_back_a_stall_is_told_and_a_kill_loses_nothing(music, tmp_path):
    recording = tmp_path / "night.csv"
    with Running("listen", "-", "-o", recording) as live, subscribe(live.address) as client:
        live.feed(streamed(music[: 2 * RATE], "wav", "pcm_f32le"))
        receive(client, "estimate", time=2)
        receive(client, "status", input="lost")
        live.feed(music[: RATE // 10].tobytes())
        receive(client, "status", input="ok")
        wait_until(lambda: live.rows[-1]["time"] == 2.1)
        live.finish(signal.SIGKILL)
    times = [float(row["time"]) for row in csv.DictReader(recording.read_text().splitlines())]
    assert times == [tenth / 10 for tenth in range(10, 22)]


def test_a_recording_is_never_replaced_unasked_nor_by_nothing(song, tmp_path):
    recording = tmp_path / "night.csv"
    recording.write_text("last night")

    def listen(source, *options):
        with open(source, "rb") as audio:
            arguments = ("listen", "-", "--port", 0, "--duration", 1, "-o", recording, *options)
            return run_livemer(*arguments, stdin=audio)

    assert "--overwrite" in listen(song).stderr
    assert "also an input" in listen(recording, "--overwrite").stderr
    assert listen(__file__, "--overwrite").returncode == 1
    assert recording.read_text() == "last night"
    assert listen(song, "--overwrite").returncode == 0
    assert len(recording.read_text().splitlines()) == 2


def test_on_a_full_disk_the_show_goes_on_and_the_rows_are_whole(music, tmp_path):
    def shrink_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    with Running(*RAW, "-o", tmp_path / "night.jsonl", preexec_fn=shrink_disk) as live:
        live.feed(music[: 4 * RATE].tobytes())
        assert live.finish() == 1
    assert live.said("recording stopped")
    assert live.rows[-1]["time"] == 4
    kept = list(map(json.loads, (tmp_path / "night.jsonl").read_text().splitlines()))
    assert kept == live.rows[: len(kept)] != []


def test_a_closed_pipe_ends_it_quietly():
    with (
        open("/dev/zero", "rb") as endless,
        subprocess.Popen(
            [*LIVEMER, *RAW, "--port", "0"],
            stdin=endless,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as process,
    ):
        assert json.loads(process.stdout.readline())["state"] == "silence"
        process.stdout.close()
        assert process.wait(60) == 0
        assert all(line.startswith(b"livemer: ") for line in process.stderr)


@pytest.mark.parametrize("rate", [1, 10])
def test_smoothing_covers_63_percent_of_a_step_in_its_time(rate):
    def at(time, value):
        return Estimate(time, "music", value, 0.0, 0.1, 0.1, 0.5, 0.5, "any")

    smoother = Smoother(2)
    smoother(at(0, -1.0))
    *_, last = (smoother(at(step / rate, 1.0)) for step in range(1, 2 * rate + 1))
    assert last.arousal == pytest.approx(1 - 2 / np.e)
    assert smoother(Estimate(3, "silence")) == Estimate(3, "silence")


def test_smooth_calms_the_rows(song):
    with Running("listen", "-", "--smooth", 5) as live:
        live.feed(song.read_bytes())
        live.finish()
    calm = [row["arousal"] for row in live.rows if row["mood"]]
    raw = [estimate.arousal for estimate in track(song, rate=10) if estimate.mood]
    assert np.abs(np.diff(calm)).sum() < 0.7 * np.abs(np.diff(raw)).sum()


@pytest.mark.parametrize(
    "mistake",
    [
        "- --raw s16:1:1",
        "- --raw s16le:1:1",
        "--raw s16le:8000:1",
        "- --system",
        "song.mp3",
        "- --osc 7000",
        "- --osc 127.0.0.1:7000 --osc-map joy=/x",
        "- --osc-map arousal=/x",
        *(
            f"- --osc 127.0.0.1:7000 --osc-map arousal={x}"
            for x in ("/a*", "/a//b", "/{a}", "/é", "a")
        ),
        "- --pixels 3",
        "- --sacn 127.0.0.1 --universe 0",
        "- --artnet 127.0.0.1 --pixels 161",
        "- --midi nothing-of-this-name",
        "- --smooth nan",
        "- --duration 0",
        "- --port 99999",
        "- --channel 0",
        "- -o night.wav",
        "- --token short",
    ],
)
def test_a_mistake_gets_one_line(mistake, tmp_path):
    result = run_livemer("listen", "--port", 0, *mistake.split(), input="", cwd=tmp_path)
    assert result.returncode != 0
    assert len(result.stderr.splitlines()) == 1
    assert (result.stdout, list(tmp_path.iterdir())) == ("", [])
