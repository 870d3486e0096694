#!/bin/sh
# Installs throughline @VERSION@ in ~/.local/bin, or in THROUGHLINE_INSTALL_DIR. It edits no other file.
set -eu

version='@VERSION@'
downloads='@DOWNLOADS@'
checksums='@CHECKSUMS@'

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null 2>&1
}

platform() {
    case $(uname -s) in
    Linux) os=linux ;;
    Darwin) os=macos ;;
    *) fail "throughline runs on Linux and macOS, not on $(uname -s)" ;;
    esac
    case $(uname -m) in
    amd64) arch=x86_64 ;;
    arm64) arch=aarch64 ;;
    *) arch=$(uname -m) ;;
    esac
    echo "$arch-$os"
}

download() {
    if has curl; then
        curl --fail --silent --show-error --location --output "$2" "$1"
    elif has wget; then
        wget -q -O "$2" "$1"
    else
        fail "this needs curl or wget"
    fi
}

checksum() {
    if has sha256sum; then
        sha256sum
    elif has shasum; then
        shasum -a 256
    else
        fail "this needs sha256sum or shasum"
    fi
}

main() {
    folder=${THROUGHLINE_INSTALL_DIR:-$HOME/.local/bin}
    name=throughline-$version-$(platform)
    expected=$(echo "$checksums" | grep " $name.tar.gz\$") || fail "this release has no $name.tar.gz"

    # On the same file system, so that a hook that starts meanwhile finds one whole binary or the other.
    mkdir -p "$folder"
    scratch=$(mktemp -d "$folder/.throughline.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    trap 'exit 1' HUP INT TERM

    download "$downloads/$name.tar.gz" "$scratch/archive" || fail "cannot download $downloads/$name.tar.gz"
    found=$(checksum <"$scratch/archive")
    [ "${found%% *}" = "${expected%% *}" ] || fail "$name.tar.gz does not match its checksum"
    tar -xzof "$scratch/archive" -C "$scratch" "$name/throughline"
    "$scratch/$name/throughline" --version >/dev/null || fail "the binary does not run on this system"
    mv -f "$scratch/$name/throughline" "$folder/throughline"

    echo "installed throughline $version in $folder"
    case :$PATH: in
    *:"$folder":*) ;;
    *) echo "add this line to your shell's profile: export PATH=\"$folder:\$PATH\"" ;;
    esac
    echo "next, run \`throughline init\` in a project"
}

# Nothing runs unless the whole script has arrived.
main
