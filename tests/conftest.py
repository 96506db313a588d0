import shutil

import hypothesis
import numpy as np
import pytest

from livemer.demo.sound import DemoSound
from livemer.outputs.broadcast import Broadcaster
from livemer.web.access import Access
from tests.rig import SoundServer, write_wav
from tests.support import DATA, require
from tests.web.browser import browser, chromium, firefox, page, playwright  # noqa: F401

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=25, database=None
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    require(DATA.is_dir(), "the corpora in ../shared/data")
    return DATA


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """Keeps tests out of the user's own cache and library."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CACHE_HOME", "XDG_DATA_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp(name.lower())))
        yield


@pytest.fixture(scope="session")
def music():
    """The demo's piece, from the start of its lively second movement."""
    return np.concatenate(list(DemoSound(16).blocks()))[: 30 * DemoSound.sample_rate]


@pytest.fixture(scope="session")
def song(music, tmp_path_factory):
    return write_wav(tmp_path_factory.mktemp("song") / "song.wav", music, DemoSound.sample_rate)


@pytest.fixture
def sound_server():
    require(all(map(shutil.which, ["pulseaudio", "paplay"])), "pulseaudio and its utilities")
    with SoundServer() as server:
        server.start()
        yield server


@pytest.fixture
def no_sound_card(monkeypatch, tmp_path):
    (tmp_path / "alsa.conf").write_text("pcm.absent { type hw card 99 }")
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))
    monkeypatch.setenv("PULSE_SERVER", f"unix:{tmp_path}/none")


@pytest.fixture
def broadcaster():
    server = Broadcaster(port=0, access=Access(), rate=10, report=print)
    with server.serving():
        yield server
