#!/bin/sh
# Says what is missing, and installs it: system packages through apt, Python packages into .venv,
# and npm packages into node_modules.
#
#   scripts/setup.sh [--check] GROUP...
#
#   build  the compiler and the C libraries     test  what `make test` needs
#   run    a Vulkan driver, and .venv           lint  what `make lint` needs
#   ci     the fuzzer, and the programs without which some tests are skipped
#
# With --check, or without apt, missing system packages are only listed. Each need is probed, not
# looked up by package name, so a library or tool from any source counts.
set -eu
cd "$(dirname "$0")/.."

CC=${CC:-cc}
PKG_CONFIG=${PKG_CONFIG:-pkg-config}
PYTHON=${PYTHON:-python3}
SDK=${VULKAN_SDK:-}
MANIFESTS="/usr/share/vulkan /usr/local/share/vulkan /etc/vulkan /opt/homebrew/etc/vulkan"

packages=  # Debian's names for what is missing
listing=   # the same, for people
extras=    # the lists of Python packages in pyproject.toml that the groups need

fail() {
    printf 'setup: %s\n' "$1" >&2
    exit 1
}

# need DESCRIPTION PACKAGES PROBE...
need() {
    description=$1 names=$2
    shift 2
    "$@" >/dev/null 2>&1 && return
    packages="$packages $names"
    listing=$(printf '%s\n  %-32s %s' "$listing" "$description" "$names")
}

has_header() {
    own=$("$PKG_CONFIG" --cflags shaderc || true)
    # shellcheck disable=SC2086 # lists of words
    echo "#include <$1>" | $CC ${CPPFLAGS:-} ${SDK:+-I"$SDK/include" -I"$SDK/include/volk"} \
        $own -I/opt/homebrew/include -E -o /dev/null -
}

has_package() {
    for name; do
        "$PKG_CONFIG" --exists "$name" && return
    done
}

# has_manifest PATTERN looks where Vulkan's loader does.
has_manifest() {
    for folder in $MANIFESTS ${SDK:+"$SDK/share/vulkan"}; do
        find "$folder" -path "$folder/$1" | grep . && return
    done
}

has_loader() {
    [ -n "$SDK" ] || has_package vulkan || /sbin/ldconfig -p | grep -F libvulkan.so.1
}

has_driver() {
    [ -n "${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-}" ] || has_manifest 'icd.d/*.json'
}

has_python() {
    [ -x .venv/bin/pip ] ||
        "$PYTHON" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 10))'
}

has_fuzzer() {
    resources=$(clang -print-resource-dir) &&
        find "$resources/lib/" -name 'libclang_rt.fuzzer*' | grep .
}

need_npm() {
    need "Node.js, with npm" "nodejs npm" command -v npm
    wants_npm=true
}

group_build() {
    need "C compiler" build-essential command -v "${CC%% *}"
    need "C++ runtime" build-essential command -v c++
    need "GNU make" make command -v make
    need "pkg-config" pkg-config command -v "$PKG_CONFIG"
    need "Vulkan headers" libvulkan-dev has_header vulkan/vulkan_core.h
    need "volk, the Vulkan meta-loader" libvulkan-volk-dev has_header volk.h
    need "shaderc" libshaderc-dev has_header shaderc/shaderc.h
    need "SPIRV-Tools" spirv-tools has_header spirv-tools/libspirv.h
    need "SPIRV-Cross, with its C API" libspirv-cross-c-shared-dev \
        has_header spirv_cross/spirv_cross_c.h
    need "Lua 5.4" liblua5.4-dev has_package lua5.4 lua-5.4 'lua >= 5.4 lua < 5.5'
    need "jansson" libjansson-dev has_package jansson
    need "libcsv" libcsv-dev has_header csv.h
    need "xxHash" libxxhash-dev has_package libxxhash
    # A static link needs shaderc's back end too; see mk/libraries.mk.
    if [ -z "$SDK" ] && [ -f /etc/debian_version ] && [ "${LINK:-static}" = static ]; then
        need "glslang" glslang-dev has_package glslang
    fi
}

