"""A beets plugin that fills the fields `mood`, `energy` and `valence`."""

import os
from collections.abc import Iterable
from optparse import Values
from pathlib import Path
from typing import Any, ClassVar

from beets import ui
from beets.dbcore import types
from beets.plugins import BeetsPlugin

from livemer.errors import LivemerError


class LivemerPlugin(BeetsPlugin):
    item_types: ClassVar[dict[str, Any]] = {
        "energy": types.NullFloat(2),
        "valence": types.NullFloat(2),
    }

    def __init__(self) -> None:
        super().__init__("livemer")
        self.config.add({"auto": True, "model": None, "assume_music": False})
        if self.config["auto"].get(bool):
            self.import_stages = [self._on_import]

    def commands(self) -> list[ui.Subcommand]:
        command = ui.Subcommand("livemer", help="fill mood, energy and valence by listening")
        command.parser.add_option(
            "-f", "--force", action="store_true", help="replace values that are there"
        )
        command.func = self._on_command
        return [command]

    def _on_import(self, _session: Any, task: Any) -> None:
        # One at a time: beets runs this on a thread, from which no workers can be started.
        for item in task.imported_items():
            self._fill([item], force=False)

    def _on_command(self, library: Any, options: Values, query: list[str]) -> None:
        self._fill(library.items(query), force=bool(options.force))

    def _fill(self, items: Iterable[Any], *, force: bool) -> None:
        # Imported here, so that other beets commands do not wait for NumPy.
        from livemer.model import load_model
        from livemer.parallel import each_file
        from livemer.song import predict_songs, summarise_file
        from livemer.tagging.values import tag_values

        def lacks(item: Any, name: str) -> bool:
            return force or item.get(name, with_album=False) in (None, "")

        wanted = [x for x in items if any(lacks(x, name) for name in ("mood", *self.item_types))]
        file = self.config["model"].as_filename() if self.config["model"].get() else None
        try:
            model = load_model(file)
        except LivemerError as error:
            raise ui.UserError(str(error)) from error
        paths = [Path(os.fsdecode(item.path)) for item in wanted]
        results = each_file(summarise_file, paths, file, self.config["assume_music"].get(bool))
        for item, (path, summary) in zip(wanted, results, strict=True):
            if isinstance(summary, LivemerError):
                self._log.warning("skipped {}", summary)
            elif summary.context.state != "music":
                self._log.warning("not music, so left without a mood: {}", path)
            else:
                values = tag_values(predict_songs(model, [summary])[0])
                item.update({name: x for name, x in values.items() if lacks(item, name)})
                item.store()
                self._log.info("{}: {}", item, item.mood)
