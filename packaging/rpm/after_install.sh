# shellcheck shell=sh
# The argument counts the installed versions, so it is 1 on a first install.
systemd-sysusers lockblame.conf || :
if [ "$1" = 1 ]; then systemctl enable --quiet lockblame.service || :; fi

# A host that cannot trace must not fail the install: the journal and `lockblame doctor` say why.
if [ -d /run/systemd/system ]; then
  journalctl --update-catalog || :
  systemctl daemon-reload || :
  if [ "$1" = 1 ]; then verb=start; else verb=try-restart; fi
  systemctl "$verb" lockblame.service || :
fi
