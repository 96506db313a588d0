import pytest

from livemer.audio.search import Walk, as_listed, find_audio


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def below(folder, paths):
    return [path.relative_to(folder).as_posix() for path in paths]


def test_folders_are_walked_once_and_in_order(tmp_path):
    make(tmp_path, "b/2.MP3", "b/1.flac", "a.wav", "cover.jpg", "._a.wav")
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    (tmp_path / "self").symlink_to(tmp_path / "self")
    found = below(tmp_path, find_audio([tmp_path, tmp_path / "x.txt"]))
    assert found == ["a.wav", "b/1.flac", "b/2.MP3", "x.txt"]


def test_bins_are_left_out_and_titles_with_dots_are_kept(tmp_path):
    bins = ["$RECYCLE.BIN", "RECYCLER", "System Volume Information", ".Trashes", "__MACOSX"]
    bins += [".Trash-1000", "lost+found", "#recycle", "@Recycle", "@eaDir", "#snapshot", ".git"]
    titles = ["...And More/1.mp3", ".38 Special/1.mp3", "Album/...One More.mp3", "Trash/1.mp3"]
    make(tmp_path, *titles, *(f"{name}/deep/gone.mp3" for name in bins), "a.txt", "b.TXT")
    walk = Walk()
    assert below(tmp_path, walk.files(tmp_path)) == titles
    assert sorted(path.name for path in walk.left_out) == sorted(bins)
    assert walk.other_suffixes == {".txt": 2}
    assert len(list(find_audio([tmp_path / "#recycle"]))) == 1  # Named outright, it is wanted.


@pytest.mark.parametrize(
    ("pattern", "gone"),
    [
        ("podcasts", ["Podcasts/a.mp3"]),
        ("Podcasts/", ["Podcasts/a.mp3"]),
        ("*.WAV", ["Rock/Live/c.wav"]),
        ("rock\\live", ["Rock/Live/c.wav"]),
        ("[2001] Demos", ["[2001] Demos/d.mp3"]),
        ("cast", []),
    ],
)
def test_a_pattern_excludes_names_and_ends_of_paths(tmp_path, pattern, gone):
    names = ["Live/b.mp3", "Podcasts/a.mp3", "Rock/Live/c.wav", "[2001] Demos/d.mp3"]
    make(tmp_path, *names)
    found = below(tmp_path, Walk([pattern]).files(tmp_path))
    assert found == [name for name in names if name not in gone]


def test_two_folders_that_differ_only_in_case_stay_two(tmp_path):
    make(tmp_path, "Music/a.mp3", "music/a.mp3")
    listed = sorted(tmp_path.iterdir())  # One, where the disk ignores case.
    assert list(map(as_listed, listed)) == listed
