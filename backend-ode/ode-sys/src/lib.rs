//! Bindings to the system's Open Dynamics Engine.
