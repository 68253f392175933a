#!/bin/sh
# Measures the best device from nothing, and writes a report as those in reports/ are.
set -eu

if [ $# -lt 1 ] || [ "${1#-}" != "$1" ]; then
    cat >&2 <<'END'
Usage: scripts/publish.sh DIR [--data PATH]...

Runs the claims preset, on a GPU the peers preset too, and the hyperfine script into DIR/results,
profiles the main methods into DIR/profiles, and writes the report into DIR. An interrupted run goes
on where it stopped. TILESWEEP names the program.
END
    exit 2
fi
folder=$1
shift
home=$(cd "$(dirname "$0")/.." && pwd)
export TILESWEEP="${TILESWEEP:-$home/build/tilesweep}"

"$TILESWEEP" run claims --resume -o "$folder/results" "$@"
if ! grep -q '"type": "cpu"' "$folder/results/run.json"; then
    "$TILESWEEP" run peers --resume -o "$folder/results" "$@"

    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    mkdir -p "$folder/profiles"
    for method in bin/staged bin/stable bin-boxes/anchored splat/depth-first filter/mask \
        sort/buckets; do
        "$TILESWEEP" profile "${method%/*}" -m "${method#*/}" -o "$work/$method" >"$work/text"
        grep -v '^Figures:' "$work/text" >"$folder/profiles/${method%/*}-${method#*/}.txt"
    done
fi
"$home/scripts/hyperfine.sh" "$folder/results"
"$TILESWEEP" report "$folder/results" -o "$folder"
