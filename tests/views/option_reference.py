"""Writes docs/reference/options.md from the program's own --help. ./dev generate runs this."""
import re
import subprocess

from lab.paths import LOCKBLAME, ROOT

PAGE = ROOT / "docs" / "reference" / "options.md"
OPENING = """# Every option

<!-- This page is written from the program's --help by ./dev generate. -->

[Commands](../commands.md) and [configuration](../configuration.md) say how to use these.
"""


def _help(*command: str) -> str:
    return subprocess.check_output([LOCKBLAME, *command, "--help"], text=True)


def commands() -> list[str]:
    return re.findall(r"(?m)^  ([a-z]+)  ", _help())


def page() -> str:
    return OPENING + "".join(f"\n## lockblame {name}\n\n```text\n{_help(name).rstrip()}\n```\n"
                             for name in commands())


if __name__ == "__main__":
    PAGE.write_text(page())
