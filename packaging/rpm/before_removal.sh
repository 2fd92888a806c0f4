# shellcheck shell=sh
# The argument counts the versions that will be left, so it is 0 unless this is an upgrade.
if [ "$1" = 0 ]; then systemctl disable --quiet --now lockblame.service || :; fi
