//! What an engine may lack, written once for every backend.

pub mod broad_phase;
pub mod ccd;
pub mod direct;
pub mod energy;
pub mod gyroscopic;
pub(crate) mod islands;
pub mod joint_filter;
pub mod machines;
pub mod one_way;
pub mod precession;
pub mod prediction;
pub mod reactions;
pub mod rocking;
pub mod soft_contact;
pub mod substeps;
pub mod totals;
pub mod turntable;
pub mod warm_start;
