import csv
from itertools import pairwise

import numpy as np
import pytest

import livemer
from livemer.training.evaluation.drops import EFFECTS, with_drop
from tests.rig import Running, receive, subscribe
from tests.sounds import RATE, tone, tune, write_audio
from tests.support import run_livemer


def dance(seconds=40):
    kick = np.resize(tone(60, 0.5) * np.exp(-np.arange(RATE // 2) / 3000), seconds * RATE)
    return (tune(seconds, drums=0.8) + 0.4 * kick).astype(np.float32)


def cues(signal, *names, **options):
    return [x for x in livemer.cues(signal, sample_rate=RATE, **options) if x.cue in names]


@pytest.fixture(scope="module")
def night():
    """A track with a bass kill, silence, and a calm piece that is cut to a fierce one."""
    killed, drop = with_drop(dance(), "bass kill", np.random.default_rng(0))
    calm, fierce = tune(20, beat=1.0, drums=0.0), tune(15, beat=0.125, drums=2.0)
    return np.concatenate([killed, np.zeros(8 * RATE, np.float32), calm, fierce]), drop


@pytest.mark.parametrize("effect", EFFECTS)
@pytest.mark.parametrize("gain", [1, 0.01])
def test_a_drop_is_cued_once_within_half_a_second_and_after_its_breakdown(effect, gain):
    mix, due = with_drop(gain * dance(), effect, np.random.default_rng(1))
    breakdown, drop = cues(mix, "breakdown", "drop")
    assert (breakdown.cue, drop.cue) == ("breakdown", "drop") and 0 <= drop.time - due <= 0.5


def test_steady_music_and_a_slow_return_have_no_drop():
    assert cues(dance(), "breakdown", "drop", "change") == []
    gain = np.interp(np.arange(40 * RATE) / RATE, [15, 16, 22, 34], [-0, -30, -30, 0])
    assert [x.cue for x in cues(dance() * 10 ** (gain / 20), "breakdown", "drop")] == ["breakdown"]


def test_a_night_has_its_cues_in_order_and_they_are_causal(night):
    signal, _ = night
    found = cues(signal, "start", "stop", "drop", "change")
    kept = [x for x in found if x.cue != "change" or x.time > 60]
    assert [x.cue for x in kept] == ["start", "drop", "stop", "start", "change", "stop"]
    assert 41 < kept[2].time <= 44 and 49 <= kept[3].time <= 51 and 68 < kept[4].time <= 74
    assert cues(signal[: round(kept[1].time * RATE)], "drop") == [kept[1]]


def test_mood_cues_are_the_traces_changes_and_a_slower_rate_only_waits(night):
    signal, _ = night
    trace = list(livemer.track(signal, sample_rate=RATE))
    changes = [
        (b.time, b.mood) for a, b in pairwise(trace) if a.mood and b.mood not in (None, a.mood)
    ]
    assert [(x.time, x.mood) for x in cues(signal, "mood")] == changes != []
    fast, slow = (cues(signal, "breakdown", "drop", "change", rate=rate) for rate in (10, 1))
    assert [(np.ceil(x.time), x.cue) for x in fast] == [(x.time, x.cue) for x in slow]


def test_energy_falls_in_a_breakdown_and_is_back_with_the_drop(night):
    signal, drop = night
    events = livemer.CueTracker(RATE).push(signal[: 40 * RATE])
    energy = {x.time: x.energy for x in events if isinstance(x, livemer.Estimate) and x.mood}
    during, after = (
        [e for t, e in energy.items() if a < t - drop < b] for a, b in [(-4, 0), (0.5, 3)]
    )
    assert 0 <= np.mean(during) < np.mean(after) - 0.25 and max(energy.values()) <= 1


def test_python_the_command_the_labels_and_the_socket_agree(night, tmp_path):
    path = write_audio(tmp_path / "night.wav", night[0])
    expected = [cue.as_row() for cue in livemer.cues(path)]
    rows = csv.DictReader(run_livemer("file", path, "--cues").stdout.splitlines())
    assert rows.fieldnames == ["file", "time", "cue", "mood"]
    assert [(float(x["time"]), x["cue"]) for x in rows] == [(x["time"], x["cue"]) for x in expected]
    run_livemer("file", path, "--cues", "-o", tmp_path / "labels.txt", check=True)
    labels = [line.split("\t") for line in (tmp_path / "labels.txt").read_text().splitlines()]
    assert [(float(x[1]), x[2].split(":")[0]) for x in labels] == [
        (x["time"], x["cue"]) for x in expected
    ]
    with Running("listen", "-") as live, subscribe(live.address) as client:
        live.feed(path.read_bytes())
        live.finish()
        assert [receive(client, "cue") for _ in expected] == [{"type": "cue"} | x for x in expected]
