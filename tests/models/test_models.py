"""Checks the models (*.pml) of the lock-free code with the model checker Spin.

Each model must hold however the processor reorders memory accesses, and must fail when any one of
its memory fences is taken out.
"""
import re
import subprocess
from pathlib import Path

import pytest

from lab.paths import ROOT

MODELS = sorted(Path(__file__).parent.glob("*.pml"))
FENCES = [pytest.param(model, *fence, id=f"{model.stem}-{fence[0]}") for model in MODELS
          for fence in re.findall(r"#define (\w+) \d+ +/\* (\S+): (.*) \*/", model.read_text())]


def check(model, without, folder):
    return subprocess.run(["spin", f"-DWITHOUT={without}", "-run", "-O0", model], cwd=folder,
                          capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.stem)
def test_it_holds(model, tmp_path):
    result = check(model, 0, tmp_path)
    assert "errors: 0" in result and "too small" not in result, result


@pytest.mark.parametrize("model, fence, file, code", FENCES)
def test_each_fence_is_needed_and_is_in_the_code(model, fence, file, code, tmp_path):
    assert "assertion violated" in check(model, fence, tmp_path)
    assert code in (ROOT / file).read_text()
