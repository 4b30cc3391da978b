# shellcheck shell=bash
# What the scripts share. It moves to the repository's root. It must work in a Mac's bash 3.2.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

build_packages=(g++ cmake ninja-build)
while read -r package; do build_packages+=("$package"); done <contour/packages.txt
# shellcheck disable=SC2034 # for the scripts that build the tests of ferry/interop
interop_packages=(libeigen3-dev libtrilinos-kokkos-dev libdlpack-dev python3-numpy libopenmpi-dev
  openmpi-bin libhdf5-dev python3-h5py)

# Prints what Homebrew calls a Debian package, or nothing if Xcode's command line tools have it.
homebrew_name() {
  case $1 in
    g++ | python3) ;;
    ninja-build) echo ninja ;;
    libfast-float-dev) echo fast_float ;;
    libgtest-dev) echo googletest ;;
    liblzma-dev) echo xz ;;
    libdeflate-dev | libpng-dev | libunistring-dev) echo "${1%-dev}" ;;
    lib*-dev) echo "${1:3:${#1}-7}" ;;
    *) echo "$1" ;;
  esac
}

# Names those of the packages that a Mac lacks, and installs nothing.
name_homebrew_packages() {
  local package name installed missing=
  installed=$(brew list --formula -1 2>/dev/null) || true
  for package in "$@"; do
    name=$(homebrew_name "$package")
    [[ -z $name ]] || grep -qxF "$name" <<<"$installed" || missing+=" $name"
  done
  [[ -n $missing ]] || return 0
  echo "On a Mac this uses Xcode's command line tools, and these packages from Homebrew:" >&2
  echo "  brew install$missing" >&2
}

# Installs those of the Debian packages that are missing. Elsewhere it can only name them.
install_packages() {
  if [[ $(uname -s) == Darwin ]]; then
    name_homebrew_packages "$@"
    return
  fi
  if ! command -v apt-get >/dev/null; then
    echo "This needs what Debian calls: $*" >&2
    echo "If the build stops, install their equivalents and run this again." >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  # Steps of CI run side by side, and apt fails if another is running.
  as_root+=(flock /var/lib/apt)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# The toolkit's installer does not put nvcc on the path.
if ! command -v nvcc >/dev/null && [[ -x /usr/local/cuda/bin/nvcc ]]; then
  PATH=$PATH:/usr/local/cuda/bin
fi

# Ninja's own choice, two more than the cores, can exhaust the memory.
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

# Lets the builds that are configured from here on share their object files, across checkouts too.
use_ccache() {
  install_packages ccache
  if command -v ccache >/dev/null; then
    export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
  fi
}

# join_programs OUTPUT FILE...: writes one source file that runs these programs. Paths are absolute.
join_programs() {
  echo "include(\"$PWD/tests/scenarios/join.cmake\")
    ferry_join_programs($(printf '"%s" ' "$@"))" >"$1.cmake"
  cmake -P "$1.cmake"
}

# Runs a test preset. Tests run side by side, so idle OpenMP threads must sleep rather than spin.
run_tests() {
  OMP_WAIT_POLICY=passive ctest --parallel "$CMAKE_BUILD_PARALLEL_LEVEL" --no-tests=error --preset "$@"
}
