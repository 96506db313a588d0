"""The map and the tournaments, as the real commands serve them to real browsers."""

import json
import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from livemer.library.index.collection import Collection
from livemer.library.index.database import open_library
from livemer.library.index.scores import Scores
from livemer.model import load_model
from tests.library.songs import music, write_song
from tests.web.browser import in_both_browsers
from tests.web.serving import get

expect.set_options(timeout=15_000)

HELLO = {"type": "hello", "tab": "one", "rater": None}
JUDGEMENTS = "SELECT a, b, axis, winner, rater FROM judgements ORDER BY id"


def pixel(page, arousal, valence):
    box = page.locator("#map").bounding_box()
    unit = 0.97 * min(box["width"], box["height"]) / 2
    return (
        box["x"] + box["width"] / 2 + valence * unit,
        box["y"] + box["height"] / 2 - arousal * unit,
    )


def open_map(page, link):
    page.goto(link)
    expect(page.locator("#count")).to_have_text("12 songs")


def wait_until_playing(page, selector):
    expect(page.locator(selector)).not_to_have_js_property("currentTime", 0)


@in_both_browsers
def test_hover_shows_a_title_as_text_and_a_click_plays_any_format(page, library, collection):
    songs = library.everything()
    with library.serving("browse") as link:
        open_map(page, link)
        for name, shown in (("hostile.flac", "<img src=x onerror="), ("untagged.aiff", "untagged")):
            song = songs[str(collection / name)]
            page.mouse.move(*pixel(page, song["arousal"], song["valence"]))
            expect(page.locator("#tip")).to_contain_text(shown)
            page.mouse.down()
            page.mouse.up()
            expect(page.locator("#title")).to_contain_text(shown)
            wait_until_playing(page, "#player")
        page.fill("#search", "everyone")
        expect(page.locator("#songs li")).to_have_count(1)
        assert page.locator("img").count() == 0


def test_a_drawn_path_gives_the_commands_playlist_and_saves_it(page, library):
    arguments = ["-0.8,-0.8", "0.8,0.8", "--spread", "--songs", 5, "--format", "m3u8"]
    expected = library.run("playlist", *arguments).out
    with library.serving("browse") as link:
        open_map(page, link)
        page.click("#spread")
        page.fill("#length", "5")
        page.mouse.move(*pixel(page, -0.8, -0.8))
        page.mouse.down()
        page.mouse.move(*pixel(page, 0.8, 0.8), steps=10)
        page.mouse.up()
        expect(page.locator("#summary")).to_have_text("5 songs, 0:50")
        with page.expect_download() as download:
            page.click("#save")
        assert download.value.path().read_text(encoding="utf-8") == expected
        page.click("#songs li:first-child button")
        wait_until_playing(page, "#player")
        page.locator("#player").evaluate("player => player.currentTime = player.duration")
        expect(page.locator("#songs li:nth-child(2) button")).to_have_attribute(
            "aria-current", "true"
        )


@in_both_browsers
def test_a_tournament_by_keys_saves_each_choice_at_once(page, library):
    def press(key, then):
        page.keyboard.press(key)
        expect(page.locator("#progress")).to_have_text(then)
        return library.sql(JUDGEMENTS)

    with library.serving("annotate", "--axis", "valence") as link:
        page.goto(link)
        wait_until_playing(page, "#a audio")
        page.keyboard.press("Space")
        wait_until_playing(page, "#b audio")
        expect(page.locator("#a audio")).to_have_js_property("paused", True)
        page.locator("#rater").press_sequentially("Just <me>\n")  # Holds keys that act elsewhere.
        right = page.locator("#b h2").text_content()
        [first] = press("ArrowLeft", "valence · choice 2 of 7")
        assert first[2:] == ("valence", "a", "Just <me>")
        assert press("u", "valence · choice 1 of 7") == []
        press("ArrowRight", "valence · choice 2 of 7")
        press("t", "valence · choice 3 of 7")
        page.reload()
        expect(page.locator("#progress")).to_have_text("valence · choice 3 of 7")
        assert len(press("s", "valence · choice 4 of 7")) == 2
        press("ArrowLeft", "valence · choice 5 of 7")
        expect(page.locator("#a h2")).to_have_text(right)
        for then in ("valence · choice 6 of 7", "valence · choice 7 of 7", "valence"):
            saved = press("ArrowLeft", then)
        assert [row[3] for row in saved] == ["b", "tie", "a", "a", "a", "a"]
        assert saved[-1][0] == first[1]
        expect(page.locator("#meaning")).to_contain_text(right)
        press("n", "valence · choice 1 of 7")
        assert press("u", "valence · choice 7 of 7") == saved[:-1]
        assert page.locator("img").count() == 0


def ask(socket, message):
    socket.send(message if isinstance(message, str | bytes) else json.dumps(message))
    return json.loads(socket.recv(30))


