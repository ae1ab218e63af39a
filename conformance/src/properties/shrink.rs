//! Shrinks a failing scene to a small one that still fails.

use std::ops::Range;
use std::time::{Duration, Instant};

use physics_api::prelude::*;

use super::mechanics::center_of_mass;
use super::scene::{Ground, SceneJoint};
use super::timing::Timing;
use super::{Property, SceneDef, check};
use crate::{DT, Engine};

/// No further edit is tried after this long. Only large scenes get that far.
const TIME_LIMIT: Duration = Duration::from_secs(20);
/// How long a shrunk scene runs on after it has failed, in s.
const AFTERMATH: f32 = 0.5;

/// Edits that simplify a whole scene, and one body. Each leaves the scene valid.
const SCENE_EDITS: &[fn(&mut SceneDef)] = &[
    |scene| scene.timing = Timing::Steady(DT),
    |scene| scene.sleeping = true,
    |scene| scene.ground.room = None,
    flatten_floor,
    |scene| materials(scene).for_each(|material| material.restitution = 0.0),
    |scene| materials(scene).for_each(|material| material.friction = Material::default().friction),
    |scene| materials(scene).for_each(|material| material.softness = None),
    |scene| materials(scene).for_each(|it| (it.static_friction, it.axial_friction) = (None, None)),
    |scene| scene.bodies.iter_mut().for_each(|body| stop(body, &scene.ground)),
];
const BODY_EDITS: &[fn(&mut BodyDef)] = &[
    |body| body.colliders.truncate(1),
    |body| body.mass.center = None,
    |body| body.colliders.iter_mut().for_each(|collider| collider.density = 1000.0),
    |body| body.colliders.iter_mut().for_each(|collider| collider.gives_way_above = None),
];

/// A simpler scene that breaks `property` on `engine` too, or else `scene` itself.
///
/// It removes bodies and joints, simplifies the rest, and ends the run soon after the failure. It
/// stops trying after 20 s.
pub fn shrink(scene: SceneDef, property: Property, engine: &Engine) -> SceneDef {
    let mut shrinker = Shrinker { scene, property, engine, deadline: Instant::now() + TIME_LIMIT };
    loop {
        let before = shrinker.scene.clone();
        shrinker.shorten();
        shrinker.remove_bodies();
        shrinker.simplify();
        if shrinker.scene == before {
            return before;
        }
    }
}

struct Shrinker<'a> {
    /// The smallest failing scene so far.
    scene: SceneDef,
    property: Property,
    engine: &'a Engine,
    deadline: Instant,
}

impl Shrinker<'_> {
    fn shorten(&mut self) {
        let verdict = check(&self.scene, &[self.property], self.engine).pop();
        if let Some(verdict) = verdict.filter(|verdict| !verdict.holds()) {
            self.attempt(|scene| scene.duration = scene.duration.min(verdict.time + AFTERMATH));
        }
    }

    /// Delta debugging: tries to do without each half, then each quarter, down to each body.
    fn remove_bodies(&mut self) {
        let mut length = self.scene.bodies.len();
        while length > 1 {
            length = length.div_ceil(2);
            for start in (0..self.scene.bodies.len()).step_by(length).rev() {
                let end = self.scene.bodies.len().min(start + length);
                if end - start < self.scene.bodies.len() {
                    self.attempt(|scene| remove_bodies(scene, start..end));
                }
            }
        }
    }

    fn simplify(&mut self) {
        SCENE_EDITS.iter().for_each(|edit| self.attempt(edit));
        for bot in (0..self.scene.bots.len()).rev() {
            self.attempt(|scene| _ = scene.bots.remove(bot));
        }
        for piece in (0..self.scene.ground.scenery.len()).rev() {
            self.attempt(|scene| _ = scene.ground.scenery.remove(piece));
        }
        for joint in (0..self.scene.joints.len()).rev() {
            self.attempt(|scene| remove_angular_limits(&mut scene.joints[joint]));
            self.attempt(|scene| _ = scene.joints.remove(joint));
        }
        for body in 0..self.scene.bodies.len() {
            for &edit in BODY_EDITS {
                self.attempt(|scene| keeping_motion(&mut scene.bodies[body], edit));
            }
        }
    }

    /// Keeps `edit` if the scene still fails with it.
    fn attempt(&mut self, edit: impl FnOnce(&mut SceneDef)) {
        if Instant::now() > self.deadline {
            return;
        }
        let mut candidate = self.scene.clone();
        edit(&mut candidate);
        // Falling asleep would remove the energy and momentum of a slow free system.
        candidate.sleeping &= !candidate.is_free();
        if candidate == self.scene {
            return;
        }
        if check(&candidate, &[self.property], self.engine).iter().any(|it| !it.holds()) {
            self.scene = candidate;
        }
    }
}

fn remove_bodies(scene: &mut SceneDef, gone: Range<usize>) {
    scene.stable &= gone.end == scene.bodies.len();
    scene.bodies.drain(gone.clone());
    scene.joints.retain_mut(|joint| {
        joint.first.iter_mut().chain([&mut joint.second]).all(|body| {
            let stays = !gone.contains(body);
            *body -= if *body >= gone.end { gone.len() } else { 0 };
            stays
        })
    });
}

/// Replaces terrain with a box whose top is at the terrain's lowest point.
fn flatten_floor(scene: &mut SceneDef) {
    for floor in scene.ground.floor.iter_mut().filter(|it| !it.shape.geometry().has_volume()) {
        let bounds = floor.shape.bounds(&floor.position.into());
        floor.shape = Shape::cuboid((2.0 * bounds.half_size()).with_y(1.0));
        floor.position = bounds.center().with_y(bounds.min.y - 0.5);
    }
}

fn materials(scene: &mut SceneDef) -> impl Iterator<Item = &mut Material> {
    let walls = scene.ground.room.iter_mut().flat_map(|room| &mut room.walls);
    let parts = scene.bodies.iter_mut().flat_map(|body| &mut body.colliders);
    parts.chain(&mut scene.ground.floor).chain(walls).map(|collider| &mut collider.material)
}

fn stop(body: &mut BodyDef, ground: &Ground) {
    (body.linear_velocity, body.angular_velocity) = (ground.velocity_at(body.position), Vec3::ZERO);
}

/// Applies `edit`, and corrects the linear velocity so that each point of `body` moves as before,
/// wherever its centre of mass goes.
fn keeping_motion(body: &mut BodyDef, edit: fn(&mut BodyDef)) {
    let before = center_of_mass(body);
    edit(body);
    body.linear_velocity += body.angular_velocity.cross(center_of_mass(body) - before);
}

fn remove_angular_limits(joint: &mut SceneJoint) {
    // The other kinds need their limits to stay away from a swing of half a turn, where twist is
    // undefined.
    if matches!(joint.kind, JointKind::Ball | JointKind::Hinge) {
        for &axis in joint.kind.adjustable_axes() {
            joint.freedoms[axis] = Freedom::FREE;
        }
    }
}
