# shellcheck shell=bash
# Set-up and build steps that the other scripts share. They write only to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${MATHAUDIT_BUILD:-$root/build}
conda_prefix=${MATHAUDIT_DEPS:-$root/.deps}/conda
conda_cuda=${MATHAUDIT_CUDA:-13.0}

# What to look for, and the Debian and conda-forge packages that bring it.
programs=(
    "cc build-essential c-compiler"
    "c++ build-essential cxx-compiler"
    "cmake cmake cmake"
    "ninja ninja-build ninja"
    "pkg-config pkg-config pkg-config"
    "python3 python3 python"
)
libraries=(
    "glib-2.0 libglib2.0-dev glib"
    "zlib zlib1g-dev zlib"
    "jansson libjansson-dev jansson"
    "mpfr libmpfr-dev mpfr"
    "gmp libgmp-dev gmp"
    "benchmark libbenchmark-dev benchmark"
    "cmocka libcmocka-dev cmocka"
)

say() {
    echo "mathaudit set-up: $*" >&2
}

give_up() {
    say "$*"
    exit 3
}

has() {
    command -v "$1" >/dev/null
}

can_use_apt() {
    [[ -z ${MATHAUDIT_NO_APT:-} ]] && has apt-get &&
        { [[ $EUID == 0 ]] || sudo -n true 2>/dev/null || { [[ -t 0 ]] && has sudo && sudo -v; }; }
}

apt_install() {
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    [[ $EUID == 0 ]] || as_root=(sudo "${as_root[@]}")
    say "installing with apt: $*"
    "${as_root[@]}" apt-get update -qq >&2 || say "apt's lists could not all be updated"
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@" </dev/null >&2 ||
        give_up "apt could not install $*"
}

conda_program() {
    command -v micromamba || command -v mamba || command -v conda
}

conda_install() {
    local verb=create
    [[ -d $conda_prefix/conda-meta ]] && verb=install
    say "installing from conda-forge into $conda_prefix: $*"
    "$(conda_program)" "$verb" -q -y -p "$conda_prefix" --override-channels -c conda-forge "$@" \
        </dev/null >&2 || give_up "conda-forge could not supply $*"
    use_conda_prefix
}

use_conda_prefix() {
    [[ -d $conda_prefix/conda-meta ]] || return 0
    export PATH=$conda_prefix/bin:$PATH
    if [[ -e $conda_prefix/lib/pkgconfig/glib-2.0.pc ]]; then
        export PKG_CONFIG_PATH=$conda_prefix/lib/pkgconfig CMAKE_PREFIX_PATH=$conda_prefix
        export LDFLAGS="-Wl,-rpath-link,$conda_prefix/lib ${LDFLAGS:-}"
    fi
}

missing_debian_packages() {
    local entry name package
    for entry in "${programs[@]}"; do
        read -r name package _ <<<"$entry"
        has "$name" || echo "$package"
    done
    for entry in "${libraries[@]}"; do
        read -r name package _ <<<"$entry"
        pkg-config --exists "$name" 2>/dev/null || echo "$package"
    done
}

# conda-forge's libraries need its compilers, so without apt everything comes from there.
set_up_libraries() {
    local missing entry everything=()
    mapfile -t missing < <(missing_debian_packages | sort -u)
    [[ ${#missing[@]} == 0 ]] && return
    say "missing: ${missing[*]}"
    if can_use_apt; then
        apt_install "${missing[@]}"
    elif conda_program >/dev/null; then
        for entry in "${programs[@]}" "${libraries[@]}"; do
            everything+=("${entry##* }")
        done
        conda_install "${everything[@]}" expat "cuda-version=$conda_cuda" cuda-nvcc cuda-nvrtc-dev
    else
        give_up "install micromamba, or as root run: apt-get install ${missing[*]}"
    fi
}

# Prints the first nvcc of CUDA 12.8 or later or, with MATHAUDIT_CUDA set, of that version.
find_nvcc() {
    local nvcc version
    for nvcc in "${CUDA_HOME:-/nonexistent}/bin/nvcc" "$(command -v nvcc)" /usr/local/cuda/bin/nvcc; do
        version=$("$nvcc" --version 2>/dev/null | sed -n 's/.*release \([0-9.]*\).*/\1/p') || continue
        if [[ $version == "${MATHAUDIT_CUDA:-$version}" ]] && printf '12.8\n%s\n' "$version" | sort -CV; then
            echo "$nvcc"
            return
        fi
    done
    return 1
}

set_up_toolkit() {
    find_nvcc >/dev/null && return
    say "missing: the CUDA toolkit, ${MATHAUDIT_CUDA:-12.8 or later}"
    conda_program >/dev/null ||
        give_up "install micromamba, or the CUDA toolkit with its nvcc on PATH; no GPU is needed"
    conda_install "cuda-version=$conda_cuda" cuda-nvcc-impl cuda-cudart-static cuda-nvrtc-dev
}

set_up() {
    use_conda_prefix
    set_up_libraries
    set_up_toolkit
}

# configure FOLDER [CMAKE OPTIONS]
configure() {
    local folder=$1 first_time=() options
    shift
    read -ra options <<<"${MATHAUDIT_CMAKE_OPTIONS:-}"
    [[ -e $folder/CMakeCache.txt ]] ||
        first_time=(-G Ninja "-DCUDAToolkit_ROOT=$(dirname "$(dirname "$(realpath "$(find_nvcc)")")")")
    cmake -S "$root" -B "$folder" "${first_time[@]}" "${options[@]}" "$@" >&2 || give_up "CMake could not configure $folder"
}

# compile FOLDER [CMAKE OPTIONS]
compile() {
    cmake --build "$1" --parallel "$(nproc)" "${@:2}" >&2 || give_up "the build failed"
}

# Brings the program up to date, in silence if it was built before. Two runs may start at once.
build_program() {
    local log
    mkdir -p "$build"
    exec 9>"$build/.lock"
    flock 9
    if [[ -x $build/mathaudit ]]; then
        use_conda_prefix
        log=$(compile "$build" --target mathaudit 2>&1) || give_up "$log"
    else
        set_up
        say "building, which takes a few minutes the first time"
        configure "$build"
        compile "$build" --target mathaudit
    fi
    exec 9>&-
}
