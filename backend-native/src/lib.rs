//! The native engine of physics-api.
