apiVersion: v2
name: lockblame
description: Says which container is stuck in the kernel, who is behind it, and what to do
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.25.0-0"
