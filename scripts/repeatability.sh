#!/bin/sh
# Measures the harness itself on the best device. docs/performance.md has the figures.
set -eu

if [ $# != 1 ] || [ "${1#-}" != "$1" ]; then
    echo "Usage: scripts/repeatability.sh NEW_DIR" >&2
    exit 2
fi
folder=$1
home=$(cd "$(dirname "$0")/.." && pwd)
TILESWEEP=${TILESWEEP:-$home/build/tilesweep}
python=${TILESWEEP_PYTHON:-$home/.venv/bin/python}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# measure NAME WHAT [OPTION...] starts from empty shader caches, the driver's too.
measure() {
    name=$1
    shift
    mkdir "$work/$name"
    TILESWEEP_CACHE="$work/$name" MESA_SHADER_CACHE_DIR="$work/$name" \
        __GL_SHADER_DISK_CACHE_PATH="$work/$name" "$TILESWEEP" run "$@" -o "$folder/$name" >&2
}

cat >"$work/main.lua" <<'END'
return {
  { problem = "bin", methods = { "global", "private", "staged", "split", "radix" } },
  { problem = "filter", methods = { "private", "mask" } },
  { problem = "cull", methods = { "balanced" } },
  { problem = "sort", methods = { "radix" } },
}
END

measure first standard --order-seed 1
measure second standard --order-seed 2
measure main "$work/main.lua"
measure paused "$work/main.lua" -m staged,mask,balanced --pause 5
measure robust "$work/main.lua" --robust
measure large "$work/main.lua" -m staged,radix,mask -a n=40M

"$python" "$home/scripts/repeatability.py" "$folder"
