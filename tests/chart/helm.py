"""The chart, and the real `helm`, which needs `micromamba`."""
import json
import subprocess
from typing import Any

from delivery.programs import from_conda_forge
from lab.paths import ROOT

CHART = ROOT / "packaging/helm/lockblame"


def helm(*arguments: object, values: dict[str, Any] | None = None) -> str:
    """Raises RuntimeError with its complaint."""
    program = from_conda_forge("kubernetes-helm", "4") / "bin/helm"
    done = subprocess.run([program, *map(str, arguments), *(["--values=-"] if values else [])],
                          input=json.dumps(values), text=True, capture_output=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr + done.stdout)
    return done.stdout


def template(values: dict[str, Any] | None = None) -> str:
    return helm("template", "lockblame", CHART, "--namespace=lockblame", values=values)
