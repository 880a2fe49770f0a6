#!/usr/bin/env bash
# Installs what is missing, builds everything and runs every test: the GoogleTest suites and window
# tests, and the conformance tests, in which the real runtimes judge the files we write.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

packaging/setup.sh test
cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DLOWERDECK_TESTS=ON -DLOWERDECK_WERROR=ON \
  -DLOWERDECK_PYTHON=ON -DPython_EXECUTABLE="$PWD/.venv/bin/python"
cmake --build build

# The full run of ONNX's node tests adds minutes, so by default only CI makes it.
if [[ -n ${CI:-} ]]; then export LOWERDECK_ALL_NODE_TESTS=1; fi
# Each half mostly keeps one core busy, so they run side by side.
.venv/bin/python -m pytest tests/conformance >build/conformance.log 2>&1 &
conformance=$!

status=0
ctest --test-dir build --output-on-failure --no-tests=error || status=1
wait "$conformance" || status=1
cat build/conformance.log
exit "$status"
