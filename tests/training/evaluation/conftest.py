import pytest

from tests.training.corpora.files import write_clip, write_table
from tests.training.evaluation.music import RATE, RATINGS, SECONDS, TEST_CLIPS, piece


@pytest.fixture(scope="session")
def emomusic(tmp_path_factory):
    """Generated pieces and their made-up ratings in emoMusic's layout, two to an artist."""
    folder = tmp_path_factory.mktemp("emomusic")
    static = ["song_id,mean_arousal,mean_valence"]
    info = ["song_id,Artist,Mediaeval 2013 set"]
    for clip, pair in enumerate(RATINGS):
        write_clip(folder / "clips_45seconds" / f"{clip}.wav", piece(*pair), RATE)
        static.append([clip, *(5 + 4 * pair)])
        info.append(
            [clip, f"Band {clip // 2}", "evaluation" if clip < TEST_CLIPS else "development"]
        )
    write_table(folder / "static_annotations.csv", *static)
    write_table(folder / "songs_info.csv", *info)
    times = range(2000, 1000 * SECONDS + 1, 500)
    for name, values in zip(("arousal", "valence"), RATINGS.T, strict=True):
        rows = ([clip, *(value + ms / 1e5 for ms in times)] for clip, value in enumerate(values))
        header = ["song_id", *(f"sample_{ms}ms" for ms in times)]
        write_table(folder / f"{name}_cont_average.csv", header, *rows)
    return folder


@pytest.fixture(scope="session")
def own(tmp_path_factory):
    """A user's per-song ratings of other pieces, the first by one of `emomusic`'s artists."""
    folder = tmp_path_factory.mktemp("corpus") / "own"
    rows = ["file,arousal,valence,artist"]
    for clip, pair in enumerate(-RATINGS[:20]):
        write_clip(folder / f"{clip}.wav", piece(*pair), RATE)
        rows.append([clip, *pair, f"Duo {clip}" if clip else "band 3"])
    write_table(folder / "ratings.csv", *rows)
    return folder
