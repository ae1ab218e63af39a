//! Rolling resistance.
//!
//! - **Rapier** has none.
//! - **The contract** resists a pair's relative spin with a torque of up to an arm times its normal force.
//! - **The adapter** applies that torque in the next step. Within its limit it is the last torque,
//!   corrected to undo the spin `ω` and the spin `Δω` gained under it: `τ′ = τ − I (ω + Δω) / dt`.
//!   So it also holds a ball on a slope.

use physics_core::Load;
use physics_core::glam::{DMat3, Vec3};
use rapier3d::prelude::{ColliderHandle, ContactPair};
use rustc_hash::FxHashMap;

use super::materials::mix;
use crate::contacts::{Side, solved_points};
use crate::scene::Scene;

/// The pairs that were braked in the last step.
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RollingResistance(
    #[cfg_attr(feature = "serde", serde(serialize_with = "physics_core::stored::sorted"))]
    FxHashMap<[ColliderHandle; 2], Brake>,
);

/// Of the second body relative to the first.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Brake {
    torque: Vec3,
    /// At the start of the step.
    spin: Vec3,
}

impl RollingResistance {
    /// The torques for a step of `dt`.
    pub fn torques(&mut self, scene: &Scene, dt: f32) -> Vec<Load> {
        let (mut loads, mut brakes) = (Vec::new(), FxHashMap::default());
        let awake = if scene.rolling_resistors > 0 { &scene.awake[..] } else { &[] };
        let colliders = awake.iter().flat_map(|&body| scene.world.bodies[body].colliders());
        for pair in colliders.flat_map(|&own| scene.world.narrow_phase.contact_pairs_with(own)) {
            let sides = [pair.collider1, pair.collider2];
            if !brakes.contains_key(&sides)
                && scene.is_live(pair)
                && let Some(brake) = self.brake(scene, pair, dt)
            {
                brakes.insert(sides, brake);
                for (side, torque) in sides.into_iter().zip([-brake.torque, brake.torque]) {
                    let side = &scene.colliders[side];
                    let dominates = sides.iter().any(|&it| side.dominates(&scene.colliders[it]));
                    if side.dynamic && !dominates {
                        loads.push(Load::new(side.spec.body, Vec3::ZERO, torque));
                    }
                }
            }
        }
        self.0 = brakes;
        loads
    }

    fn brake(&self, scene: &Scene, pair: &ContactPair, dt: f32) -> Option<Brake> {
        let sides = [pair.collider1, pair.collider2];
        let limit = Some(max_torque(scene, pair)).filter(|&limit| limit > 0.0)?;
        let [first, second] = sides.map(|side| &scene.bodies[scene.colliders[side].body]);
        let spin = second.velocity.angular - first.velocity.angular;
        let last = self.0.get(&sides).copied().unwrap_or(Brake { torque: Vec3::ZERO, spin });

        let inverse =
            split_inverse_inertia(scene, sides[0]) + split_inverse_inertia(scene, sides[1]);
        // Regularised, because locked axes would leave the sum without an inverse.
        let trace = inverse.x_axis.x + inverse.y_axis.y + inverse.z_axis.z;
        let inertia = (inverse + DMat3::IDENTITY * (1e-6 * trace)).inverse();
        let correction = inertia * ((2.0 * spin - last.spin) / dt).as_dvec3();
        let torque = (last.torque.as_dvec3() - correction).clamp_length_max(limit.into()).as_vec3();
        torque.is_finite().then_some(Brake { torque, spin })
    }
}

fn max_torque(scene: &Scene, pair: &ContactPair) -> f32 {
    let (handles, world) = ([pair.collider1, pair.collider2], &scene.world);
    if !handles.iter().any(|&side| scene.colliders[side].resists_rolling()) {
        return 0.0;
    }
    let sides =
        handles.map(|it| Side::new(&scene.colliders[it], &world.colliders[it], &world.bodies));
    let (dt, count) =
        (scene.last_dt(sides.map(|side| side.record.body)), solved_points(pair).count());
    let by_joints = scene.contact_joints.get(handles).map_or(0.0, |it| it.normal_force.max(0.0));
    let moments = solved_points(pair).map(|(_, point)| {
        let impulse = point.data.impulse + by_joints * dt / count as f32;
        mix(&scene.rules, &sides, point).rolling_arm * impulse
    });
    moments.sum::<f32>() / dt
}

/// The inverse inertia of a collider's body, times the pairs that may brake it (mass splitting).
/// Otherwise each pair would stop it alone, and together they would set it rocking.
fn split_inverse_inertia(scene: &Scene, collider: ColliderHandle) -> DMat3 {
    let handle = scene.colliders[collider].body;
    let body = &scene.world.bodies[handle];
    if !body.is_dynamic() {
        return DMat3::ZERO;
    }
    let pairs: u32 = body.colliders().iter().map(|&own| scene.colliders[own].touching).sum();
    scene.bodies[handle].spec.inverse_inertia(*body.rotation()).as_dmat3() * f64::from(pairs.max(1))
}
