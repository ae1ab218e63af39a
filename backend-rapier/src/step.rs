//! One step: the workarounds before Rapier's step, that step, and those after it.

use std::mem::{replace, take};

use educe::Educe;
use physics_core::fallback::reactions::MomentumRecord;
use physics_core::glam::Vec3;
use physics_core::prefetch::AHEAD;
use physics_core::{
    BodyIndex, BodyKind, DBodyState, DPose, Error, Load, Motion, Report, Step, Velocity, Wrench,
};
use rapier3d::prelude::RigidBodyHandle;

use crate::convert::from_pose;
use crate::scene::Scene;
use crate::workarounds::ccd::{self, Bullets};
use crate::workarounds::contact_events::ContactEvents;
use crate::workarounds::contact_hook::ContactHook;
use crate::workarounds::dispatcher::Dispatcher;
use crate::workarounds::overlaps::Overlaps;
use crate::workarounds::rolling_resistance::RollingResistance;
use crate::workarounds::sleep::ForcedSleep;
use crate::workarounds::speculative::{self, Predictions};
use crate::workarounds::threads::Threads;
use crate::workarounds::{
    bounces, contact_joints, containment, energy, fast_spin, floors, gyroscopic, inertia,
    locked_axes, origin, seams, substeps, targets,
};
use crate::{bodies, joints};

/// What the workarounds keep from step to step.
#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pipeline {
    #[cfg_attr(feature = "serde", serde(skip))]
    pub predictions: Predictions,
    pub contact_events: ContactEvents,
    pub forced_sleep: ForcedSleep,
    overlaps: Overlaps,
    rolling_resistance: RollingResistance,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub threads: Threads,
    /// A running mean of the steps' lengths, in s.
    mean_dt: Option<f32>,
}

impl Pipeline {
    pub fn new(scene: &mut Scene) -> Result<Self, Error> {
        let threads = Threads::new(scene.settings.threads)?;
        Ok(Self {
            predictions: Dispatcher::install(&mut scene.world, &scene.pieces),
            threads,
            ..Self::default()
        })
    }

    pub fn step(
        &mut self,
        scene: &mut Scene,
        step: &Step<'_>,
        report: &mut Report,
    ) -> Result<(), Error> {
        let dt = step.dt;
        if origin::follow(scene) {
            self.forced_sleep.keep_sleepers();
        }
        self.forced_sleep.note_sleepers(scene);
        joints::apply_edits(scene);
        scene.step_number += 1;
        inertia::restore(scene, &mut self.threads)?;
        substeps::set_base_count(scene, self.mean_dt.get_or_insert(dt), dt);
        self.overlaps.hide_new(scene);
        self.overlaps.reveal(scene, dt);
        scene.awake.retain(|&body| scene.world.bodies.contains(body));
        scene.awake.extend(scene.world.islands.active_bodies());
        substeps::assign_to_islands(scene, dt);
        let (machines, machine_loads) = joints::machines::predict(scene, step);
        let (mut bullets, mut spinning, mut lively) = (Bullets::default(), Vec::new(), Vec::new());
        for at in 0..scene.awake.len() {
            scene.awake.get(at + AHEAD).inspect(|&&later| scene.bodies.prefetch(later));
            let body = scene.awake[at];
            bodies::set_step_length(scene, body, dt);
            speculative::update_contact_mode(scene, body, dt);
            if scene.bodies[body].is_lively {
                lively.push(body);
            } else {
                seams::set_iterations(scene, body, false);
            }
            bullets.consider(scene, body);
            spinning.extend(fast_spin::hide(scene, body, dt));
            gyroscopic::before_step(scene, body, dt);
            joints::rebuild_for_step(scene, body);
        }
        self.add_targets(scene, &mut lively, &mut bullets, dt);
        apply_loads(scene, step.loads);
        contact_joints::update(scene, step);
        self.predictions.update(scene, step.gravity, dt);
        floors::update(scene, &lively, step.gravity, dt);
        let mut loads =
            [step.loads, &self.rolling_resistance.torques(scene, dt), &machine_loads].concat();
        apply_loads(scene, &loads[step.loads.len()..]);
        bullets.record_start_poses(scene);
        self.forced_sleep.arm(scene);
        report.stopwatch.lap("adapter");

        self.run_rapier(scene, step)?;
        report.stopwatch.lap("engine");

        // No snapshot holds these, so they must not outlast the step.
        scene.pieces.write().plans.clear();
        self.predictions.clear();
        self.forced_sleep.end(scene, dt);
        contact_joints::finish(scene);
        let active = Vec::from_iter(scene.world.islands.active_bodies());
        active.iter().for_each(|&body| ccd::stop_turn(scene, body, dt));
        bullets.move_back(scene, dt);
        let kinematic = Vec::from_iter(active.iter().filter(|&&body| !scene.is_dynamic(body)));
        kinematic.iter().for_each(|&&body| scene.move_pieces(body));
        for &body in &active {
            gyroscopic::after_step(scene, body, dt);
            if scene.is_dynamic(body) {
                bounces::leave_surface(scene, body, dt);
                if !kinematic.is_empty() {
                    containment::against_moving(scene, body, dt);
                }
                containment::against_still(scene, body);
            }
            locked_axes::enforce(scene, body);
        }
        spinning.into_iter().rev().for_each(|collider| fast_spin::restore(scene, collider, dt));
        joints::machines::project(scene, step, &machines, &mut loads);
        energy::limit_gains(scene, step);
        report_motions(scene, dt, report);
        clear_loads(scene, &loads);
        report_sleepers(scene, report);
        report_quarantined(scene, report);
        self.contact_events.report(scene, &self.threads, report);
        scene.one_way.end_step(&scene.world);
        Ok(())
    }

