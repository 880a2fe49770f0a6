#!/usr/bin/env bash
# Builds with Clang's sanitizers and runs what they watch. With no argument it does all.
#
#   tests/sanitize.sh [core] [address] [thread] [fuzz]
#
# core     the GoogleTest suites under ASan and UBSan, as in CI
# address  those and the window tests
# thread   the tests of jobs and parallel samples under TSan
# fuzz     each reader under libFuzzer, ASan and UBSan, for FUZZ_SECONDS (default 600)
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

packaging/setup.sh sanitize

# build NAME SANITIZERS TARGET...
build() {
  local folder=build-$1 flags="-fsanitize=$2 -fno-sanitize-recover=all -gline-tables-only"
  shift 2
  # Since version 18, Clang mangles some of protobuf's templates unlike the GCC that built it.
  cmake -S . -B "$folder" -G Ninja -DCMAKE_BUILD_TYPE=Quick -DLOWERDECK_TESTS=ON \
    -DLOWERDECK_HOT_LEVEL=-O1 \
    -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_CXX_FLAGS="$flags -fclang-abi-compat=17"
  cmake --build "$folder" --target "$@"
}

# The prebuilt protobuf does not mark its containers, which ASan would take for overflows.
export ASAN_OPTIONS=detect_container_overflow=0:allocator_may_return_null=1
export UBSAN_OPTIONS=print_stacktrace=1
export LSAN_OPTIONS=suppressions=$PWD/tests/known_leaks.txt

# One build serves the tests and the fuzzers.
address=address,undefined,fuzzer-no-link

run_core() {
  build address "$address" core_suites
  ctest --test-dir build-address --parallel 2 --output-on-failure --no-tests=error -E '^ui$'
}

run_address() {
  build address "$address" all
  ctest --test-dir build-address --parallel 2 --output-on-failure --no-tests=error
}

run_thread() {
  build thread thread base_tests ui_tests
  export TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1
  TSAN_OPTIONS+=:suppressions=$PWD/tests/tsan/suppressions.txt
  build-thread/bin/base_tests
  xvfb-run -a build-thread/bin/ui_tests --gtest_filter='JobRunner*:Document*:*Interruption*'
}

run_fuzz() {
  build address "$address" fuzzers lowerdeck-cli
  .venv/bin/python tests/fuzz/make_seeds.py build-address/bin/lowerdeck-cli build-address/work
  local reader
  for reader in onnx tflite mnn numpy recipe; do
    (cd build-address/work && "../bin/${reader}_fuzzer" "$reader" -artifact_prefix="$reader-" \
      -max_total_time="${FUZZ_SECONDS:-600}" -max_len=32000 -timeout=20)
  done
}

(($#)) || set -- address thread fuzz
for part in "$@"; do
  case $part in
    core) run_core ;;
    address) run_address ;;
    thread) run_thread ;;
    fuzz) run_fuzz ;;
    *)
      echo "Usage: tests/sanitize.sh [core] [address] [thread] [fuzz]" >&2
      exit 2
      ;;
  esac
done
