"""What inference needs, in NumPy alone, and the file that holds it."""

from livemer.model.model import Model
from livemer.model.storage import (
    load_model,
    model_digest,
    save_model,
    shipped_model_path,
    summary_digest,
)

__all__ = [
    "Model",
    "load_model",
    "model_digest",
    "save_model",
    "shipped_model_path",
    "summary_digest",
]
