#!/usr/bin/env bash
# Makes a real Windows CPython with livemer's wheel in FOLDER, to be run under Wine.
# Usage: tools/windows_python.sh FOLDER PYTHON, where PYTHON has pip and build.
set -euo pipefail
folder=$(realpath -m "$1")
python=$2
ours=$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')

# Our own release if conda-forge has it for Windows, and else the one before.
if [ ! -f "$folder/python/python.exe" ]; then
  micromamba create --quiet --yes --platform win-64 --prefix "$folder/python" \
    --override-channels --channel conda-forge "python<=$ours.99"
fi
records=("$folder"/python/conda-meta/python-3.*.json)
version=$(basename "${records[0]}" | grep -o '3\.[0-9]*' | head -n 1)
echo "Windows CPython $version"
rm -rf "$folder/wheel" "$folder/python/Lib/site-packages/livemer"*
"$python" -m build --wheel --outdir "$folder/wheel" . >/dev/null 2>&1
# pip reads environment markers as this machine's, so what only Windows needs is named here.
"$python" -m pip install --quiet --platform win_amd64 --python-version "$version" \
  --ignore-requires-python --no-compile --no-warn-conflicts --only-binary=:all: \
  --target "$folder/python/Lib/site-packages" \
  "$folder"/wheel/*.whl soundcard colorama 2> >(grep -v 'already exists' >&2)
# Wine 8 aborts in these two. Without them, the standard library takes its other ways.
cat >"$folder/python/Lib/site-packages/sitecustomize.py" <<'END'
import _winapi, sys

del _winapi.CopyFile2
sys.modules["_wmi"] = None
END
