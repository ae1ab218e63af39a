//! What each manifold needed in its last step. A bundle pays for all that any of its lanes needs, so
//! the schedule puts like beside like. The order within a colour changes no result, so a class that
//! is out of date costs only time, and no snapshot keeps it.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// In the order of the schedule, where neighbours share the bundle at their boundary.
#[derive(Clone, Copy)]
pub enum Class {
    Point,
    IdlePoint,
    Idle,
    Sliding,
    Sticking,
}

impl Class {
    pub const COUNT: usize = Self::Sticking as usize + 1;

    #[inline(always)]
    pub fn new(point_count: u16, has_pushed: bool, slides: bool) -> Self {
        match (point_count, has_pushed, slides) {
            (1, true, _) => Self::Point,
            (1, false, _) => Self::IdlePoint,
            (_, false, _) => Self::Idle,
            (_, true, true) => Self::Sliding,
            (_, true, false) => Self::Sticking,
        }
    }
}

/// The class of each manifold, by its index.
#[derive(Default)]
pub struct Classes(Vec<AtomicU8>);

impl Classes {
    pub fn resize(&mut self, count: usize) {
        self.0.resize_with(count, || AtomicU8::new(Class::Idle as u8));
    }

    #[inline(always)]
    pub fn get(&self, manifold: u32) -> usize {
        self.0[manifold as usize].load(Relaxed).into()
    }

    #[inline(always)]
    pub fn set(&self, manifold: u32, class: Class) {
        self.0[manifold as usize].store(class as u8, Relaxed);
    }
}
