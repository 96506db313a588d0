import shutil

import pytest

from livemer.cli import main
from tests.library.songs import HOSTILE_TITLE, Library, music, write_song


@pytest.fixture(scope="session")
def collection(tmp_path_factory):
    """A folder of twelve songs, which no test may change. Its index lies beside it."""
    folder = tmp_path_factory.mktemp("collection") / "music"
    for number in range(10):
        write_song(folder / f"{number}.flac", music(number), title=f"Study {number}", artist="Åsa")
    write_song(folder / "hostile.flac", music(10), title=HOSTILE_TITLE, artist="@everyone")
    write_song(folder / "untagged.aiff", music(11), codec="pcm_s16be")
    assert main(["scan", str(folder), "--library", str(folder.with_suffix(".db"))]) == 0
    return folder


@pytest.fixture
def empty(tmp_path, capsys):
    return Library(tmp_path / "library.db", capsys)


@pytest.fixture
def library(collection, empty):
    shutil.copy(collection.with_suffix(".db"), empty.path)
    return empty


@pytest.fixture
def folder(collection, tmp_path):
    """Three songs, for a test to move and change."""
    (folder := tmp_path / "music").mkdir()
    for name in ("0.flac", "4.flac", "8.flac"):
        shutil.copy(collection / name, folder)
    return folder
