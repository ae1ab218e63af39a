//! How much work an island gets: the solves in each substep, and the iterations in each solve.

use physics_core::fallback::substeps::{Rate, STANDARD_GRAVITY, SubstepRequest};

use crate::island::Island;
use crate::joints;
use crate::scene::Scene;
use crate::solve::Span;
use crate::tuning::{
    DIVISION_BUDGET, EASY_LEVERAGE, EASY_LOAD_RATIO, IMPACT_FACTOR, ITERATION_BUDGET, ITERATIONS,
    JOINT_SLACK, MAX_DIVISIONS, MAX_LEVER_FACTOR, MAX_PREDICTED_RATIO, MAX_RESIDUAL_FACTOR,
    MAX_SQUEEZE, MAX_TURN, MIN_SUBSTEPS, RESIDUAL_DECAY, RESIDUAL_FRACTION, RESIDUAL_GROWTH,
    RESIDUAL_SPEED,
};
use crate::workarounds::split_impulses::Tear;

/// QuickStep starts cold, and the iterations that it needs to hold up a load grow with the load
/// ratio. A tall body that lands flat needs many to stay upright, and so does a joint with a
/// long lever. Small islands can afford them.
pub fn iterations(scene: &Scene, island: &Island, span: Span) -> u32 {
    let affordable = ITERATION_BUDGET / island.bodies.len() as f32;
    if affordable <= 1.0 {
        return ITERATIONS as u32;
    }
    let load =
        if span.is_instant() { IMPACT_FACTOR } else { load_ratio(scene, island) / EASY_LOAD_RATIO };
    let leverage =
        island.joints.iter().map(|&joint| joints::leverage(scene, joint)).fold(0.0, f32::max);
    let earned = island.contacts.iter().map(|&contact| scene.contacts[contact].iteration_factor);
    let wanted = earned.fold(load.max((leverage / EASY_LEVERAGE).min(MAX_LEVER_FACTOR)), f32::max);
    (ITERATIONS * wanted.clamp(1.0, affordable)) as u32
}

/// Flat things that lean on each other converge slowly under any load, and their residuals make
/// them creep. So a contact earns iterations for as long as its residual is a good part of all
/// the motion in its island.
pub fn weigh_residuals(scene: &mut Scene, island: &Island) {
    let points = island.contacts.iter().flat_map(|&contact| &scene.contacts[contact].points);
    let fastest = points.map(|point| point.velocity.length()).fold(0.0, f64::max);
    let tolerance = RESIDUAL_SPEED.max(RESIDUAL_FRACTION * fastest);
    for &index in &island.contacts {
        let contact = &mut scene.contacts[index];
        let change = if contact.residual > tolerance { RESIDUAL_GROWTH } else { RESIDUAL_DECAY };
        contact.iteration_factor =
            (contact.iteration_factor * change).clamp(1.0, MAX_RESIDUAL_FACTOR);
    }
}

/// The greatest load on a body over its own weight: at a contact in the last solve, or under the
/// island's heaviest body.
fn load_ratio(scene: &Scene, island: &Island) -> f32 {
    let mass = |body| scene.bodies[body].spec.mass.mass;
    let masses = island.bodies.iter().map(|&body| mass(body));
    let ratio = masses.clone().fold(0.0, f32::max) / masses.fold(f32::MAX, f32::min);
    let borne = island.contacts.iter().map(|&contact| &scene.contacts[contact]).map(|contact| {
        let moving = contact.bodies.into_iter().filter(|&body| scene.bodies[body].is_dynamic());
        let weight = moving.map(mass).fold(f32::MAX, f32::min) * STANDARD_GRAVITY;
        contact.last_load() / weight
    });
    borne.fold(ratio.min(MAX_PREDICTED_RATIO), f32::max)
}

/// Into how many solves its loads would divide a substep. Until QuickStep has caught a load `F`, that
/// drives a body of mass `m` in by `F h² / m` in a solve of length `h`, which a thin one cannot spare.
pub fn load_divisions(scene: &Scene, island: &Island) -> f64 {
    let contacts = island.contacts.iter().map(|&contact| &scene.contacts[contact]);
    let squeezes = contacts.flat_map(|contact| {
        let sides = [contact.pair.first(), contact.pair.second()].into_iter().zip(contact.bodies);
        sides.filter(|&(_, body)| scene.bodies[body].is_dynamic()).map(|(collider, body)| {
            let thickness = 2.0 * scene.colliders[collider].spec.shape.geometry().half_thickness();
            contact.last_load() / (scene.bodies[body].spec.mass.mass * thickness)
        })
    });
    let per_second = (squeezes.fold(0.0, f32::max) / MAX_SQUEEZE).sqrt();
    let affordable = (DIVISION_BUDGET / island.bodies.len().max(1)).max(1);
    (f64::from(per_second) * scene.clock.substep_length()).ceil().clamp(1.0, affordable as f64)
}

/// Into how many solves its joints would divide a substep, by
/// [core's rule](physics_core::fallback::substeps).
pub fn joint_divisions(scene: &mut Scene, island: &Island) -> f64 {
    let most = scene.settings.max_substeps.min((MIN_SUBSTEPS * MAX_DIVISIONS) as usize);
    let requests = island.joints.iter().map(|&joint| scene.joints[joint].request);
    let mut request = SubstepRequest::greatest(requests);
    if scene.clock.substep == scene.clock.first_substep {
        let closed = island.joints.iter().filter(|&&it| scene.joints[it].tear == Tear::Closed);
        let needs =
            closed.map(|&joint| (joint, joints::status(scene, joint))).map(|(joint, status)| {
                SubstepRequest {
                    load: request.load.max(Rate::BASE.get())
                        * (status.overload / JOINT_SLACK).sqrt(),
                    motion: status.motion_rate().max(joints::machines::motion_rate(scene, joint)),
                }
            });
        let needed = SubstepRequest::greatest(needs);
        request = request.updated(needed, scene.clock.dt as f32, most);
        island.joints.iter().for_each(|&joint| scene.joints[joint].request = request);
    }
    request.rate(most).substeps(scene.clock.substep_length() as f32).min(most) as f64
}

/// How many solves the remaining `duration` of a substep needs, if all of it needs `least`. ODE takes
/// contacts and joints to move in straight lines, so a fast spin would swing a corner through a
/// wall, or pull a joint apart.
pub fn divisions(scene: &Scene, island: &Island, duration: f64, least: f64) -> f64 {
    if island.contacts.is_empty() && island.joints.is_empty() {
        return 1.0;
    }
    let turning = island.bodies.iter().map(|&body| &scene.bodies[body]).filter(|body| {
        let mut colliders = body.colliders.iter().map(|&collider| &scene.colliders[collider]);
        !body.joints.is_empty() || colliders.any(|it| it.angular_bound(body, duration) > 0.0)
    });
    let spin = turning.map(|body| body.twist.angular.length()).fold(0.0, f64::max);
    let whole = scene.clock.substep_length();
    let most = MAX_DIVISIONS.min(scene.settings.max_substeps as u32 / scene.clock.substeps).max(1);
    let longest = (MAX_TURN / spin).min(whole / least).max(whole / f64::from(most));
    // What is left is a whole number of solves but for rounding.
    (duration / longest - 1e-6).ceil().max(1.0)
}
