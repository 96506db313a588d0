import os
import socket

import av
import numpy as np
import pytest

from livemer import LivemerError, track
from livemer.audio.file import AudioFile
from tests.sounds import RATE, assert_alike, tone, tune, write_audio


def decoded(path, **part):
    with AudioFile(path, **part) as file:
        return np.concatenate(list(file.blocks())), file.sample_rate


def pitch(signal, rate):
    return np.abs(np.fft.rfft(signal)).argmax() * rate / len(signal)


@pytest.mark.parametrize(
    ("name", "codec", "rate", "channels", "picture"),
    [
        ("a.wav", "pcm_u8", 8_000, 1, None),
        ("a.wav", "pcm_s16le", 44_100, 2, None),
        ("a.wav", "pcm_s24le", 384_000, 2, None),
        ("a.wav", "pcm_f64le", 48_000, 6, None),
        ("a.flac", "flac", 96_000, 8, None),
        ("a.aiff", "pcm_s16be", 44_100, 2, None),
        ("a.mp3", "libmp3lame", 44_100, 2, None),
        ("cover.mp3", "libmp3lame", 44_100, 2, "mjpeg"),
        ("a.ogg", "vorbis", 44_100, 2, None),
        ("a.opus", "libopus", 48_000, 2, None),
        ("a.m4a", "aac", 44_100, 2, None),
        ("a.mp4", "aac", 48_000, 6, "mpeg4"),
        ("a.mkv", "flac", 48_000, 2, "mpeg4"),
    ],
)
def test_every_format_gives_its_samples(tmp_path, name, codec, rate, channels, picture):
    samples = np.tile(0.3 * tone(440, 2.5, rate)[:, None], channels)
    samples += np.random.default_rng(0).normal(0, 1e-4, samples.shape)  # LAME fails on a pure tone.
    path = write_audio(tmp_path / name, samples, rate, codec, picture=picture)
    found, found_rate = decoded(path)
    assert (found_rate, found.shape[1]) == (rate, channels)
    assert len(found) / rate == pytest.approx(2.5, abs=0.06)
    assert pitch(found[:, 0], rate) == pytest.approx(440, abs=1)
    assert found[:, 0].std() == pytest.approx(0.3 / 2**0.5, rel=0.1)
    assert [e.time for e in track(path)] == [1, 2]


@pytest.mark.parametrize(("rate", "codec"), [(44_100, "pcm_s16le"), (96_000, "pcm_s24le")])
def test_the_rate_and_depth_do_not_change_the_trace(tmp_path, data, rate, codec):
    song = data / "songs" / "vibe-ace.ogg"
    samples, own_rate = decoded(song, duration=15)
    frame = av.AudioFrame.from_ndarray(
        samples.T.copy(), format="fltp", layout="stereo" if samples.shape[1] == 2 else "mono"
    )
    frame.sample_rate = own_rate
    resampler = av.AudioResampler("fltp", "stereo", rate)
    parts = [part.to_ndarray().T for source in (frame, None) for part in resampler.resample(source)]
    copy = write_audio(tmp_path / "copy.wav", 0.5 * np.concatenate(parts), rate, codec)
    assert_alike(track(copy, duration=14), track(song, duration=14), 0.02)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.flac", "flac"), ("a.mp3", "libmp3lame"), ("a.m4a", "aac")]
)
def test_a_part_is_the_same_part_of_the_whole(tmp_path, name, codec):
    path = write_audio(tmp_path / name, tune(), RATE, codec)
    part, _ = decoded(path, start=6, duration=2)
    assert len(part) == 2 * RATE
    assert np.corrcoef(part[:, 0], decoded(path)[0][6 * RATE : 8 * RATE, 0])[0, 1] > 0.95


