//! Bodies that rock on a contact.
//!
//! - **Rapier** keeps a contact's arms for a step, and for many while it reuses the manifold. A toy that
//!   rocks, or a plank on a log, swings ever wider.
//! - **The contract** has no energy come from nowhere.
//! - **The adapter** keeps the contact hook on such a body, and moves its points by [core's rule](Rocking).

use physics_core::collide::Placed;
use physics_core::fallback::rocking::{self, Rocking};
use physics_core::glam::Vec3;
use rapier3d::prelude::{RigidBodyHandle, SolverContact};

use crate::contacts::{Side, solved_points, witness_points};
use crate::scene::Scene;
use crate::tuning::PREDICTION_DISTANCE;

/// Whether a body may rock on any contact that bore a load in the last step. One that touches as many
/// others as in a pile can rock only on the level, as a loaded seesaw does.
pub fn may_rock(scene: &Scene, handle: RigidBodyHandle) -> bool {
    let is_piled = scene.bodies[handle].piled_colliders > 0;
    let mut colliders =
        scene.world.bodies[handle].colliders().iter().map(|&it| &scene.colliders[it]);
    if is_piled && colliders.all(|it| it.touching == it.touching_dynamic) {
        return false;
    }
    scene.pairs_of(handle).filter(|pair| scene.is_live(pair)).any(|pair| {
        let loaded = solved_points(pair).find(|(_, point)| point.data.impulse > 0.0);
        loaded.is_some_and(|(manifold, point)| {
            let sides = [pair.collider1, pair.collider2].map(|it| {
                Side::new(&scene.colliders[it], &scene.world.colliders[it], &scene.world.bodies)
            });
            let [position, _] = witness_points(scene, pair, manifold, point);
            let is_on_level = sides.iter().any(|side| !side.record.dynamic);
            Rocking::find(&rocking_sides(&sides), position, manifold.data.normal)
                .is_some_and(|found| !is_piled || is_on_level && found.has_shift())
        })
    })
}

/// Moves the anchors that touch, for a step of `dt` in substeps of length `substep`.
pub fn shift_anchors(
    sides: &[Side<'_>; 2],
    normal: Vec3,
    contacts: &mut [SolverContact],
    [dt, substep]: [f32; 2],
) {
    let deepest = contacts.iter().min_by(|one, other| one.dist.total_cmp(&other.dist));
    let sides = rocking_sides(sides);
    let Some(found) = deepest.and_then(|it| Rocking::find(&sides, it.anchor1, normal)) else {
        return;
    };
    let shift = found.shift(dt, substep);
    for it in contacts.iter_mut().filter(|contact| contact.dist <= PREDICTION_DISTANCE) {
        (it.anchor1, it.anchor2) = (it.anchor1 + shift, it.anchor2 + shift);
    }
}

fn rocking_sides<'a>(sides: &[Side<'a>; 2]) -> [rocking::Side<'a>; 2] {
    sides.map(|Side { record, pose, body }| rocking::Side {
        placed: Placed { shape: &record.spec.shape, pose },
        center: record.dynamic.then(|| body.center_of_mass()),
        spin: body.angvel(),
    })
}
