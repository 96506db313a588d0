"""A JAMS document with one annotation in the `mood_thayer` namespace."""

import json
from pathlib import Path

from livemer import __version__
from livemer.audio.file import AudioFile
from livemer.audio.tags import read_tags
from livemer.estimate import AXES
from livemer.model import load_model, model_digest
from livemer.text import printable
from livemer.tracing import FileTrace

_JAMS_VERSION = "0.3.4"


def write(trace: FileTrace, path: Path) -> None:
    with AudioFile(trace.audio) as audio:
        tags, length = read_tags(trace.audio), audio.length
    end, separator = trace.start, ""
    with path.open("w", encoding="utf-8") as file:
        # Written piece by piece, so that a long trace is never held in memory.
        file.write('{"annotations": [{"namespace": "mood_thayer", "data": [')
        for estimate in trace.rows:
            row, begin, end = estimate.as_row(), end, estimate.time
            if estimate.state == "music":
                observation = {
                    "time": round(begin, 6),
                    "duration": round(end - begin, 6),
                    "value": [row["valence"], row["arousal"]],  # The namespace's order.
                    "confidence": {f"{axis}_std": row[f"{axis}_std"] for axis in AXES},
                }
                file.write(f"{separator}\n{json.dumps(observation)}")
                separator = ","
        annotation = {
            "time": trace.start,
            "duration": round(end - trace.start, 6),
            "annotation_metadata": {
                "annotation_tools": f"livemer {__version__}",
                "data_source": "program",
                "annotator": {"model": model_digest(load_model(trace.tracing.model))},
            },
        }
        about = {
            "title": tags["title"] or printable(trace.audio.stem),
            "artist": tags["artist"],
            "release": tags["album"],
            "duration": max(end, length or 0),
            "jams_version": _JAMS_VERSION,
        }
        file.write(f'\n], {json.dumps(annotation)[1:]}],\n"file_metadata": {json.dumps(about)}}}\n')
