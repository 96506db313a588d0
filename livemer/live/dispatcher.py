"""What the outputs are told, across every input, seek and freeze of one show."""

from dataclasses import replace

from livemer.audio.events import InputStatus, Start
from livemer.cueing.announcer import Announcer
from livemer.estimate import Cue, LiveEstimate
from livemer.live.ranking import ShowRanker
from livemer.live.sink import Sink

_OF_THE_TRACE = ("start", "stop", "mood")


class Dispatcher:
    """`frozen` and `forget_range` are for any thread."""

    def __init__(self, sinks: list[Sink], rate: int) -> None:
        self.frozen = False
        self.input: InputStatus = "ok"
        self._sinks, self._rate = sinks, rate
        # A tracker's own would miss what a run-up or a freeze keeps from the outputs.
        self._announcer, self._ranker = Announcer(), ShowRanker(rate)
        self._shown: LiveEstimate | None = None
        self._time, self._is_new_piece = 0.0, False

    def forget_range(self) -> None:
        self._ranker = ShowRanker(self._rate)

    def start(self, start: Start) -> None:
        self._time = start.time + start.run_up
        self._is_new_piece |= bool(self._announcer.mood) and not start.is_seek
        for sink in self._sinks:
            sink.start(start)

    def estimate(self, estimate: LiveEstimate) -> None:
        shown = estimate = self._ranker(estimate)
        if self.frozen and self._shown:
            shown = replace(self._shown, time=estimate.time)
        self._shown, self._time = shown, estimate.time
        for sink in self._sinks:
            sink.estimate(shown if sink.freezes else estimate)
        if self.input != "ok":  # A seek in a pause.
            return
        if self._is_new_piece and shown.mood:
            if self._announcer.mood:
                self.cue(Cue(shown.time, "change", shown.mood))
            self._is_new_piece = False
        self._send(self._announcer.step(shown))

    def cue(self, cue: Cue) -> None:
        if cue.cue not in _OF_THE_TRACE and not self.frozen:
            self._send([cue])

    def status(self, status: InputStatus) -> None:
        if status == self.input:
            return
        self.input = status
        if status == "ended":  # Whatever came before, a receiver can count on this one.
            self._send([Cue(self._time, "stop", None)])
        elif status != "ok":
            self._send(self._announcer.stop(self._time))
        for sink in self._sinks:
            sink.status(status)

    def _send(self, cues: list[Cue]) -> None:
        for cue in cues:
            for sink in self._sinks:
                sink.cue(cue)
