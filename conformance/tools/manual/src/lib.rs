//! Compiles the code samples of the manual, and checks that its generated tables are up to date.

#[allow(unused, clippy::all, reason = "samples are only compiled, and show more than they use")]
mod samples {
    use physics_api::prelude::*;
    use physics_conformance::Fallible;

    struct Renderer;

    impl Renderer {
        fn line(&self, from: Vec3, to: Vec3, color: [u8; 3]) {}
    }

    include!(concat!(env!("OUT_DIR"), "/samples.rs"));
}

#[cfg(all(test, feature = "ode"))]
mod tables;
#[cfg(test)]
mod topics;
