# shellcheck shell=bash
# Finds and installs what the scripts need. They source this file.
#
# All that it and the installers print goes to standard error, which leaves standard output to
# the command that the user asked for.

# What the ODE backend needs to build.
# shellcheck disable=SC2034
ode_prerequisites=(ode libclang pkg-config c++)

say() {
    printf '%s\n' "$*" >&2
}

has_command() {
    command -v "$1" >/dev/null 2>&1
}

require_cargo() {
    has_command cargo && return
    say "cargo was not found. Install Rust from https://rustup.rs, then run this again."
    exit 2
}

# Looks where bindgen does.
has_libclang() {
    local directories directory file
    if [[ -n ${LIBCLANG_PATH:-} ]]; then
        [[ -f $LIBCLANG_PATH ]] && return
        directories=("$LIBCLANG_PATH")
    else
        IFS=: read -ra directories <<<"${LD_LIBRARY_PATH:-}"
        directories+=(
            "$(llvm-config --libdir 2>/dev/null || true)"
            /usr{,/local}/lib{,64}{,/*,/*/lib,/*/*/lib}
            /Library/Developer/CommandLineTools/usr/lib
            /Applications/Xcode.app/Contents/Developer/Toolchains/*/usr/lib
        )
    fi
    for directory in "${directories[@]}"; do
        for file in "$directory"/libclang{.so*,-[0-9]*.so*,.dylib}; do
            [[ -e $file ]] && return
        done
    done
    return 1
}

is_present() {
    case $1 in
        ode) "${PKG_CONFIG:-pkg-config}" --atleast-version=0.16 ode ;;
        libclang) has_libclang ;;
        pkg-config) has_command "${PKG_CONFIG:-pkg-config}" ;;
        c++) [[ -n ${CXX:-} ]] || has_command c++ ;;
        rustfmt) cargo fmt --version ;;
        clippy) cargo clippy --version ;;
        imagemagick) has_command import && has_command convert ;;
        libGL | libXi | libxkbcommon) [[ $(PATH=$PATH:/sbin ldconfig -p) == *"$1.so"* ]] ;;
        cargo-*) cargo "${1#cargo-}" --version ;;
        *) has_command "$1" ;;
    esac >/dev/null 2>&1
}

# Prints those of the prerequisites that are missing, one a line.
missing_of() {
    local prerequisite
    for prerequisite in "$@"; do
        is_present "$prerequisite" || echo "$prerequisite"
    done
}

# The system's package manager. Without one that is known, the advice is Debian's.
package_manager() {
    local manager
    for manager in apt-get dnf pacman brew; do
        has_command "$manager" && echo "$manager" && return
    done
    echo apt-get
}

# The name that a package manager has for a prerequisite.
package_name() {
    case $1:$2 in
        apt-get:ode) echo libode-dev ;;
        apt-get:libclang) echo libclang-dev ;;
        apt-get:c++) echo g++ ;;
        apt-get:clippy) echo rust-clippy ;;
        apt-get:node | dnf:node | pacman:node) echo nodejs ;;
        *:qemu-aarch64) echo qemu-user ;;
        apt-get:aarch64-linux-gnu-gcc) echo crossbuild-essential-arm64 ;;
        apt-get:Xvfb) echo xvfb ;;
        apt-get:libGL) echo libgl1 ;;
        apt-get:libXi) echo libxi6 ;;
        apt-get:libxkbcommon) echo libxkbcommon0 ;;
        dnf:ode) echo ode-devel ;;
        dnf:libclang) echo clang-devel ;;
        dnf:pkg-config) echo pkgconf-pkg-config ;;
        dnf:c++) echo gcc-c++ ;;
        dnf:shellcheck) echo ShellCheck ;;
        dnf:npm) echo nodejs-npm ;;
        brew:npm) echo node ;;
        dnf:Xvfb) echo xorg-x11-server-Xvfb ;;
        dnf:imagemagick) echo ImageMagick ;;
        dnf:libGL) echo mesa-libGL ;;
        pacman:Xvfb) echo xorg-server-xvfb ;;
        pacman:libGL) echo mesa ;;
        pacman:libXi) echo libxi ;;
        pacman:libclang) echo clang ;;
        pacman:c++) echo gcc ;;
        brew:libclang | brew:c++) echo llvm ;;
        pacman:pkg-config | brew:pkg-config) echo pkgconf ;;
        pacman:rustfmt | pacman:clippy | brew:rustfmt | brew:clippy) echo rust ;;
        *) echo "$2" ;;
    esac
}

# Runs a command as root. sudo may ask for a password only if someone is there to type it.
as_root() {
    if [[ $(id -u) == 0 ]]; then
        "$@"
    elif ! has_command sudo; then
        return 1
    elif [[ -t 0 ]]; then
        sudo "$@"
    else
        sudo -n "$@"
    fi
}

# Sets `installer` to the words of the command that installs these prerequisites.
choose_installer() {
    local manager=$1 prerequisite
    shift
    case $manager in
        apt-get | dnf) installer=("$manager" install -y) ;;
        pacman) installer=(pacman -S --needed --noconfirm) ;;
        brew) installer=(brew install) ;;
        rustup) installer=(rustup component add) ;;
        cargo) installer=(cargo install --locked) ;;
    esac
    for prerequisite in "$@"; do
        installer+=("$(package_name "$manager" "$prerequisite")")
    done
}

# Installs prerequisites with one manager, or says how to. Succeeds if they are there afterwards.
install_with() {
    local manager=$1 installer advice
    shift
    (($#)) || return 0
    choose_installer "$manager" "$@"
    case $manager in
        brew | rustup | cargo) advice=${installer[*]} ;;
        apt-get) advice="sudo apt-get update && sudo ${installer[*]}" ;;
        *) advice="sudo ${installer[*]}" ;;
    esac

    if has_command "$manager"; then
        say "Missing: $*. Installing with: ${installer[*]}"
        case $manager in
            brew | rustup | cargo) "${installer[@]}" ;;
            apt-get)
                # A fresh machine has no package lists. One source that is down must not stop us.
                as_root apt-get update || true
                as_root env DEBIAN_FRONTEND=noninteractive "${installer[@]}"
                ;;
            *) as_root "${installer[@]}" ;;
        esac >&2 || true
        hash -r
    fi

    local missing
    missing=$(missing_of "$@")
    [[ -z $missing ]] && return
    say "Could not install: ${missing//$'\n'/ }. Run this, or its like on your system:"
    say "    $advice"
    return 1
}

# Installs those of the prerequisites that are missing. Succeeds if all are there afterwards.
provide() {
    local prerequisite packages=() components=() crates=() status=0
    for prerequisite in $(missing_of "$@"); do
        if [[ $prerequisite == rustfmt || $prerequisite == clippy ]] && has_command rustup; then
            components+=("$prerequisite")
        elif [[ $prerequisite == cargo-* ]]; then
            crates+=("$prerequisite")
        else
            packages+=("$prerequisite")
        fi
    done
    # The long forms are for bash 3, to which an empty array is unset.
    install_with "$(package_manager)" ${packages[@]+"${packages[@]}"} || status=1
    install_with rustup ${components[@]+"${components[@]}"} || status=1
    install_with cargo ${crates[@]+"${crates[@]}"} || status=1
    return "$status"
}
