#!/usr/bin/env bash
# usage: run.sh [SECONDS [NAME...]]
# Runs each NAME_fuzz.cpp for SECONDS, from the inputs in seeds/NAME if there are any.
# The corpus grows in build/fuzz/corpus, and an input that fails is saved in build/fuzz.
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=${1:-30}
names=("${@:2}")
if ((${#names[@]} == 0)); then
  mapfile -t names < <(basename -s _fuzz.cpp tests/fuzz/*_fuzz.cpp)
fi

cmake -S tests/fuzz -B build/fuzz -G Ninja --log-level=WARNING \
  -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
  -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-gline-tables-only >&2
CCACHE_BASEDIR=$PWD cmake --build build/fuzz -j "${JOBS:-$(nproc)}" --target "${names[@]/%/_fuzz}" >&2

failed=0
for name in "${names[@]}"; do
  inputs=("build/fuzz/corpus/$name")
  mkdir -p "${inputs[0]}"
  [[ ! -d tests/fuzz/seeds/$name ]] || inputs+=("tests/fuzz/seeds/$name")
  log=build/fuzz/$name.log
  if "build/fuzz/${name}_fuzz" -max_total_time="$seconds" -timeout=20 \
    -artifact_prefix="build/fuzz/$name-" "${inputs[@]}" 2>"$log"; then
    echo "$name: $(tail -n 1 "$log")"
  else
    tail -n 40 "$log"
    echo "$name: FAILED, see $log"
    failed=1
  fi
done
exit "$failed"
