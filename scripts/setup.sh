# The Debian and Ubuntu packages that mpireq needs, and how demo, test and CI get them and build.
# shellcheck shell=bash disable=SC2034  # The scripts that source this file use its lists.

library_packages=(libunwind-dev libdw-dev libfmt-dev libcli11-dev libsimdjson-dev libxxhash-dev)
build_packages=(g++ cmake ninja-build pkg-config python3 "${library_packages[@]}")
# Open MPI's launcher does not start without ssh, even on one host.
open_mpi_packages=(openmpi-bin libopenmpi-dev openssh-client)
mpich_packages=(mpich libmpich-dev)
test_packages=("${build_packages[@]}" "${open_mpi_packages[@]}" "${mpich_packages[@]}" libgtest-dev
  gfortran clang git file dpkg-dev man-db netpipe-mpich2 lammps lammps-examples python3-mpi4py
  python3-numpy python3-pytest libotf2-trace-dev otf2-tools libboost-mpi-dev valgrind btrfs-progs
  environment-modules)
lint_packages=(clang-format clang-tidy shellcheck flake8 mypy libperl-critic-perl)

# Ubuntu's Chromium is a snap, which apt cannot always install; there the browser tests are skipped.
if grep -qsx 'ID=debian' /etc/os-release; then test_packages+=(chromium); fi

is_installed() {
  [[ $(dpkg-query --show --showformat=' ${db:Status-Status}' "$1" 2>/dev/null) == *' installed'* ]]
}

# Installs those of the packages that are missing, as root or through sudo.
install_packages() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here. Assuming that the like of these is installed: $*" >&2
    return
  fi
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  # One dead source among the user's must not stop us; install says so if it matters.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes \
    --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}"
}

# Environments from conda-forge lie outside the checkout, and are kept from one run to the next.
environments=${XDG_CACHE_HOME:-${HOME:-/var/tmp}/.cache}/mpireq-ci

# conda_environment NAME PACKAGE...
conda_environment() {
  local prefix=$environments/$1
  [[ -f $prefix/complete ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is not on PATH, and is needed to install ${*:2} from conda-forge" >&2
    return 1
  fi
  rm -rf "$prefix"
  micromamba create --yes --quiet --root-prefix "$environments/packages" --prefix "$prefix" \
    --override-channels --channel conda-forge "${@:2}"
  touch "$prefix/complete"
}

install_newer_mpis() {
  conda_environment mpich-5 mpich=5 mpi4py python=3.12
  conda_environment openmpi-5 openmpi=5 mpi4py python=3.13
}
all_compilers="mpicc.mpich;mpicc.openmpi;$environments/mpich-5/bin/mpicc"
all_compilers+=";$environments/mpich-5/bin/mpicc_abi;$environments/openmpi-5/bin/mpicc"

# Line tables are all that the tests need of the debug information, and the rest slows the build.
full_test_options=(-DMPIREQ_REQUIRE_ALL=ON "-DMPIREQ_MPI_COMPILERS=$all_compilers"
  "-DCMAKE_CXX_FLAGS_RELWITHDEBINFO=-O2 -g1 -DNDEBUG")

# build FOLDER [CMAKE OPTION...]. A folder that is already configured keeps its generator.
build() {
  local generator=(-G Ninja)
  [[ -f $1/CMakeCache.txt ]] && generator=()
  cmake -S "$(dirname "${BASH_SOURCE[0]}")/.." -B "$1" "${generator[@]}" "${@:2}"
  cmake --build "$1" --parallel "$(nproc)"
}