    /// Readies what the `lively` bodies are about to hit. Those are then lively too.
    fn add_targets(
        &mut self,
        scene: &mut Scene,
        lively: &mut Vec<RigidBodyHandle>,
        bullets: &mut Bullets,
        dt: f32,
    ) {
        let mut found = Vec::new();
        lively.iter().for_each(|&body| targets::find(scene, body, dt, &mut found));
        for target in found {
            if scene.world.bodies[target].is_sleeping() {
                self.forced_sleep.cancel(BodyIndex(scene.bodies[target].slot));
                bullets.consider(scene, target);
            }
            lively.extend(targets::prepare(scene, target, dt).then_some(target));
        }
        lively.sort_unstable_by_key(|body| body.into_raw_parts());
        lively.dedup();
        lively.iter().for_each(|&body| scene.bodies[body].was_lively = true);
    }

    /// The job owns what it works on, because rayon wants it to be `'static`.
    fn run_rapier(&mut self, scene: &mut Scene, step: &Step<'_>) -> Result<(), Error> {
        let mut world = take(&mut scene.world);
        world.gravity = step.gravity;
        let hook = ContactHook {
            colliders: take(&mut scene.colliders),
            one_way: take(&mut scene.one_way),
            rules: take(&mut scene.rules),
            overlaps: take(&mut self.overlaps),
            pieces: scene.pieces.share(),
            floors: take(&mut scene.floors),
            dt: step.dt,
            substep: step.dt / world.integration_parameters.num_solver_iterations as f32,
            gravity: step.gravity,
            bounce_threshold: scene.settings.bounce_threshold,
        };
        (scene.world, scene.colliders, scene.one_way, scene.rules, scene.floors, self.overlaps) =
            self.threads.run_on(step.executor, move || {
                world.step_with_events(&hook, &());
                (world, hook.colliders, hook.one_way, hook.rules, hook.floors, hook.overlaps)
            })?;
        Ok(())
    }
}

fn apply_loads(scene: &mut Scene, loads: &[Load]) {
    for load in loads {
        let body = &mut scene.world.bodies[scene.body_handles[load.body]];
        body.add_force(load.force, false);
        body.add_torque(load.torque, false);
    }
}

/// Rapier's forces go on acting until they are cleared.
fn clear_loads(scene: &mut Scene, loads: &[Load]) {
    for load in loads {
        let handle = scene.body_handles[load.body];
        let (record, body) = (&mut scene.bodies[handle], &mut scene.world.bodies[handle]);
        body.reset_forces(false);
        body.reset_torques(false);
        if let Some(momentum) = &mut record.momentum
            && record.last_step == scene.step_number
        {
            momentum.load = momentum.load + Wrench::new(load.force, load.torque);
        }
    }
}

fn report_motions(scene: &mut Scene, dt: f32, report: &mut Report) {
    let mut ahead = scene.world.islands.active_bodies().skip(AHEAD);
    for handle in scene.world.islands.active_bodies() {
        ahead.next().inspect(|&later| scene.bodies.prefetch(later));
        let (record, body) = (&mut scene.bodies[handle], &scene.world.bodies[handle]);
        let velocity = Velocity { linear: body.linvel(), angular: body.angvel() };
        record.previous_velocity = replace(&mut record.velocity, velocity);
        record.rotation = *body.rotation();
        (record.last_step, record.last_dt) = (scene.step_number, dt);
        if !record.joints.is_empty() {
            let velocities = [record.previous_velocity, velocity];
            record.momentum = Some(MomentumRecord { velocities, load: Wrench::ZERO });
        }
        if record.spec.kind == BodyKind::Dynamic {
            let pose = DPose::at(scene.origin, from_pose(body.position()));
            record.position = pose.position;
            let state = DBodyState { pose, velocity };
            report.motions.push(Motion::new_f64(BodyIndex(record.slot), &state, false));
        }
    }
}

/// Reports the bodies that were awake before the step, and that Rapier left out of it.
fn report_sleepers(scene: &mut Scene, report: &mut Report) {
    for handle in scene.awake.drain(..) {
        let record = &mut scene.bodies[handle];
        if record.last_step != scene.step_number && record.spec.kind == BodyKind::Dynamic {
            (record.velocity, record.previous_velocity) = Default::default();
            let pose = DPose::new(record.position, *scene.world.bodies[handle].rotation());
            let state = DBodyState { pose, velocity: Velocity::ZERO };
            report.motions.push(Motion::new_f64(BodyIndex(record.slot), &state, true));
        }
    }
}

/// Rapier stops a body that goes non-finite at its last good pose, where it would seem to rest. It
/// also disables the body, which only the front end may do: its warm-up after a load loses none.
fn report_quarantined(scene: &mut Scene, report: &mut Report) {
    let quarantined = scene.world.quarantine().bodies().iter();
    let mut lost = Vec::from_iter(quarantined.map(|&body| BodyIndex(scene.bodies[body].slot)));
    if lost.is_empty() {
        return;
    }
    lost.sort_unstable();
    lost.iter().for_each(|&body| scene.world.bodies[scene.body_handles[body]].set_enabled(true));
    for motion in report.motions.iter_mut().filter(|it| lost.binary_search(&it.body).is_ok()) {
        (motion.state.velocity.linear, motion.asleep) = (Vec3::NAN, false);
    }
}
