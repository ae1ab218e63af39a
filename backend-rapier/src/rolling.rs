//! Rolling resistance, which Rapier lacks.
//!
//! Each pair gets a torque for the next step, of up to its arm times its last normal force. Within
//! that limit it is the last torque, corrected by what would undo the spin `ω` and the spin `Δω`
//! that was gained under it: `τ′ = τ − I (ω + Δω) / dt`. So it also holds a ball on a slope.

use physics_core::Load;
use physics_core::glam::{DMat3, Vec3};
use rapier3d::prelude::{ColliderHandle, ContactPair};
use rustc_hash::FxHashMap;

use crate::RapierBackend;
use crate::contacts::solved_points;
use crate::convert::from_pose;
use crate::surface::mixed_surface;

#[derive(Clone, Default)]
pub(crate) struct Rolling {
    /// How many colliders resist. A world with none pays nothing.
    pub resisting: usize,
    /// The pairs that were braked in the last step.
    brakes: FxHashMap<[ColliderHandle; 2], Brake>,
}

/// Of the second body relative to the first.
#[derive(Clone, Copy)]
struct Brake {
    torque: Vec3,
    /// At the start of the step.
    spin: Vec3,
}

impl RapierBackend {
    /// The torques for a step of `dt`.
    pub(crate) fn resist_rolling(&mut self, dt: f32) -> Vec<Load> {
        let (mut loads, mut brakes) = (Vec::new(), FxHashMap::default());
        let awake = if self.rolling.resisting > 0 { &self.awake[..] } else { &[] };
        let colliders = awake.iter().flat_map(|&body| self.world.bodies[body].colliders());
        for pair in colliders.flat_map(|&own| self.world.narrow_phase.contact_pairs_with(own)) {
            let sides = [pair.collider1, pair.collider2];
            if !brakes.contains_key(&sides)
                && self.is_live(pair)
                && let Some(brake) = self.brake(pair, dt)
            {
                brakes.insert(sides, brake);
                for (side, torque) in sides.into_iter().zip([-brake.torque, brake.torque]) {
                    let record = &self.colliders[side];
                    let load = Load::new(record.spec.body, Vec3::ZERO, torque);
                    loads.extend(record.dynamic.then_some(load));
                }
            }
        }
        self.rolling.brakes = brakes;
        loads
    }

    fn brake(&self, pair: &ContactPair, dt: f32) -> Option<Brake> {
        let sides = [pair.collider1, pair.collider2];
        let limit = Some(self.greatest_torque(pair)).filter(|&limit| limit > 0.0)?;
        let [first, second] = sides.map(|side| &self.bodies[self.colliders[side].body]);
        let spin = second.velocity.angular - first.velocity.angular;
        let last = self.rolling.brakes.get(&sides).copied();
        let last = last.unwrap_or(Brake { torque: Vec3::ZERO, spin });

        // Locked axes would leave the sum without an inverse.
        let mobility = self.turnability(sides[0]) + self.turnability(sides[1]);
        let trace = mobility.x_axis.x + mobility.y_axis.y + mobility.z_axis.z;
        let inertia = (mobility + DMat3::IDENTITY * (1e-6 * trace)).inverse();
        let correction = inertia * ((2.0 * spin - last.spin) / dt).as_dvec3();
        let torque = (last.torque.as_dvec3() - correction).clamp_length_max(limit.into()).as_vec3();
        torque.is_finite().then_some(Brake { torque, spin })
    }

    fn greatest_torque(&self, pair: &ContactPair) -> f32 {
        let [first, second] = [pair.collider1, pair.collider2].map(|side| &self.colliders[side]);
        if !first.resists_rolling() && !second.resists_rolling() {
            return 0.0;
        }
        let [one, other] = [pair.collider1, pair.collider2]
            .map(|side| from_pose(self.world.colliders[side].position()));
        let moments = solved_points(pair).map(|(_, point)| {
            let sides = [(first, one, point.local_p1), (second, other, point.local_p2)];
            mixed_surface(sides).rolling_arm * point.data.impulse
        });
        moments.sum::<f32>() / self.last_dt([first.body, second.body])
    }

    /// The inverse inertia of a collider's body, once for each pair that may brake it. Otherwise
    /// each would stop it alone, and together they would set it rocking.
    fn turnability(&self, collider: ColliderHandle) -> DMat3 {
        let handle = self.colliders[collider].body;
        let body = &self.world.bodies[handle];
        if !body.is_dynamic() {
            return DMat3::ZERO;
        }
        let pairs: u32 = body.colliders().iter().map(|&own| self.touches[own].count()).sum();
        let inverse_inertia = self.bodies[handle].spec.inverse_inertia(*body.rotation());
        inverse_inertia.as_dmat3() * f64::from(pairs.max(1))
    }
}
