//! Runs the conformance suite of physics-api, and users' scenes, on each backend.

fn main() {}
