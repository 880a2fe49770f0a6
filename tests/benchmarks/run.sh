#!/usr/bin/env bash
# Installs the peers, builds Lowerdeck and runs the benchmarks. Use an idle machine.
#
#   tests/benchmarks/run.sh [--rows ROW...] [--models MODEL...] [--help]
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

packaging/setup.sh benchmark
cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DLOWERDECK_TESTS=ON >&2
cmake --build build --target benchmarks >&2

peers=build/peers
if ! cmp -s tests/benchmarks/requirements.txt "$peers/requirements.txt"; then
  echo "Installing the peers into $peers/." >&2
  /usr/bin/python3 -m venv --clear "$peers"
  "$peers/bin/pip" install --quiet --requirement tests/benchmarks/requirements.txt >&2
  cp tests/benchmarks/requirements.txt "$peers/"
fi

exec .venv/bin/python tests/benchmarks/run.py "$@"
