"""A time-value layer for each axis, for Sonic Visualiser's File > Import Annotation Layer."""

import shutil
from pathlib import Path
from tempfile import TemporaryFile

from livemer.audio.file import AudioFile
from livemer.estimate import AXES
from livemer.palette import AXIS_COLOURS
from livemer.tracing import FileTrace

_MODEL = (
    '<model id="{id}" name="{axis}" sampleRate="{rate}" type="sparse" dimensions="2" '
    'resolution="1" notifyOnAdd="true" dataset="1{id}" minimum="-1" maximum="1" units=""/>\n'
    '<dataset id="1{id}" dimensions="2">\n'
)
_LAYER = (
    '<layer id="2{id}" type="timevalues" name="{axis}" presentationName="{axis}" model="{id}" '
    'plotStyle="3" verticalScale="3" colourName="{axis}" colour="#{colour}"/>\n'
)


def write(trace: FileTrace, path: Path) -> None:
    with AudioFile(trace.audio) as audio:
        rate = audio.sample_rate
    with path.open("w", encoding="utf-8") as file, TemporaryFile("w+") as later:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE sonic-visualiser>\n')
        file.write("<sv>\n<data>\n")
        datasets = list(zip(AXES, (file, later), strict=True))
        for id, (axis, dataset) in enumerate(datasets, 1):
            dataset.write(_MODEL.format(id=id, axis=axis, rate=rate))
        for estimate in trace.rows:
            if estimate.state == "music":
                frame, row = round(estimate.time * rate), estimate.as_row()
                for axis, dataset in datasets:
                    dataset.write(f'<point frame="{frame}" value="{row[axis]}" label=""/>\n')
        file.write("</dataset>\n")
        later.seek(0)
        shutil.copyfileobj(later, file)
        file.write("</dataset>\n</data>\n<display>\n")
        for id, axis in enumerate(AXES, 1):
            file.write(_LAYER.format(id=id, axis=axis, colour=bytes(AXIS_COLOURS[axis]).hex()))
        file.write("</display>\n</sv>\n")
