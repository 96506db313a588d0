import contextlib
import csv
import io
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from livemer.errors import LivemerError
from livemer.training.corpora import clips_of, read_corpora
from livemer.training.corpora.artists import artist_key, merge_spellings
from livemer.training.corpora.consistency import without_contradictions
from livemer.training.corpora.corpus import Labels
from tests.training.corpora.files import write_clip, write_table

NAMES = ["a.wav", "b, live; 2.wav", "Café.wav", "007.wav", "=sum.wav"]
HEADER = "file,arousal,valence"


@pytest.fixture(scope="module")
def music(tmp_path_factory):
    folder = tmp_path_factory.mktemp("music")
    for name in NAMES:
        write_clip(folder / "audio" / name)
    return folder


@pytest.fixture
def folder(music, tmp_path):
    return shutil.copytree(music / "audio", tmp_path / "audio").parent


def read(folder, *rows):
    write_table(folder / "labels.csv", *rows)
    return read_corpora([folder])[0]


@settings(max_examples=60)
@given(
    ratings=st.lists(st.tuples(*[st.integers(10, 90)] * 2), min_size=5, max_size=5),
    separator=st.sampled_from(",;\t"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    order=st.permutations(range(4)),
    title=st.booleans(),
    gap=st.integers(0, 6),
)
def test_however_a_spreadsheet_saves_it(
    music, ratings, separator, decimal, encoding, ending, case, quoting, order, title, gap
):
    rows = [[case(heading) for heading in ("file", "arousal (1-9)", " valence (1 to 9) ", "")]]
    for name, pair in zip(NAMES, ratings, strict=True):
        rows.append([name, *(str(x / 10).replace(".", decimal) for x in pair), ""])
    rows.insert(gap, [""] * 4)
    if title:
        rows.insert(0, ["Arousal and valence, spring term", "", "", ""])
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerows([row[i] for i in order] for row in rows)
    (music / "labels.csv").write_bytes(text.getvalue().encode(encoding))
    (corpus,) = read_corpora([music])
    assert [clip.path.name for clip in corpus.clips] == NAMES
    assert np.allclose([clip.song for clip in corpus.clips], (np.divide(ratings, 10) - 5) / 4)


@settings(max_examples=200)
@given(
    st.sampled_from([HEADER, "file,time,arousal,valence", "a,b,axis,winner", ""]),
    st.lists(
        st.lists(
            st.sampled_from(["a.wav", "007", "a", "arousal", "valence", "-1", "0.5", "", "1e999"])
            | st.text('",;.-1:/\\\0 ', max_size=4),
            min_size=2,
            max_size=4,
        ),
        max_size=4,
    ),
)
def test_any_table_gives_sound_labels_or_a_message(music, header, rows):
    with contextlib.suppress(LivemerError):
        for clip in read(music, header, *rows).clips:
            assert (np.abs(clip.ratings if clip.song is None else clip.song) <= 1).all()


def test_names_as_people_write_them(folder):
    cells = ["audio\\a.wav", "CAFE\u0301", "7", "'=sum.mp3", "elsewhere/a.wav"]
    corpus = read(folder, HEADER, *([cell, -0.5, 0.5] for cell in cells))
    assert [clip.path.name for clip in corpus.clips] == ["a.wav", "Café.wav", "007.wav", "=sum.wav"]
    assert (corpus.labels_without_audio, corpus.audio_without_labels) == (1, 1)


@pytest.mark.parametrize("heading", ["audio_path", "id,MP3 file", "stimulus", "Name"])
def test_other_headings_for_the_file(folder, heading):
    cells = "7," * heading.count(",") + "a.wav"
    [clip] = read(folder, f"{heading},arousal,valence", f"{cells},0.5,-0.5").clips
    assert clip.path == folder / "audio" / "a.wav"


def test_paths_written_on_another_computer(folder):
    cells = [f"/home/x/{folder.name}/audio/a.wav", rf"C:\{folder.name}\audio\007.wav"]
    cells += [f"{folder.name}/audio/Café.wav", "/another/corpus/audio/=sum.wav"]
    corpus = read(folder, HEADER, *(f"{cell},0.5,-0.5" for cell in cells))
    assert [clip.path.name for clip in corpus.clips] == ["a.wav", "007.wav", "Café.wav"]


@pytest.mark.parametrize("heading", ["sec", "Second", "time_seconds", "frame", "start_s", "window"])
def test_a_trace_is_never_averaged_into_one_rating(folder, heading):
    try:
        corpus = read(folder, f"{HEADER},{heading}", "a.wav,0.5,-0.5,0", "a.wav,0.1,-0.5,1")
    except LivemerError as error:
        assert f"{heading!r} is ambiguous" in str(error)
    else:
        assert corpus.clips[0].times.tolist() == [0, 1]


def test_a_listeners_columns_are_not_taken_for_the_songs(folder):
    rows = "a.wav,0.5,-0.5,p1,2.5", "a.wav,0.1,-0.5,p2,3.1"
    corpus = read(folder, f"{HEADER},participant,response_time", *rows)
    assert corpus.clips[0].song == pytest.approx([0.3, -0.5])
    assert "averaged" in corpus.report()
    with pytest.raises(LivemerError, match="one file in two groups"):
        read(folder, f"{HEADER},participant,group", *rows)


def test_a_winner_may_be_named(folder):
    header = "song1,song2,dimension,winner"
    corpus = read(folder, header, "a.wav,007,arousal,A.wav", "a.wav,007,valence,007")
    assert [pair.outcome for pair in corpus.comparisons] == [1, -1]
    with pytest.raises(LivemerError, match="'1' is not a, b or tie"):
        read(folder, header, "2,1,arousal,1")


def test_no_break_spaces_and_wide_characters(folder):
    header = "file;arousal\uff081-9\uff09;valence\xa0(1-9)"
    (clip,) = read(folder, header, '"b,\xa0live; 2.wav";\uff13\uff0e\uff10;9').clips
    assert (clip.path.name, clip.song.tolist()) == (NAMES[1], [-0.5, 1])


def test_a_name_that_fits_two_files_is_refused(folder):
    write_clip(folder / "more" / "a.wav")
    with pytest.raises(LivemerError, match="give its whole path"):
        read(folder, HEADER, "a.wav,-1,1")


def test_listeners_rows_are_averaged_and_unrated_clips_counted(folder):
    header = "rater,file,Arousal (mean),Arousal (std),valence"
    corpus = read(folder, header, "1,a,-1,9,1", "2,audio/a.wav,0,9,", "1,007,0.5,9,n/a")
    assert [clip.song.tolist() for clip in corpus.clips] == [[-0.5, 1]]
    assert "1 in labels.csv lack an arousal or a valence" in corpus.report()


@pytest.mark.parametrize(
    ("heading", "late", "early"), [("time", "0:02", "0.5"), ("Time (ms)", "2000", "500")]
)
def test_timed_ratings(folder, heading, late, early):
    rows = ["a", late, 1, 0], ["a", early, 0, 0.5], ["a", late, 0.5, 0]
    (clip,) = read(folder, f"file,{heading},arousal [0..1],valence [0..1]", *rows).clips
    assert clip.song is None
    assert clip.times.tolist() == [0.5, 2]
    assert clip.ratings.tolist() == [[-1, 0], [0.5, -1]]


def test_comparisons_become_values(folder):
    a = folder / "audio" / "a.wav"
    write_table(
        table := folder / "pairs.csv",
        "a,b,axis,winner,rater",
        *(f"{a},007.wav,arousal,a,me", "007.wav,Café.wav,Arousal,A,me"),
        *(f"{a},007.wav,valence,b,me", "007.wav,Café.wav,valence,tie,me"),
        *("'=sum.wav,a.wav,valence,tie,me", "a.wav,Café.wav,valence,,me"),
    )
    (corpus,) = read_corpora([table])
    values = {clip.path.stem: clip.song for clip in corpus.clips}
    assert values["a"][0] > values["007"][0] > values["Café"][0]
    assert values["007"][1] > values["a"][1]
    assert "1 were compared on only one" in corpus.report()


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([HEADER, "a,3,5", "7,6,2"], r"scale of 'arousal' is ambiguous.*3 to 6.*\(1 to 9\)"),
        ([HEADER, "a,0.3,0.5"], r"scale of 'arousal' is ambiguous.*\(0 to 1\)"),
        ([HEADER, "a,-0.3,5"], "ambiguous"),
        (["file,arousal (1-9),valence (1-9)", "", "a,0,5"], "line 3: .* outside the scale"),
        (["file,arousal (9-1),valence (1-9)", "a,2,5"], "lowest rating first"),
        ([HEADER + ",mean_arousal", "a,-1,0,1"], "'arousal' and 'mean_arousal'"),
        (["file,arousal", "a,-1"], "no column 'valence'"),
        (["who,arousal,valence", "a,-1,1"], "no column 'file'"),
        (["a,-1,1"], "no header row"),
        ([HEADER], "no ratings"),
        ([HEADER, "a,high,1"], "line 2: arousal 'high' is not a number"),
        ([HEADER, "a,-0,5,0,5"], "line 2: more cells than headings"),
        ([HEADER + ",note", 'a,-1,1,"open', "7,0,0,"], "quote"),
        ([HEADER, ",-1,1"], "line 2: file is empty"),
        ([HEADER, "nowhere,-1,1"], "audio for none of them, such as nowhere"),
        ([HEADER + ",time", "a,-1,1,30", "7,0,0,45"], "'time' is ambiguous"),
        ([HEADER + ",time", "a,-1,1,500", "a,0,0,1000"], "lasts 1 s, but is rated at 1000 s"),
        ([HEADER + ",time", "a,-1,1,soon", "a,0,0,1"], "line 2: time 'soon'"),
        (["a,b,axis,winner", "a,7,tension,a"], "line 2: the axis 'tension'"),
        (["a,b,axis,winner", "a,7,valence,1"], "line 2: the winner '1'"),
        (["a,b,axis,winner", "a,7,valence,a"], "only one of arousal and valence"),
    ],
)
def test_a_doubtful_table_gets_a_message_that_names_the_cause(folder, rows, cause):
    with pytest.raises(LivemerError, match=cause):
        read(folder, *rows)


