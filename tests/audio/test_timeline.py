"""The right sound at the time that a player shows, in files as they are found in the wild."""

import struct
import warnings

import av
import numpy as np
import pytest

from livemer import LivemerWarning, track
from livemer.audio.events import Start
from livemer.audio.file import AudioFile
from livemer.audio.pipe import PipeSource
from livemer.audio.search import find_audio
from tests.sounds import tone, write_audio
from tests.support import run_livemer

RATE = 48_000


def notes(*hertz, seconds=2, rate=RATE):
    """One note after another, in stereo, which FFmpeg's own Vorbis encoder insists on."""
    return np.tile(np.concatenate([0.3 * tone(x, seconds, rate) for x in hertz])[:, None], 2)


def melody(samples, rate):
    """The pitch in the middle of each second, to 10 Hz; 0 for silence."""
    middles = [samples[at : at + rate // 10, 0] for at in range(rate // 2, len(samples), rate)]
    return [10 * int(np.abs(np.fft.rfft(x)).argmax()) * bool(x.std() > 0.01) for x in middles]


def heard(path, **part):
    with AudioFile(path, **part) as file:
        return melody(np.concatenate(list(file.blocks())), file.sample_rate)


def chained(folder, *links):
    """Each link is (pitches, codec, rate)."""
    paths = [
        write_audio(folder / f"{number}.ogg", notes(*hertz, rate=rate), rate, codec)
        for number, (hertz, codec, rate) in enumerate(links)
    ]
    (path := folder / "radio.ogg").write_bytes(b"".join(each.read_bytes() for each in paths))
    return path


@pytest.mark.parametrize(
    "second", [("vorbis", 44_100), ("vorbis", 32_000), ("libopus", 48_000), ("flac", 44_100)]
)
def test_a_chained_ogg_is_one_song_after_another(tmp_path, second):
    path = chained(tmp_path, ((300, 400), "vorbis", 44_100), ((500, 600, 700), *second))
    whole = [300, 300, 400, 400, 500, 500, 600, 600, 700, 700]
    assert heard(path) == whole
    for start in (1, 3, 4, 7):
        assert heard(path, start=start) == whole[start:]
    assert heard(path, start=3, duration=2) == [400, 500]
    with open(path, "rb") as pipe:
        runs = []
        for event in PipeSource(pipe.fileno()).events():
            if isinstance(event, Start):
                runs.append((event.sample_rate, []))
            elif isinstance(event, np.ndarray):
                runs[-1][1].append(event)
    assert [x for rate, blocks in runs for x in melody(np.concatenate(blocks), rate)] == whole


def test_a_recording_that_stops_within_the_next_songs_headers(tmp_path):
    path = chained(tmp_path, ((300,), "vorbis", 44_100), ((500,), "vorbis", 44_100))
    path.write_bytes(path.read_bytes()[: (tmp_path / "0.ogg").stat().st_size + 100])
    assert heard(path) == [300, 300]


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp3", "libmp3lame"), ("a.aac", "aac"), ("a.opus", "libopus"), ("a.flac", "flac")],
)
def test_a_hole_is_silence_and_is_named(tmp_path, name, codec):
    hiss = np.random.default_rng(0).normal(0, 0.003, (30 * RATE, 2))  # For an even bit rate.
    path = write_audio(tmp_path / name, notes(*range(300, 1800, 100)) + hiss, RATE, codec)
    data = path.read_bytes()
    fifth = len(data) // 5
    path.write_bytes(data[: 2 * fifth] + bytes(fifth) + data[3 * fifth :])
    with pytest.warns(LivemerWarning, match=f"{name}: is damaged"):
        found = heard(path)
    assert len(found) == 30 and found[14:17] == [0, 0, 0]
    assert found[:10:2] == [300, 400, 500, 600, 700] and found[-3:] == [1600, 1700, 1700]
    with warnings.catch_warnings(action="ignore"):
        assert heard(path, start=26) == [1600, 1600, 1700, 1700]


def test_the_command_names_damage_once_and_still_succeeds(tmp_path):
    path = write_audio(tmp_path / "a.mp3", notes(300, 400, 500), RATE, "libmp3lame")
    data = path.read_bytes()
    path.write_bytes(data[:20_000] + bytes(20_000) + data[40_000:])
    result = run_livemer("file", path)
    assert result.returncode == 0
    assert result.stderr == f"livemer: {path}: is damaged: what is lost counts as silence\n"


def test_files_joined_end_to_end_have_no_hole(tmp_path):
    tags = {"title": "x" * 30_000}
    halves = [
        write_audio(tmp_path / f"{hertz}.mp3", notes(hertz), RATE, "libmp3lame", tags=tags)
        for hertz in (300, 400)
    ]
    (path := tmp_path / "both.mp3").write_bytes(b"".join(half.read_bytes() for half in halves))
    with warnings.catch_warnings(action="error"):
        assert heard(path) == [300, 300, 400, 400]


def retimed(path, codec, clock, *, film_seconds=0):
    """Six seconds of notes, with the timestamp `clock(t)` on what would be at t."""
    with av.open(str(path), "w") as file:
        if film_seconds:
            video = file.add_stream("mpeg4", rate=1, width=32, height=32)
        stream = file.add_stream(codec, rate=RATE, layout="stereo")
        for _ in range(film_seconds):
            file.mux(video.encode(av.VideoFrame(32, 32, "yuv420p")))
        samples = notes(300, 400, 500).astype(np.float32).reshape(1, -1)
        frame = av.AudioFrame.from_ndarray(samples, format="flt", layout="stereo")
        frame.sample_rate, frame.pts = RATE, 0
        for packet in [*stream.encode(frame), *stream.encode(None)]:
            if packet.pts is not None:
                packet.pts = packet.dts = round(clock(packet.pts / RATE) * RATE)
            file.mux(packet)
    return path


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "aac"), ("a.mkv", "flac")])
def test_sound_that_begins_late_in_a_film(tmp_path, name, codec):
    path = retimed(tmp_path / name, codec, lambda time: time + 3, film_seconds=9)
    assert heard(path) == [0, 0, 0, 300, 300, 400, 400, 500, 500]
    assert heard(path, start=2, duration=2) == [0, 300]
    assert heard(path, start=6) == [400, 500, 500]


