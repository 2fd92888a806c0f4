#!/bin/sh
# usage: install.sh [PREFIX]
# Installs lockblame below PREFIX, by default /usr/local, and starts its service. Where /usr is
# read-only, give /opt/lockblame. An existing configuration is kept.
set -eu
prefix=${1:-/usr/local}
cd "$(dirname "$0")"

mkdir -p "$prefix/bin" /etc/lockblame /etc/sysusers.d /etc/systemd/system
cp -R share "$prefix"
install bin/lockblame "$prefix/bin"
[ -e /etc/lockblame/lockblame.toml ] || cp lockblame.toml /etc/lockblame
cp lib/sysusers.d/lockblame.conf /etc/sysusers.d
sed "s|=/usr/bin/|=$prefix/bin/|" lib/systemd/system/lockblame.service \
  > /etc/systemd/system/lockblame.service

systemd-sysusers lockblame.conf
systemctl daemon-reload
systemctl enable --quiet lockblame.service
systemctl restart lockblame.service
echo "lockblame is running; $prefix/bin/lockblame doctor says what it can see"
