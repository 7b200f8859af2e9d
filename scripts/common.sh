# shellcheck shell=bash
# Set-up and build steps that the other scripts share. They write only to standard error.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
build=$(realpath -m "${MATHAUDIT_BUILD:-$root/build}")
conda_link=${MATHAUDIT_DEPS:-$root/.deps}/conda
conda_prefix=$(realpath -m "$conda_link")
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

# Runs a command, and shows what it wrote only if it fails.
quietly() {
    local log
    log=$("$@" 2>&1) || {
        echo "$log" >&2
        return 1
    }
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
    quietly "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@" </dev/null ||
        give_up "apt could not install $*"
}

conda_program() {
    command -v micromamba || command -v mamba || command -v conda
}

# A conda environment can neither move nor have a space in its path, and an installed mathaudit may
# go on using its toolkit. So it lies in the user's cache, and the checkout only links to it.
place_conda_prefix() {
    if [[ -z ${MATHAUDIT_DEPS:-} ]]; then
        conda_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/mathaudit/conda-$(cksum <<<"$root" | cut -d ' ' -f 1)
        mkdir -p "$(dirname "$conda_link")"
        ln -sfn "$conda_prefix" "$conda_link"
    fi
    [[ $conda_prefix != *[[:space:]]* ]] ||
        give_up "conda's compilers cannot run from '$conda_prefix': set MATHAUDIT_DEPS to a path with no space"
}

# conda_install PACKAGE...
# The pin keeps a library that the user adds later from bringing a newer toolkit with it.
conda_install() {
    local verb=create
    set -- "cuda-version=$conda_cuda" "$@"
    [[ -d $conda_prefix/conda-meta ]] || place_conda_prefix
    [[ -d $conda_prefix/conda-meta ]] && verb=install
    rm -f "$conda_prefix/conda-meta/pinned"
    say "installing from conda-forge into $conda_prefix: $*"
    "$(conda_program)" "$verb" -q -y -p "$conda_prefix" --override-channels -c conda-forge "$@" \
        </dev/null >&2 || give_up "conda-forge could not supply $*"
    echo "cuda-version $conda_cuda.*" >"$conda_prefix/conda-meta/pinned"
    use_conda_prefix
}

# Only whole programs on a GPU need it, so its absence stops nothing.
conda_add_cupti() {
    has nvidia-smi || return 0
    "$(conda_program)" install -q -y -p "$conda_prefix" --override-channels -c conda-forge \
        "cuda-version=$conda_cuda" cuda-cupti-dev cuda-driver-dev </dev/null >&2 ||
        say "conda-forge could not supply CUPTI, so whole programs will run only on the emulator"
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
        conda_install "${everything[@]}" expat cuda-nvcc cuda-nvrtc-dev
        conda_add_cupti
    else
        give_up "install micromamba, or as root run: apt-get install ${missing[*]}"
    fi
}

is_supported_cuda() {
    [[ $1 =~ ^[0-9]+\.[0-9]+$ ]] && printf '12.8\n%s\n' "$1" | sort -CV
}

# Prints the first nvcc of CUDA 12.8 or later or, with MATHAUDIT_CUDA set, of that version.
find_nvcc() {
    local nvcc version
    for nvcc in "${CUDA_HOME:+$CUDA_HOME/bin/nvcc}" "$(command -v nvcc)" /usr/local/cuda/bin/nvcc; do
        version=$("$nvcc" --version 2>/dev/null | sed -n 's/.*release \([0-9.]*\).*/\1/p') || continue
        if [[ $version == "${MATHAUDIT_CUDA:-$version}" ]] && is_supported_cuda "$version"; then
            echo "$nvcc"
            return
        fi
    done
    return 1
}

# The nvcc on PATH may be a link, or a script that calls one elsewhere, so it is asked where it is.
toolkit_root() {
    local nvcc folder
    nvcc=$(realpath "$(find_nvcc)")
    folder=$("$nvcc" --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#\$ _HERE_=//p') || true
    dirname "${folder:-$(dirname "$nvcc")}"
}

# Prints the architectures of this machine's GPUs that the toolkit compiles for, such as 80;90.
native_architectures() {
    local found
    has nvidia-smi || return 0
    found=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null) || return 0
    "$(find_nvcc)" --list-gpu-code | sed -n 's/^sm_//p' | grep -xF "${found//[. ]/}" |
        awk '$1 >= 75' | paste -sd ';' || true
}

