import json
import subprocess
import sys

import pytest

from tests.sounds import tune, write_audio
from tests.support import ROOT, require


def run(*command, check=True, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert not (check and result.returncode), result.stderr
    return result


@pytest.mark.parametrize("source", ["git", "wheel"])
def test_it_works_outside_the_checkout_without_pytorch(tmp_path, source):
    if source == "git":
        require((ROOT / ".git").exists(), "a git checkout")
        package = f"git+{ROOT.as_uri()}"
    else:
        run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "venv", tmp_path / "env")
    pip, livemer = (tmp_path / "env" / "bin" / name for name in ("pip", "livemer"))
    run(pip, "install", "--no-compile", package)
    installed = run(pip, "list").stdout
    assert "torch" not in installed and "scipy" not in installed

    (tmp_path / "music").mkdir()
    write_audio(tmp_path / "music" / "song.wav", tune(4, 44_100), 44_100)
    library = ("--library", "library.db")
    run(livemer, "scan", "music", *library, cwd=tmp_path)
    for command, rows in [
        (("file", "music/song.wav"), 4),
        (("rank", "music"), 1),
        (("find", "--arousal", 0, "--valence", 0, *library), 1),
    ]:
        result = run(livemer, *command, "--format", "jsonl", cwd=tmp_path)
        assert [json.loads(line)["state"] for line in result.stdout.splitlines()] == [
            "music"
        ] * rows
        assert result.stderr == ""
    assert run(livemer, "demo", cwd=tmp_path).stdout.count("music") > 60
    refusal = run(livemer, "train", ".", "-o", "m", check=False, cwd=tmp_path).stderr
    assert refusal.count("\n") == 1 and "[train]" in refusal
