#!/usr/bin/env bash
# Installs what is missing on Debian 12 or 13, and says what it installs. Where it cannot install
# something, it names all that is missing and changes nothing.
#
#   packaging/setup.sh [test] [benchmark] [lint] [sanitize] [aarch64] [package] [pip]
#
# What the app needs is always installed; each argument adds its tools to it. With `pip`, which pip's
# build passes, nothing outside the source tree is changed.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

app_packages=(
  g++ pkg-config
  qt6-base-dev qt6-svg-dev qt6-qpa-plugins qt6-image-formats-plugins libgl-dev libqcustomplot-dev
  libfmt-dev libexpected-dev nlohmann-json3-dev libcli11-dev libzip-dev libtbb-dev
  libgemmlowp-dev libeigen3-dev libicu-dev libsndfile1-dev libsoxr-dev zlib1g-dev
  libcereal-dev libjemalloc-dev
  fonts-dejavu-core fonts-inter
)
build_packages=(cmake ninja-build ccache mold)
test_packages=(libgtest-dev libgmock-dev xvfb xauth locales)
lint_packages=(clang-tidy-22 clang-format-19 shellcheck git)
sanitize_packages=(clang-19 libclang-rt-19-dev llvm-19)
aarch64_packages=(g++-aarch64-linux-gnu qemu-user googletest)
package_packages=(dpkg-dev file)
python_packages=(python3-venv ca-certificates)
module_packages=(python3-dev)

# Debian's ONNX stops at opset 17, its Highway has no 8-bit dot product, and it has no ONNX Runtime,
# so these come from conda-forge. Each is NAME=VERSION or NAME=VERSION=BUILD.
conda_specs=(
  libonnx=1.22.0 libprotobuf=7.35.1 'onnxruntime-cpp=1.24.2=*cpu' flatbuffers=25.12.19 libhwy=1.4.0
)
# The archive and the wheel take these in place of Debian's, which need a later glibc than the rest.
portable_specs=(libexpat=2.8.5)
rattler_requirement=py-rattler==0.30.0

venv=$root/.venv
python=/usr/bin/python3
[[ -x $python ]] || python=python3

say() { echo "setup: $*" >&2; }

die() {
  say "$*"
  exit 1
}

has_command() { command -v "$1" >/dev/null; }
has_module() { pkg-config --exists "$@" 2>/dev/null; }
has_header() { c++ -std=c++20 -E -x c++ - <<<"#if !__has_include(<$1>)"$'\n#error\n#endif' &>/dev/null; }

# Whether another system has what the Debian package holds. What a build can do without passes.
has_equivalent_of() {
  case $1 in
    g++) has_command c++ ;;
    ninja-build) has_command ninja ;;
    cmake | pkg-config | git | shellcheck | xauth | file | clang-*) has_command "$1" ;;
    xvfb) has_command xvfb-run ;;
    nodejs) has_command node ;;
    dpkg-dev) has_command dpkg-shlibdeps ;;
    qt6-base-dev) has_module Qt6Widgets ;;
    qt6-svg-dev) has_module Qt6Svg ;;
    libgl-dev) has_header GL/gl.h ;;
    libqcustomplot-dev) has_header qcustomplot.h ;;
    libfmt-dev) has_header fmt/core.h ;;
    libexpected-dev) has_header tl/expected.hpp ;;
    nlohmann-json3-dev) has_header nlohmann/json.hpp ;;
    libcli11-dev) has_header CLI/CLI.hpp ;;
    libtbb-dev) has_header tbb/version.h ;;
    libgemmlowp-dev) has_header gemmlowp/fixedpoint/fixedpoint.h ;;
    libcereal-dev) has_header cereal/cereal.hpp ;;
    libjemalloc-dev) has_module jemalloc ;;
    libgtest-dev) has_header gtest/gtest.h ;;
    libgmock-dev) has_header gmock/gmock.h ;;
    libzip-dev) has_module libzip ;;
    libeigen3-dev) has_module eigen3 ;;
    libicu-dev) has_module icu-uc ;;
    libsndfile1-dev) has_module sndfile ;;
    libsoxr-dev) has_module soxr ;;
    zlib1g-dev) has_module zlib ;;
    python3-venv) "$python" -c 'import ensurepip, venv' &>/dev/null ;;
    python3-dev)
      [[ -e $("$python" -c 'import sysconfig as s; print(s.get_path("include"))' 2>/dev/null)/Python.h ]]
      ;;
  esac
}

is_installed() {
  if has_command dpkg-query; then
    dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null |
      grep -x installed >/dev/null
  else
    has_equivalent_of "$1"
  fi
}

