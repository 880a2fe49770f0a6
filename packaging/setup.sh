#!/usr/bin/env bash
# Installs what is missing on Debian 12, and says what it installs.
#
#   packaging/setup.sh [test] [benchmark] [lint] [sanitize] [aarch64] [package]
#
# What the app needs is always installed; each argument adds its tools to it.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

app_packages=(
  g++ cmake ninja-build ccache mold pkg-config
  qt6-base-dev qt6-svg-dev qt6-qpa-plugins qt6-image-formats-plugins libgl-dev libqcustomplot-dev
  libfmt-dev libexpected-dev nlohmann-json3-dev libcli11-dev libzip-dev libtbb-dev
  libgemmlowp-dev libeigen3-dev libicu-dev libsndfile1-dev libsoxr-dev zlib1g-dev
  fonts-dejavu-core fonts-inter
)
test_packages=(libgtest-dev libgmock-dev xvfb xauth locales)
lint_packages=(clang-tidy-22 clang-format-19 shellcheck git)
sanitize_packages=(clang-19 libclang-rt-19-dev llvm-19)
aarch64_packages=(g++-aarch64-linux-gnu qemu-user googletest)
package_packages=(dpkg-dev file)
python_packages=(python3-venv ca-certificates)

# Debian's ONNX stops at opset 17, its Highway has no 8-bit dot product, and it has no ONNX Runtime,
# so these come from conda-forge. Each is NAME=VERSION or NAME=VERSION=BUILD.
conda_specs=(
  libonnx=1.22.0 libprotobuf=7.35.1 'onnxruntime-cpp=1.24.2=*cpu' flatbuffers=25.12.19 libhwy=1.4.0
)
rattler_requirement=py-rattler==0.30.0

prefix=$root/.deps
# Exists from before the first change to the prefix until after the last. It lies outside the
# prefix because conda clients refuse a folder that holds foreign files.
prefix_unfinished=$root/.deps.unfinished
venv=$root/.venv

say() { echo "setup: $*" >&2; }

die() {
  say "$*"
  exit 1
}

install_debian_packages() {
  command -v dpkg-query >/dev/null ||
    die "this script needs Debian's package tools. Install the equivalents of: $*"

  local package missing=()
  for package in "$@"; do
    dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
      grep -x installed >/dev/null || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local as_root=()
  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      die "sudo is not installed. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing Debian packages${as_root:+ with sudo}: ${missing[*]}"
  # One unreachable third-party source must not stop the install; a needed one fails below.
  "${as_root[@]}" apt-get update -qq >&2 || say "some package lists could not be updated"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

prefix_has_every_spec() {
  local spec name version build
  for spec in "${conda_specs[@]}"; do
    IFS='=' read -r name version build <<<"$spec"
    (cd "$prefix/conda-meta" 2>/dev/null &&
      compgen -G "$name-$version-${build:-*}.json" >/dev/null) || return 1
  done
}

create_prefix_with_rattler() (
  install_debian_packages "${python_packages[@]}"
  say "no conda client is on PATH; using $rattler_requirement in a temporary environment"
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  /usr/bin/python3 -m venv "$scratch"
  "$scratch/bin/pip" install --quiet "$rattler_requirement"
  "$scratch/bin/python" "$root/packaging/create_prefix.py" "$prefix" "${conda_specs[@]}"
)

create_prefix() {
  local client
  for client in micromamba mamba conda; do
    if command -v "$client" >/dev/null; then
      "$client" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        "${conda_specs[@]}"
      return
    fi
  done
  create_prefix_with_rattler
}

install_conda_packages() {
  if [[ ! -e $prefix_unfinished ]] && prefix_has_every_spec; then return; fi
  [[ ! -L $prefix ]] ||
    die ".deps is a link to a prefix without a finished install of ${conda_specs[*]}." \
      "Update that prefix, or remove the link to get a private one."

  say "installing conda-forge packages into .deps/: ${conda_specs[*]}"
  touch "$prefix_unfinished"
  rm -rf "$prefix"
  create_prefix >&2
  prefix_has_every_spec || die "the install ended, but .deps/ lacks one of: ${conda_specs[*]}"
  cmake -DPREFIX="$prefix" -P "$root/packaging/cmake/keep_licences.cmake"
  rm "$prefix_unfinished"
}

install_python_packages() {
  # The copy is made last, so it vouches for a finished install of exactly these requirements.
  local wanted=$root/tests/requirements.txt installed=$venv/requirements.txt
  if [[ -x $venv/bin/python ]] && cmp -s "$wanted" "$installed"; then return; fi

  say "installing Python packages into .venv/: $(grep '^[[:alnum:]]' "$wanted" | paste -sd ' ')"
  rm -rf "$venv"
  /usr/bin/python3 -m venv "$venv"
  "$venv/bin/python" -m pip install --quiet --requirement "$wanted" >&2
  cp "$wanted" "$installed"
}

packages=("${app_packages[@]}")
needs_python=false
for purpose in "$@"; do
  case $purpose in
    test) packages+=("${test_packages[@]}") ;;
    # Netron's layout runs under node.
    benchmark) packages+=("${test_packages[@]}" nodejs) ;;
    # clang-tidy reads the tests too, so it needs their headers.
    lint) packages+=("${test_packages[@]}" "${lint_packages[@]}") ;;
    sanitize) packages+=("${test_packages[@]}" "${sanitize_packages[@]}") ;;
    aarch64) packages+=("${aarch64_packages[@]}") ;;
    package) packages+=("${package_packages[@]}") ;;
    *)
      say "unknown argument '$purpose'." \
        "Usage: packaging/setup.sh [test] [benchmark] [lint] [sanitize] [aarch64] [package]"
      exit 2
      ;;
  esac
  [[ $purpose == package || $purpose == aarch64 ]] || needs_python=true
done
if $needs_python; then packages+=("${python_packages[@]}"); fi
mapfile -t packages < <(printf '%s\n' "${packages[@]}" | sort -u)

install_debian_packages "${packages[@]}"
install_conda_packages
if $needs_python; then install_python_packages; fi
