import shutil

import numpy as np
import pytest

from livemer.errors import LivemerError
from livemer.training.corpora import clips_of, read_corpora, seen_in_training, training_record
from livemer.training.corpora.folds import grouped_folds
from livemer.training.corpora.reading import read_listing
from tests.training.corpora.files import write_clip, write_table


def by_id(labels):
    return {x.id: x for x in labels}


def copy_labels(source, target):
    for path in source.rglob("*.*"):
        if path.suffix in (".csv", ".all"):
            copy = target / path.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
    return target


@pytest.fixture(scope="module")
def corpora(data):
    return read_corpora(data / name for name in ("emomusic", "4q", "soundtracks"))


def test_emomusic(corpora):
    clip = by_id(corpora[0].clips)["2"]
    assert corpora[0].report() == "emomusic: 619 clips; skipped 125 with labels but no audio"
    assert clip.song == pytest.approx([(3.1 - 5) / 4, (3 - 5) / 4])
    assert clip.times[[0, 1]].tolist() == [15, 15.5]
    assert clip.ratings[0] == pytest.approx([-0.109, -0.073], abs=1e-3)
    assert clip.path.stem == "2"
    assert not any(clip.official_test for clip in corpora[0].clips)


def test_the_official_test_set_is_marked(data):
    assert sum(x.official_test for x in read_listing(data / "emomusic").labels) == 125


def test_a_corpus_may_be_made_of_links(data, tmp_path):
    for name in ("annotations", "clips_45seconds"):
        (tmp_path / name).symlink_to(data / "emomusic" / name)
    (tmp_path / "loop").symlink_to(tmp_path)
    assert len(read_corpora([tmp_path])[0].clips) == 619


def test_4q(corpora):
    signs = {"Q1": [1, 1], "Q2": [1, -1], "Q3": [-1, -1], "Q4": [-1, 1]}
    assert len(corpora[1].clips) == 446
    for clip in corpora[1].clips:
        assert clip.quadrant.tolist() == signs[clip.path.parent.name]


def test_soundtracks(corpora):
    clip = by_id(corpora[2].clips)["1"]
    assert len(corpora[2].clips) == 174
    assert clip.song == pytest.approx([(6.83 - 4) / 3, (4.83 - 4) / 3])


def test_an_albums_spellings_are_one_group(data, tmp_path):
    copy_labels(data / "soundtracks", tmp_path)
    for number in range(1, 361):
        write_clip(tmp_path / "Set1" / f"{number:03}.mp3")
    write_clip(tmp_path / "Set2" / "001.mp3")
    (corpus,) = read_corpora([tmp_path])
    # The table has 47 spellings, among them "The Omen " and "The Portait of a Lady".
    assert len({clip.group for clip in corpus.clips}) == 45
    assert {clip.path.parent.name for clip in corpus.clips} == {"Set1"}


def test_deams_swapped_columns_are_put_right(data):
    deam = read_listing(data / "labels-only" / "deam")
    labels, emomusic = by_id(deam.labels), read_listing(data / "emomusic").labels
    assert len(labels) == 1802
    assert sum(np.allclose(labels[x.id].song, x.song) for x in emomusic) > 730
    assert labels["2000"].song == pytest.approx([(6 - 5) / 4, (5.8 - 5) / 4])
    assert labels["2001"].song == pytest.approx([(6.6 - 5) / 4, (3.2 - 5) / 4])
    assert labels["2058"].times[-1] > 100
    assert "swapped" in deam.notes[0]


def test_a_sound_copy_of_deam_is_left_alone(data, tmp_path):
    table = next(copy_labels(data / "labels-only" / "deam", tmp_path).rglob("*_1_2000.csv"))
    header, *rows = (line.split(",") for line in table.read_text().splitlines())
    write_table(table, header, *([x[0], *x[3:], *x[1:3]] if int(x[0]) <= 1000 else x for x in rows))
    deam = read_listing(tmp_path)
    assert deam.notes == ()
    assert by_id(deam.labels)["2"].song == pytest.approx([(3.1 - 5) / 4, (3 - 5) / 4])


@pytest.mark.parametrize("step", [1, -1])
def test_emomusic_inside_deam_counts_once(data, tmp_path, step):
    copy_labels(data / "labels-only" / "deam", tmp_path)
    for number in (2, 4, 2001):
        write_clip(tmp_path / "MEMD_audio" / f"{number}.mp3")
    both = read_corpora([data / "emomusic", tmp_path][::step])
    assert len(clips_of(both)) == 620
    assert "2 already counted" in both[1].report()
    assert by_id(clips_of(both))["4"].group == "kevinmacleod"


def test_deam_is_grouped_by_its_metadata(data, tmp_path):
    copy_labels(data / "labels-only" / "deam", tmp_path)
    write_table(tmp_path / "metadata_2014.csv", "Id,Artist,labels", "2000,Some Band,rock,pop,loud")
    assert by_id(read_listing(tmp_path).labels)["2000"].group == "Some Band"


def test_pmemo(data, tmp_path):
    copy_labels(data / "labels-only" / "pmemo", tmp_path)
    for number in (1, 4, 5, 99999):
        write_clip(tmp_path / "chorus" / f"{number}.mp3")
    (corpus,) = read_corpora([tmp_path])
    first, second, third = corpus.clips
    assert first.song == pytest.approx([-0.2, 0.15])
    assert (first.times[0], *first.ratings[0]) == pytest.approx([15.5, -0.124675, 0.11995])
    assert first.group != second.group == third.group
    assert (corpus.labels_without_audio, corpus.audio_without_labels) == (764, 1)


def test_musav_values_follow_its_judgements(data):
    musav = read_listing(data / "labels-only" / "musav")
    songs = {x.id: x.song for x in musav.labels}
    decided = [x for x in musav.comparisons if x.outcome and x.a in songs and x.b in songs]
    agree = [np.sign(songs[x.a] - songs[x.b])[x.axis] == x.outcome for x in decided]
    assert len(musav.comparisons) == 12_415
    assert sum(x.outcome == 0 for x in musav.comparisons) == 1923
    assert np.mean(agree) > 0.8


@pytest.mark.parametrize(
    ("folder", "cause"),
    [("labels-only/pmemo", "audio for none"), (".", "6 corpora"), ("songs", "no CSV")],
)
def test_a_folder_that_is_no_corpus_says_why(data, folder, cause):
    with pytest.raises(LivemerError, match=cause):
        read_corpora([data / folder])


def test_folds_keep_artists_whole_and_corpora_even(corpora):
    clips = clips_of(corpora)
    folds = grouped_folds(clips)
    groups = [clip.group for clip in clips]
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    for corpus in corpora:
        sizes = np.bincount(folds[[clip.corpus == corpus.name for clip in clips]])
        assert len(sizes) == 7 and np.ptp(sizes) <= 3
    assert (folds == grouped_folds(clips)).all()
    assert (folds != grouped_folds(clips, seed=1)).any()


def test_a_training_record_knows_its_clips_and_their_artists(corpora, tmp_path):
    clips = corpora[0].clips
    trained = by_id(clips)["4"]
    record = training_record([trained])
    seen = seen_in_training(clips, record)
    assert seen.tolist() == [clip.group == trained.group for clip in clips]
    assert 1 < seen.sum() < 50

    shutil.copyfile(trained.path, tmp_path / "renamed.opus")
    write_clip(tmp_path / "new.wav")
    write_table(tmp_path / "own.csv", "file,arousal,valence", "renamed,0,-1", "new,0,1")
    assert seen_in_training(read_corpora([tmp_path])[0].clips, record).tolist() == [True, False]
