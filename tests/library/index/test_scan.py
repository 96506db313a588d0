import json
import os
import resource
import shutil
import sqlite3
import subprocess
import time
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from livemer import rank, track
from livemer.estimate import AXES
from livemer.library.index.database import open_library
from livemer.library.index.scores import Scores
from livemer.model import load_model, save_model
from livemer.model.personal import Personal
from livemer.song import song_inputs, summarise_file
from tests.library.songs import RATE, music, write_song
from tests.support import LIVEMER, run_livemer

JUDGE = "INSERT INTO judgements (a, b, axis, winner, rater) VALUES (1, 2, 'arousal', 'a', '')"


def names(library):
    return sorted(os.path.basename(file) for file in library.everything())


def ranked(*arguments):
    lines = run_livemer("rank", *arguments, "--format", "jsonl").stdout.splitlines()
    return {row["file"]: row for row in map(json.loads, lines)}


def assert_rows_match(found, expected, tolerance):
    assert found.keys() == expected.keys()
    for file, row in expected.items():
        assert {name: found[file][name] for name in row} == pytest.approx(row, abs=tolerance)


def test_the_index_holds_what_rank_and_file_give(library, collection):
    assert_rows_match(library.everything(), ranked(collection), 0.001)
    row = library.everything()[str(collection / "0.flac")]
    assert (row["title"], row["artist"], row["seconds"]) == ("Study 0", "Åsa", 10)
    with open_library(library.path) as database:
        stored = (scores := Scores(database, load_model())).trace(1, scores.model_id)
    heard = np.array([(e.arousal, e.valence) for e in track(collection / "0.flac")], dtype=float)
    np.testing.assert_allclose(stored, heard, atol=0.002)


def test_a_songs_two_ends_are_those_of_its_music(empty, folder):
    pause, parts = np.zeros((3 * RATE, 2), np.float32), (music(3, 25), music(10, 15))
    empty.run("scan", write_song(folder / "turn.flac", np.vstack([pause, *parts, pause])))
    [ends] = empty.sql(
        "SELECT opening_arousal, opening_valence, closing_arousal, closing_valence FROM ratings"
    )
    alone = (rank(x, sample_rate=RATE) for x in (parts[0][: 10 * RATE], parts[1][-10 * RATE :]))
    assert ends == pytest.approx(
        [value for x in alone for value in (x.arousal, x.valence)], abs=0.15
    )


def test_the_default_library_is_in_the_data_folder(folder, tmp_path):
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path / "data")}
    assert run_livemer("scan", folder, env=environment).returncode == 0
    assert (tmp_path / "data/livemer/library.db").exists()
    assert run_livemer("find", "--mood", "sad", env=environment).stdout.count(".flac") == 3


def test_only_new_and_changed_files_are_read_and_none_is_touched(empty, folder):
    before = {path: (path.read_bytes(), path.stat().st_ctime_ns) for path in folder.iterdir()}
    assert "3 analysed, 0 unchanged" in empty.run("scan", folder, folder).err
    assert "0 analysed, 3 unchanged" in empty.run("scan", folder).err
    assert before == {p: (p.read_bytes(), p.stat().st_ctime_ns) for p in folder.iterdir()}
    old = empty.everything()
    write_song(folder / "new.flac", music(2))
    write_song(folder / "0.flac", music(6))
    assert "2 analysed, 2 unchanged" in empty.run("scan", folder).err
    changed = str(folder / "0.flac")
    assert empty.everything()[changed]["arousal"] != old[changed]["arousal"]


def test_a_moved_and_retagged_file_keeps_its_data_and_judgements(empty, folder, tmp_path):
    empty.run("scan", folder)
    empty.sql(JUDGE)
    before = empty.everything()[str(folder / "0.flac")]
    moved = folder.rename(tmp_path / "elsewhere")
    (moved / "0.flac").unlink()
    write_song(moved / "renamed.flac", music(0), title="A better title")
    assert "0 analysed, 0 unchanged, 3 moved, copied or retagged;" in empty.run("scan", moved).err
    after = empty.everything()
    assert sorted(after) == sorted(map(str, moved.iterdir()))
    row = after[str(moved / "renamed.flac")]
    assert (row["title"], row["arousal"]) == ("A better title", before["arousal"])
    assert empty.rows("annotate", "--order")[0]["file"] == str(moved / "renamed.flac")


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_an_unplugged_drive_changes_nothing(empty, folder, tmp_path, mount_point_stays):
    empty.run("scan", folder)
    before = empty.everything()
    folder.rename(tmp_path / "unplugged")
    if mount_point_stays:
        folder.mkdir()
    assert "plug in the drive" in empty.refusal("scan", folder, "--prune")
    assert empty.everything() == before


