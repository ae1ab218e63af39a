//! Parallel loops. No result may depend on how a loop is split between threads.

mod access_check;
mod disjoint;
mod pool;
mod queue;
mod scheduler;
#[cfg(test)]
mod tests;
mod workers;

pub use disjoint::{DisjointSlice, DisjointSlots, DisjointVec, LaneIndices};
pub use pool::WorkerPool;
pub use queue::Queue;
pub use workers::Workers;

/// What the scheduler is built from. `tests/loom.rs` compiles it against loom's versions instead.
mod sync {
    pub use std::hint::spin_loop;
    pub use std::sync::{Mutex, atomic};
    pub use std::thread::yield_now;
}
