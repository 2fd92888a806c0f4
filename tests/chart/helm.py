"""Runs the real `helm`, which is fetched with `micromamba`, on lockblame's chart."""
import json
import subprocess
from typing import Any

from delivery.programs import from_conda_forge
from lab.paths import ROOT

CHART = ROOT / "packaging/helm/lockblame"


def helm(*arguments: object, values: dict[str, Any] | None = None) -> str:
    """Returns helm's output. If helm fails, raises RuntimeError with its error message."""
    program = from_conda_forge("kubernetes-helm", "4") / "bin/helm"
    done = subprocess.run([program, *map(str, arguments), *(["--values=-"] if values else [])],
                          input=json.dumps(values), text=True, capture_output=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr + done.stdout)
    return done.stdout


def template(values: dict[str, Any] | None = None) -> str:
    return helm("template", "lockblame", CHART, "--namespace=lockblame", values=values)
