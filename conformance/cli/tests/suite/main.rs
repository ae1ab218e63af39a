//! The suite and its harness on the built-in backends.

#![cfg(any(feature = "native", feature = "rapier", feature = "ode"))]

mod backends;
mod call;
mod harness;
mod model;
mod random;
