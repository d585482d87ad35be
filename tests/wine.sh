#!/usr/bin/env bash
# Runs the tests with a Windows Python under Wine. Needs wine, micromamba and binutils-mingw-w64-x86-64.
# Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

lab=$PWD/.venv/wine
python=$lab/python
windows_path="Z:${python//\//\\}"
in_wine() {
    env -i HOME="$lab/home" PATH="$PATH" LANG=C.UTF-8 WINEPREFIX="$lab/prefix" WINEDEBUG=-all \
        WINEDLLOVERRIDES='mscoree,mshtml=' WINEPATH="$windows_path;$windows_path\\Library\\bin" wine "$@" </dev/null 2>&1 | cat
}

if [ ! -e "$lab/ready" ]; then
    mkdir -p "$lab/home"
    micromamba create -q -y -p "$python" --platform win-64 -c conda-forge python=3.12
    in_wine wineboot -i
    in_wine winecfg -v win10
    # Wine's own C runtime and WMI are incomplete.
    in_wine reg add 'HKCU\Software\Wine\AppDefaults\python.exe\DllOverrides' /v ucrtbase /d native,builtin /f
    rm "$python/DLLs/_wmi.pyd"
    touch "$lab/ready"
fi

# Wine's CopyFile2 is incomplete. Unlike Windows, it also fails to name the real path of a file beyond 260 characters.
cat >"$python/Lib/site-packages/sitecustomize.py" <<'PYTHON'
import _winapi, ntpath

del _winapi.CopyFile2
ERROR_MORE_DATA = 234


def final_path(path, ask_wine=ntpath._getfinalpathname):
    try:
        return ask_wine(path)
    except OSError as error:
        if error.winerror != ERROR_MORE_DATA:
            raise
        return "\\\\?\\" + path.removeprefix("\\\\?\\")


ntpath._getfinalpathname = final_path
PYTHON

# Extensions written in Rust need this library, which Wine 8 lacks. Its one function has an older twin.
printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng=advapi32.SystemFunction036\n' >"$lab/bcryptprimitives.def"
x86_64-w64-mingw32-ld --shared -e 0 -o "$python/bcryptprimitives.dll" "$lab/bcryptprimitives.def"

.venv/bin/uv pip install -q --python-platform x86_64-pc-windows-msvc --python-version 3.12 \
    --target "$python/Lib/site-packages" --reinstall-package dejavu-sessions . pytest pytest-asyncio pytest-xdist
in_wine "$python/python.exe" -m pytest -q -n 2 "$@"
