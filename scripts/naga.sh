#!/bin/sh
# Compiles the pinned naga, the WGSL compiler, to FOLDER/bin/naga, unless it is there already.
# FOLDER/bin/naga.licenses gets the licences of the crates in it.
#
#   scripts/naga.sh FOLDER
set -eu

VERSION=30.0.1
OLDEST_RUST=1.87
folder=${1:?usage: scripts/naga.sh FOLDER}
naga=$folder/bin/naga
cargo_home=${CARGO_HOME:-$HOME/.cargo}
PATH=$PATH:$cargo_home/bin

# They come from the sources that cargo unpacked, which leave out other systems' crates.
gather_licenses() {
    set -- "$cargo_home"/registry/src/*/naga-cli-$VERSION
    [ -f "$1/Cargo.lock" ] || return 1
    awk -F '"' '/^name = / { name = $2 } /^version = "/ { print name "-" $2 }' "$1/Cargo.lock" |
        while read -r crate; do
            for file in "$1/../$crate"/LICENSE* "$1/../$crate"/COPYING*; do
                [ ! -f "$file" ] || { printf '\n==== %s\n\n' "${file#"$1/../"}" && cat "$file"; }
            done
        done >"$naga.licenses"
}

if [ "$("$naga" --version 2>/dev/null)" = $VERSION ]; then
    if [ -s "$naga.licenses" ] || gather_licenses; then
        exit 0
    fi
fi

rust=$(cargo --version 2>/dev/null | cut -d ' ' -f 2)
if ! printf '%s\n' $OLDEST_RUST "$rust" | sort -c -t . -k 1,1n -k 2,2n 2>/dev/null; then
    echo "naga $VERSION needs cargo $OLDEST_RUST or later, and this machine has ${rust:-none}." \
        "Get it from https://rustup.rs, or run 'rustup update'. Only WGSL and WebGPU need naga." >&2
    exit 1
fi
echo "Compiling naga $VERSION, which takes a few minutes"
cargo install --quiet --locked --force --version $VERSION --root "$folder" naga-cli
gather_licenses
