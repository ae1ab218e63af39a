//! A system's records, each attached to a body so that it goes when that body does.

use std::collections::BTreeSet;

use educe::Educe;
use physics_core::Reused;

use crate::BodyId;
use crate::types::{Handle, WorldTag};
use crate::world::arena::Arena;

#[derive(Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Attached<H: Handle + Ord, T> {
    pub records: Arena<H, T>,
    /// The handles, sorted by body. No entry holds `None`: that is only the lower bound in a search
    /// for a body's entries.
    by_body: Reused<BTreeSet<(BodyId, Option<H>)>>,
}

impl<H: Handle + Ord, T> Attached<H, T> {
    pub fn new(tag: WorldTag) -> Self {
        Self { records: Arena::new(tag), by_body: Reused::default() }
    }

    pub(super) fn attach(&mut self, body: BodyId, record: impl FnOnce(H) -> T) -> H {
        let id = self.records.add(record);
        self.by_body.insert((body, Some(id)));
        id
    }

    pub(super) fn detach(&mut self, body: BodyId, id: H) {
        self.by_body.remove(&(body, Some(id)));
        self.records.remove(id.dense());
    }

    pub(super) fn detach_all(&mut self, body: BodyId) {
        Vec::from_iter(self.on(body)).into_iter().for_each(|id| self.detach(body, id));
    }

    pub fn on(&self, body: BodyId) -> impl Iterator<Item = H> {
        self.by_body
            .range((body, None)..)
            .map_while(move |&(owner, id)| id.filter(|_| owner == body))
    }
}