@pytest.mark.parametrize(
    "name",
    ["song.mp3", "song.txt", "song", "http:song.wav", "-", "a\nb%d.wav", os.fsdecode(b"\xff.wav")],
)
def test_a_file_is_known_by_its_content(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    write_audio(tmp_path / "real.flac", tune(2), codec="flac").rename(name)
    assert len(decoded(name)[0]) == 2 * RATE


def test_a_tag_in_a_legacy_encoding_does_no_harm(tmp_path):
    path = write_audio(tmp_path / "a.wav", tune(2), tags={"title": "CafX", "artist": "Someone"})
    path.write_bytes(path.read_bytes().replace(b"CafX", b"Caf\xe9"))
    assert len(decoded(path)[0]) == 2 * RATE


def test_a_rate_that_changes_midstream(tmp_path):
    bare = {"codec": "mp2", "container": "mp2"}
    first = write_audio(
        tmp_path / "1", np.tile(0.3 * tone(440, 3, 44_100)[:, None], 2), 44_100, **bare
    )
    second = write_audio(tmp_path / "2", 0.3 * tone(880, 3, 32_000), 32_000, **bare)
    (joined := tmp_path / "joined.mp3").write_bytes(first.read_bytes() + second.read_bytes())
    found, rate = decoded(joined)
    assert len(found) / rate == pytest.approx(6, abs=0.15)
    assert pitch(found[-2 * rate :, 0], rate) == pytest.approx(880, abs=1)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.flac", "flac"), ("a.opus", "libopus"), ("a.m4a", "aac")]
)
@pytest.mark.filterwarnings("ignore::livemer.LivemerWarning")
def test_damage_midway_keeps_the_time_true(tmp_path, name, codec):
    path = write_audio(tmp_path / name, tune(12, 48_000), 48_000, codec)
    whole, content = decoded(path)[0], bytearray(path.read_bytes())
    start, size = len(content) // 2, len(content) // 20
    content[start : start + size] = np.random.default_rng(0).bytes(size)
    path.write_bytes(content)
    damaged = decoded(path)[0]
    assert len(damaged) == pytest.approx(len(whole), abs=0.15 * 48_000)
    assert len(list(track(path))) in (11, 12)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.wav", "pcm_s16le"), ("a.flac", "flac"), ("a.mp3", "libmp3lame")]
)
def test_a_truncated_file_gives_what_it_has(tmp_path, name, codec):
    path = write_audio(tmp_path / name, tune(), codec=codec)
    whole = list(track(path))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 1])
    part = list(track(path))
    assert len(part) in (5, 6)
    assert_alike(part[:5], whole[:5], 1e-3)


def silent_film(path):
    with av.open(str(path), "w", format="mp4") as file:
        video = file.add_stream("mpeg4", rate=1, width=32, height=32)
        file.mux([*video.encode(av.VideoFrame(32, 32, "yuv420p")), *video.encode(None)])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.mkdir(), "directory"),
        (lambda path: path.symlink_to(path), "symbolic links"),
        (os.mkfifo, "is a pipe"),
        (lambda path: path.write_text("not a song\n" * 500), "not audio"),
        (lambda path: path.write_bytes(np.random.default_rng(0).bytes(50_000)), "not audio"),
        (lambda path: path.write_text("#EXTM3U\na.mp3\n"), "is a playlist"),
        (silent_film, "no audio stream"),
        (lambda path: write_audio(path, tune(0.5)), "less than the second"),
        (lambda path: write_audio(path, tune(2), 100), "sample rate"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, make, cause):
    make(path := tmp_path / "bad.wav")
    with pytest.raises(LivemerError, match=f"bad.wav: .*{cause}"):
        list(track(path))


@pytest.mark.parametrize("suffix", [".m3u8", ".ffconcat", ".mp3"])
@pytest.mark.parametrize(
    "text",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:12\n#EXTINF:12,\n{url}\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:12\n#EXTINF:12,\nreal.mp3\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile real.mp3\n",
    ],
)
def test_a_playlist_opens_nothing(tmp_path, suffix, text):
    write_audio(tmp_path / "real.mp3", tune(), codec="libmp3lame")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.mp3"
        (playlist := tmp_path / f"list{suffix}").write_text(text.format(url=url))
        for path in (playlist, url):
            with pytest.raises(LivemerError):
                list(track(path))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
