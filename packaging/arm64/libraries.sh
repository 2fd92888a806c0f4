#!/usr/bin/env bash
# usage: libraries.sh FOLDER
# Unpacks the arm64 builds of the libraries that the program links, from the system's apt sources.
# Nothing is installed.
set -euo pipefail
folder=$(realpath -m "$1")
libraries=(libarchive-dev libbpf-dev libbz2-dev libelf-dev liblzma-dev libncurses-dev libsqlite3-dev
  libssl-dev libzstd-dev zlib1g-dev)
[[ $(cat "$folder/unpacked" 2>/dev/null) != "${libraries[*]}" ]] || exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$folder"
cd "$work"
apt=(apt-get -qq -oDir::State::lists="$work/lists" -oDir::Cache="$work" -oDir::State::status=/dev/null
  -oAPT::Sandbox::User=root -oDebug::NoLocking=1 -oAPT::Architecture=arm64 -oAPT::Architectures=arm64)
"${apt[@]}" update
"${apt[@]}" download "${libraries[@]}"
for package in *.deb; do dpkg -x "$package" "$folder"; done
echo "${libraries[*]}" > "$folder/unpacked"
