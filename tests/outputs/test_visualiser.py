"""The page, in real Chromium."""

import io

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

from livemer.audio.events import Start
from livemer.estimate import Estimate, mood_at
from livemer.outputs.broadcast import Broadcaster
from livemer.web.access import Access
from tests.rig import Running, wait_until

expect.set_options(timeout=60_000)


def feel(server, arousal, valence, times):
    mood = mood_at(arousal, valence)
    for time in times:
        server.estimate(Estimate(time, "music", arousal, valence, 0.1, 0.2, 0.5, 0.5, mood))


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


@pytest.mark.parametrize("size", [(360, 740), (844, 390), (1920, 1080)])
def test_it_fits_a_phone_and_a_projector(broadcaster, page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    broadcaster.start(Start("a very long name of an input " * 9, 44_100, 2))
    feel(broadcaster, 0.5, 0.5, [1])
    page.goto(broadcaster.url)
    expect(page.locator("#mood")).to_have_text("excited")
    for selector in ("#plane", "#mood", "#arousal canvas", "#valence canvas", "nav"):
        box = page.locator(selector).bounding_box()
        assert box["height"] > 20
        assert box["x"] + box["width"] <= size[0] and box["y"] + box["height"] <= size[1]


def test_the_demo_reaches_the_page(page):
    with Running("demo", "--mute", "--format", "jsonl") as live:
        page.goto(live.address.replace("ws", "http", 1))
        expect(page.locator("#source")).to_have_text("demo")
        expect(page.locator("#status")).to_have_text("music")
