# shellcheck shell=sh
# The argument counts the installed versions, so it is 1 on a first install.
systemd-sysusers lockblame.conf || :
if [ "$1" = 1 ]; then systemctl preset --quiet lockblame.service || :; fi

# A host that cannot trace must not fail the install: the journal and `lockblame doctor` say why.
if [ -d /run/systemd/system ]; then
  journalctl --update-catalog || :
  systemctl daemon-reload || :
  verb=try-restart
  if [ "$1" = 1 ] && systemctl is-enabled --quiet lockblame.service; then verb=start; fi
  systemctl "$verb" lockblame.service || :
fi
