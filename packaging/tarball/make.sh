#!/usr/bin/env bash
# usage: make.sh PACKAGE.deb
# Writes a tarball with the package's files and install.sh, in the same folder as the package.
set -euo pipefail
umask 022
package=$1
name=lockblame-$(dpkg-deb --field "$package" Version)-linux-$(dpkg-deb --field "$package" Architecture)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

dpkg-deb --extract "$package" "$work"
mv "$work/usr" "$work/$name"
cp "$work/etc/lockblame/lockblame.toml" "$(dirname "$0")/install.sh" "$work/$name"
tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner \
  -czf "$(dirname "$package")/$name.tar.gz" "$name"
