#!/usr/bin/env bash
# Installs what is missing, builds Lowerdeck and starts it.
#
#   packaging/run.sh [MODEL | RECIPE] [OPTIONS]
#
# The working directory is never changed, so relative paths in the arguments keep their meaning.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

"$root/packaging/setup.sh"
cmake -S "$root" -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=Release
cmake --build "$build" --target lowerdeck lowerdeck-cli

if [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-}${QT_QPA_PLATFORM:-} ]]; then
  exec "$build/bin/lowerdeck" "$@"
fi

echo "There is no display, so the window cannot open. Converting the demo on the command line." >&2
if (($#)); then
  echo "The arguments are for the window and were not used; see $build/bin/lowerdeck-cli --help." >&2
fi
recipe=$root/resources/demo/fashion.recipe.json
"$build/bin/lowerdeck-cli" convert "$recipe" -o "$build/fashion.tflite"
"$build/bin/lowerdeck-cli" compare "$recipe"
