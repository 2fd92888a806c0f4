"""Real kernels under QEMU, for the scenario tests, the demo and the benchmarks."""
