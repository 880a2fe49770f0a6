#!/usr/bin/env bash
# Checks the formatting of every tracked source file and runs the linters. Reports all findings
# before it fails.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

packaging/setup.sh lint

failed=()

check() {
  local name=$1
  shift
  echo "lint: $name"
  "$@" || failed+=("$name")
}

# on_tracked PATHSPEC... -- COMMAND...: runs the command on the tracked files that match.
on_tracked() {
  local pathspecs=()
  while [[ $1 != -- ]]; do
    pathspecs+=("$1")
    shift
  done
  shift
  git ls-files -z -- "${pathspecs[@]}" | xargs -0 --no-run-if-empty "$@"
}

# Generated headers must exist before clang-tidy can parse their users, hence the build.
# The sources are unity files, so our code counts as headers: see .clang-tidy.
tidy() {
  cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DLOWERDECK_TESTS=ON \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DLOWERDECK_PYTHON=ON \
    -DPython_EXECUTABLE="$PWD/.venv/bin/python" &&
    cmake --build build &&
    run-clang-tidy-22 -p build -quiet -config-file .clang-tidy \
      -source-filter '(?!.*/qrc_)'
}

check clang-format on_tracked '*.h' '*.cpp' -- clang-format-19 --dry-run --Werror
check shellcheck on_tracked '*.sh' .ci/run -- shellcheck
check "ruff check" on_tracked '*.py' '*.pyi' -- .venv/bin/python -m ruff check
check "ruff format" on_tracked '*.py' '*.pyi' -- .venv/bin/python -m ruff format --check
check mypy on_tracked '*.py' '*.pyi' ':!tests/' -- .venv/bin/python -m mypy --strict
check clang-tidy tidy

if ((${#failed[@]})); then
  printf 'lint: failed: %s\n' "${failed[@]}" >&2
  exit 1
fi
