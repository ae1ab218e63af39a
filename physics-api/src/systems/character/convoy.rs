//! The bodies that hit a character together: a light one, and all that pushes it or is jointed to it.

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::nearby::{NearbyColliders, Path, bounds_of};
use super::pushing::{Effects, Push, inverse_mass};
use crate::types::Handle;
use crate::world::{BodyRecord, Store};

/// The most bodies in a convoy.
const MAX_BODIES: usize = 16;
/// A body pushes another from within this distance, in m.
const MAX_GAP: f32 = 0.02;
/// A body keeps up with the first if it is at most this much slower, in m/s.
const MAX_LAG: f32 = 0.3;

pub struct Convoy<'a> {
    /// The first is the one that touches the character, at `point`.
    bodies: SmallVec<[&'a BodyRecord; 1]>,
    point: DVec3,
    normal: Vec3,
}

impl<'a> Convoy<'a> {
    /// A body that is as heavy as the character counts alone, as it loses too little to matter.
    pub fn new(
        store: &'a Store,
        [first, character]: [&'a BodyRecord; 2],
        point: DVec3,
        normal: Vec3,
    ) -> Self {
        let mut convoy = Self { bodies: smallvec::smallvec![first], point, normal };
        let least_speed = first.velocity_at(point).dot(normal) - MAX_LAG;
        let mut next = 0;
        while let Some(&body) = convoy.bodies.get(next).filter(|it| it.is_dynamic()) {
            if body.spec.mass.mass < character.spec.mass.mass {
                for other in neighbours(store, body, normal) {
                    let is_new = convoy.bodies.iter().all(|it| it.id != other.id);
                    let keeps_up = other.state.velocity.linear.dot(normal) >= least_speed;
                    if other.is_simulated()
                        && is_new
                        && keeps_up
                        && convoy.bodies.len() < MAX_BODIES
                    {
                        convoy.bodies.push(other);
                    }
                }
            }
            next += 1;
        }
        convoy
    }

    pub fn mass(&self) -> f32 {
        self.bodies.iter().map(|body| body.spec.mass.mass).sum()
    }

    /// The speed that its point loses to a unit impulse.
    pub fn inverse_mass(&self) -> f32 {
        match self.bodies[..] {
            [only] => inverse_mass(only, self.point, self.normal),
            _ => self.mass().recip(),
        }
    }

    /// Shares out an impulse that changes no speed along the normal by more than `most`.
    pub fn strike(&self, impulse: Vec3, most: f32, effects: &mut Effects) {
        let share =
            |inverse_mass: f32| (most / (impulse.dot(self.normal).abs() * inverse_mass)).min(1.0);
        let mut push = |body: &BodyRecord, point, share: f32| {
            let (sudden, steady) = (impulse * share, Vec3::ZERO);
            effects.pushes.push(Push { body: body.id, point, sudden, steady, wakes: true });
        };
        // A floor may keep a body from turning, so what its point cannot take acts at its centre.
        let at_point = if self.bodies.len() == 1 { share(self.inverse_mass()) } else { 0.0 };
        let (mass, rest) = (self.mass(), (share(self.mass().recip()) - at_point).max(0.0));
        push(self.bodies[0], self.point, at_point);
        for body in &self.bodies {
            push(body, body.center(), rest * body.spec.mass.mass / mass);
        }
    }
}

/// What is jointed to `body`, or right behind it as it moves along `normal`.
fn neighbours<'a>(
    store: &'a Store,
    body: &'a BodyRecord,
    normal: Vec3,
) -> SmallVec<[&'a BodyRecord; 2]> {
    let bounds = bounds_of(store, body, &body.state.pose.centered()).grown(MAX_GAP);
    let nearby = NearbyColliders::gather(store, body, &bounds, 0.0);
    let path =
        Path { start: body.state.pose.centered(), motion: -normal * MAX_GAP, time: 0.0, skin: 0.0 };
    let behind = nearby.impacts(&path, |it| it.body.is_dynamic());
    let pushers =
        behind.iter().filter(|it| it.hit.normal.dot(normal) > 0.7).map(|it| it.hit.body.dense());
    let jointed = body.joints.iter().flat_map(|id| store.joints[id.dense()].bodies).flatten();
    pushers.chain(jointed).map(|index| &store.bodies[index]).collect()
}
