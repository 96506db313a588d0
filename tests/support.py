"""What tests of every part share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT.parent / "shared" / "data"
LIVEMER = [sys.executable, "-m", "livemer"]
WITHOUT_TRAIN_EXTRA = """
import sys
from livemer.cli import main
sys.modules.update(dict.fromkeys(["torch", "gpytorch", "scipy", "sklearn"]))
sys.exit(main())
"""


def require(present, what):
    """Skips on a user's machine; in CI, where everything must run, fails."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def run_livemer(*arguments, **options):
    command = [*LIVEMER, *map(str, arguments)]
    return subprocess.run(
        command, **{"capture_output": True, "text": True, "timeout": 300} | options
    )
