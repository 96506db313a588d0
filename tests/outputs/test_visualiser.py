"""The page, in real Chromium."""

import io

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

from livemer.audio.events import Start
from livemer.estimate import Cue, Estimate, mood_at
from livemer.live.sink import Health
from livemer.outputs.broadcast import Broadcaster
from livemer.web.access import Access
from tests.rig import Running, wait_until

expect.set_options(timeout=60_000)


def feel(server, arousal, valence, times):
    mood = mood_at(arousal, valence)
    for time in times:
        server.estimate(Estimate(time, "music", arousal, valence, 0.1, 0.2, 0.5, 0.5, mood, 0.8))


def ink(page, selector, across, down):
    """The opacity of a canvas at shares of its width and height."""
    return page.locator(selector).evaluate(
        "(c, [x, y]) => c.getContext('2d').getImageData(x * c.width, y * c.height, 1, 1).data[3]",
        [across, down],
    )


def screen(page):
    return imread(io.BytesIO(page.screenshot(omit_background=True)))


def test_a_latecomer_sees_the_history_and_then_the_dot_moves(broadcaster, page):
    broadcaster.start(Start("<img src=x onerror=alert(1)>", 44_100, 2))
    feel(broadcaster, 0.5, -0.5, np.arange(1, 500) / 10)
    page.goto(broadcaster.url)
    expect(page.locator("#mood")).to_have_text("tense")
    expect(page.locator("#source")).to_have_text("<img src=x onerror=alert(1)>")
    expect(page.locator("#valence p")).to_have_text("−0.50 ± 0.20")
    wait_until(lambda: ink(page, "#arousal canvas", 0.5, 0.25))
    assert not ink(page, "#arousal canvas", 0.5, 0.7)
    wait_until(lambda: ink(page, "#trail", 0.25, 0.25) > 200)
    assert not ink(page, "#trail", 0.75, 0.75)

    feel(broadcaster, -0.5, 0.5, [50])
    expect(page.locator("#mood")).to_have_text("calm")
    wait_until(lambda: ink(page, "#trail", 0.75, 0.75) > 200)
    broadcaster.estimate(Estimate(50.1, "other"))
    expect(page.locator("#mood")).to_have_text("not music")
    broadcaster.status("lost")
    expect(page.locator("#status")).to_have_text("input lost")


def test_it_reconnects_by_itself_with_its_token(page):
    def server(port):
        return Broadcaster(port=port, access=Access(token="open-sesame"), rate=10, report=print)

    first = server(0)
    with first.serving():
        feel(first, 0.5, 0.5, [9])
        page.goto(first.url)
        expect(page.locator("#mood")).to_have_text("excited")
    expect(page.locator("#status")).to_have_text("reconnecting")
    second = server(first.port)
    with second.serving():
        feel(second, -0.5, 0, [1])
        expect(page.locator("#mood")).to_have_text("sleepy")


def test_the_colour_field_fills_the_screen_with_the_mood(broadcaster, page):
    page.set_viewport_size({"width": 480, "height": 270})
    feel(broadcaster, 0.7, 0, [1])
    page.goto(broadcaster.url)
    page.keyboard.press("2")
    assert "view=field" in page.url

    def share_led_by(channel):
        pixels = screen(page)[..., :3]
        return ((pixels.argmax(axis=2) == channel) & (pixels[..., channel] > 0.3)).mean()

    wait_until(lambda: share_led_by(0) > 0.95)
    feel(broadcaster, -0.5, -0.5, [2])
    wait_until(lambda: share_led_by(2) > 0.95)


def test_the_overlay_is_transparent_around_the_plane(broadcaster, page):
    feel(broadcaster, 0.5, 0.5, [1])
    page.goto(f"{broadcaster.url}?view=overlay")
    expect(page.locator("#mood")).to_have_text("excited")
    wait_until(lambda: screen(page)[500:650, 50:200, 3].min() > 0.5)
    assert screen(page)[:, 400:, 3].max() == 0


