"""Real container runtimes, in a guest with systemd."""
