#!/usr/bin/env bash
# Build and try the Windows downloads on Linux, under wine 8. A smoke test: wine is not Windows.
#
#   packaging/wine.sh FOLDER [prepare] [build] [installer] [test]     every step, if none is named
#   packaging/wine.sh FOLDER python ARGUMENTS...                      anything else, such as one test
#
# FOLDER holds the Windows Python, wine's prefix and the results. Needs micromamba, uv and Debian 12's
# wine wine64 xvfb xauth nsis binutils-mingw-w64-x86-64.
set -euo pipefail

if [ -z "${ARTMAP_OWN_DISPLAY:-}" ]; then
    # Python under wine cannot start on a redirected file or a closed input, but it can on pipes.
    : | ARTMAP_OWN_DISPLAY=1 xvfb-run -a -s "-screen 0 1600x1000x24" bash "$0" "$@" 2>&1 | cat
    exit
fi

work=$(realpath -m "${1:?Name a folder to work in.}")
shift
cd "$(dirname "$0")/.."
system32=$work/prefix/drive_c/windows/system32
export WINEPREFIX=$work/prefix WINEDEBUG=-all LC_ALL=C.UTF-8
export WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe,winemenubuilder.exe=;ucrtbase,mscms=n,b"
trap 'wineserver -k 2>/dev/null || true' EXIT # only this prefix's

python() {
    WINEPATH="Z:$work/python;Z:$work/python/Library/bin" PYTHONPATH="Z:$PWD" wine "$work/python/python.exe" "$@"
}

# A DLL whose exports are the lines on standard input, followed by any object files that they need.
link_dll() {
    { echo "LIBRARY $1" && echo EXPORTS && cat; } >"$work/exports.def"
    rm -f "$system32/$1"
    x86_64-w64-mingw32-ld -shared -e 0 -o "$system32/$1" "$work/exports.def" "${@:2}"
}

prepare() {
    mkdir -p "$work"
    [ -d "$work/python" ] || micromamba create -qy -p "$work/python" --platform win-64 -c conda-forge python=3.11
    [ -d "$work/icu" ] || micromamba create -qy -p "$work/icu" --platform win-64 -c conda-forge icu=78
    uv pip install -q --target "$work/python/Lib/site-packages" --python-platform x86_64-pc-windows-msvc \
        --python-version 3.11 --only-binary :all: -c packaging/constraints.txt \
        -r pyproject.toml --extra bundle --extra dev
    # Dask waits for ever for Windows' coarse clock to tick, and wine's is fine. Without it, its two tests are skipped.
    uv pip uninstall -q --target "$work/python/Lib/site-packages" distributed
    wineboot --init
    wine winecfg -v win10
    wineserver -w

    # The rest stands in for parts of Windows 10 that wine 8 lacks. None of it goes into a download.
    # numpy needs the C runtime's complex functions.
    cp --remove-destination "$work/python/ucrtbase.dll" "$system32"
    # Qt converts text with the system's ICU, whose functions have no version in their names.
    cp "$work"/icu/Library/bin/icu{uc,dt}78.dll "$system32"
    x86_64-w64-mingw32-objdump -p "$work/python/Lib/site-packages/PySide6/Qt6Core.dll" |
        grep -oE '\b(ucnv|UCNV)_\w+' | sort -u | sed 's/.*/&=icuuc78.&_78/' | link_dll icuuc.dll
    # Rust, and so polars, takes its random numbers from a newer library.
    echo ProcessPrng=advapi32.SystemFunction036 | link_dll bcryptprimitives.dll
    # Qt asks for the screen's colour profile, and is content with none.
    printf '%s\n' '.globl nothing' 'nothing: xor %eax, %eax' ret | x86_64-w64-mingw32-as -o "$work/nothing.o"
    printf '%s=nothing\n' OpenColorProfileW CloseColorProfile GetColorProfileFromHandle WcsCreateIccProfile |
        link_dll mscms.dll "$work/nothing.o"
}

build() {
    python packaging/build.py --dist "Z:$work/dist" --work "Z:$work/build"
}

installer() {
    # Debian's makensis is a Linux program, and this wine runs only 64-bit ones.
    makensis -V2 -DQUICK -X"Target amd64-unicode" -DWORK="$work/build" -DDIST="$work/dist" packaging/installer.nsi
    python packaging/check_installer.py "Z:$(echo "$work"/dist/*-setup.exe)"
}

tests() {
    python -m pytest -q -p no:cacheprovider
}

if [ "${1:-}" = python ]; then
    "$@"
    exit
fi
[ $# -gt 0 ] || set -- prepare build installer test
for step; do
    echo "== $step"
    case $step in
        prepare | build | installer) "$step" ;;
        test) tests ;;
        *) echo "There is no step called $step." && exit 2 ;;
    esac
done