@pytest.mark.parametrize("size", [(360, 740), (844, 390), (960, 940), (1280, 800), (1920, 1080)])
def test_it_fits_a_phone_and_a_projector(broadcaster, page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    broadcaster.start(Start("a very long name of an input " * 9, 44_100, 2))
    feel(broadcaster, 0.5, 0.5, [1])
    page.goto(broadcaster.url)
    expect(page.locator("#mood")).to_have_text("excited")
    for selector in ("#plane", "#mood", "#arousal canvas", "#valence canvas", "nav"):
        box = page.locator(selector).bounding_box()
        assert box["height"] > (70 if "canvas" in selector else 20)
        assert box["x"] + box["width"] <= size[0] and box["y"] + box["height"] <= size[1]
    fits = "word => word.scrollWidth <= word.parentNode.clientWidth"
    assert page.locator("#mood").evaluate(fits)
    broadcaster.status("lost")
    expect(page.locator("#mood")).to_have_text("input lost")
    assert page.locator("#mood").evaluate(fits)


def test_it_shows_cues_clarity_and_hints_and_nothing_of_the_song_before(broadcaster, page):
    feel(broadcaster, -0.001, 0.5, [75])
    page.goto(broadcaster.url)
    expect(page.locator("#arousal b")).to_have_text("+0.00")
    expect(page.locator("#clarity .number")).to_have_text("80%")
    broadcaster.cue(Cue(75, "drop", "happy"))
    broadcaster.health(Health(hint="the music is hard to hear"))
    expect(page.locator("#cue")).to_have_text("drop")
    expect(page.locator("#hint")).to_have_text("the music is hard to hear")
    broadcaster.start(Start("next", 8000, 1))
    expect(page.locator("#source")).to_have_text("next")
    assert [page.text_content(x) for x in ("#mood", "#time")] == ["listening", "0:00"]


def test_the_overlay_fades_out_and_shows_no_operators_word(page):
    server = Broadcaster(port=0, access=Access(), rate=10, report=print)
    with server.serving():
        feel(server, 0.5, 0.5, [1])
        page.goto(f"{server.url}?view=overlay")
        expect(page.locator("#mood")).to_have_text("excited")
        expect(page.locator("nav button").first).to_be_hidden()
    wait_until(lambda: screen(page)[..., 3].max() == 0)
    page.mouse.move(600, 300)
    assert page.inner_text("body").split() == [
        "Plane",
        "Colour",
        "Overlay",
        "Full",
        "screen",
        "excited",
    ]


def test_a_wrong_or_outdated_token_is_explained(page):
    page.set_viewport_size({"width": 360, "height": 740})
    first = Broadcaster(port=0, access=Access(token="yesterdays"), rate=10, report=print)
    with first.serving():
        page.goto(first.url + "x")
        assert page.locator("h1").bounding_box()["height"] > 24 and "token" in page.inner_text("h1")
        page.goto(first.url)
        expect(page.locator("#status")).to_have_text("listening")
    with Broadcaster(
        port=first.port, access=Access(token="todays-own"), rate=10, report=print
    ).serving():
        expect(page.locator("#hint")).to_contain_text("link is out of date")


@pytest.mark.parametrize("secure", [True, False])
def test_the_colour_view_keeps_the_screen_awake(broadcaster, page, secure):
    spy = "WakeLock.prototype.request = async (kind) => (window.locked = kind)"
    page.add_init_script(spy if secure else "delete Navigator.prototype.wakeLock")
    page.goto(f"{broadcaster.url}?view=field")
    awake = "window.locked === 'screen'" if secure else "!document.querySelector('#awake').paused"
    wait_until(lambda: page.evaluate(awake))


def test_the_demo_reaches_the_page(page):
    with Running("demo", "--mute", "--format", "jsonl") as live:
        page.goto(live.address.replace("ws", "http", 1))
        expect(page.locator("#source")).to_have_text("demo")
        expect(page.locator("#status")).to_have_text("music")
