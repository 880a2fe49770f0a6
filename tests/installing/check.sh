#!/usr/bin/env bash
# Installs Lowerdeck as a user would, in bare Debian roots. It needs root, debootstrap and xvfb-run.
#
#   tests/installing/check.sh packages 12|13   the archive and the wheel of build/packages/
#   tests/installing/check.sh setup 12|13      only the set-up and CMake's configuration, of a clone
#   tests/installing/check.sh readme 12|13     the README's two scripts on a clone, with their times
#   tests/installing/check.sh pip 12|13        pip install git+file://… of a clone
#
# The last two build everything. Clones are of the last commit. Roots are kept in build/roots/, or
# in ROOTS. Each check starts from a bare one, and leaves it for a look.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

declare -A suites=([12]=bookworm [13]=trixie)
if [[ ! ${1:-} =~ ^(packages|setup|readme|pip)$ || ! ${2:-} =~ ^1[23]$ ]]; then
  echo "Usage: tests/installing/check.sh packages|setup|readme|pip 12|13" >&2
  exit 2
fi
if [[ -z ${HAS_OWN_DISPLAY:-} ]]; then
  HAS_OWN_DISPLAY=1 exec xvfb-run -a -s '-screen 0 1440x900x24' tests/installing/check.sh "$@"
fi
roots=${ROOTS:-$PWD/build/roots}
bare=$roots/debian-$2
root=$bare-$1

# inside USER SCRIPT: the mounts end with the script. It trusts the certificates that this system does.
inside() {
  # shellcheck disable=SC2016
  unshare --mount bash -ec 'mount -t proc proc "$0/proc"; mount --rbind /dev "$0/dev"; exec "$@"' \
    "$root" chroot --userspec="$1:$1" "$root" env -i -C /home/user HOME=/home/user LANG=C.UTF-8 \
    PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive DISPLAY="$DISPLAY" XAUTHORITY=/xauthority \
    SSL_CERT_FILE=/certificates PIP_CERT=/certificates bash -exo pipefail -c "$2"
}

install_packages() {
  inside root "apt-get update -qq; apt-get install -y -qq --no-install-recommends $* >/dev/null"
}

give() {
  cp -r "$@" "$root/home/user/"
  inside root 'chown -R user: .'
}

give_clone() {
  git clone --quiet --no-hardlinks . "$root/home/user/lowerdeck"
  inside root 'chown -R user: .'
}

# check_programs BIN DEMO: a JPEG takes a plugin, and the window takes another and the fonts.
check_programs() {
  inside user "$1/lowerdeck-cli convert $2/fashion.recipe.json -o demo.tflite
    $1/lowerdeck-cli run demo.tflite --inputs picture.jpg --normalize signed -o out.npz"
  inside user "QT_QPA_PLATFORM=xcb $1/lowerdeck --step 3 --screenshot window-${1%%/*}.png"
}

give_picture() {
  .venv/bin/python -c 'import sys, PIL.Image as i; i.effect_noise((28, 28), 64).save(sys.argv[1])' \
    "$root/home/user/picture.jpg"
}

check_python_package() {
  inside user 'ln -s venv/lib/python3*/site-packages/lowerdeck/share/lowerdeck/demo demo'
  check_programs venv/bin demo
  inside user 'venv/bin/python -c "
import lowerdeck
result = lowerdeck.convert(\"demo/fashion.recipe.json\")
result.save(\"python.tflite\")
print(result.compare(\"picture.jpg\"))
result.show(screenshot=\"shown.png\")"
    cmp demo.tflite python.tflite'
}

check_packages() {
  local version
  version=$(build/bin/lowerdeck-cli --version)
  give_picture
  give build/packages/lowerdeck-"$version"-*.{tar.gz,whl}
  inside user 'mkdir archive; tar -xf ./*.tar.gz -C archive --strip-components=1'
  check_programs archive/bin archive/share/lowerdeck/demo
  install_packages python3-venv
  inside user 'python3 -m venv venv; venv/bin/pip install --quiet ./*.whl'
  check_python_package
}

let_user_install() {
  install_packages sudo git
  echo 'user ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/user"
  give_clone
}

check_setup() {
  let_user_install
  # shellcheck disable=SC2016
  inside user 'cd lowerdeck; packaging/setup.sh test
    cmake -S . -B build -G Ninja -DLOWERDECK_TESTS=ON -DLOWERDECK_WERROR=ON -DLOWERDECK_PYTHON=ON \
      -DPython_EXECUTABLE="$PWD/.venv/bin/python"'
}

check_readme() {
  let_user_install
  inside user 'cd lowerdeck; packaging/setup.sh; time DISPLAY= packaging/run.sh; time tests/run.sh'
}

check_pip() {
  install_packages git python3-venv python3-dev
  give_picture
  give_clone
  # The set-up says what to install, as it does when pip runs it.
  inside root "$(inside user 'lowerdeck/packaging/setup.sh pip 2>&1 || true' |
    sed -n 's/.*As root, run: apt-get install/& -y -qq --no-install-recommends/; s/.*run: //p') >/dev/null"
  inside user 'python3 -m venv venv
    time venv/bin/pip install git+file:///home/user/lowerdeck; rm -rf lowerdeck'
  check_python_package
}

if [[ ! -d $bare ]]; then
  mkdir -p "$roots"
  rm -rf --one-file-system "$bare.unfinished"
  debootstrap --variant=minbase "${suites[$2]}" "$bare.unfinished" >/dev/null
  mv "$bare.unfinished" "$bare"
fi
rm -rf --one-file-system "$root"
cp -a "$bare" "$root"
cp /etc/hosts /etc/resolv.conf "$root/etc/"
cp /etc/ssl/certs/ca-certificates.crt "$root/certificates"
install -m 644 "$XAUTHORITY" "$root/xauthority"
chroot "$root" useradd --create-home --user-group user
"check_$1"
echo "Passed. The files are in $root/home/user."