def test_another_site_can_neither_read_nor_write(page, library):
    probe = """async link => {
        const excerpt = link.replace("/?", "/excerpt?id=1&");
        const outcome = (target, good) => new Promise(resolve => {
            target.addEventListener(good, () => resolve("allowed"));
            target.addEventListener("error", () => resolve("refused"));
        });
        return [
            await fetch(excerpt).then(() => "allowed", () => "refused"),
            await outcome(new Audio(excerpt), "loadedmetadata"),
            await outcome(new WebSocket(link.replace("http", "ws")), "open"),
        ];
    }"""
    with library.serving("annotate") as link:
        url = urlsplit(link)
        page.goto(link)
        assert page.evaluate(probe, link) == ["allowed"] * 3
        # Even a page on this computer that has learned the whole link.
        other = page.context.browser.new_page(bypass_csp=True)
        other.goto(f"http://localhost:{url.port}/")
        assert other.evaluate(probe, link) == ["refused"] * 3
        other.close()
        assert url.hostname == "127.0.0.1"
        assert get(url.port, "/excerpt?id=1").status == 403
        assert get(url.port, f"/excerpt?id=1&{url.query}", Host="music.example").status == 403
        with pytest.raises(InvalidStatus):
            connect(f"ws://127.0.0.1:{url.port}/")


def test_only_indexed_files_are_served_and_only_as_they_were(empty, folder, tmp_path):
    empty.run("scan", folder)
    (secret := tmp_path / "secret.txt").write_text("secret")
    with empty.serving("browse") as link:
        url = urlsplit(link)
        part = get(url.port, f"/audio?id=1&{url.query}", Range="bytes=4-99")
        assert (part.status, part.body) == (206, (folder / "0.flac").read_bytes()[4:100])
        (folder / "0.flac").unlink()
        (folder / "0.flac").symlink_to(secret)
        for id in (1, 99, -1, 10**30, secret, ""):
            assert get(url.port, f"/audio?id={id}&{url.query}").status == 404


@pytest.mark.parametrize("command", ["browse", "annotate"])
def test_junk_changes_nothing_and_stops_nobody(library, command):
    playlist = {"type": "playlist", "path": [[0, 0]], "length": 3, "unit": "songs", "spread": False}
    junk = [
        *("", "[", "[" * 4000, "null", b"\xff", {"type": []}, {"type": "song", "id": 10**30}),
        *(
            {"type": "choose", "result": "c", "pair": [], "axis": ""},
            {"type": "choose", "result": "a"},
        ),
        *(playlist | {"path": path} for path in ([], [[0, None]], [1], {}, [[2, 0]], "x")),
        *(playlist | {"length": length} for length in (0, 10**9, None, float("nan"))),
    ]
    with library.serving(command) as link:
        with connect(link.replace("http", "ws")) as socket:
            assert {ask(socket, message)["type"] for message in junk} == {"error"}
            with pytest.raises(ConnectionClosed):
                ask(socket, " " * 10**6)
        with connect(link.replace("http", "ws")) as socket:
            good = playlist if command == "browse" else HELLO
            assert len(ask(socket, good)["songs"]) == (3 if command == "browse" else 8)
    assert library.sql(JUDGEMENTS) == []


def test_a_small_library_plays_a_small_tournament_of_the_songs_that_are_there(empty, folder):
    write_song(folder / "gone.flac", music(2))
    empty.run("scan", folder)
    (folder / "gone.flac").rename(folder / "elsewhere")
    with empty.serving("annotate") as link, connect(link.replace("http", "ws")) as socket:
        state = ask(socket, HELLO)
        assert (state["axis"], len(state["songs"])) == ("arousal", 3) and "Only 3" in state["note"]
        first = choice(state)
        state = ask(socket, first)
        assert "Not saved" in ask(socket, first)["alarm"]  # A key that bounced.
        state = ask(socket, choice(state))
        assert (state["pair"], len(empty.sql(JUDGEMENTS))) == ([], 2)
        (folder / "elsewhere").rename(folder / "gone.flac")
        state = ask(socket, {"type": "next", "turn": state["turn"]})
        assert (state["axis"], len(state["songs"])) == ("valence", 4)


def choice(state, result="a"):
    pair = [state["songs"][entrant]["id"] for entrant in state["pair"]]
    return {"type": "choose", "result": result, "pair": pair, "axis": state["axis"]}


def test_two_songs_are_not_asked_about_for_ever_without_a_word(empty, folder):
    (folder / "0.flac").unlink()
    empty.run("scan", folder)
    with empty.serving("annotate") as link, connect(link.replace("http", "ws")) as socket:
        assert "judged every pair" in ask(socket, choice(ask(socket, HELLO)))["note"]


def test_a_missing_or_forgotten_song_never_goes_on_and_is_never_judged(empty, folder):
    write_song(folder / "2.flac", music(2))
    empty.run("scan", folder)
    with empty.serving("annotate") as link, connect(link.replace("http", "ws")) as socket:
        state = ask(socket, HELLO)
        left, right, third, _ = state["songs"]
        os.unlink(left["file"])
        state = ask(socket, choice(state, "skip"))
        assert state["songs"][state["queue"][4]] == right
        empty.run("scan", third["file"], "--forget")
        state = ask(socket, choice(state))
        assert "taken out of the library" in state["alarm"] and third["title"] in state["note"]
        assert empty.sql(JUDGEMENTS) == []


