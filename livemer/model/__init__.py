"""What inference needs, in NumPy alone, and the file that holds it."""

from livemer.model.model import Model
from livemer.model.storage import (
    context_digest,
    load_model,
    model_digest,
    save_model,
    shipped_model_path,
)

__all__ = [
    "Model",
    "context_digest",
    "load_model",
    "model_digest",
    "save_model",
    "shipped_model_path",
]
