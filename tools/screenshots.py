"""Photographs the terminal UI and the visualiser as they follow the demo, into docs/images.

    python tools/screenshots.py

It needs the `dev` extra and chromium.
"""

import argparse
import asyncio
import html
import shutil
import time
from collections.abc import Generator
from pathlib import Path

import numpy as np
from playwright.async_api import Page, async_playwright

from livemer.audio.events import Event, Start
from livemer.cli.live_options import DEFAULT_PORT
from livemer.demo.sound import DemoSound
from livemer.live.session import Session
from livemer.model import load_model
from livemer.outputs.broadcast import Broadcaster
from livemer.outputs.terminal.app import LiveApp
from livemer.web.access import LOOPBACK, Access

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
TERMINAL_STYLE = """
body { margin: 0; } main { display: inline-block; padding: 14px; background: #090b12; }
div { display: flex; font: 15px/18px "DejaVu Sans Mono", "DejaVu Sans", monospace; }
span { width: 9px; height: 18px; white-space: pre; }
"""


class DemoUpTo:
    """The demo as a source that hurries to one moment, and stays there."""

    kind = "playback"

    def __init__(self, seconds: float) -> None:
        self._seconds, self.arrived = seconds, False

    def events(self) -> Generator[Event | None]:
        sound = DemoSound()
        yield Start("demo", sound.sample_rate, sound.channels, length=sound.length)
        samples = np.concatenate(list(sound.blocks()))[: round(self._seconds * sound.sample_rate)]
        yield from np.array_split(samples, round(10 * self._seconds))
        self.arrived = True
        while True:
            time.sleep(0.1)
            yield None


def terminal_page(app: LiveApp) -> str:
    """The app's own cells, each in a box of its own, as a terminal lays them out."""
    rows = []
    for strip in app.screen._compositor.render_strips():
        cells = [
            f'<span style="{style.get_html_style()}">{html.escape(character)}</span>'
            for text, style, _ in strip
            for character in text
        ]
        rows.append(f"<div>{''.join(cells)}</div>")
    return f"<style>{TERMINAL_STYLE}</style><main>{''.join(rows)}</main>"


async def photograph(page: Page, seconds: float, size: tuple[int, int], folder: Path) -> None:
    source = DemoUpTo(seconds)
    session = Session(source, load_model())
    server = Broadcaster(port=0, access=Access(), rate=session.rate, report=print)
    session.sinks.append(server)
    app = LiveApp(session, url=f"http://{LOOPBACK}:{DEFAULT_PORT}/", clients=lambda: server.clients)
    with server.serving():
        async with app.run_test(size=size) as pilot:
            while not source.arrived:
                await pilot.pause(0.1)
            await page.goto(server.url)
            await pilot.pause(3)
            await page.screenshot(path=folder / "visualiser.png", scale="css")
            cells = terminal_page(app)
    await page.goto("about:blank")
    await page.set_content(cells)
    await page.locator("main").screenshot(path=folder / "terminal.png")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--at", type=float, default=60, metavar="SECONDS")
    parser.add_argument("--size", type=int, nargs=2, default=(110, 30), metavar=("COLUMNS", "ROWS"))
    parser.add_argument("--folder", type=Path, default=IMAGES)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = await browser.new_page(
            viewport={"width": 1280, "height": 720}, device_scale_factor=2
        )
        await photograph(page, args.at, tuple(args.size), args.folder)


if __name__ == "__main__":
    asyncio.run(main())
