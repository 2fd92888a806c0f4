#!/bin/sh
# usage: install.sh [PREFIX]
# Installs lockblame below PREFIX, by default /usr/local, and starts its service. Where /usr is
# read-only, give /opt/lockblame. An existing configuration is kept.
set -eu
prefix=${1:-/usr/local}
cd "$(dirname "$0")"

mkdir -p "$prefix/bin" /etc/lockblame /etc/sysusers.d /etc/systemd/system
cp -R share "$prefix"
install bin/lockblame bin/kubectl-lockblame "$prefix/bin"
cp lib/sysusers.d/lockblame.conf /etc/sysusers.d
sed "s|=/usr/bin/|=$prefix/bin/|" lib/systemd/system/lockblame.service \
  > /etc/systemd/system/lockblame.service

systemd-sysusers lockblame.conf
# lockblame looks up group names only in /etc/group, and Flatcar defines the group adm elsewhere. So
# the configuration is written with that group's number instead of its name.
[ -e /etc/lockblame/lockblame.toml ] ||
  sed "s|group=adm|group=$(getent group adm | cut -d: -f3)|" lockblame.toml > /etc/lockblame/lockblame.toml
systemctl daemon-reload
systemctl enable --quiet lockblame.service
systemctl restart lockblame.service
echo "lockblame is running; $prefix/bin/lockblame doctor says what it can see"
