#!/bin/sh
# Times whole processes with hyperfine, and writes RESULTS_DIR/hyperfine.json for the report.
# shellcheck disable=SC2016 # hyperfine's shell expands the commands, so any path is safe in them
set -eu

usage() {
    cat <<'END'
Usage: scripts/hyperfine.sh RESULTS_DIR [DATA_FILE]

Measures start-up, a whole job against DuckDB, and wall time over repeat count. DATA_FILE is
Parquet or CSV with two coordinate columns; without it, uniform points are generated.

  TILESWEEP, TILESWEEP_PYTHON, HYPERFINE   the programs to use
  DEVICE   as for --device (the best GPU)
  METHOD   the bin method for start-up and the whole job (staged)
  POINTS   how many points to generate (the default n: 4M on a GPU)
  RUNS     runs of each command, at least 2 (3)
  SPAN_S   seconds of work in the largest repeat count (10)

Example:
  scripts/hyperfine.sh out && tilesweep report out -o out/report
END
}

fail() {
    printf 'hyperfine.sh: %s\n' "$1" >&2
    exit 2
}

# Prints the first of its arguments that can be run, or else the last.
first_of() {
    for program; do
        command -v "$program" && return
    done
    echo "$program"
}

case ${1:-} in -h | --help) usage && exit ;; esac
[ $# = 1 ] || [ $# = 2 ] || fail "$(usage)"
results=$1 data=${2:-}

home=$(cd "$(dirname "$0")/.." && pwd)
export SCRIPTS="$home/scripts/hyperfine" METHOD="${METHOD:-staged}" DEVICE="${DEVICE:-}"
export POINTS="${POINTS:-}"
TILESWEEP=${TILESWEEP:-$(first_of "$home/build/tilesweep" "$home/../../bin/tilesweep" tilesweep)}
TILESWEEP_PYTHON=${TILESWEEP_PYTHON:-$(first_of "$home/.venv/bin/python" python3)}
export TILESWEEP TILESWEEP_PYTHON
HYPERFINE=${HYPERFINE:-hyperfine}
RUNS=${RUNS:-3}

for program in "$TILESWEEP" "$TILESWEEP_PYTHON" "$HYPERFINE"; do
    command -v "$program" >/dev/null || fail "cannot find $program; see --help, or run 'make setup'"
done
[ "$RUNS" -ge 2 ] 2>/dev/null || fail "RUNS must be a whole number, at least 2"
"$TILESWEEP_PYTHON" -c 'import duckdb' 2>/dev/null ||
    fail "DuckDB is missing; run: $TILESWEEP_PYTHON -m pip install duckdb"

WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
trap 'exit 130' INT TERM
export WORK

# Both programs read the file through a link, as DuckDB would take some names for patterns.
case $(printf %s "$data" | tr '[:upper:]' '[:lower:]') in
'' | *.parquet) export FILE="$WORK/points.parquet" ;;
*.csv) export FILE="$WORK/points.csv" ;;
*) fail "$data: the comparison with DuckDB needs a .parquet or .csv file" ;;
esac
if [ -n "$data" ]; then
    [ -f "$data" ] || fail "$data: no such file"
    ln -s "$(realpath -- "$data")" "$FILE"
fi
mkdir -p -- "$results"

# All shader caches move into one folder, so that emptying it is a cold start and costs the user
# nothing. The variables are tilesweep's, Mesa's, NVIDIA's and AMDVLK's.
export XDG_CACHE_HOME="$WORK/cache"
export TILESWEEP_CACHE="$XDG_CACHE_HOME/tilesweep" MESA_SHADER_CACHE_DIR="$XDG_CACHE_HOME"
export __GL_SHADER_DISK_CACHE_PATH="$XDG_CACHE_HOME" AMD_VK_PIPELINE_CACHE_PATH="$XDG_CACHE_HOME"
mkdir "$XDG_CACHE_HOME"

# measure NAME COMMAND [HYPERFINE_OPTION...]
measure() {
    name=$1 command=$2
    shift 2
    echo "Timing $name" >&2
    "$HYPERFINE" --style none --export-json "$WORK/$name.json" "$@" \
        "$command"' >"$WORK/log" 2>&1' >"$WORK/hyperfine.log" 2>&1 || {
        cat "$WORK/log" "$WORK/hyperfine.log" >&2
        exit 1
    }
}

step() {
    "$TILESWEEP_PYTHON" "$SCRIPTS/steps.py" "$@"
}

BIN='"$TILESWEEP" run bin ${DEVICE:+--device "$DEVICE"}'
# The slowest method spends the least of its wall time on the host.
REPEAT="$BIN"' -m global -a cache=hot ${POINTS:+-a "n=$POINTS"} --max-time 0'
START="$BIN"' -m "$METHOD" -a n=1K --dump "$WORK/start"'

measure cold "$START" --runs "$RUNS" --prepare 'rm -r "$WORK/cache" && mkdir "$WORK/cache"'
measure warm "$START" --runs "$RUNS"

# One short run gives the default n and a sample's length, and compiles the method's shaders.
sh -c "$REPEAT"' -o "$WORK/pilot"' >"$WORK/log" 2>&1 || { cat "$WORK/log" >&2 && exit 1; }
[ -n "$data" ] || step generate "$WORK"

# Shaders are warm, but every run imports the file anew, as DuckDB reads it anew.
measure tilesweep "$BIN"' -m "$METHOD" --data "$FILE" --dump "$WORK/dump"' --runs "$RUNS" \
    --prepare 'rm -rf "$TILESWEEP_CACHE/datasets"'
step describe "$WORK" "$FILE"
measure duckdb '"$TILESWEEP_PYTHON" "$SCRIPTS/duckdb_job.py" "$WORK/job.json" "$WORK/counts.csv"' \
    --runs "$RUNS" --warmup 1

sizes=$(step sizes "$WORK" "${SPAN_S:-10}")
POINTS=${sizes% *} counts=${sizes#* }
# Each run keeps its results, as its wall time is held against its own timestamps.
measure repeats "$REPEAT"' --samples {count} -o "$WORK/repeats-{count}-{turn}"' --runs 1 \
    --parameter-list count "$counts" --parameter-list turn 1,2

step summarise "$WORK" "${data:-uniform.parquet}" "$results/hyperfine.json"
