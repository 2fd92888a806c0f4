# shellcheck shell=sh
# rpm passes the number of versions that will remain installed as $1, so it is 0 except in an
# upgrade.
if [ "$1" = 0 ]; then systemctl disable --quiet --now lockblame.service || :; fi