def test_files_that_go_are_hidden_until_they_return(empty, folder, tmp_path):
    write_song(tmp_path / "drive/far.flac", music(2))
    (folder / "link").symlink_to(tmp_path / "drive")
    empty.run("scan", folder)
    (tmp_path / "drive").rename(tmp_path / "unplugged")
    assert "1 no longer there" in empty.run("scan", folder).err
    assert "far.flac" not in names(empty)
    (tmp_path / "unplugged").rename(tmp_path / "drive")
    assert "0 analysed, 4 unchanged" in empty.run("scan", folder).err
    assert "far.flac" in names(empty)


def test_pruning_and_forgetting_spare_judged_songs_and_other_folders(empty, folder, tmp_path):
    neighbour = write_song(tmp_path / "music 2/other.flac", music(2)).parent
    empty.run("scan", folder, neighbour)
    empty.sql(JUDGE)
    (folder / "0.flac").unlink()
    (folder / "8.flac").unlink()
    assert "2 pruned" in empty.run("scan", folder, "--prune").err
    assert empty.sql("SELECT song FROM summaries ORDER BY song") == [(1,), (2,), (4,)]
    assert "files forgotten: 1" in empty.run("scan", folder, "--forget").err
    assert names(empty) == ["other.flac"]
    assert empty.sql("SELECT a, b FROM judgements") == [(1, 2)]


