//! The stages of a step. The systems run before and after [`solve`].

use physics_core::{Error, Executor, Load, Report, Step};

use super::{
    FrontEnd, bodies, crowds, give_way, joints, motion, reshaping, rules, sleep, speed_caps,
};
use crate::BodyEventKind;

pub fn begin(front: &mut FrontEnd, dt: f32) {
    reshaping::finish_all(front);
    crowds::spread(front);
    let store = &mut front.store;
    store.dt = dt;
    store.events.published.clear();
    front.contacts.clear_corrections();
    front.kinematics.set_velocities(store, &front.contacts);
}

pub fn solve(
    front: &mut FrontEnd,
    executor: Option<&dyn Executor>,
    report: &mut Report,
) -> Result<(), Error> {
    give_way::ahead::resolve(front);
    front.store.moved.clear();
    disable_overloaded_bodies(front);
    speed_caps::limit_forces(front);
    bodies::reset_warm_starts(front);
    front.keep_awake.wake(&mut front.store, &front.contacts);
    sleep::send_drowsy(front);
    let mut step = Step::new(front.store.dt, front.store.gravity, front.forces.loads());
    step.executor = executor;
    front.store.backend.guarded_step(&step, report)?;
    front.forces.clear(&mut front.store);
    report.stopwatch.lap("adapter");

    write_back_poses(front, report);
    // A body that is lost in this step is still held to its caps.
    speed_caps::limit_velocities(front);
    disable_lost_bodies(front);
    report.stopwatch.lap("poses");

    update_pairs(front, report);
    give_way::after::correct_engine(front);
    Ok(())
}

pub fn finish(front: &mut FrontEnd, report: &mut Report) {
    joints::breaking::remove_broken(front);
    rules::end_parted(front);
    if front.store.sleeping_count < front.write_back.sleeping_count {
        sleep::report_late_wakes(&mut front.store);
    }
    sleep::report_drowsy(front);
    front.store.events.publish();
    report.stopwatch.lap("events");
}

/// Disables the bodies that their forces would take past the speed limit, before they can take
/// their neighbours or the engine with them.
fn disable_overloaded_bodies(front: &mut FrontEnd) {
    let dt = front.store.dt;
    for at in (0..front.forces.loads().len()).rev() {
        let Load { body, force, torque, .. } = front.forces.loads()[at];
        if motion::velocity_after(&front.store.bodies[body], force * dt, torque * dt).is_none() {
            bodies::lose(front, body, BodyEventKind::Diverged);
        }
    }
}

fn write_back_poses(front: &mut FrontEnd, report: &Report) {
    let FrontEnd { store, sensors, kinematics, write_back, yielding, .. } = front;
    yielding.note_starts(store, report);
    sensors.note_start_poses(store, kinematics, report);
    write_back.accept_motions(store, &report.motions);
    kinematics.finish(store, write_back);
    store.moved.sort_unstable_by_key(|body| body.index());
    joints::track(store, &mut write_back.jointed);
    write_back.jointed.clear();
    write_back.sleeping_count = store.sleeping_count;
}

fn disable_lost_bodies(front: &mut FrontEnd) {
    front.write_back.lost.sort_unstable_by_key(|&(body, _)| std::cmp::Reverse(body));
    while let Some((body, cause)) = front.write_back.lost.pop() {
        bodies::lose(front, body, cause);
    }
}

/// Finds the contact and sensor events.
fn update_pairs(front: &mut FrontEnd, report: &Report) {
    let FrontEnd { store, contacts, .. } = front;
    contacts.report_hits(store, &report.ended);
    contacts.accept(store, report);
    front.warm_up.reconcile(store, contacts, report);
    front.kinematic_contacts.update(store, contacts, &front.kinematics.driven);
    contacts.begin_added(store);
    contacts.end_unconfirmed(store);
    front.sensors.update(store);
    store.edited.clear();
}
