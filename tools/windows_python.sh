#!/usr/bin/env bash
# Makes a real Windows CPython with livemer's wheel in FOLDER, to be run under Wine.
# Usage: tools/windows_python.sh FOLDER PYTHON, where PYTHON has pip and build.
set -euo pipefail
folder=$(realpath -m "$1")
python=$2
# The same as ours, so that what pip compiles here serves there: compiling under Wine is slow.
version=$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')

if [ ! -f "$folder/python/python.exe" ]; then
  micromamba create --quiet --yes --platform win-64 --prefix "$folder/python" \
    --override-channels --channel conda-forge "python=$version"
fi
rm -rf "$folder/wheel" "$folder/python/Lib/site-packages/livemer"*
"$python" -m build --wheel --outdir "$folder/wheel" . >/dev/null 2>&1
# pip reads environment markers as this machine's, so what only Windows needs is named here.
"$python" -m pip install --quiet --platform win_amd64 --python-version "$version" \
  --only-binary=:all: --target "$folder/python/Lib/site-packages" \
  "$folder"/wheel/*.whl soundcard colorama 2> >(grep -v 'already exists' >&2)
