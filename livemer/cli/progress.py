"""Progress bars, on standard error."""

import sys
from collections.abc import Iterable, Iterator


def progress[Item](
    items: Iterable[Item], description: str, total: int | None = None
) -> Iterator[Item]:
    if not sys.stderr.isatty():
        yield from items
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # Piped data must stay in its pipe.
    ) as display:
        yield from display.track(items, total=total, description=description)
