//! Forces, torques and impulses.

use glam::Vec3;
use physics_core::limits::MAX_FORCE;
use physics_core::{BodyIndex, Error, Load, Velocity, Wrench};

use super::motion::within_speed_limit;
use super::{BodyRecord, FrontEnd};
use crate::{BodyEventKind, BodyId, check};

/// Whether a force disturbs a body's sleep.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Waking {
    Wake,
    Leave,
}

impl FrontEnd {
    pub fn apply_force(
        &mut self,
        index: BodyIndex,
        force: Vec3,
        point: Option<Vec3>,
        waking: Waking,
    ) -> Result<(), Error> {
        let torque = self.moment(index, check::vector("force", force, MAX_FORCE)?, point)?;
        self.add_load(Load::new(index, force, torque), waking);
        Ok(())
    }

    pub fn apply_torque(
        &mut self,
        index: BodyIndex,
        torque: Vec3,
        waking: Waking,
    ) -> Result<(), Error> {
        check::vector("torque", torque, MAX_FORCE)?;
        self.add_load(Load::new(index, Vec3::ZERO, torque), waking);
        Ok(())
    }

    pub fn apply_impulse(
        &mut self,
        index: BodyIndex,
        impulse: Vec3,
        point: Option<Vec3>,
    ) -> Result<(), Error> {
        let angular = self.moment(index, check::vector("impulse", impulse, MAX_FORCE)?, point)?;
        self.strike(index, impulse, angular).ok_or_else(|| too_hard("impulse", impulse))
    }

    pub fn apply_angular_impulse(&mut self, index: BodyIndex, impulse: Vec3) -> Result<(), Error> {
        check::vector("angular_impulse", impulse, MAX_FORCE)?;
        self.strike(index, Vec3::ZERO, impulse).ok_or_else(|| too_hard("angular_impulse", impulse))
    }

    /// Adds a load that the world itself worked out, and that wakes nothing.
    pub fn add_passive_load(&mut self, body: BodyIndex, force: Vec3, torque: Vec3) {
        self.add_load(Load::new(body, force, torque), Waking::Leave);
    }

    /// Likewise for a force at a point.
    pub fn press(&mut self, index: BodyIndex, force: Vec3, point: Vec3) {
        if self.bodies[index].is_simulated() {
            self.add_passive_load(index, force, (point - self.bodies[index].center()).cross(force));
        }
    }

    /// The force and the torque that a body has been given for the next step.
    pub fn load_on(&self, body: &BodyRecord) -> (Vec3, Vec3) {
        let load = body.load.map(|position| self.loads[position as usize]);
        load.map_or_else(Default::default, |load| (load.force, load.torque))
    }

    pub fn pending_loads(&self) -> impl Iterator<Item = (BodyId, Wrench)> {
        self.loads
            .iter()
            .map(|load| (self.bodies[load.body].id, Wrench::new(load.force, load.torque)))
    }

    /// Goes back to [`pending_loads`](Self::pending_loads), for the bodies that are still there.
    pub fn restore_loads(&mut self, loads: &[(BodyId, Wrench)]) {
        self.clear_loads();
        for &(body, Wrench { force, torque }) in loads {
            if let Ok(index) = self.bodies.resolve(body) {
                self.add_passive_load(index, force, torque);
            }
        }
    }

    /// Disables the bodies that their loads would take past the speed limit, before they can
    /// take their neighbours or the engine with them.
    pub(super) fn shed_overloads(&mut self) {
        for position in (0..self.loads.len()).rev() {
            let Load { body, force, torque, .. } = self.loads[position];
            if velocity_after(&self.bodies[body], force * self.dt, torque * self.dt).is_none() {
                self.lose((body, BodyEventKind::Diverged));
            }
        }
    }

    pub(super) fn clear_loads(&mut self) {
        for load in self.loads.drain(..) {
            self.bodies[load.body].load = None;
        }
    }

    pub(super) fn drop_load(&mut self, index: BodyIndex) {
        if let Some(position) = self.bodies[index].load.take() {
            self.loads.swap_remove(position as usize);
            if let Some(moved) = self.loads.get(position as usize) {
                self.bodies[moved.body].load = Some(position);
            }
        }
    }

    /// The moment about the centre of mass of a push at `point`.
    fn moment(&self, index: BodyIndex, push: Vec3, point: Option<Vec3>) -> Result<Vec3, Error> {
        let Some(point) = point else { return Ok(Vec3::ZERO) };
        Ok((check::point("point", point)? - self.bodies[index].center()).cross(push))
    }

    fn add_load(&mut self, load: Load, waking: Waking) {
        let body = &mut self.bodies[load.body];
        if !body.is_simulated() || (load.force == Vec3::ZERO && load.torque == Vec3::ZERO) {
            return;
        }
        if let Some(position) = body.load {
            self.loads[position as usize].force += load.force;
            self.loads[position as usize].torque += load.torque;
        } else {
            body.load = Some(self.loads.len() as u32);
            self.loads.push(load);
        }
        if waking == Waking::Wake {
            self.wake(load.body);
        }
    }

    /// Fails if the body would pass the speed limit.
    fn strike(&mut self, index: BodyIndex, linear: Vec3, angular: Vec3) -> Option<()> {
        let body = &mut self.bodies[index];
        if body.is_simulated() && (linear != Vec3::ZERO || angular != Vec3::ZERO) {
            body.state.velocity = velocity_after(body, linear, angular)?;
            self.send_velocity(index);
        }
        Some(())
    }
}

/// The velocity of `body` after a linear and an angular impulse, unless it is past the limit.
fn velocity_after(body: &BodyRecord, linear: Vec3, angular: Vec3) -> Option<Velocity> {
    let mut velocity = body.state.velocity;
    velocity.linear += body.spec.inverse_mass() * linear;
    if angular != Vec3::ZERO {
        velocity.angular += body.spec.inverse_inertia(body.state.pose.rotation) * angular;
    }
    within_speed_limit(&velocity).then_some(velocity)
}

fn too_hard(field: &'static str, impulse: Vec3) -> Error {
    Error::invalid(field, impulse, "small enough to keep the body within the speed limit")
}
