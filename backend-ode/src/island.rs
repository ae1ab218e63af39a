//! Taking one island through a substep.
//!
//! Most substeps are one solve. ODE has no time of impact, so a substep with a fast or bouncing
//! impact is cut there: the island moves up to the impact, the impact is solved in an instant, and
//! the island moves on with its new velocities.

use physics_core::{BodyIndex, Error, JointIndex};

use crate::colliders;
use crate::contacts::ContactIndex;
use crate::scene::Scene;
use crate::solve::{self, Span};
use crate::tuning::{LATEST_CUT, MAX_CUTS, SMALL_ISLAND};
use crate::workarounds::{energy, impacts, obstacles, speculative, split_impulses, substeps};

/// What one solve takes in.
#[derive(Default)]
pub struct Island {
    pub bodies: Vec<BodyIndex>,
    pub joints: Vec<JointIndex>,
    pub contacts: Vec<ContactIndex>,
}

impl Island {
    pub fn is_small(&self) -> bool {
        self.bodies.len() <= SMALL_ISLAND
    }
}

/// Advances the awake island at `position`. `island` is scratch space.
pub fn advance(scene: &mut Scene, position: usize, island: &mut Island) -> Result<(), Error> {
    island.bodies.clear();
    island.bodies.extend(scene.islands.awake_at(position).bodies());
    island.bodies.iter().for_each(|&body| scene.bodies[body].in_island = true);
    gather(scene, island);
    island.contacts.retain(|&contact| !scene.contacts[contact].points.is_empty());
    split_impulses::correct(scene, island)?;
    let least_divisions =
        substeps::joint_divisions(scene, island).max(substeps::load_divisions(scene, island));

    let end = scene.clock.substep_length();
    let mut cuts = if island.is_small() { MAX_CUTS } else { 0 };
    let mut start = 0.0;
    loop {
        energy::note_influences(scene, island);
        impacts::solve_arrived(scene, island, start, end - start)?;
        let divisions = substeps::divisions(scene, island, end - start, least_divisions);
        let mut duration = (end - start) / divisions;
        let hits = island
            .contacts
            .iter()
            .filter_map(|&contact| impacts::time_to_impact(scene, contact, false));
        let hit = hits.reduce(f64::min).filter(|&hit| cuts > 0 && hit < LATEST_CUT * duration);
        if let Some(hit) = hit {
            (duration, cuts) = (hit, cuts - 1);
        }
        let span = Span { start, duration };
        solve::solve(scene, island, span)?;
        island.bodies.iter().for_each(|&body| obstacles::contain(scene, body, span));
        if hit.is_none() && divisions == 1.0 {
            break;
        }
        start += duration;
        update_contacts(scene, island, start, end - start)?;
    }
    if scene.clock.is_last_substep() {
        impacts::finish_landings(scene, island, end)?;
    }
    island.bodies.iter().for_each(|&body| scene.bodies[body].in_island = false);
    Ok(())
}

/// Lists the island's joints, and its contacts with itself and with obstacles, once each.
fn gather(scene: &Scene, island: &mut Island) {
    island.bodies.retain(|&body| !scene.bodies[body].has_run_away());
    island.joints.clear();
    island.contacts.clear();
    for &body in &island.bodies {
        let is_ours = |other: BodyIndex| {
            let side = &scene.bodies[other];
            !side.is_dynamic() || side.in_island && other >= body && !side.has_run_away()
        };
        let joints = scene.bodies[body].joints.iter();
        island.joints.extend(
            joints.filter(|&&joint| {
                scene.joints[joint].spec.bodies.into_iter().flatten().all(is_ours)
            }),
        );
        let contacts = colliders::contacts_of(scene, body);
        island.contacts.extend(
            contacts.filter(|&contact| scene.contacts[contact].bodies.into_iter().all(is_ours)),
        );
    }
}

/// Finds the island's contacts anew, because an impact may have sent a body at another obstacle.
pub fn update_contacts(
    scene: &mut Scene,
    island: &mut Island,
    start: f64,
    duration: f64,
) -> Result<(), Error> {
    island.bodies.retain(|&body| !scene.bodies[body].has_run_away());
    island.bodies.iter().for_each(|&body| colliders::fit_bounds(scene, body, duration));
    gather(scene, island);
    island
        .contacts
        .iter()
        .try_for_each(|&contact| speculative::update(scene, contact, start, duration))?;
    island.contacts.retain(|&contact| !scene.contacts[contact].points.is_empty());
    Ok(())
}
