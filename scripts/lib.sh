# shellcheck shell=bash
# What the scripts share: where things are kept, and how each is installed. Source this file.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/ashglow
conda=$cache/conda
swiftshader=$cache/swiftshader

say() { echo "$*" >&2; }

die() {
    say "error: $*"
    exit 2
}

have() { command -v "$1" >/dev/null; }

can_be_root() { ((EUID == 0)) || have sudo; }

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# One unreachable source fails the update, though what is wanted may well come from another.
update_package_lists() {
    [[ ! ${lists_updated:-} ]] && can_be_root || return 0
    lists_updated=yes
    as_root apt-get update -qq >&2 || say "Some package lists could not be updated."
}

installed() { dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -x installed >/dev/null; }

on_offer() { LC_ALL=C apt-cache policy "$1" | grep 'Candidate: [0-9]' >/dev/null; }

# need_packages NAME...: installs those that are missing. The names are Debian's and Ubuntu's.
need_packages() {
    local package missing=()
    if ! have apt-get || ! have dpkg-query; then
        say "This is not Debian or Ubuntu, so nothing is installed for you. You need the equivalents of: $*"
        return
    fi
    for package; do installed "$package" || missing+=("$package"); done
    ((${#missing[@]})) || return 0
    can_be_root || die "system packages are missing, and so is sudo. Run this as root, then try again:" \
        "apt-get update && apt-get install ${missing[*]}"
    say "Installing the missing system packages: ${missing[*]}"
    update_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2 ||
        die "apt-get could not install them; its reason is above."
}

need_cargo() {
    local wanted found
    wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
    # rustup puts cargo on the PATH of new shells only.
    have cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    have cargo || die "cargo is missing. Install Rust $wanted or later with rustup (https://rustup.rs), then try again."
    found=$(cargo --version) || die "cargo does not run. With rustup, 'rustup default stable' installs a toolchain."
    read -r _ found _ <<<"$found"
    printf '%s\n' "$wanted" "$found" | sort --version-sort --check=quiet ||
        die "cargo $found is older than $wanted. Run 'rustup update stable', or install rustup (https://rustup.rs)."
}

# What building and running the program takes. The last line holds the libraries that winit loads at run time.
setup_run() {
    need_cargo
    # The Vulkan SDK brings its own shaderc, and is the way to get one where the distribution has none (Ubuntu 22.04).
    local shaderc=(glslc libshaderc-dev)
    if [[ -x ${VULKAN_SDK:-}/bin/glslc && -n ${VULKAN_SDK:-} ]]; then shaderc=(); fi
    need_packages build-essential ca-certificates pkg-config "${shaderc[@]}" libvulkan1 mesa-vulkan-drivers \
        libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon0 libxkbcommon-x11-0 libwayland-client0
}

setup_test() {
    setup_run
    need_packages vulkan-tools vulkan-validationlayers xvfb xauth xdotool x11-apps imagemagick openbox
}

# need_conda FILE SPEC...: installs the packages from conda-forge, unless their prefix holds FILE already.
need_conda() {
    local file=$1 verb=create
    shift
    [[ ! -e $conda/$file ]] || return 0
    have micromamba || die "micromamba is missing. It is needed to fetch $* from conda-forge: put it on the PATH."
    [[ ! -d $conda/conda-meta ]] || verb=install
    say "Installing $* from conda-forge into $conda"
    micromamba "$verb" --yes --quiet --prefix "$conda" --override-channels --channel conda-forge "$@" >&2 ||
        die "micromamba could not install $*. To see why: micromamba create --dry-run -p $conda -c conda-forge $*"
}

setup_layer() { need_conda lib/libVkLayer_khronos_validation.so vulkan-validation-layers=1.4.341 libvulkan-loader; }

setup_conda() {
    setup_layer
    need_conda lib/libvulkan_lvp.so mesa-lavapipe=26.2
}

# Debian ships SwiftShader only as a part of Chromium. The driver alone is unpacked; the package is not installed.
setup_swiftshader() {
    local download
    setup_layer
    [[ ! -e $swiftshader/vk_swiftshader_icd.json ]] || return 0
    have apt-get && update_package_lists
    { have apt-get && on_offer chromium-common; } ||
        die "SwiftShader comes from Debian's chromium-common, which this system does not offer." \
            "Copy libvk_swiftshader.so and vk_swiftshader_icd.json from any Chromium into $swiftshader."
    say "Unpacking SwiftShader from chromium-common into $swiftshader"
    mkdir -p "$swiftshader"
    download=$(mktemp -d)
    # apt downloads as a user of its own.
    ((EUID != 0)) || chown _apt "$download"
    (cd "$download" && apt-get download -qq chromium-common && dpkg-deb --extract ./*.deb .)
    # The manifest goes last: it marks the work as done.
    mv "$download"/usr/lib/chromium/{libvk_swiftshader.so,vk_swiftshader_icd.json} "$swiftshader"
    rm -r "$download"
}

# What the peers in benches/peers that open a window take.
setup_opengl() { need_packages xvfb xauth libgl1 libgl1-mesa-dri; }

setup_sdl3() {
    setup_opengl
    need_conda include/SDL3/SDL.h sdl3=3.4
}