def test_another_encoding_is_named(folder):
    (folder / "labels.csv").write_text(f"{HEADER}\nCafé,-1,1", encoding="cp1252")
    with pytest.raises(LivemerError, match="CSV UTF-8"):
        read_corpora([folder])


def test_two_tables_that_rate_one_clip_are_not_mixed(folder):
    write_table(folder / "predictions.csv", HEADER, "a,-1,0")
    with pytest.raises(LivemerError, match="so does another table"):
        read(folder, HEADER, "a,-1,1")


def test_the_same_audio_counts_once_with_both_kinds_of_label(folder):
    shutil.copy(folder / "audio" / "a.wav", folder / "copy.wav")
    songs = write_table(folder / "songs.csv", HEADER, "a,-0.5,0.5")
    timed = write_table(folder / "timed.csv", HEADER + ",t", "copy,-0.4,0.4,1", "copy,-0.6,0.6,2")
    (clip,) = clips_of(read_corpora([songs, timed]))
    assert clip.song.tolist() == [-0.5, 0.5]
    assert clip.times.tolist() == [1, 2]


def test_artists_group_clips(folder):
    rows = ["a,-1,1,The Beatles", "7,0,0,beatles ", "Café,0,0,", "=sum,0,0,Unknown"]
    groups = [clip.group for clip in read(folder, HEADER + ",Artist", *rows).clips]
    assert groups[0] == groups[1] and len(set(groups)) == 3


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("The Portait of a Lady", "Portrait of a Lady ", True),
        ("Beyoncé feat. Somebody", "BEYONCE", True),
        ("Simon & Garfunkel", "Simon and Grafunkel", True),
        ("Performer 1", "Performer 11", False),
        ("Performer A", "Performer B", False),
        ("Batman", "Batman Returns", False),
    ],
)
def test_spellings(one, other, same):
    spelling = merge_spellings(map(artist_key, (one, other)))
    assert (len(set(spelling.values())) == 1) == same


