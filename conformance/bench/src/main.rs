//! Times the backends of physics-api beside Rapier and Box3D.

fn main() {}
