import os
from importlib.util import find_spec

import pytest

_NEED_PYTORCH = (
    *("test_evaluate.py", "test_gp.py", "test_network.py", "test_rankers.py"),
    *("test_shared_audio.py", "test_train.py"),
)


class _WithoutPyTorch(pytest.Module):
    def collect(self):
        pytest.skip("needs PyTorch, which has no build for this machine")


def pytest_pycollect_makemodule(module_path, parent):
    if module_path.name in _NEED_PYTORCH and not (os.environ.get("CI") or find_spec("torch")):
        return _WithoutPyTorch.from_parent(parent, path=module_path)
    return None
