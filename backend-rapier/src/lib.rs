//! The Rapier backend of physics-api.
