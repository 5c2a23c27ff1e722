# shellcheck shell=bash
# Set-up shared by the scripts in tools/. Source it; every function is safe to call again.
# Progress goes to stderr, so stdout carries only results.

set -euo pipefail

TENON_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd -P)
TENON_CACHE=$(realpath -m "${TENON_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/tenon}")
RELEASE_BUILD=$TENON_ROOT/build/release

# Paths inside the checkout are hashed as relative ones, so that every clone shares the results.
export CCACHE_DIR=$TENON_CACHE/ccache CCACHE_BASEDIR=$TENON_ROOT CCACHE_NOHASHDIR=1
export PYTHONPYCACHEPREFIX=$TENON_CACHE/bytecode POCL_CACHE_DIR=$TENON_CACHE/pocl

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 2
}

# Prints a short digest of standard input, for naming a cache entry.
content_key() { sha256sum | cut -c1-16; }

is_installed() { [[ $(dpkg-query -W -f='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# install_packages NAME...: installs those that are missing, and runs apt only if there are any.
install_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    say "This is not Debian; assuming that the equivalents of these are installed: $*"
    return
  fi
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID == 0)); then
    say "Installing Debian packages: ${missing[*]}"
  else
    command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    say "Installing Debian packages with sudo, which may ask for your password: ${missing[*]}"
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# install_build_packages [NAME...]: what building tenon needs, and any others, in one apt run.
install_build_packages() {
  # The two Boost versions conflict, and installing ours would remove the user's.
  local boost=libboost1.81-dev
  if is_installed libboost1.74-dev; then boost=libboost1.74-dev; fi
  install_packages g++ meson ninja-build pkg-config ccache "$boost" nlohmann-json3-dev \
    libflatbuffers-dev flatbuffers-compiler libexpected-dev libfmt-dev libprotozero-dev \
    libhwy-dev libcli11-dev libstb-dev ocl-icd-opencl-dev zlib1g-dev libjpeg-dev libpng-dev \
    libwebp-dev libexif-dev libpcre2-dev libutf8proc-dev "$@"
}

# make_once FOLDER COMMAND...: runs the command to fill FOLDER, unless an earlier call finished.
# Concurrent callers wait for the first; what an interrupted call left is thrown away.
make_once() {
  local folder=$1
  shift
  mkdir -p "$(dirname "$folder")"
  (
    flock 9
    if [[ ! -e $folder/.complete ]]; then
      rm -rf "$folder"
      mkdir "$folder"
      "$@" >&2 9>&- || die "could not make $folder"
      touch "$folder/.complete"
    fi
  ) 9>"$folder.lock"
}

fill_python_environment() {
  local folder=$1 requirements=$2
  say "Making a Python environment from ${requirements#"$TENON_ROOT"/} in $folder"
  /usr/bin/python3 -m venv "$folder" &&
    "$folder/bin/pip" install --quiet --disable-pip-version-check --no-compile --no-cache-dir \
      --no-deps --requirement "$requirements"
}

# python_environment NAME: prints the folder of the environment for requirements-NAME.txt.
python_environment() {
  local requirements=$TENON_ROOT/tools/dev/setup/requirements-$1.txt folder
  install_packages python3-venv || return
  folder=$TENON_CACHE/python/$1-$({
    /usr/bin/python3 --version
    grep -v '^#' "$requirements"
  } | content_key)
  make_once "$folder" fill_python_environment "$folder" "$requirements" || return
  echo "$folder"
}

is_configured() { [[ -e $1/build.ninja ]]; }

# configure FOLDER OPTION...: sets up a Meson build folder, or applies the options to one that is.
configure() {
  local folder=$1
  shift
  say "Configuring ${folder#"$TENON_ROOT"/}"
  if is_configured "$folder"; then
    meson setup --reconfigure "$folder" "$TENON_ROOT" "$@" >&2
  else
    meson setup "$folder" "$TENON_ROOT" "$@" >&2
  fi
}

# build FOLDER [TARGET...]
build() {
  local folder=$1
  shift
  say "Building ${folder#"$TENON_ROOT"/}"
  # Ninja's default of two jobs more than there are cores only costs memory here.
  ninja -C "$folder" -j "$(nproc)" "$@" >&2
}

# build_command [TARGET...]: builds the command and its plugins, or only these targets of them.
# A folder that exists keeps its options.
# shellcheck disable=SC2120
build_command() {
  install_build_packages
  # The tested compiler gives no warning, and with the tests' flags nothing is compiled twice.
  local werror=false
  if [[ $("${CXX:-c++}" -dumpfullversion 2>/dev/null) == 12.2.0 ]]; then werror=true; fi
  is_configured "$RELEASE_BUILD" ||
    configure "$RELEASE_BUILD" --buildtype release -Dtests=disabled -Dwerror=$werror
  build "$RELEASE_BUILD" "$@"
}

# Builds everything, tests too, with warnings as errors.
build_with_tests() {
  install_build_packages doctest-dev python3-venv pocl-opencl-icd libxnnpack-dev \
    libpthreadpool-dev pybind11-dev python3-dev
  configure "$RELEASE_BUILD" --buildtype release -Dtests=enabled -Dopencl=enabled \
    -Dpictures=enabled -Dwerror=true
  build "$RELEASE_BUILD"
}
