#!/usr/bin/env bash
# Installs what is missing, builds, and leaves a .deb and a relocatable .tar.gz in build/packages/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

packaging/setup.sh package
cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release
cmake --build build --target lowerdeck lowerdeck-cli
umask 022
cpack --config build/CPackConfig.cmake -B build/packages
