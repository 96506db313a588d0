"""Parts that do not fit together should fail at loading, and not in the middle of a show."""

import numpy as np

from livemer.audio import SAMPLE_RATE, TICKS_PER_SECOND
from livemer.estimate import AXES
from livemer.features.descriptor import LARGEST_FRAME
from livemer.features.front_end import Chunk, columns_of
from livemer.model.context import Context
from livemer.model.head import Head, VarianceModel
from livemer.model.model import Model

_MOST_MEMORIES = 100


def check(model: Model) -> None:
    """Runs all that is quick to run, and looks at the shapes of the rest. Any error is damage."""
    window = np.zeros((1, model.window_columns.width), np.float32)
    if network := model.network:
        earlier = columns_of(model.front_ends[: model.front_ends.index(network)])
        silence = Chunk(np.zeros(LARGEST_FRAME + SAMPLE_RATE, np.float32), TICKS_PER_SECOND)
        heard = network.start(earlier).push(silence, [silence.end], window[:, : earlier.width])
        heard.reshape(sum(network.widths.values()))
    model.context_filter().push(window)
    memory, observer, columns = (
        model.context.memory,
        model.context.observer,
        model.observation_columns,
    )
    mean = np.zeros(columns.width, np.float32)
    place = mean[columns.indices(observer.parts)] @ memory.projection
    memory.step(None, mean, place, 0.0, model.context.weighting.of_clarity(1.0), paused=False)
    if not 1 <= memory.count <= _MOST_MEMORIES:
        raise ValueError("the number of memories is outside its limits")

    inputs, conditions = model.inputs_of([Context("music", mean, 1.0)])
    for heads in (model.second_heads, model.song_heads):
        for _, head in zip(AXES, heads, strict=True):
            _check_gp(head, inputs.shape[1])
            head.rank(head.variance.std(VarianceModel.terms(np.ones(1), conditions), inputs))
    values = (inputs @ model.rankers * model.per_swell_db).reshape(1, len(AXES))
    if model.personal:
        (model.personal.adjust(inputs, values) * model.personal.std_scale).reshape(len(AXES))


def _check_gp(head: Head, inputs: int) -> None:
    gp, points = head.gp, len(head.gp.weights)
    shapes = [
        (gp.relevance, (inputs,)),
        (gp.inducing, (points, inputs)),
        (gp.packed_root, (points * (points + 1) // 2,)),
    ]
    if any(array.shape != shape for array, shape in shapes):
        raise ValueError("the arrays of a GP do not fit together")
