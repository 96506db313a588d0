"""The terminal UI of a live session."""

import math
import threading
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.events import Resize
from textual.message import Message
from textual.widgets import Static

from livemer.audio.player import Player
from livemer.estimate import AXES, Estimate
from livemer.live.session import Session
from livemer.outputs.overview import clock
from livemer.outputs.terminal.canvas import DIM, INK, LINE, Canvas, tinted
from livemer.outputs.terminal.drawing import draw_plane, draw_timeline, timeline_dots
from livemer.outputs.terminal.scene import TIMELINE_SECONDS, TRAIL_SECONDS, Scene
from livemer.outputs.terminal.widgets import Bar, Picture
from livemer.palette import AXIS_COLOURS, MOOD_COLOURS
from livemer.text import printable

_METER_CELLS = 14
_METER_DECIBELS = 70
_STATE_WORDS = {"silence": "silence", "other": "not music"}
_PLAYBACK_KEYS = ["space pause", "←→ seek", "n next"]
_FROZEN = "the outputs are frozen: press f to let them go"
_CUE_SECONDS = 3
_TIME = attrgetter("time")


class Changed(Message):
    pass


class LiveApp(App[None]):
    """Runs `session` on a thread of its own. If that fails, `failure` holds the error."""

    ENABLE_COMMAND_PALETTE = False
    CSS = """
    Screen { background: #090b12; color: #eef0f8; overflow: hidden; }
    Bar { height: 1; padding: 0 1; }
    Horizontal { height: 1fr; }
    Picture { border: round #343b54; border-title-color: #949bb4; border-subtitle-color: #949bb4; }
    #plane { height: 100%; }
    #now { height: 7; }
    #arousal, #valence { height: 1fr; }
    #message { display: none; padding: 0 1; background: #ffd654; color: #090b12; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q,escape,ctrl+c", "quit", priority=True),
        Binding("space", "pause"),
        Binding("left", "seek(-5)"),
        Binding("right", "seek(5)"),
        Binding("down", "seek(-30)"),
        Binding("up", "seek(30)"),
        Binding("n", "seek(1e9)"),
        Binding("home", "seek(-1e9)"),
        Binding("f", "freeze"),
        Binding("r", "forget_range"),
    ]

    def __init__(self, session: Session, *, url: str, clients: Callable[[], int]) -> None:
        super().__init__()
        self.failure: Exception | None = None
        self.scene = Scene(session.rate)
        session.sinks.append(self.scene)
        self._session, self._link, self._clients = session, url, clients
        self._player = session.source if isinstance(session.source, Player) else None
        self._follower = threading.Thread(target=self._follow, daemon=True)
        self._pictures = {name: Picture(name) for name in ("plane", "now", *AXES)}
        self._bars = {name: Bar(name) for name in ("title", "input", "keys")}
        self._banner, self._message = Static(id="message", markup=False), ""
        self._stale = False

    def compose(self) -> ComposeResult:
        plane, *others = self._pictures.values()
        plane.border_title, plane.border_subtitle = "↑ arousal", "valence →"
        for axis in AXES:
            self._pictures[axis].border_title = axis
        self._pictures[AXES[-1]].border_subtitle = f"last {TIMELINE_SECONDS} s"
        yield self._bars["title"]
        yield Horizontal(plane, Vertical(*others))
        yield from (self._banner, self._bars["input"], self._bars["keys"])

    def on_mount(self) -> None:
        self.scene.changed = self._wake
        self.set_interval(1, self._wake)  # Clients come and go, even in a pause.
        self._follower.start()

    def on_unmount(self) -> None:
        self.scene.changed = lambda: None
        self._session.stop()
        self._follower.join(2)

    def on_resize(self, event: Resize) -> None:
        # A cell is twice as tall as wide. An odd width puts the axis in the middle.
        inside = min(2 * (event.size.height - 5), event.size.width * 11 // 20)
        self._pictures["plane"].styles.width = (inside | 1) + 2
        self.call_after_refresh(self._wake)

    def action_pause(self) -> None:
        if self._player:
            self._player.toggle_pause()

    def action_seek(self, seconds: float) -> None:
        if self._player:
            self._player.seek_by(seconds)

    def action_freeze(self) -> None:
        self._session.dispatcher.frozen ^= True
        self._wake()

    def action_forget_range(self) -> None:
        self._session.dispatcher.forget_range()
        self.notify("show ranks start afresh", timeout=2)

    def _follow(self) -> None:
        try:
            self._session.run()
        except Exception as error:
            self.failure = error
        if self.is_running:
            self.call_later(self.exit)

    def _wake(self) -> None:
        if not self._stale:  # However fast the input, one redraw is waiting at most.
            self._stale = True
            self.post_message(Changed())

    def on_changed(self) -> None:
        self._stale = False
        history = self.scene.history()
        now = history[-1] if history and self.scene.input != "lost" else None
        time = self.scene.time
        trail = history[bisect_left(history, time - TRAIL_SECONDS, key=_TIME) :]
        self._pictures["plane"].show(partial(draw_plane, trail=trail, live=True), now)
        self._pictures["now"].show(partial(_draw_now, now=now), now)
        for axis in AXES:
            picture = self._pictures[axis]
            # Two dots, which is one cell, at a time: the picture then shifts without flicker.
            step = 2 * TIMELINE_SECONDS / timeline_dots(picture.size.width)
            end = time // step * step
            picture.show(partial(_draw_past, axis=axis, history=history, end=end), end)
        self._bars["title"].show(*self._title_ends(time))
        self._bars["input"].show(*self._input_ends(now))
        keys = ["q quit", "f freeze", *_PLAYBACK_KEYS * bool(self._player), "r reset range"]
        while keys[1:] and len(self._link) + len("  ".join(keys)) + 3 >= self.size.width:
            keys.pop()
        self._bars["keys"].show(Text(self._link), tinted("  ".join(keys[1:] + keys[:1]), DIM))
        message = _FROZEN if self._session.dispatcher.frozen else printable(self.scene.message)
        if self._message != message:
            self._message, self._banner.display = message, bool(message)
            self._banner.update(message)

    def _title_ends(self, time: float) -> tuple[Text, Text]:
        source = self.scene.source
        name, cue = source.title if source else "", self.scene.last_cue
        length = f" / {clock(source.length)}" if source and source.length else ""
        left = Text.assemble(("livemer  ", "bold"), tinted(printable(name), DIM))
        right = Text(f"  {clock(time)}{length}")
        if cue and 0 <= time - cue.time < _CUE_SECONDS:
            right = Text.assemble("  ", (f" {cue.cue.upper()} ", "bold #090b12 on #ffd654"), right)
        return left, right

    def _input_ends(self, now: Estimate | None) -> tuple[Text, Text]:
        health = self.scene.input_health
        decibels = 20 * math.log10(max(health.peak, 1e-5))
        lit = max(0, round(_METER_CELLS * (1 + decibels / _METER_DECIBELS)))
        state = self.scene.input if self.scene.input != "ok" else now.state if now else "starting"
        left = Text.assemble(
            tinted("level ", DIM),
            tinted("━" * lit, MOOD_COLOURS["intense" if decibels > -1 else "calm"]),
            tinted("━" * (_METER_CELLS - lit), LINE),
            tinted(f" {decibels:4.0f} dB   " if health.peak else "   −∞ dB   ", DIM),
            tinted("● ", MOOD_COLOURS["calm" if state == "music" else "happy"]),
            state,
        )
        counts = [(health.overflows, "overflow"), (self._clients(), "client")]
        words = [f"{n} {noun}{'s' * (n != 1)}" for n, noun in counts[bool(self._player) :]]
        return left, tinted("   ".join(words), DIM)


def _draw_now(width: int, height: int, now: Estimate | None) -> Canvas:
    canvas = Canvas(width, height)
    if not now or not now.mood:
        canvas.write(1, 1, _STATE_WORDS[now.state] if now else "listening…", DIM)
        return canvas
    canvas.write(1, 0, " ".join(now.mood.upper()), MOOD_COLOURS[now.mood], bold=True)
    cells = width - 29
    canvas.write(width - 5, 0, "rank", DIM)
    for row, axis in enumerate(AXES, 1):
        value, std, rank = (getattr(now, axis + suffix) for suffix in ("", "_std", "_rank"))
        canvas.write(1, row, f"{axis}       ±{std:.2f}", DIM)
        canvas.write(9, row, f"{value:+z.2f}", INK, bold=True)
        canvas.write(22, row, "━" * cells, LINE)
        canvas.write(22, row, "━" * round(rank * cells), AXIS_COLOURS[axis])
        canvas.write(width - 5, row, f"{rank:4.0%}", DIM)
    for row, name in enumerate(("energy", "clarity"), len(AXES) + 1):
        share = getattr(now, name, None) or 0.0
        canvas.write(1, row, name, DIM)
        canvas.write(9, row, f"{share:5.0%}", INK, bold=True)
        canvas.write(22, row, "━" * cells, LINE)
        canvas.write(22, row, "━" * round(share * cells), DIM)
    return canvas


def _draw_past(width: int, height: int, axis: str, history: list[Estimate], end: float) -> Canvas:
    dots = timeline_dots(width)
    points: list[Estimate | None] = []
    for back in reversed(range(dots)):
        time = end - back * TIMELINE_SECONDS / dots
        index = bisect_left(history, time - 1e-6, key=_TIME)
        covers = index < len(history) and history[index].time - time < 1
        points.append(history[index] if covers else None)
    return draw_timeline(width, height, axis, points)
