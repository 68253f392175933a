#!/bin/sh
# Lays out an installed tree, for `make install`, `make uninstall`, `make dist` and the wheel.
#
#   scripts/package.sh install ROOT PROGRAM [HELPER...]
#   scripts/package.sh uninstall ROOT
#   scripts/package.sh dist FOLDER PROGRAM [HELPER...]
#
# Run it from the top of the source tree. A helper, such as naga, goes beside the program.
set -eu
umask 022

SHARE=share/tilesweep
DOCS=share/doc/tilesweep
# Lists what was installed, so that nothing of the user's is ever removed.
RECORD=$SHARE/installed-files
# The Debian packages whose code a static link puts into the program.
LINKED="libcsv-dev libjansson-dev liblua5.4-dev libxxhash-dev libshaderc-dev glslang-dev spirv-tools
    libspirv-cross-c-shared-dev libvulkan-volk-dev libvulkan-dev"

fail() {
    printf 'package: %s\n' "$1" >&2
    exit 1
}

# copy_tree FOLDER PATH... copies the files under each path to the same place under FOLDER.
copy_tree() {
    destination=$1
    shift
    mkdir -p "$destination"
    tar -ch --exclude __pycache__ --exclude generated --exclude node_modules -f - "$@" | tar -x -o -C "$destination" -f -
}

add_notices() {
    folder=$1/$DOCS
    copy_tree "$folder" LICENSE NOTICE.md
    [ "${LINK:-}" = static ] || return 0
    mkdir -p "$folder/licenses"
    for name in $LINKED; do
        cp "/usr/share/doc/$name/copyright" "$folder/licenses/$name" ||
            echo "package: add the licence of $name before passing this on; see NOTICE.md" >&2
    done
    for name in Apache-2.0 LGPL-2.1; do
        cp "/usr/share/common-licenses/$name" "$folder/licenses/"
    done
    # shellcheck disable=SC2086 # a list of words
    dpkg-query -W -f '${source:Package} ${source:Version}\n' $LINKED >"$folder/licenses/versions"
    # With these, whoever receives the program can link it again with another libcsv.
    tar -czf "$folder/source.tar.gz" LICENSE Makefile bench mk runtime scripts/setup.sh
}

# lay_out FOLDER PROGRAM [HELPER...]
lay_out() {
    tree=$1
    shift
    mkdir -p "$tree/bin"
    cp "$@" "$tree/bin/"
    copy_tree "$tree/$SHARE" kernels scripts/presets scripts/tilesweep scripts/hyperfine \
        scripts/hyperfine.sh datasets/cities datasets/README.md examples runtime \
        README.md CHANGELOG.md NOTICE.md LICENSE docs
    sh scripts/requirements.sh dependencies >"$tree/$SHARE/requirements.txt"
    add_notices "$tree"
    for program; do
        [ "${program##*/}" != naga ] || {
            mkdir -p "$tree/$DOCS/licenses"
            cp "$program.licenses" "$tree/$DOCS/licenses/naga" ||
                echo "package: run 'make naga' for naga's licences before passing this on" >&2
        }
    done
    chmod -R u+w,go=rX "$tree"
}

remove_recorded() (
    cd "$1"
    find "$SHARE/scripts" -name __pycache__ -prune -exec rm -r {} +
    while read -r file; do
        rm -f "$file"
    done <"$RECORD"
    rm "$RECORD"
    find "$SHARE" "$DOCS" -depth -type d -empty -delete
)

install_tree() {
    root=$1
    shift
    lay_out "$stage" "$@"
    mkdir -p "$root"
    [ -w "$root" ] || fail "cannot write to $root; use sudo, or PREFIX=\$HOME/.local"
    [ ! -f "$root/$RECORD" ] || remove_recorded "$root"
    if [ -e "$root/bin/naga" ] && [ -e "$stage/bin/naga" ]; then
        echo "Keeping the naga that is already in $root/bin"
        rm "$stage/bin/naga"
    fi
    files=$(cd "$stage" && find bin share -type f | sort)
    echo "$files" >"$stage/$RECORD"
    # Naming only files leaves the owner and mode of folders such as bin/ as they are.
    printf '%s\n' "$RECORD" "$files" | tar -c -C "$stage" -f - -T - | tar -x -o -C "$root" -f -
    echo "Installed $root/bin/tilesweep"
}

make_archive() {
    output=$1
    shift
    [ "${LINK:-}" = static ] ||
        fail "an archive needs the static link, on Debian or Ubuntu and without VULKAN_SDK"
    top=tilesweep-$("$1" --version | cut -d ' ' -f 2)-linux-$(uname -m)
    lay_out "$stage/$top" "$@"
    strip "$stage/$top"/bin/*
    mkdir -p "$output"
    tar -cz --owner 0 --group 0 -C "$stage" -f "$output/$top.tar.gz" "$top"
    glibc=$(objdump -p "$stage/$top"/bin/* | sed -n 's/.*GLIBC_\([0-9.]*\)$/\1/p' |
        sort -V | tail -n 1)
    echo "Wrote $output/$top.tar.gz, for glibc $glibc or later"
}

[ $# -ge 2 ] || fail "usage: scripts/package.sh install|uninstall|dist FOLDER [PROGRAM...]"
action=$1
shift
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
case $action in
install) install_tree "$@" ;;
dist) make_archive "$@" ;;
uninstall)
    [ -f "$1/$RECORD" ] || fail "tilesweep is not installed in $1; is PREFIX as it was?"
    remove_recorded "$1"
    ;;
*) fail "unknown action '$action'" ;;
esac
