# Shared by the scripts here. Sourcing it moves to the repository's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

library_packages=(g++ cmake make opencl-c-headers opencl-clhpp-headers ocl-icd-opencl-dev pocl-opencl-icd)
example_packages=(libpng-dev)
test_packages=(doctest-dev oclgrind git)
mpi_packages=(libopenmpi-dev openmpi-bin)
benchmark_packages=(libbenchmark-dev libtbb-dev libboost-dev)

# Installs those of the named Debian or Ubuntu packages that are missing, and says so.
need() {
  if ! command -v dpkg-query >/dev/null; then
    echo "Not a Debian or Ubuntu system: install the equivalents of these yourself: $*"
    return
  fi
  local missing=() package sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing missing packages: ${missing[*]}"
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# configure FOLDER [OPTION...]
configure() { cmake -S . -B "$@" --log-level=WARNING >/dev/null; }

# build FOLDER [OPTION...]
build() { cmake --build "$@" --parallel "$(nproc)"; }

# Lets a compiler that CMake does not drive find <mpi.h>, as a system header.
show_mpi_headers() {
  CPLUS_INCLUDE_PATH=$(mpicxx --showme:incdirs | tr ' ' :)${CPLUS_INCLUDE_PATH:+:$CPLUS_INCLUDE_PATH}
  export CPLUS_INCLUDE_PATH
}
