//! One step.

use physics_core::{BodyIndex, Error, Load, Motion, Report, SLEEP_SPEED, Step};

use crate::bodies::Body;
use crate::colliders;
use crate::contacts;
use crate::convert::{Twist, Wrench};
use crate::island::{self, Island};
use crate::scene::Scene;
use crate::workarounds::{energy, speculative};

pub fn run(scene: &mut Scene, step: &Step<'_>, report: &mut Report) -> Result<(), Error> {
    scene.engine.start()?;
    colliders::find_buffered_pairs(scene);
    scene.clock.start(step, scene.settings.max_substeps);
    set_loads(scene, step.loads, |load| Wrench {
        force: load.force.as_dvec3(),
        torque: load.torque.as_dvec3(),
    });
    let mut island = Island::default();
    for _ in 0..scene.clock.substeps {
        scene.clock.substep += 1;
        find_contacts(scene)?;
        report.stopwatch.lap("contacts");
        let count = scene.islands.awake().len();
        for position in 0..count {
            island::advance(scene, position, &mut island)?;
        }
        advance_kinematic_bodies(scene);
        report.stopwatch.lap("solver");
    }
    energy::limit_gains(scene);
    set_loads(scene, step.loads, |_| Wrench::default());
    report_motions(scene, step.dt, report);
    contacts::report(scene, report);
    Ok(())
}

fn set_loads(scene: &mut Scene, loads: &[Load], wrench: impl Fn(&Load) -> Wrench) {
    loads.iter().for_each(|load| scene.bodies[load.body].load = wrench(load));
}

fn awake_bodies(scene: &Scene) -> impl Iterator<Item = BodyIndex> {
    scene.islands.awake().flat_map(|island| island.bodies()).copied()
}

/// Updates the contacts of all moving bodies, then those of the bodies that they wake, and so on.
fn find_contacts(scene: &mut Scene) -> Result<(), Error> {
    let duration = scene.clock.substep_length();
    while scene.islands.pop_woken().is_some() {}
    let mut bodies: Vec<_> =
        awake_bodies(scene).chain(scene.moving_kinematics.iter().copied()).collect();
    let mut contacts = Vec::new();
    while !bodies.is_empty() {
        bodies.retain(|&body| !scene.bodies[body].has_run_away());
        bodies.iter().for_each(|&body| colliders::fit_bounds(scene, body, duration));
        contacts.extend(bodies.drain(..).flat_map(|body| colliders::contacts_of(scene, body)));
        for contact in contacts.drain(..) {
            if scene.contacts[contact].substep != scene.clock.substep {
                speculative::update(scene, contact, 0.0, duration)?;
                contacts::update_link(scene, contact);
            }
        }
        bodies.extend(std::iter::from_fn(|| scene.islands.pop_woken()));
    }
    Ok(())
}

fn advance_kinematic_bodies(scene: &mut Scene) {
    for &index in scene.moving_kinematics.iter() {
        let body = &mut scene.bodies[index];
        body.frame = body.frame_at(scene.clock.substep_length());
    }
}

/// Puts rested islands to sleep, and reports every body that was awake.
fn report_motions(scene: &mut Scene, dt: f32, report: &mut Report) {
    let moved: Vec<_> = awake_bodies(scene).collect();
    let at_rest = |body| {
        let Body { spec, twist, is_being_corrected, .. } = &scene.bodies[body];
        scene.settings.sleeping
            && spec.can_sleep
            && !is_being_corrected
            && spec.fastest_speed(&twist.velocity()) < SLEEP_SPEED
    };
    scene.islands.settle(dt, at_rest, &mut Vec::new());
    for index in moved {
        let asleep = !scene.islands.is_awake(index);
        let body = &mut scene.bodies[index];
        body.is_being_corrected = false;
        if asleep {
            body.twist = Twist::default();
        }
        report.motions.push(Motion::new_f64(index, &body.state(), asleep));
        if !body.has_run_away() {
            colliders::fit_bounds(scene, index, 0.0);
        }
    }
}