install_debian_packages() {
  local package missing=() unknown=()
  for package in "$@"; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  has_command dpkg-query ||
    die "nothing was changed. Install this system's equivalents of these Debian packages, and" \
      "start again: ${missing[*]}"

  local as_root=()
  if $for_pip || { ((EUID != 0)) && ! has_command sudo; }; then
    die "some packages are missing. As root, run: apt-get install ${missing[*]}"
  elif ((EUID != 0)); then
    as_root=(sudo)
  fi
  say "installing Debian packages${as_root:+ with sudo}: ${missing[*]}"
  # One unreachable third-party source must not stop the install; a needed one fails below.
  "${as_root[@]}" apt-get update -qq >&2 || say "some package lists could not be updated"
  for package in "${missing[@]}"; do
    apt-cache show "$package" 2>/dev/null | grep '^Filename:' >/dev/null || unknown+=("$package")
  done
  ((${#unknown[@]} == 0)) ||
    die "nothing was installed, since this system's sources lack: ${unknown[*]}"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

conda_client() { command -v micromamba || command -v mamba || command -v conda; }

# These take a prefix, and then its specs.

has_every_spec() {
  local spec name version build
  for spec in "${@:2}"; do
    IFS='=' read -r name version build <<<"$spec"
    (cd "$1/conda-meta" 2>/dev/null &&
      compgen -G "$name-$version-${build:-*}.json" >/dev/null) || return 1
  done
}

# PREFIX.unfinished exists from before the first change to the prefix until after the last. It lies
# outside because conda clients refuse a folder that holds foreign files.
is_finished() { [[ ! -e $1.unfinished ]] && has_every_spec "$@"; }

create_prefix() (
  interpreter=$python
  if client=$(conda_client); then
    "$client" create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
    return
  fi
  if ! $for_pip; then
    say "no conda client is on PATH; using $rattler_requirement in a temporary environment"
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    "$python" -m venv "$scratch"
    "$scratch/bin/pip" install --quiet "$rattler_requirement"
    interpreter=$scratch/bin/python
  fi
  "$interpreter" "$root/packaging/create_prefix.py" "$@"
)

install_conda_packages() {
  if is_finished "$@"; then return; fi
  local prefix=$1 name=${1##*/} specs=${*:2}
  [[ ! -L $prefix ]] ||
    die "$name is a link to a prefix without a finished install of $specs." \
      "Update that prefix, or remove the link to get a private one."

  say "installing conda-forge packages into $name/: $specs"
  touch "$prefix.unfinished"
  rm -rf "$prefix"
  create_prefix "$@" >&2
  has_every_spec "$@" || die "the install ended, but $name/ lacks one of: $specs"
  cmake -DPREFIX="$prefix" -P "$root/packaging/cmake/keep_licences.cmake"
  rm "$prefix.unfinished"
}

install_python_packages() {
  # The copy is made last, so it vouches for a finished install of exactly these requirements.
  local wanted=$root/tests/requirements.txt installed=$venv/requirements.txt
  if [[ -x $venv/bin/python ]] && cmp -s "$wanted" "$installed"; then return; fi

  say "installing Python packages into .venv/: $(grep '^[[:alnum:]]' "$wanted" | paste -sd ' ')"
  rm -rf "$venv"
  "$python" -m venv "$venv"
  "$venv/bin/python" -m pip install --quiet --requirement "$wanted" >&2
  # MNN's modules ask for an executable stack, which they do not need and glibc 2.41 refuses.
  "$venv/bin/patchelf" --clear-execstack "$venv"/lib/python*/site-packages/_{tools,mnncengine}.*.so
  cp "$wanted" "$installed"
}

packages=("${app_packages[@]}")
needs_python=false
for_package=false
for_pip=false
for purpose in "$@"; do
  case $purpose in
    test) packages+=("${test_packages[@]}") ;;
    # Netron's layout runs under node.
    benchmark) packages+=("${test_packages[@]}" nodejs) ;;
    # clang-tidy reads the tests too, so it needs their headers.
    lint) packages+=("${test_packages[@]}" "${lint_packages[@]}") ;;
    sanitize) packages+=("${test_packages[@]}" "${sanitize_packages[@]}") ;;
    aarch64) packages+=("${aarch64_packages[@]}") ;;
    package)
      packages+=("${package_packages[@]}")
      for_package=true
      ;;
    pip)
      python=${PYTHON:-$python}
      for_pip=true
      ;;
    *)
      say "unknown argument '$purpose'." \
        "Usage: packaging/setup.sh [test] [benchmark] [lint] [sanitize] [aarch64] [package] [pip]"
      exit 2
      ;;
  esac
  [[ $purpose == pip || $purpose == aarch64 ]] || needs_python=true
done
if $needs_python; then packages+=("${python_packages[@]}" "${module_packages[@]}"); fi
# pip brings its own CMake, Ninja and py-rattler.
if ! $for_pip; then
  packages+=("${build_packages[@]}")
  is_finished "$root/.deps" "${conda_specs[@]}" || conda_client >/dev/null ||
    packages+=("${python_packages[@]}")
fi
mapfile -t packages < <(printf '%s\n' "${packages[@]}" | sort -u)

install_debian_packages "${packages[@]}"
install_conda_packages "$root/.deps" "${conda_specs[@]}"
if $for_package; then install_conda_packages "$root/.deps-portable" "${portable_specs[@]}"; fi
if $needs_python; then install_python_packages; fi
