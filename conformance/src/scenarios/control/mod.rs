//! Control over contacts: what a hook does in other libraries.

pub mod dominance;
pub mod give_way;
pub mod grip;
pub mod ignoring;
pub mod overrides;
pub mod soft;
pub mod upkeep;
