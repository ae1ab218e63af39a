//! Scenarios that show how the backends of physics-api compare.
