# shellcheck shell=sh
# rpm passes the number of installed versions of the package as $1, so it is 1 on a first install.
systemd-sysusers lockblame.conf || :
if [ "$1" = 1 ]; then systemctl preset --quiet lockblame.service || :; fi

# The install must succeed even on a host where the agent cannot trace, so failures are ignored
# here. The journal and `lockblame doctor` say why the agent did not start.
if [ -d /run/systemd/system ]; then
  journalctl --update-catalog || :
  systemctl daemon-reload || :
  verb=try-restart
  if [ "$1" = 1 ] && systemctl is-enabled --quiet lockblame.service; then verb=start; fi
  systemctl "$verb" lockblame.service || :
fi
