//! Keeps a passive mechanism from gaining energy.
//!
//! ODE closes a joint that a load or a hard stop has opened by a velocity, which the bodies keep.
//! [Core's balance](physics_core::fallback::energy) takes that back. It spans a whole step, since a
//! landing takes energy in one substep that its bounce returns in the next.

use physics_core::fallback::energy::{BodyStep, Boundary, IslandStep, may_drive};
use physics_core::glam::{DVec3, Vec3};
use physics_core::{DBodyState, Machine, Velocity};

use crate::island::Island;
use crate::scene::Scene;

/// What has acted on a body in this step.
#[derive(Clone, Copy)]
pub struct Ledger {
    start: DBodyState,
    boundary: Boundary,
    /// Whether anything but that, gravity and the game's force may have done work on its island.
    is_driven: bool,
}

impl Ledger {
    /// Leaves out a `shift` by a split impulse, which gives no velocity.
    pub fn discount(&mut self, shift: DVec3) {
        self.start.pose.position += shift;
    }
}

/// Call it before each solve of an island.
pub fn note_influences(scene: &mut Scene, island: &Island) {
    let (mut boundary, mut is_driven) = (Boundary::default(), false);
    for &index in &island.joints {
        let (joint, machine) = (&scene.joints[index].spec, scene.machines.get(index));
        is_driven |= may_drive(joint, machine.map(|it| &it.spec));
        let is_pulley = machine.is_some_and(|it| matches!(it.spec.machine, Machine::Pulley { .. }));
        if is_pulley || joint.bodies.contains(&None) {
            boundary.add(Velocity::ZERO);
        }
    }
    let contacts = island.contacts.iter().map(|&contact| &scene.contacts[contact]);
    for contact in contacts.clone() {
        let [first, second] = contact.bodies.map(|body| &scene.bodies[body].spec);
        let mut points = contact.points.iter();
        is_driven |= first.dominates(second)
            || second.dominates(first)
            || points.any(|it| it.spring.is_some() || it.mixed.belt_velocity != Vec3::ZERO);
    }
    let jointed = island.joints.iter().flat_map(|&joint| scene.joints[joint].spec.bodies).flatten();
    for index in jointed.chain(contacts.flat_map(|contact| contact.bodies)) {
        let body = &scene.bodies[index];
        if !body.is_dynamic() {
            boundary.add(body.twist.velocity());
        } else if !body.spec.locked_axes.is_empty() {
            boundary.add(Velocity::ZERO);
        }
        is_driven |= body.load.torque != DVec3::ZERO;
    }
    for &index in &island.bodies {
        let body = &mut scene.bodies[index];
        let fresh = || Ledger { start: body.state(), boundary, is_driven };
        let mut ledger = body.ledger.unwrap_or_else(fresh);
        ledger.boundary = ledger.boundary.union(boundary);
        ledger.is_driven |= is_driven;
        body.ledger = Some(ledger);
    }
}

/// Call it after the last substep, while the bodies still have their loads.
pub fn limit_gains(scene: &mut Scene) {
    let Scene { islands, bodies, clock, .. } = scene;
    for members in islands.awake().map(|island| island.bodies()) {
        let each = members.iter().map(|&body| &bodies[body]);
        let ledgers = each.clone().filter_map(|body| Some((body, body.ledger?)));
        let boundary =
            ledgers.clone().fold(Boundary::default(), |all, it| all.union(it.1.boundary));
        let is_passive = !boundary.does_work
            && each.clone().any(|body| !body.joints.is_empty())
            && each.clone().all(|body| body.ledger.is_some_and(|it| !it.is_driven));
        let (mut surplus, mut slowdown) = (0.0, None);
        if is_passive {
            let steps = ledgers.map(|(body, Ledger { start, .. })| {
                let acceleration = body.acceleration(clock.gravity).as_vec3();
                BodyStep::new(&body.spec, [start, body.state()], acceleration)
            });
            surplus = each.map(|body| body.surplus).fold(f32::MIN, f32::max);
            slowdown =
                IslandStep { bodies: steps, boundary: boundary.velocity, dt: clock.dt as f32 }
                    .limit_gain(&mut surplus);
        }
        for &index in members {
            let body = &mut bodies[index];
            (body.ledger, body.surplus) = (None, surplus);
            if let Some(slowdown) = slowdown {
                body.twist = slowdown.apply(body.twist.velocity()).into();
            }
        }
    }
}
