//! Changes to a scene that, by mechanics, leave its motion relative to the ground as it was.

use physics_api::backend::collide::Placed;
use physics_api::backend::query::cast_shape;
use physics_api::glam::BVec3;
use physics_api::prelude::*;
use physics_api::{Geometry, Machine};

use super::random::Random;
use super::scene::{bounds_of, pose_of, shapes_of};
use super::{Property, SceneDef};

/// How far scenes are moved at most, in m: within the default bounds, and near the limit.
const MAX_DISTANCES: [f32; 2] = [4e4, 9.9e6];
/// In m/s.
const MAX_PLATFORM_SPEED: f32 = 10.0;
/// The most crates along each side of a crowd.
pub const MAX_CROWD_SIDE: usize = 12;
/// How many cuts run across a floor each way.
const CUTS: usize = 5;
/// The widest gap that a cut leaves, in m.
const MAX_GAP: f32 = 0.001;

impl SceneDef {
    /// The changed scene that `relation` compares with this one, if it is a relation that applies.
    /// This scene's bodies come first in it.
    pub fn variant(&self, relation: Property) -> Option<Self> {
        if relation.needs_bots() == self.bots.is_empty() {
            return None;
        }
        // A scene keeps its seed as it shrinks, and so it keeps its variants.
        let random = &mut Random::new(!self.seed);
        let (scene, direction) = (self.clone(), random.direction());
        match relation {
            Property::SameTurned => Some(turned(scene, random.yaw())),
            Property::SameMoved => {
                let distance = f64::from(random.uniform(0.0, 1.0) * random.pick(&MAX_DISTANCES));
                Some(SceneDef { origin: direction.as_dvec3() * distance, ..scene })
            }
            Property::SafeCarried | Property::SameCarried | Property::BotsSameCarried => {
                // Pulleys are fixed in the world, and not to the ground.
                let can_move = self.joints.iter().all(|joint| joint.kind != JointKind::Pulley);
                can_move
                    .then(|| carried(scene, direction * random.uniform(1.0, MAX_PLATFORM_SPEED)))
            }
            Property::SameCrowded => crowded(scene, random.integer(1, MAX_CROWD_SIDE)),
            Property::SameTiled => tiled(scene, random),
            _ => None,
        }
    }
}

fn turned(mut scene: SceneDef, rotation: Quat) -> SceneDef {
    let by = Pose::new(Vec3::ZERO, rotation);
    scene.ground.pose = by * scene.ground.pose;
    for body in &mut scene.bodies {
        Pose { position: body.position, rotation: body.rotation } = by * pose_of(body);
        body.linear_velocity = by.transform_vector(body.linear_velocity);
        body.angular_velocity = by.transform_vector(body.angular_velocity);
    }
    for joint in &mut scene.joints {
        if let Some(Machine::Pulley { pulleys, .. }) = &mut joint.machine {
            *pulleys = pulleys.map(|pulley| rotation.as_dquat() * pulley);
        }
    }
    scene
}

fn carried(mut scene: SceneDef, velocity: Vec3) -> SceneDef {
    scene.ground.velocity += velocity;
    scene.bodies.iter_mut().for_each(|body| body.linear_velocity += velocity);
    scene
}

/// Slides a square of crates along the floor until it touches a structure. They join its island,
/// but bear none of its load.
fn crowded(mut scene: SceneDef, side: usize) -> Option<SceneDef> {
    let base = scene.bodies.first().filter(|_| scene.stable)?;
    // Low enough to pass under whatever the base carries.
    let size = 1.8 * bounds_of([base]).half_size().min_element();
    let width = size * side as f32;
    let distance = width + 2.0 * bounds_of(&scene.bodies).half_size().length();
    let (rotation, towards) = (base.rotation, base.rotation * Vec3::NEG_X);
    let mut pose = Pose::new(base.position.with_y(0.5 * size) - towards * distance, rotation);

    let crowd = Shape::cuboid(Vec3::new(width, size, width));
    let hits =
        scene.bodies.iter().flat_map(shapes_of).filter_map(|shape| {
            cast_shape(&Placed { shape: &crowd, pose }, towards, distance, &shape)
        });
    pose.position += towards * hits.map(|hit| hit.distance).reduce(f32::min)?;

    let offset = |place: usize| size * (place as f32 + 0.5) - 0.5 * width;
    scene.bodies.extend((0..side * side).map(|place| {
        let center = Vec3::new(offset(place / side), 0.0, offset(place % side));
        BodyDef::dynamic().collider(Shape::cuboid(Vec3::splat(size))).pose(pose * center.into())
    }));
    Some(scene)
}

/// Cuts a floor that is a box into a grid of boxes and hulls, with the seams where the bodies are.
/// The pieces are flush, a little apart, or overlap.
fn tiled(mut scene: SceneDef, random: &mut Random) -> Option<SceneDef> {
    let floor = scene.ground.floor.pop()?;
    let Geometry::Cuboid { half_size, .. } = *floor.shape.geometry() else { return None };
    let busy = 2.0 * bounds_of(&scene.bodies).half_size().max_element();
    let [along_x, along_z] = [half_size.x, half_size.z].map(|half| {
        let spacing = 2.0 * busy.min(half) / CUTS as f32;
        let first = spacing * (random.uniform(0.25, 0.75) - 0.5 * CUTS as f32);
        let cuts = (0..CUTS).map(|cut| first + spacing * cut as f32);
        Vec::from_iter([-half].into_iter().chain(cuts).chain([half]))
    });
    let gap = random.pick(&[0.0, 0.0, MAX_GAP.min(0.01 * busy), -0.02 * busy.min(half_size.x)]);
    for (x, z) in along_x.windows(2).flat_map(|x| along_z.windows(2).map(move |z| (x, z))) {
        let piece =
            Aabb::new(Vec3::new(x[0], -half_size.y, z[0]), Vec3::new(x[1], half_size.y, z[1]));
        // The floor's own edges stay where they are.
        let inset = |bound: Vec3| {
            Vec3::select(bound.abs().cmplt(half_size), Vec3::splat(0.5 * gap), Vec3::ZERO)
        };
        let piece = Aabb::new(piece.min + inset(piece.min), piece.max - inset(piece.max));
        let mut tile = floor.clone().position(floor.position + piece.center());
        tile.shape = if random.chance(0.3) {
            let corner = |index: u8| {
                Vec3::select(
                    BVec3::from([1, 2, 4].map(|bit| index & bit == 0)),
                    piece.min,
                    piece.max,
                )
            };
            Shape::convex_hull(Vec::from_iter((0..8).map(|index| corner(index) - piece.center())))
                .ok()?
        } else {
            Shape::cuboid(2.0 * piece.half_size())
        };
        scene.ground.floor.push(tile);
    }
    Some(scene)
}
