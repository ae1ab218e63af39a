//! Finds the system's ODE, builds the shim against it, and generates the bindings.

use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, panic};

use bindgen::callbacks::{ItemInfo, ParseCallbacks};

/// The oldest release that the bindings are tested with.
const OLDEST_ODE: &str = "0.16";

const HOW_TO_INSTALL: &str = "\
The `ode` backend needs ODE, pkg-config, libclang and a C++ compiler:
  Debian, Ubuntu:  sudo apt-get install libode-dev pkg-config libclang-dev g++
  Fedora:          sudo dnf install ode-devel pkgconf-pkg-config clang-devel gcc-c++
  Arch:            sudo pacman -S ode pkgconf clang gcc
  macOS:           xcode-select --install; brew install ode pkgconf
For copies in unusual places, set PKG_CONFIG_PATH and LIBCLANG_PATH.";

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=shim");
    println!("cargo::rerun-if-env-changed=LIBCLANG_PATH");
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("{}\n\n{HOW_TO_INSTALL}", cause.trim_end());
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<(), String> {
    let ode = find_ode(false)?;
    let includes = ode.include_paths.iter().map(|path| format!("-I{}", path.display()));
    // These may choose the precision, on which the shim and the bindings must agree with ODE.
    let defines = ode.defines.iter().map(|(name, value)| match value {
        Some(value) => format!("-D{name}={value}"),
        None => format!("-D{name}"),
    });
    let flags: Vec<_> = includes.chain(defines).collect();
    generate_bindings(&flags)?;
    compile_shim(&flags)?;
    // The linker must meet ODE after the shim that uses it.
    find_ode(true).map(drop)
}

fn find_ode(link: bool) -> Result<pkg_config::Library, String> {
    let probe = |name| {
        pkg_config::Config::new().atleast_version(OLDEST_ODE).cargo_metadata(link).probe(name)
    };
    // Fedora has both, and its plain `ode` is in single precision.
    probe("ode-double")
        .or_else(|_| probe("ode"))
        .map_err(|error| format!("ODE {OLDEST_ODE} or later was not found: {error}"))
}

fn compile_shim(flags: &[String]) -> Result<(), String> {
    let mut build = cc::Build::new();
    for flag in flags {
        build.flag(flag);
    }
    // MSVC otherwise assumes that C functions never throw.
    if build.try_get_compiler().is_ok_and(|compiler| compiler.is_like_msvc()) {
        build.flag("/EHs");
    }
    build
        .cpp(true)
        .std("c++14")
        .file("shim/shim.cpp")
        .try_compile("ode_shim")
        .map_err(|error| format!("The C++ shim could not be compiled: {error}"))
}

fn generate_bindings(flags: &[String]) -> Result<(), String> {
    // Without libclang, bindgen panics.
    panic::catch_unwind(bindgen::clang_version).map_err(|_| "libclang was not found.")?;
    let bindings = bindgen::builder()
        .header("shim/shim.h")
        .clang_args(flags)
        .allowlist_function("ode_(shim|guarded)_.*")
        .allowlist_var("d(Contact|Param).*")
        .parse_callbacks(Box::new(OdeNames))
        .prepend_enum_name(false)
        .derive_default(true)
        .generate_comments(false)
        .generate()
        .map_err(|error| format!("ODE's headers could not be read: {error}"))?;
    let directory = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR.")?);
    bindings
        .write_to_file(directory.join("bindings.rs"))
        .map_err(|error| format!("The bindings could not be written: {error}"))
}

/// Gives each guarded function the name that it has in ODE's manual.
#[derive(Debug)]
struct OdeNames;

impl ParseCallbacks for OdeNames {
    fn item_name(&self, item: ItemInfo<'_>) -> Option<String> {
        item.name.strip_prefix("ode_guarded_").map(str::to_owned)
    }
}