def at_choice(page, number):
    expect(page.locator("#progress")).to_contain_text(f"choice {number} of 7")


@in_both_browsers
def test_two_people_in_two_tabs_keep_their_own_names_brackets_and_undo(page, library):
    with library.serving("annotate") as link:
        tabs = {"Kim": page, "Lee": page.context.new_page()}
        for tab in tabs.values():
            tab.goto(link)
            at_choice(tab, 1)
        for name, tab in tabs.items():
            heard = tab.locator("#a h2").text_content()
            tab.locator("#rater").press_sequentially(name)
            tab.click("#a .pick")  # With no Enter.
            at_choice(tab, 2)
            expect(tab.locator("#bracket span").nth(8)).to_have_text(heard)
        page.keyboard.press("t")
        at_choice(page, 3)
        tabs["Lee"].reload()
        at_choice(tabs["Lee"], 2)
        tabs["Lee"].click("#undo")
        expect(tabs["Lee"].locator("#undo")).to_be_disabled()
        assert [row[3:] for row in library.sql(JUDGEMENTS)] == [("a", "Kim"), ("tie", "Kim")]
    expect(page.locator("#notice")).to_contain_text("livemer has stopped")
    with library.serving("annotate") as link:
        (later := page.context.new_page()).goto(link)
        expect(later.locator("#rater")).to_have_value("Lee")


@in_both_browsers
def test_a_double_click_or_an_arrow_on_the_slider_casts_no_vote_of_its_own(page, library):
    with library.serving("annotate") as link:
        page.goto(link)
        at_choice(page, 1)
        page.click("#a input")
        page.keyboard.press("ArrowRight")
        for number in range(2, 8):
            page.dblclick("#b .pick", delay=60)
            at_choice(page, number)
        page.dblclick("#tie", delay=60)
        page.dblclick("#next", delay=60)
        at_choice(page, 1)
        assert [row[3] for row in library.sql(JUDGEMENTS)] == ["b"] * 6 + ["tie"]


def draw_path(page):
    page.mouse.move(*pixel(page, -0.6, -0.6))
    page.mouse.down()
    page.mouse.move(*pixel(page, 0.6, 0.6), steps=10)
    page.mouse.up()
    page.wait_for_selector("#songs li")
    return page.locator("#songs .line").all_text_contents()


def finish_song(page):
    wait_until_playing(page, "#player")
    page.locator("#player").evaluate("player => player.currentTime = player.duration")


@in_both_browsers
def test_a_playlist_outlives_a_search_spread_a_slip_and_a_reload(page, library):
    with library.serving("browse") as link:
        open_map(page, link)
        expect(page.locator("#model")).to_contain_text("the shipped model")
        titles = draw_path(page)
        expect(page.locator("#summary")).to_contain_text("there are only 12 songs")
        expect(page.locator("#numbers")).to_contain_text("arousal")
        page.locator("#player").evaluate("player => player.play()")
        page.fill("#search", "no such song")
        expect(page.locator("#summary")).to_have_text("0 found")
        finish_song(page)
        page.click("#clear")
        second = page.locator("#songs li:nth-child(2) button")
        expect(second).to_have_attribute("aria-current", "true")
        page.click("#spread")
        x, y = pixel(page, 0.99, 0)
        page.mouse.move(x, y - 4)
        page.mouse.down()
        page.mouse.move(x + 8, y - 8, steps=3)
        page.mouse.up()
        page.reload()
        expect(page.locator("#songs .line")).to_have_text(titles)
        wait_until_playing(page, "#player")


@in_both_browsers
def test_the_map_follows_a_moved_song_and_plays_past_a_missing_one(page, empty, folder):
    empty.run("scan", folder)
    page.set_viewport_size({"width": 390, "height": 700})
    with empty.serving("browse") as link:
        page.goto(link)
        expect(page.locator("#count")).to_have_text("3 songs")
        draw_path(page)
        _, second, third = (x.split()[1] for x in page.locator("#songs .line").all_text_contents())
        (folder / f"{second}.flac").rename(folder / "moved.flac")
        page.click("#songs li:nth-child(1) button")
        finish_song(page)
        expect(page.locator("#title")).to_have_text(f"Study {third}")
        expect(page.locator("#notice")).to_be_in_viewport()
        write_song(folder / "new.flac", music(2))
        empty.run("scan", folder)
        expect(page.locator("#count")).to_have_text("4 songs")
        page.click("#songs li:nth-child(2) button")
        expect(page.locator("#title")).to_have_text(f"Study {second}")
        wait_until_playing(page, "#player")


def test_a_search_counts_past_what_it_lists(library):
    with open_library(library.path) as database:
        collection = Collection(database, Scores(database, load_model()).model_id)
        songs, count = collection.named("åsa study", 3)
    assert (len(songs), count) == (3, 10)
