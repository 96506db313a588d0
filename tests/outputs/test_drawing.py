import pytest

from livemer.estimate import MOODS, Estimate
from livemer.outputs.overview import Overview, Section, clock, sections
from livemer.outputs.terminal.drawing import draw_plane, draw_timeline


def felt(time, mood, arousal=0.5, valence=-0.5):
    return Estimate(time, "music", arousal, valence, 0.1, 0.3, 0.5, 0.5, mood)


def places(canvas, wanted):
    return [
        (x, y) for y, row in enumerate(canvas.rows) for x, cell in enumerate(row) if wanted(cell[0])
    ]


def is_dots(character):
    return "⠁" <= character <= "⣿"


def test_the_plane_shows_every_mood_the_present_and_its_ellipse():
    canvas = draw_plane(41, 20, [felt(1, "tense")], live=True)
    text = "\n".join("".join(cell[0] for cell in row) for row in canvas.rows)
    assert all((mood.upper() if mood == "tense" else mood) in text for mood in MOODS)
    assert places(canvas, "●".__eq__) == [(10, 5)]
    across, down = zip(*places(canvas, is_dots), strict=True)
    assert (min(across), max(across)) == pytest.approx((4, 16), abs=1)
    assert (min(down), max(down)) == pytest.approx((4, 6), abs=1)


def test_a_timeline_breaks_where_there_is_no_music():
    points = [felt(1, "tense")] * 4 + [Estimate(2, "silence"), None] + [felt(3, "sad", -1)] * 2
    assert places(draw_timeline(7, 9, "arousal", points), is_dots) == [(3, 2), (4, 2), (6, 8)]


@pytest.mark.parametrize("rate", [1, 10])
def test_sections_pass_over_flickers_and_leave_no_gap(rate):
    moods = ["sad"] + ["calm"] * 5 + ["sad"] * 2 + ["calm"] * 2 + ["tense"] * 4 + ["sad"]
    trace = [felt(10 + (i + 1) / rate, moods[i // rate]) for i in range(len(moods) * rate)]
    assert list(sections(trace, 10)) == [Section(10, 20, "calm"), Section(20, 25, "tense")]
    assert list(sections(trace[:rate], 10)) == [Section(10, 11, "sad")]


def test_an_overview_of_a_night_is_small_and_counts_everything():
    overview = Overview.of((felt(t, "tense", arousal=t % 2) for t in range(1, 36_001)), 0)
    assert len(overview.points) <= 2000
    assert overview.points[-1].time > 35_900
    assert (overview.mean, overview.counts) == ((0.5, -0.5), {"tense": 36_000})
    assert (clock(overview.end), clock(59.99)) == ("10:00:00", "0:59")
