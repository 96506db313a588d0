"""Remakes the docs' pictures of the map, a tournament and an explained trace, in docs/images.

    python tools/illustrations.py FOLDER...

The folders hold the music to show. It needs the `dev` extra and chromium.
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

from measuring import LIVEMER, serving
from playwright.sync_api import Page, sync_playwright
from screenshots import IMAGES


def draw_a_playlist(page: Page) -> None:
    page.wait_for_selector("#count:has-text('songs')")
    page.mouse.move(330, 500)
    page.mouse.down()
    for corner in ((450, 470), (530, 390), (570, 270)):
        page.mouse.move(*corner, steps=12)
    page.mouse.up()
    page.click("#songs li:nth-child(4) button")
    page.wait_for_function("() => player.currentTime > 3")


def judge_five_pairs(page: Page) -> None:
    for number, key in enumerate(("Left", "Right", "Left", "Right", "Left"), 1):
        page.wait_for_selector(f"#progress:has-text('choice {number} of')")
        page.wait_for_timeout(1000)  # A quicker choice would be taken for a double click.
        page.keyboard.press(f"Arrow{key}")
    page.wait_for_selector("#progress:has-text('choice 6 of')")
    page.wait_for_timeout(2000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("music", type=Path, nargs="+", metavar="FOLDER")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        demo, library = Path(scratch, "demo.wav"), Path(scratch, "library.db")
        for arguments in (
            ["demo", "--save", demo],
            ["file", demo, "--explain", "--overwrite", "-o", IMAGES / "explained.png"],
            ["scan", *args.music, "--library", library],
        ):
            subprocess.run([*LIVEMER, *arguments], check=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        for command, use, name in (
            ("browse", draw_a_playlist, "map.png"),
            ("annotate", judge_five_pairs, "tournament.png"),
        ):
            with serving(command, library) as link:
                page.goto(link)
                use(page)
                page.screenshot(path=IMAGES / name)


if __name__ == "__main__":
    main()
