//! What an engine may lack, written once for every backend.

pub(crate) mod islands;
pub mod substeps;