def test_bad_files_are_listed_and_silence_is_not_a_song(empty, folder):
    empty.run("scan", folder)
    (folder / "0.flac").write_text("no longer audio")
    (folder / "empty.mp3").touch()
    (folder / "dangling.mp3").symlink_to(folder / "nowhere")
    os.mkfifo(folder / "pipe.wav")
    write_song(folder / "silence.flac", np.zeros((5 * RATE, 2), np.float32))
    write_song(folder / "blip.flac", music(1)[: RATE // 4])
    lines = empty.run("scan", folder).err.splitlines()
    for name in ("0.flac", "empty.mp3", "dangling.mp3", "pipe.wav"):
        assert any(line.startswith(f"livemer: skipped {folder / name}: ") for line in lines)
    assert names(empty) == ["4.flac", "8.flac"]


def test_a_scan_says_what_it_passed_over_and_hides_what_is_now_excluded(empty, folder):
    write_song(folder / "Podcasts/talk.flac", music(2))
    write_song(folder / "$RECYCLE.BIN/gone.flac", music(3))
    (folder / "tune.mid").touch()
    messages = empty.run("scan", folder).err
    assert "4 analysed" in messages and "1 .mid" in messages and "$RECYCLE.BIN" in messages
    empty.run("scan", folder, "--exclude", "podcasts", "--exclude", "8.*")
    assert names(empty) == ["0.flac", "4.flac"]


def test_odd_names_and_symlink_loops(empty, folder):
    odd = ["-rf.flac", "new\nline.flac", "100% 'é' #1?.flac", os.fsdecode(b"caf\xe9.flac")]
    for name in odd:
        shutil.copy(folder / "0.flac", folder / name)
    (folder / "loop").symlink_to(folder)
    (folder / "self").symlink_to(folder / "self")
    empty.run("scan", folder / "loop", folder)
    assert names(empty) == sorted([*odd, "0.flac", "4.flac", "8.flac"])
    assert "0 analysed, 7 unchanged" in empty.run("scan", folder).err
    for format in ("csv", "table"):
        output = empty.run("find", "--mood", "sad", "--format", format).out
        assert len(output.splitlines()) == 8


def test_a_killed_scan_resumes(empty, library, collection, tmp_path):
    expected = library.everything()
    empty.path = tmp_path / "killed.db"
    command = [*LIVEMER, "scan", collection, "--library", empty.path]
    with subprocess.Popen(command, start_new_session=True) as process:
        reader = sqlite3.connect(empty.path, isolation_level=None)
        while process.poll() is None:
            reader.execute("BEGIN")  # Holds the scan back once some of it is seen.
            with suppress(sqlite3.OperationalError):
                if done := len(reader.execute("SELECT id FROM files").fetchall()):
                    os.killpg(process.pid, 9)
                    break
            reader.execute("COMMIT")
            time.sleep(0.005)
    reader.close()
    assert f"{12 - done} analysed, {done} unchanged" in empty.run("scan", collection).err
    assert_rows_match(empty.everything(), expected, 0.001)


def test_two_scans_at_once_both_finish(empty, folder):
    command = [*LIVEMER, "scan", folder, "--library", empty.path]
    processes = [subprocess.Popen(command) for _ in range(2)]
    assert [process.wait(120) for process in processes] == [0, 0]
    assert names(empty) == ["0.flac", "4.flac", "8.flac"]


def test_a_full_disk_gets_one_line_and_loses_nothing(empty, folder):
    empty.run("scan", folder)
    write_song(folder / "new.flac", music(2, seconds=30))
    size = empty.path.stat().st_size

    def no_more_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    result = run_livemer("scan", folder, "--library", empty.path, preexec_fn=no_more_room)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert str(empty.path) in result.stderr
    assert "1 analysed, 3 unchanged" in empty.run("scan", folder).err


def test_another_model_scores_without_the_audio_and_is_never_mixed(empty, folder, tmp_path):
    model, other = load_model(), tmp_path / "other.npz"
    empty.run("scan", folder)
    inputs = song_inputs(model, [summarise_file(folder / "0.flac")])
    turned = Personal(np.zeros((inputs.shape[1], len(AXES))), -2 * np.eye(2), np.zeros(2))
    save_model(replace(model, personal=turned), other)
    shipped, expected = empty.everything(), ranked(folder, "--model", other)
    shutil.rmtree(folder)
    assert_rows_match(empty.everything("--model", other), expected, 0.001)
    assert empty.everything() == shipped
    for file, row in shipped.items():
        assert row["arousal"] == pytest.approx(-expected[file]["arousal"], abs=2e-4)


def test_a_model_on_the_same_network_needs_no_audio(empty, folder, tmp_path):
    model = load_model()
    memory = replace(model.context.memory, projection=-model.context.memory.projection)
    other = replace(model, context=replace(model.context, memory=memory), rankers=-model.rankers)
    save_model(other, tmp_path / "other.npz")
    empty.run("scan", folder)
    expected = ranked(folder, "--model", tmp_path / "other.npz")
    shutil.rmtree(folder)
    assert_rows_match(empty.everything("--model", tmp_path / "other.npz"), expected, 0.002)


def test_a_song_of_five_minutes_takes_under_10_kilobytes(empty, folder):
    empty.run("scan", folder)
    before = empty.path.stat().st_size
    for number in range(4):
        write_song(folder / f"long {number}.flac", np.tile(music(number, 30), (10, 1)))
    empty.run("scan", folder)
    assert empty.path.stat().st_size - before < 4 * 10_000


def test_what_is_taken_for_noise_is_named_and_can_be_overruled(empty, folder):
    hiss = np.random.default_rng(0).normal(0, 0.1, (8 * RATE, 2))
    noise = write_song(folder / "noise.flac", hiss)
    assert f"talk or noise, and left out of searches: {noise}" in empty.run("scan", folder).err
    assert "as not music: noise.flac" in empty.run("scan", folder).err
    assert "noise.flac" not in names(empty)
    assert "1 analysed, 3 unchanged" in empty.run("scan", folder, "--assume-music").err
    assumed = ranked(noise, "--assume-music")
    assert_rows_match({str(noise): empty.everything()[str(noise)]}, assumed, 0.002)
    empty.sql("DELETE FROM summaries")  # As after an upgrade.
    assert "not music" not in empty.run("scan", folder).err and "noise.flac" in names(empty)


@pytest.mark.parametrize("kind", ["link", "mount point", "mount point that goes"])
def test_pruning_spares_a_drive_below_the_folder(empty, folder, tmp_path, kind):
    drive = tmp_path / "drive" if kind == "link" else folder / "usb"
    write_song(drive / "album/far.flac", music(2))
    if kind == "link":
        (folder / "usb").symlink_to(drive)
    with pytest.MonkeyPatch.context() as patch:
        if kind == "mount point that goes":  # Mounting one takes privileges.
            patch.setattr(os.path, "ismount", lambda path: path == drive)
        empty.run("scan", folder)
    drive.rename(tmp_path / "unplugged")
    if kind == "mount point":
        drive.mkdir()
    (folder / "0.flac").unlink()
    messages = empty.run("scan", folder, "--prune").err
    assert "1 pruned" in messages and f"kept 1 at {folder / 'usb'}" in messages
    (tmp_path / "unplugged").rename(drive)
    assert "0 analysed, 3 unchanged" in empty.run("scan", folder).err


def test_songs_without_this_models_features_are_left_out_until_scanned(empty, folder):
    empty.run("scan", folder)
    for table in ("features", "summaries", "traces", "ratings"):
        empty.sql(f"DELETE FROM {table} WHERE song = 1")
    assert "has not heard 1 of the songs" in empty.run("find", "--mood", "sad").err
    assert "1 analysed, 2 unchanged" in empty.run("scan", folder).err
    assert len(names(empty)) == 3


def test_other_files_are_not_taken_for_a_library(empty, folder):
    assert "run `livemer scan" in empty.refusal("find", "--mood", "sad")
    assert not empty.path.exists()
    empty.sql("CREATE TABLE recipes (name)")
    assert "not a livemer library" in empty.refusal("scan", folder)
    empty.path = folder / "0.flac"
    before = empty.path.read_bytes()
    assert "not a database" in empty.refusal("scan", folder)
    assert empty.path.read_bytes() == before


def test_a_library_from_a_later_version_is_refused(library, collection):
    library.sql("PRAGMA user_version = 99")
    assert "later livemer" in library.refusal("scan", collection)
