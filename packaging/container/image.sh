#!/usr/bin/env bash
# usage: image.sh IMAGE.tar PACKAGE.deb...
# Writes a multi-architecture container image as an OCI archive. Give one package per architecture.
# An older `docker load` reads only manifest.json, which lists just the first package's image.
# This script needs no container runtime and no base image.
set -euo pipefail
umask 022
image=$1
version=$(dpkg-deb --field "$2" Version)
name=localhost/lockblame:$version
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/image/blobs/sha256"

# Stores standard input as a blob of the image, and prints the blob's OCI descriptor. $1 is the end
# of its media type, such as config.v1+json.
blob() {
  cat > "$work/blob"
  local digest
  digest=$(sha256sum < "$work/blob" | cut -c-64)
  jq -n --arg type "application/vnd.oci.image.$1" --arg digest "sha256:$digest" \
    --argjson size "$(stat -c %s "$work/blob")" '{mediaType: $type, digest: $digest, size: $size}'
  mv "$work/blob" "$work/image/blobs/sha256/$digest"
}

# Prints the image's only layer as a tar, for the package $1. It holds the program, the terminfo
# files and the locale that `lockblame top` needs, and the CA certificates for the `otlp` sink. The
# build machine's locale files work on both x86-64 and arm64, since both are little-endian.
layer_of() {
  local root
  root=$(mktemp -dp "$work")
  chmod 755 "$root"
  dpkg-deb --fsys-tarfile "$1" |
    tar -C "$root" -x ./usr/bin/lockblame ./usr/share/doc/lockblame/{copyright,third_party}
  cp --recursive --dereference --parents /lib/terminfo /usr/lib/locale/C.utf8 \
    /usr/share/doc/ca-certificates/copyright "$root"
  mkdir -p "$root/etc/ssl/certs"
  cat /usr/share/ca-certificates/mozilla/*.crt > "$root/etc/ssl/certs/ca-certificates.crt"
  install -dm 1777 "$root/tmp"
  tar -C "$root" --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner -c .
}

for package in "${@:2}"; do
  platform=$(jq -n --arg name "$(dpkg-deb --field "$package" Architecture)" \
    '{os: "linux", architecture: $name}')
  layer_of "$package" > "$work/layer.tar"
  unpacked=sha256:$(sha256sum < "$work/layer.tar" | cut -c-64)
  layer=$(gzip -n < "$work/layer.tar" | blob layer.v1.tar+gzip)
  config=$(jq --arg layer "$unpacked" '. + {
      config: {Entrypoint: ["/usr/bin/lockblame"], Cmd: ["run"], Env: ["PATH=/usr/bin", "LANG=C.UTF-8"]},
      history: [{created_by: "packaging/container/image.sh"}],
      rootfs: {type: "layers", diff_ids: [$layer]}}' <<< "$platform" | blob config.v1+json)
  manifest=$(jq -n --argjson config "$config" --argjson layer "$layer" '{schemaVersion: 2,
      mediaType: "application/vnd.oci.image.manifest.v1+json", config: $config, layers: [$layer]}')
  blob manifest.v1+json <<< "$manifest" | jq --argjson on "$platform" '.platform = $on' >> "$work/all"
  [[ -f $work/image/manifest.json ]] || jq --arg name "$name" '
      def file: "blobs/" + (.digest | sub(":"; "/"));
      [{Config: (.config | file), Layers: [.layers[] | file], RepoTags: [$name]}]' \
    <<< "$manifest" > "$work/image/manifest.json"
done

index='{schemaVersion: 2, mediaType: "application/vnd.oci.image.index.v1+json", manifests: .}'
jq -s "$index" "$work/all" | blob index.v1+json |
  jq --arg name "$name" '.annotations = {"io.containerd.image.name": $name,
                                         "org.opencontainers.image.ref.name": $name}' |
  jq -s "$index" > "$work/image/index.json"
echo '{"imageLayoutVersion": "1.0.0"}' > "$work/image/oci-layout"
tar -C "$work/image" --owner=0 --group=0 -cf "$image" oci-layout index.json manifest.json blobs
echo "image: $image"
