"""Writes daemonset.yaml, for installing without Helm, from the chart with its default values."""
import re

from chart.helm import template
from lab.paths import ROOT

MANIFESTS = ROOT / "packaging/kubernetes/daemonset.yaml"
HEAD = """\
# One agent a node. Push the image to your registry, and name that below.
# `./dev generate` makes this file from the Helm chart.
apiVersion: v1
kind: Namespace
metadata:
  name: lockblame
  labels:
    # The baseline standard allows neither hostPath volumes nor these capabilities.
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/warn: privileged
    pod-security.kubernetes.io/audit: privileged
"""


def manifests() -> str:
    return HEAD + re.sub(r"(?m)^(# Source: .*| *)\n", "", template())


if __name__ == "__main__":
    MANIFESTS.write_text(manifests())
