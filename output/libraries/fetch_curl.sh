#!/usr/bin/env bash
# usage: fetch_curl.sh FOLDER
# Unpacks Debian's source of curl, with its security patches, from the system's apt sources.
# Nothing is installed, and the system's own lists of packages are not changed.
set -euo pipefail
folder=$(realpath -m "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial"
cd "$work"

# shellcheck disable=SC2016 # apt fills in these two variables itself.
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' |
  sort -u > sources.list
apt=(apt-get -qq -oDir::Etc::sourcelist="$work/sources.list" -oDir::Etc::sourceparts=-
  -oDir::State::lists="$work/lists" -oDir::Cache="$work" -oAPT::Sandbox::User=root -oDebug::NoLocking=1)
"${apt[@]}" update
"${apt[@]}" source curl > /dev/null
mv --no-target-directory curl-*/ "$folder"
