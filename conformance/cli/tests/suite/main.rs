//! The suite and its harness on the built-in backends.

#![cfg(any(feature = "native", feature = "rapier", feature = "ode"))]

mod backends;
mod harness;
mod properties;
mod threads;
mod traits;