def rated_both_ways(count, seed=0, change=lambda songs: songs):
    random = np.random.default_rng(seed)
    truth = random.multivariate_normal([0, 0], [[0.1, 0.05], [0.05, 0.1]], count)
    songs = change(truth + random.normal(0, 0.1, truth.shape))
    return [
        Labels(id=str(i), song=songs[i], times=np.ones(1), ratings=0.8 * truth[i : i + 1] + 0.1)
        for i in range(count)
    ]


@settings(max_examples=100)
@given(st.integers(1, 300), st.integers(0, 1000))
def test_honest_noise_is_no_contradiction(count, seed):
    assert without_contradictions("x", rated_both_ways(count, seed))[1] == []


@pytest.mark.parametrize(
    ("count", "change", "cause"),
    [
        (10, lambda x: x[:, ::-1], "swapped"),
        (400, lambda x: np.vstack([x[:100], x[100:180, ::-1], x[180:]]), r"swapped from about 10"),
        (10, lambda x: x * [1, -1], "valence correlates by -"),
        (60, lambda x: np.roll(x, 1, axis=0), "wrong rows"),
        (60, lambda x: x / 2 - 0.8, "far apart"),
    ],
)
def test_a_contradictory_table_is_refused(count, change, cause):
    with pytest.raises(LivemerError, match=cause):
        without_contradictions("x", rated_both_ways(count, change=change))


def test_one_contradictory_clip_loses_its_per_song_rating():
    labels = rated_both_ways(50)
    labels[7].song[:], labels[7].ratings[:] = (0.4, -0.3), (-0.3, 0.4)
    kept, notes = without_contradictions("x", labels)
    assert [x.id for x in kept if x.song is None] == ["7"]
    assert "(7)" in notes[0]


@pytest.mark.parametrize(
    ("heading", "times", "seconds"),
    [
        ("time (ms)", ["500", "15,000"], [0.5, 15]),
        ("time (ms)", ["500", "15.000"], [0.5, 15]),
        ("time (ms)", ["500", "15 000", "16’000"], [0.5, 15, 16]),
        ("time (ms)", ["500.5", "15,000.5"], [0.5005, 15.0005]),
        ("time", ["0.500", "15.000"], [0.5, 15]),
        ("time", ["0,500", "15,000"], [0.5, 15]),
    ],
)
def test_thousands_in_times(folder, heading, times, seconds):
    write_clip(folder / "long.wav", np.zeros(17 * 8000))
    rows = [f'long.wav,"{time}",0.1,-0.2' for time in times]
    [clip] = read(folder, f"file,{heading},arousal,valence", *rows).clips
    assert clip.times == pytest.approx(seconds)


def test_a_time_that_could_be_thousands_or_a_fraction_is_named(folder):
    with pytest.raises(LivemerError, match=r"'1,000' could be thousands"):
        read(folder, "file,time,arousal,valence", "a.wav,999,0.1,-0.2", 'a.wav,"1,000",0.1,-0.2')
