//! The vehicles, characters and actions that each body has, so that they go when it does.

use std::collections::BTreeSet;

use super::FrontEnd;
use crate::handle::Handle;
use crate::{ActionId, BodyId, CharacterId, VehicleId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fitting {
    Vehicle(VehicleId),
    Character(CharacterId),
    Action(ActionId),
}

/// `None` is never in it, and marks where a body's fittings start.
#[derive(Clone, Default)]
pub(crate) struct Fittings(BTreeSet<(BodyId, Option<Fitting>)>);

impl Fittings {
    pub fn add(&mut self, body: BodyId, fitting: Fitting) {
        self.0.insert((body, Some(fitting)));
    }

    pub fn remove(&mut self, body: BodyId, fitting: Fitting) {
        self.0.remove(&(body, Some(fitting)));
    }

    pub fn of(&self, body: BodyId) -> impl Iterator<Item = Fitting> {
        self.0.range((body, None)..).map_while(move |&(owner, it)| it.filter(|_| owner == body))
    }
}

impl FrontEnd {
    pub(super) fn remove_fittings(&mut self, body: BodyId) {
        for fitting in Vec::from_iter(self.fittings.of(body)) {
            self.fittings.remove(body, fitting);
            match fitting {
                Fitting::Vehicle(id) => drop(self.vehicles.remove(id.dense())),
                Fitting::Character(id) => drop(self.characters.remove(id.dense())),
                Fitting::Action(id) => drop(self.actions.remove(id.dense())),
            }
        }
    }
}