group_run() {
    need "Vulkan loader" libvulkan1 has_loader
    need "a Vulkan driver" mesa-vulkan-drivers has_driver
    need "Python 3.10 or later, with venv" python3-venv has_python
    extras="$extras dependencies"
}

group_test() {
    need "lavapipe, Mesa's CPU driver" mesa-vulkan-drivers has_manifest 'icd.d/lvp_icd*.json'
    need "Vulkan validation layers" vulkan-validationlayers \
        has_manifest 'explicit_layer.d/VkLayer_khronos_validation.json'
    need "cmocka" libcmocka-dev has_package cmocka
    need "git" git command -v git
    need "glslc" glslc command -v glslc
    need "hyperfine" hyperfine command -v hyperfine
    need "OpenSSL" openssl command -v openssl
    need_npm
    extras="$extras test"
}

group_lint() {
    need "clang-format" clang-format command -v clang-format
    need "clang-tidy" clang-tidy command -v clang-tidy
    need "cmocka" libcmocka-dev has_package cmocka
    need "luacheck" lua-check command -v luacheck
    need "ShellCheck" shellcheck command -v shellcheck
    need_npm
    extras="$extras lint"
}

group_ci() {
    need "clang, with libFuzzer" "clang libclang-rt-dev" has_fuzzer
    need "Chromium, with SwiftShader" chromium command -v chromium
    need "GNU parallel" parallel command -v parallel
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    else
        command -v sudo >/dev/null ||
            fail "there is no sudo; as root, run: apt-get install$packages"
        sudo "$@"
    fi
}

# shellcheck disable=SC2086 # $packages is a list of words
install_packages() {
    echo "setup: installing them with apt"
    as_root apt-get -qq update || echo "setup: going on with the package lists that apt has" >&2
    for name in $packages; do
        apt-cache show "$name" >/dev/null 2>&1 || fail "apt has no $name on this system.
Ubuntu keeps several of these in 'universe', and 22.04 needs the Vulkan SDK: see
docs/reference/install.md"
    done
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends -o Dpkg::Use-Pty=0 $packages >/dev/null
}

install_python_packages() {
    [ -x .venv/bin/pip ] || "$PYTHON" -m venv .venv
    set -- .venv/bin/python -m pip install --quiet --disable-pip-version-check -r /dev/stdin
    # shellcheck disable=SC2086 # $extras is a list of words
    wanted=$(sh scripts/requirements.sh $extras)
    echo "$wanted" | "$@" --no-index 2>/dev/null && return
    echo "setup: installing Python packages into .venv"
    echo "$wanted" | "$@"
}

install_node_packages() {
    npm ls >/dev/null 2>&1 && return
    echo "setup: installing npm packages into node_modules"
    npm ci --silent --no-audit --no-fund
}

probe() {
    packages='' listing='' extras='' wants_npm=false
    for group; do
        case $group in
        build | run | test | lint | ci) "group_$group" ;;
        *) fail "unknown group '$group'; choose from build, run, test, lint and ci" ;;
        esac
    done
}

check_only=false
if [ "${1:-}" = --check ]; then
    check_only=true
    shift
fi
[ $# -gt 0 ] || fail "usage: scripts/setup.sh [--check] build|run|test|lint|ci..."

probe "$@"
if [ -n "$packages" ]; then
    # shellcheck disable=SC2086 # a list of words
    packages=$(printf ' %s\n' $packages | sort -u | tr -d '\n')
    printf 'setup: these are missing (with their names on Debian and Ubuntu):%s\n' "$listing" >&2
    command -v apt-get >/dev/null ||
        fail "install them with this system's package manager; see docs/reference/install.md"
    ! $check_only || fail "run 'make setup' in a checkout, or: sudo apt-get install$packages"
    install_packages
    probe "$@"
    [ -z "$packages" ] || fail "still missing after the installation:$listing"
fi
$check_only || [ -z "$extras" ] || install_python_packages
$check_only || ! $wants_npm || install_node_packages
