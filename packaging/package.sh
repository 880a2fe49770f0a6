#!/usr/bin/env bash
# Installs what is missing, builds, and leaves a .deb, an archive and a wheel in build/packages/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

packaging/setup.sh package
python=$PWD/.venv/bin/python
cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DLOWERDECK_PYTHON=ON \
  -DPython_EXECUTABLE="$python"
cmake --build build --target lowerdeck lowerdeck-cli _native

umask 022
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# install_into FOLDER COMPONENT...
install_into() {
  local component
  for component in "${@:2}"; do
    cmake --install build --prefix "$1" --component "$component" >/dev/null
  done
}

# The highest version of glibc that a binary in the folder asks for.
glibc_of() {
  find "$1" -type f \( -name '*.so*' -o -path '*/bin/lowerdeck*' \) -exec objdump -p {} + |
    sed -n 's/.* GLIBC_\([0-9.]*\)$/\1/p' | sort -V | tail -n 1
}

cpack --config build/CPackConfig.cmake -B build/packages

name=lowerdeck-$(build/bin/lowerdeck-cli --version)-$(uname -m)
install_into "$stage/$name" data desktop archive
tar -C "$stage" --owner=0 --group=0 -czf "build/packages/$name.tar.gz" "$name"

# The tree is complete, so the build backend only has to pack it.
install_into "$stage/lowerdeck" data wheel
glibc=$(glibc_of "$stage/lowerdeck")
"$python" -m pip wheel --quiet --no-build-isolation --no-deps --wheel-dir build/packages . \
  --config-settings=wheel.cmake=false --config-settings=wheel.platlib=true \
  --config-settings=wheel.packages="$stage/lowerdeck" \
  --config-settings=wheel.tags="cp310-abi3-manylinux_${glibc/./_}_$(uname -m)"

echo "The archive and the wheel need glibc $glibc or later."
ls build/packages/lowerdeck[-_]*
