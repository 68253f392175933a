#!/bin/sh
# Compiles the pinned naga, the WGSL compiler, to FOLDER/bin/naga, unless it is there already.
#
#   scripts/naga.sh FOLDER
set -eu

VERSION=30.0.1
OLDEST_RUST=1.87
folder=${1:?usage: scripts/naga.sh FOLDER}
PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin

[ "$("$folder/bin/naga" --version 2>/dev/null)" != $VERSION ] || exit 0

rust=$(cargo --version 2>/dev/null | cut -d ' ' -f 2)
if ! printf '%s\n' $OLDEST_RUST "$rust" | sort -c -t . -k 1,1n -k 2,2n 2>/dev/null; then
    echo "naga $VERSION needs cargo $OLDEST_RUST or later, and this machine has ${rust:-none}." \
        "Get it from https://rustup.rs, or run 'rustup update'. Only WGSL methods need naga." >&2
    exit 1
fi
echo "Compiling naga $VERSION, which takes a few minutes"
cargo install --quiet --locked --force --version $VERSION --root "$folder" naga-cli
