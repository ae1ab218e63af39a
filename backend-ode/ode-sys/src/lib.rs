//! Bindings to the system's [Open Dynamics Engine](https://www.ode.org), in which nothing that ODE
//! objects to prints or ends the process.
//!
//! Types and constants are generated from the installed headers, so [`dReal`] is `f32` or `f64` as
//! the installation has it. The functions have ODE's names and signatures, but go through a shim:
//! a call in which ODE fails returns zero, and [`take_failure`] then says why. Call [`initialize`]
//! first.
//!
//! The shim installs ODE's error, debug and message handlers for the whole process.

#![allow(unsafe_code)]

use std::ffi::CStr;

pub use bindings::*;

#[allow(missing_docs, nonstandard_style, clippy::all, clippy::undocumented_unsafe_blocks)]
mod bindings {
    include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
}

/// Makes ODE ready for use. Any thread may call this, any number of times.
///
/// # Errors
///
/// If ODE cannot start, or the library that was loaded has another precision than the headers had.
pub fn initialize() -> Result<(), String> {
    // SAFETY: the shim initialises ODE once, and makes other threads wait for that.
    if unsafe { ode_shim_initialize() } == 0 {
        return Err(take_failure().unwrap_or_else(|| "ODE could not be initialised".to_owned()));
    }
    // SAFETY: ODE returns a static string, and cannot fail to.
    let configuration = unsafe { CStr::from_ptr(dGetConfiguration()) }.to_string_lossy();
    let precision = if size_of::<dReal>() == size_of::<f32>() { "single" } else { "double" };
    if configuration.contains(&format!("ODE_{precision}_precision")) {
        Ok(())
    } else {
        Err(format!("built for {precision} precision, but the library is `{configuration}`"))
    }
}

/// What ODE said of its first failure on this thread since this was last called.
///
/// A world whose step failed must not step again, and its threading implementation must be leaked.
pub fn take_failure() -> Option<String> {
    // SAFETY: the shim returns null or a string that lasts until this thread next calls ODE.
    unsafe {
        let message = ode_shim_take_failure();
        (!message.is_null()).then(|| CStr::from_ptr(message).to_string_lossy().into_owned())
    }
}
