//! The journal without the feature `save`, which records nothing.

use super::format::Call;

#[derive(Default)]
pub(crate) struct Journal {}

#[derive(Clone, Copy)]
pub(crate) struct Mark;

impl Journal {
    pub fn is_open(&self) -> bool {
        false
    }

    pub fn note(&mut self, _: impl FnOnce() -> Call) {}

    pub fn flush(&mut self) {}

    pub fn mark(&self) -> Mark {
        Mark
    }
}
