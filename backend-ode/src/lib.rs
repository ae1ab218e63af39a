//! The ODE backend of physics-api.
