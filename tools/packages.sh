# Sourced by tools/run and tools/test: finds the project, and installs missing system packages.
# shellcheck shell=bash

project=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# To build the window and its sound output, and what winit and wgpu load when they run.
run_packages=(
    gcc libc6-dev pkg-config libasound2-dev libudev-dev
    libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon0 libxkbcommon-x11-0 libwayland-client0
    libvulkan1 mesa-vulkan-drivers
)

fail() {
    echo "$0: $*" >&2
    exit 2
}

need_rust() {
    # rustup's folder is not on the path until the next login.
    command -v cargo >/dev/null || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    command -v cargo >/dev/null || fail "Rust is not installed; get it from https://rustup.rs"
}

is_installed() {
    # pkgconf has taken over the name pkg-config.
    [[ $1 == pkg-config ]] && command -v pkg-config >/dev/null && return
    dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -x installed >/dev/null
}

# need_packages ADVICE PACKAGE...: installs them on Debian and Ubuntu, and elsewhere gives the advice.
need_packages() {
    local advice=$1 package missing=() as_root=()
    shift
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "$0: this is not Debian or Ubuntu, so nothing is installed for you. You need $advice." >&2
        return
    fi
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "$0: installing ${missing[*]}" >&2
    local cure="as root, run: apt-get update && apt-get install ${missing[*]}"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "sudo is not installed; $cure"
        as_root=(sudo)
    fi
    # One broken source fails the update, while the others may well have the packages.
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null ||
        fail "could not install the packages; $cure"
}

run_advice="a C compiler, and on Linux also pkg-config, the development files of ALSA and udev,\
 a Vulkan or OpenGL driver, libxkbcommon, and the X11 or Wayland client libraries"
