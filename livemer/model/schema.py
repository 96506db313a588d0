"""Model format 2: every field of the file, and what it becomes.

The keys here are the format. Classes and attributes can be renamed freely; a change to a key, or
to what it means, needs a new version and a migration.
"""

from livemer.features import DESCRIPTOR_TYPES
from livemer.features.layer import Linear
from livemer.features.network import Network
from livemer.features.scaler import Scaler
from livemer.model.codecs import (
    ARRAY,
    INTEGER,
    JSON,
    NUMBER,
    TEXT,
    by_name,
    mapping,
    optional,
    record,
    sequence,
)
from livemer.model.context import ContextModel, Weighting
from livemer.model.detector import Detector
from livemer.model.gate import Gate
from livemer.model.head import Head, VarianceModel
from livemer.model.inputs import Compensation, Inputs
from livemer.model.kernel import Factor, Term
from livemer.model.memory import Memory
from livemer.model.model import Model
from livemer.model.observer import Observer
from livemer.model.personal import Personal
from livemer.model.posterior import Posterior

FORMAT_VERSION = 2

_PARTS = sequence(TEXT)
_SCALER = record(Scaler, {"mean": ARRAY, "scale": ARRAY, "limit": NUMBER})
_LAYER = record(Linear, {"weights": ARRAY, "bias": ARRAY})

NETWORK = record(
    Network,
    {
        "restored": mapping(INTEGER),
        "embedding": mapping(INTEGER),
        "scaler": _SCALER,
        "layers": mapping(_LAYER),
        "provenance": JSON,
    },
)
_FRAMES = {"size": INTEGER, "hop": INTEGER, "span": INTEGER}
_FRONT_END = by_name(
    {name: record(kind, _FRAMES) for name, kind in DESCRIPTOR_TYPES.items()} | {"network": NETWORK}
)

_DETECTOR = record(
    Detector,
    {"parts": _PARTS, "scaler": _SCALER, "layers": sequence(_LAYER), "least_clarity": NUMBER},
)
_GATE = record(
    Gate,
    {
        "bias": NUMBER,
        "largest_step": NUMBER,
        "largest_evidence": NUMBER,
        "hysteresis": NUMBER,
        "nothing_db": NUMBER,
        "quiet_db": NUMBER,
    },
)
_OBSERVER = record(
    Observer,
    {
        "parts": _PARTS,
        "scaler": _SCALER,
        "deviating": _PARTS,
        "recent_step": NUMBER,
        "least_deviation": NUMBER,
        "peak_release_db": NUMBER,
        "most_headroom_db": NUMBER,
    },
)
_WEIGHTING = record(
    Weighting,
    {
        "full_clarity": NUMBER,
        "exponent": NUMBER,
        "least_weight": NUMBER,
        "settling_seconds": NUMBER,
        "longest_pause": INTEGER,
        "clarity_seconds": NUMBER,
    },
)
_MEMORY = record(
    Memory,
    {
        "projection": ARRAY,
        "song_variance": ARRAY,
        "hazard": NUMBER,
        "hazard_after_pause": NUMBER,
        "temperature": NUMBER,
        "degrees_of_freedom": NUMBER,
        "count": INTEGER,
        "longest_seconds": NUMBER,
        "swell_seconds": NUMBER,
        "most_swell_db": NUMBER,
    },
)
CONTEXT = record(
    ContextModel,
    {
        "detector": _DETECTOR,
        "gate": _GATE,
        "observer": _OBSERVER,
        "weighting": _WEIGHTING,
        "memory": _MEMORY,
    },
)

_INPUTS = record(
    Inputs,
    {
        "parts": _PARTS,
        "scaler": _SCALER,
        "clean_clarity": NUMBER,
        "degraded_clarity": NUMBER,
        "compensation": optional(record(Compensation, {"scaler": _SCALER, "layer": _LAYER})),
    },
)
_FACTOR = record(Factor, {"kind": TEXT, "length": NUMBER, "alpha": NUMBER})
_TERM = record(
    Term, {"start": INTEGER, "stop": INTEGER, "variance": NUMBER, "factors": sequence(_FACTOR)}
)
_GP = record(
    Posterior,
    {
        "terms": sequence(_TERM),
        "relevance": ARRAY,
        "inducing": ARRAY,
        "weights": ARRAY,
        "packed_root": ARRAY,
        "offset": NUMBER,
    },
)
_VARIANCE = record(VarianceModel, {"term_weights": ARRAY, "input_weights": ARRAY})
_HEAD = record(Head, {"gp": _GP, "variance": _VARIANCE, "quantiles": ARRAY})
_PERSONAL = record(
    Personal, {"input_weights": ARRAY, "value_weights": ARRAY, "offset": ARRAY, "std_scale": ARRAY}
)

MODEL = record(
    Model,
    {
        "front_ends": sequence(_FRONT_END),
        "context": CONTEXT,
        "inputs": _INPUTS,
        "second_heads": sequence(_HEAD),
        "per_swell_db": ARRAY,
        "song_heads": sequence(_HEAD),
        "rankers": ARRAY,
        "least_music": NUMBER,
        "personal": optional(_PERSONAL),
        "provenance": JSON,
    },
)
