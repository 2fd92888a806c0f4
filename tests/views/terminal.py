"""A real terminal in which to run `lockblame top`, and a socket that stands in for the agent."""
import os
import shlex
import socket
import subprocess
from pathlib import Path
from typing import Iterable

from lab.events import Event
from lab.guest import wait_for
from lab.paths import LOCKBLAME
from views.samples import lines


class Terminal:
    """A shell in a tmux server of its own."""

    def __init__(self, folder: Path, width: int = 120, height: int = 30):
        self._socket = folder / "tmux"
        self.tmux("new-session", "-d", "-x", width, "-y", height, "bash --norc --noprofile")
        self.tmux("set", "status", "off")
        self.resize(width, height)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self.tmux("kill-server")

    def tmux(self, *arguments: object) -> str:
        environment = {"PATH": f"{LOCKBLAME.parent}:{os.environ['PATH']}", "LANG": "C.UTF-8",
                       "HISTFILE": os.devnull}
        return subprocess.run(["tmux", "-f", os.devnull, "-S", self._socket, *map(str, arguments)],
                              check=True, capture_output=True, encoding="utf-8",
                              env=environment).stdout

    def press(self, *keys: str) -> None:
        self.tmux("send-keys", *keys)

    def type(self, command: str) -> None:
        self.press("-l", command)
        self.press("Enter")

    def resize(self, width: int, height: int) -> None:
        self.tmux("resize-window", "-x", width, "-y", height)

    def ask(self, variable: str) -> str:
        return self.tmux("display", "-p", f"#{{{variable}}}").strip()

    def screen(self, colours: bool = False) -> str:
        return self.tmux("capture-pane", "-p", *(["-e", "-N"] if colours else []))

    def shows(self, *wanted: str, without: str | None = None) -> str:
        """Waits until the screen has all the `wanted` texts and lacks `without`, and returns it."""
        def matching() -> str | None:
            screen = self.screen()
            complete = all(text in screen for text in wanted)
            return screen if complete and not (without and without in screen) else None
        try:
            return wait_for(matching, "the screen", timeout=60)
        except TimeoutError:
            raise AssertionError(f"no {wanted} without {without}:\n{self.screen()}") from None


class Agent:
    """Listens as the agent does, and sends its one reader what a test gives it."""

    def __init__(self, path: Path):
        self.path = path
        self._listener = socket.create_server(str(path), family=socket.AF_UNIX)
        self._listener.settimeout(60)
        self._reader: socket.socket | None = None

    def __enter__(self) -> "Agent":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def top(self) -> str:
        return f"lockblame top --socket {shlex.quote(str(self.path))}"

    def send(self, some: Iterable[Event], then: bytes = b"") -> None:
        self._reader = self._reader or self._listener.accept()[0]
        self._reader.sendall(lines(some) + then)

    def stop(self) -> None:
        self.path.unlink(missing_ok=True)
        self._listener.close()
        if self._reader:
            self._reader.close()