set_up_toolkit() {
    find_nvcc >/dev/null && return
    say "missing: the CUDA toolkit, ${MATHAUDIT_CUDA:-12.8 or later}"
    conda_program >/dev/null ||
        give_up "install micromamba, or the CUDA toolkit with its nvcc on PATH; no GPU is needed"
    conda_install cuda-nvcc-impl cuda-cudart-static cuda-nvrtc-dev
    conda_add_cupti
}

set_up() {
    is_supported_cuda "$conda_cuda" ||
        give_up "MATHAUDIT_CUDA is '$conda_cuda': give a version of 12.8 or later, such as 12.9"
    use_conda_prefix
    set_up_libraries
    set_up_toolkit
}

# Whether the folder was configured for the checkout where it is now, and not for a conda environment
# that has since gone with the cache.
is_configured() {
    grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$1/CMakeCache.txt" &&
        grep -qsxF "CMAKE_CACHEFILE_DIR:INTERNAL=$1" "$1/CMakeCache.txt" &&
        { [[ -d $conda_prefix/conda-meta ]] || ! grep -qF "$conda_prefix" "$1/CMakeCache.txt"; }
}

# CMake remembers compilers and options. Those that never gave a program are forgotten, so that
# the next attempt sees what the user has put right.
give_up_on() {
    [[ ! -e $1/.first-attempt ]] || rm -f "$1/CMakeCache.txt"
    give_up "$2"
}

# configure FOLDER [CMAKE OPTIONS]
configure() {
    local folder=$1 first_time=() options
    shift
    if ! is_configured "$folder"; then
        [[ ! -e $folder/CMakeLists.txt ]] || give_up "$folder holds sources: choose another MATHAUDIT_BUILD"
        rm -rf "$folder/CMakeCache.txt" "$folder/CMakeFiles"
        mkdir -p "$folder"
        touch "$folder/.first-attempt"
        read -ra options <<<"${MATHAUDIT_CMAKE_OPTIONS:-}"
        first_time=(-G Ninja "-DCUDAToolkit_ROOT=$(toolkit_root)"
            "-DMATHAUDIT_ARCHITECTURES:STRING=$(native_architectures)" "${options[@]}")
    fi
    cmake -S "$root" -B "$folder" "${first_time[@]}" "$@" >&2 ||
        give_up_on "$folder" "CMake could not configure $folder"
}

# compile FOLDER [CMAKE OPTIONS]
compile() {
    cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "${@:2}" >&2 ||
        give_up_on "$1" "the build failed"
    rm -f "$1/.first-attempt"
}

# Two runs may start at once. The lock lasts until unlock_build, or the script's end.
lock_build() {
    { mkdir -p "$build" && exec 9>"$build/.lock"; } ||
        give_up "cannot write to $build: set MATHAUDIT_BUILD to a folder of your own"
    flock 9
}

unlock_build() {
    flock --unlock 9
    exec 9>&-
}

# A folder that was built with no GPU gets machine code once there is one.
follow_gpu() {
    local native
    grep -qx 'MATHAUDIT_ARCHITECTURES:STRING=' "$build/CMakeCache.txt" || return 0
    native=$(native_architectures)
    [[ -n $native ]] || return 0
    say "building for this machine's GPU"
    quietly configure "$build" "-DMATHAUDIT_ARCHITECTURES:STRING=$native" || exit 3
}

# Brings all that `cmake --install` needs up to date, in silence if it was built before. The tests,
# where the folder has them, are left to scripts/test.
build_program() {
    local only=()
    lock_build
    ! grep -qsx 'MATHAUDIT_TESTS:BOOL=ON' "$build/CMakeCache.txt" || only=(--target mathaudit)
    if [[ -x $build/mathaudit ]] && is_configured "$build"; then
        use_conda_prefix
        follow_gpu
        quietly compile "$build" "${only[@]}" || exit 3
    else
        set_up
        say "building, which takes about a minute the first time"
        configure "$build"
        compile "$build"
    fi
    unlock_build
}
