#!/usr/bin/env bash
# usage: image.sh PACKAGE.deb IMAGE.tar
# Writes an image of the program and its libraries alone, for `docker load`, `podman load` or
# `ctr images import`. It needs no runtime and no base image.
set -euo pipefail
umask 022
package=$1 image=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/root

mkdir "$root"
dpkg-deb --fsys-tarfile "$package" |
  tar -C "$root" -x ./usr/bin/lockblame ./usr/share/doc/lockblame/{copyright,third_party}

# Each library goes with its licence. dpkg knows a file by its path with /usr or without.
for library in $(ldd "$root/usr/bin/lockblame" | grep -o '/[^ ]*'); do
  owner=$(dpkg-query -S "*${library#/usr}" | sed -n '/diversion/!s/:.*//p')
  cp --dereference --parents "$library" "/usr/share/doc/$owner/copyright" "$root"
done
cp --recursive --dereference --parents /lib/terminfo /usr/lib/locale/C.utf8 "$root"  # for `top`

tar -C "$root" --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner -cf "$work/layer.tar" .
cat > "$work/config.json" <<JSON
{"os": "linux", "architecture": "$(dpkg-deb --field "$package" Architecture)",
 "config": {"Entrypoint": ["/usr/bin/lockblame"], "Cmd": ["run"],
            "Env": ["PATH=/usr/bin", "LANG=C.UTF-8"]},
 "history": [{"created_by": "packaging/container/image.sh"}],
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(sha256sum < "$work/layer.tar" | cut -c-64)"]}}
JSON
cat > "$work/manifest.json" <<JSON
[{"Config": "config.json", "Layers": ["layer.tar"],
  "RepoTags": ["localhost/lockblame:$(dpkg-deb --field "$package" Version)"]}]
JSON
tar -C "$work" -cf "$image" manifest.json config.json layer.tar
echo "image: $image"
