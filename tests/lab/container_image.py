"""Container images made of this machine's programs, so that no registry is needed."""
import hashlib
import io
import json
import re
import subprocess
import tarfile
from pathlib import Path
from typing import Iterable


def _libraries(program: Path) -> list[str]:
    listing = subprocess.run(["ldd", program], text=True, capture_output=True).stdout
    return re.findall(r"(/\S+) \(0x", listing)


def _add(archive: tarfile.TarFile, name: str, data: bytes = b"", **fields: object) -> None:
    entry = tarfile.TarInfo(name)
    entry.size, entry.mode = len(data), 0o755
    for key, value in fields.items():
        setattr(entry, key, value)
    archive.addfile(entry, io.BytesIO(data))


def _layer(programs: Iterable[Path]) -> bytes:
    files = {"bin/busybox": Path("/bin/busybox")}
    for program in programs:
        files[f"bin/{program.name}"] = program
        files.update({library.lstrip("/"): Path(library) for library in _libraries(program)})
    layer = io.BytesIO()
    with tarfile.open(fileobj=layer, mode="w") as archive:
        _add(archive, "tmp", type=tarfile.DIRTYPE, mode=0o1777)
        for name, source in files.items():
            _add(archive, name, source.read_bytes())
        for applet in ["sh", "sleep", "cat", "mkdir", "true"]:
            _add(archive, f"bin/{applet}", type=tarfile.SYMTYPE, linkname="busybox")
    return layer.getvalue()


def write(file: Path, name: str, programs: Iterable[Path]) -> None:
    """Writes an image archive that Docker, Podman and containerd can load.

    The image has busybox and `programs` in /bin, and its default command only sleeps.
    """
    layer = _layer(programs)
    config = {"architecture": "amd64", "os": "linux",
              "config": {"Env": ["PATH=/bin"], "Cmd": ["sleep", "1000000"]},
              "rootfs": {"type": "layers",
                         "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]}}
    manifest = [{"Config": "config.json", "RepoTags": [name], "Layers": ["layer.tar"]}]
    with tarfile.open(file, "w") as archive:
        _add(archive, "layer.tar", layer)
        _add(archive, "config.json", json.dumps(config).encode())
        _add(archive, "manifest.json", json.dumps(manifest).encode())