def test_a_pause_in_the_timestamps_is_kept_and_is_no_damage(tmp_path):
    path = retimed(tmp_path / "a.mka", "flac", lambda time: time + 90 * (time >= 2))
    with warnings.catch_warnings(action="error"):
        assert heard(path) == [300, 300, *[0] * 90, 400, 400, 500, 500]
    assert heard(path, start=91) == [0, 400, 400, 500, 500]


@pytest.mark.parametrize(
    "clock", [lambda time: time + 5000, lambda time: time + 5000 * (time >= 2)], ids=["on", "jump"]
)
def test_a_broadcasts_own_clock_is_no_pause(tmp_path, clock):
    assert heard(retimed(tmp_path / "a.ts", "mp2", clock)) == [300, 300, 400, 400, 500, 500]


def crc(data, polynomial, bits):
    value = 0
    for byte in data:
        value ^= byte << bits - 8
        for _ in range(8):
            value = (value << 1) % 2**bits ^ polynomial * (value >> bits - 1)
    return value.to_bytes(bits // 8)


def test_an_old_flac_whose_timestamps_run_wild(tmp_path):
    """Early encoders numbered samples where frames are expected, and did not say so."""
    samples = (9000 * tone(400, 4, 8000)).astype(">i2")
    data = b"fLaC\x80\0\0\x22" + struct.pack(">HH6xQ16x", 200, 400, 8000 << 44 | 15 << 36 | 32_000)
    for start in range(0, len(samples) - 600, 600):
        for at, size in ((start, 200), (start + 200, 400)):
            header = b"\xff\xf8\x74\x08" + chr(at).encode() + (size - 1).to_bytes(2)
            frame = header + crc(header, 0x07, 8) + b"\2" + samples[at : at + size].tobytes()
            data += frame + crc(frame, 0x8005, 16)
    (path := tmp_path / "old.flac").write_bytes(data)
    assert heard(path) == [400] * 4


@pytest.mark.parametrize(
    ("name", "codec", "container"),
    [
        ("a.tta", "tta", None),
        ("a.wv", "wavpack", None),
        ("a.weba", "libopus", "webm"),
        ("a.eac3", "eac3", None),
        ("a.ac3", "ac3", None),
        ("a.wma", "pcm_s16le", None),
        ("a.caf", "alac", None),
    ],
)
def test_rarer_formats_are_read_and_found_in_a_folder(tmp_path, name, codec, container):
    write_audio(tmp_path / name, notes(300, 400), RATE, codec, container=container)
    assert [heard(path) for path in find_audio([tmp_path])] == [[300, 300, 400, 400]]


def test_wavpack_with_a_tag_at_its_end_or_cut_short(tmp_path):
    path = write_audio(tmp_path / "a.wv", notes(300, 400, 500), RATE, "wavpack")
    data = path.read_bytes()
    path.write_bytes(data + b"TAG" + bytes(125))
    assert len(list(track(path))) == 6
    path.write_bytes(data[: len(data) * 3 // 4])
    assert heard(path)[:4] == [300, 300, 400, 400]


def test_a_header_that_claims_too_much_gets_one_line(tmp_path):
    data = write_audio(path := tmp_path / "a.wma", notes(300), RATE, "pcm_s16le").read_bytes()
    path.write_bytes(data[:30] + 3 * (bytes(16) + struct.pack("<Q", 1 << 55)) + data[30:])
    result = run_livemer("file", path)
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and "a.wma" in result.stderr
