"""A guest's /dev/vda: an empty disk that serves 200 requests a second, and can be stopped."""
import contextlib
import socket
from pathlib import Path
from typing import Iterator

REQUESTS_A_SECOND = 200


class SlowDisk:
    def __init__(self, folder: Path):
        self._image, self._monitor = folder / "disk", folder / "monitor"

    def options(self) -> list[str]:
        with self._image.open("wb") as image:
            image.truncate(1 << 30)
        return ["-drive", f"id=slow,file={self._image},format=raw,if=virtio,cache=unsafe,"
                f"throttling.iops-total={REQUESTS_A_SECOND}",
                "-monitor", f"unix:{self._monitor},server,nowait"]

    def _limit(self, bytes_a_second: int) -> None:
        with socket.socket(socket.AF_UNIX) as monitor:
            monitor.connect(str(self._monitor))
            limits = f"{bytes_a_second} 0 0 {REQUESTS_A_SECOND} 0 0"
            monitor.sendall(f"block_set_io_throttle slow {limits}\n".encode())
            heard = b""
            while heard.count(b"(qemu)") < 2:
                heard += monitor.recv(4096)

    def dead(self) -> contextlib.AbstractContextManager[None]:
        return self.limited_to(1)

    @contextlib.contextmanager
    def limited_to(self, bytes_a_second: int) -> Iterator[None]:
        self._limit(bytes_a_second)
        try:
            yield
        finally:
            self._limit(0)
