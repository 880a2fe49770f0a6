#!/usr/bin/env bash
# Installs what is missing, builds everything and runs every test: the GoogleTest suites and window
# tests, then the conformance tests, in which the real runtimes judge the files we write.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

packaging/setup.sh test
cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DLOWERDECK_TESTS=ON -DLOWERDECK_WERROR=ON
cmake --build build

status=0
xvfb-run -a ctest --test-dir build --output-on-failure --no-tests=error || status=1
# The full run of ONNX's node tests adds minutes, so by default only CI makes it.
if [[ -n ${CI:-} ]]; then export LOWERDECK_ALL_NODE_TESTS=1; fi
.venv/bin/python -m pytest tests/conformance || status=1
exit "$status"
