#!/usr/bin/env bash
# Cross-compiles the kernels and their tests for AArch64, and runs them under QEMU.
#
#   tests/aarch64.sh [GoogleTest's options]
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

packaging/setup.sh aarch64

cmake -S tests/aarch64 -B build-aarch64 -G Ninja -DCMAKE_SYSTEM_NAME=Linux \
  -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++
cmake --build build-aarch64
qemu-aarch64 -cpu max -L /usr/aarch64-linux-gnu build-aarch64/bin/kernels_tests --gtest_brief=1 "$@"
