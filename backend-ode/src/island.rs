//! Taking one island through a substep.
//!
//! Most substeps are one solve. ODE has no notion of when within a solve a hit falls, so a substep
//! with a sharp hit is cut there: the island moves up to the hit, the hit is solved in an instant,
//! and the island moves on with its new velocities.

use physics_core::{BodyIndex, Error, JointIndex};

use crate::OdeBackend;
use crate::contacts::ContactIndex;
use crate::solve::Span;
use crate::tuning::{LATEST_CUT, MAX_CUTS, SHARP_SPEED, SMALL_ISLAND};

/// What one solve takes in.
#[derive(Default)]
pub struct Island {
    pub bodies: Vec<BodyIndex>,
    pub joints: Vec<JointIndex>,
    pub contacts: Vec<ContactIndex>,
}

impl Island {
    fn is_small(&self) -> bool {
        self.bodies.len() <= SMALL_ISLAND
    }
}

impl OdeBackend {
    /// Advances the awake island at `position`. `island` is only room to work in.
    pub(crate) fn advance_island(
        &mut self,
        position: usize,
        island: &mut Island,
    ) -> Result<(), Error> {
        island.bodies.clear();
        island.bodies.extend(self.islands.awake_at(position).bodies());
        island.bodies.iter().for_each(|&body| self.bodies[body].in_island = true);
        self.gather(island);
        island.contacts.retain(|&contact| !self.contacts[contact].points.is_empty());
        self.mend(island)?;
        let least_pieces = self.joint_pieces(island);

        let end = self.clock.substep_length();
        let mut cuts = if island.is_small() { MAX_CUTS } else { 0 };
        let mut start = 0.0;
        loop {
            self.solve_hits(island, start, end - start)?;
            let pieces = self.pieces(island, end - start, least_pieces);
            let mut duration = (end - start) / pieces;
            let hits = island.contacts.iter().filter_map(|&contact| self.sharp_hit(contact, false));
            let hit = hits.reduce(f64::min).filter(|&hit| cuts > 0 && hit < LATEST_CUT * duration);
            if let Some(hit) = hit {
                (duration, cuts) = (hit, cuts - 1);
            }
            self.solve(island, Span { start, duration })?;
            if hit.is_none() && pieces == 1.0 {
                break;
            }
            start += duration;
            self.look_again(island, start, end - start)?;
        }
        if self.clock.is_last_substep() {
            self.finish_landings(island, end)?;
        }
        island.bodies.iter().for_each(|&body| self.bodies[body].in_island = false);
        Ok(())
    }

    /// Lists the island's joints, and its contacts with itself and with obstacles, once each.
    fn gather(&self, island: &mut Island) {
        island.bodies.retain(|&body| !self.bodies[body].has_run_away());
        island.joints.clear();
        island.contacts.clear();
        for &body in &island.bodies {
            let is_ours = |other: BodyIndex| {
                let side = &self.bodies[other];
                !side.is_dynamic() || side.in_island && other >= body && !side.has_run_away()
            };
            let joints = self.bodies[body].joints.iter();
            island.joints.extend(joints.filter(|&&joint| {
                self.joints[joint].spec.bodies.into_iter().flatten().all(is_ours)
            }));
            let contacts = self.contacts_of(body);
            island.contacts.extend(
                contacts.filter(|&contact| self.contacts[contact].bodies.into_iter().all(is_ours)),
            );
        }
    }

    /// Finds the island's contacts anew, because a hit may have sent a body at another obstacle.
    pub(crate) fn look_again(
        &mut self,
        island: &mut Island,
        start: f64,
        duration: f64,
    ) -> Result<(), Error> {
        island.bodies.retain(|&body| !self.bodies[body].has_run_away());
        island.bodies.iter().for_each(|&body| self.fit_bounds(body, duration));
        self.gather(island);
        island.contacts.iter().try_for_each(|&contact| self.look_at(contact, start, duration))?;
        island.contacts.retain(|&contact| !self.contacts[contact].points.is_empty());
        Ok(())
    }

    /// Solves the sharp hits that have arrived. Solved together, a row of touching elastic bodies
    /// would recoil as one; so a small island passes the hit on from pair to pair.
    fn solve_hits(&mut self, island: &mut Island, start: f64, duration: f64) -> Result<(), Error> {
        let relays = if island.is_small() { island.bodies.len() } else { 1 };
        for remaining in (0..relays).rev() {
            let is_hit = |contact| self.sharp_hit(contact, true).is_some();
            if !island.contacts.iter().any(|&contact| is_hit(contact)) {
                break;
            }
            if remaining > 0 {
                island.contacts.retain(|&contact| is_hit(contact) || !self.can_relay(contact));
            }
            self.solve(island, Span { start, duration: 0.0 })?;
            self.look_again(island, start, duration)?;
        }
        Ok(())
    }

    fn can_relay(&self, index: ContactIndex) -> bool {
        let contact = &self.contacts[index];
        contact.bodies.iter().all(|&body| self.bodies[body].is_dynamic())
            && contact.points.iter().any(|point| point.mixed.restitution > 0.0)
    }

    /// The time until a contact's first hit that is fast or bounces, among the points that have
    /// `arrived` or among those that have not.
    fn sharp_hit(&self, index: ContactIndex, arrived: bool) -> Option<f64> {
        let contact = &self.contacts[index];
        let surface = self.surface(contact);
        let sharp =
            contact.points.iter().filter(|point| point.arrived == arrived).filter(|point| {
                let speed = surface.hit_speed(point);
                speed > SHARP_SPEED || surface.bounce(point, speed) > 0.0
            });
        sharp.map(|point| surface.time_to_hit(point)).reduce(f64::min)
    }

    /// A body that the step's last solve brought to a surface still has some of its speed. Taking
    /// that now gives the beginning of the contact the whole impulse of the hit.
    fn finish_landings(&mut self, island: &mut Island, start: f64) -> Result<(), Error> {
        let mut contacts = island.contacts.iter().map(|&contact| &self.contacts[contact]);
        if contacts
            .any(|contact| contact.landing_speed > if contact.touching { SHARP_SPEED } else { 0.0 })
        {
            self.look_again(island, start, 0.0)?;
            self.solve(island, Span { start, duration: 0.0 })?;
        }
        Ok(())
    }
}
