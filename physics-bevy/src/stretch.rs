//! Scaling and shearing shapes: exactly where a shape can be the result, or else as a hull.

use std::collections::HashMap;
use std::f32::consts::{PI, TAU};

use bevy_math::{Mat3, Quat, Vec3};
use bevy_transform::components::Transform;
use physics_api::backend::collide::Placed;
use physics_api::backend::{Surface, math, query};
use physics_api::{BodyDef, Chunk, ColliderDef, Error, Geometry, Pose, Shape, ShapeId};

use crate::placement::{Placement, rotation_between};

/// Axes whose cosine is less than this are at right angles, but for rounding.
const SQUARE: f32 = 1e-5;
/// The hull of a round shape has this many corners around, and half as many rings of them. It then
/// lies within 4% of the shape's radius.
const SEGMENTS: u8 = 16;

/// Stretches colliders. Instances of one hull or mesh with the same stretch share the result.
#[derive(Default)]
pub(crate) struct Stretcher(HashMap<(ShapeId, [u32; 9]), (Quat, Shape)>);

impl Stretcher {
    pub fn parts(
        &mut self,
        parts: &[ColliderDef],
        stretch: Mat3,
    ) -> Result<Vec<ColliderDef>, Error> {
        if stretch == Mat3::IDENTITY {
            return Ok(parts.to_vec());
        }
        if !stretch.determinant().is_normal() {
            let scale = lengths(stretch);
            return Err(Error::invalid("scale", scale, "finite and not zero in each component"));
        }
        parts.iter().map(|part| self.part(part.clone(), stretch)).collect()
    }

    fn part(&mut self, mut part: ColliderDef, stretch: Mat3) -> Result<ColliderDef, Error> {
        // Only sound shapes can be stretched. A chunk makes a world's checks without a world.
        drop(Chunk::new([BodyDef::fixed().collider(part.clone())])?);
        let local = Transform::from_translation(part.position).with_rotation(part.rotation);
        let Placement { pose, stretch } = Placement::stretched(stretch).child(&local);
        let key = part.shape.id().map(|id| (id, stretch.to_cols_array().map(f32::to_bits)));
        let (turn, shape) = match key.and_then(|key| self.0.get(&key)) {
            Some(known) => known.clone(),
            None => stretched(&part.shape, stretch)?,
        };
        self.0.extend(key.map(|key| (key, (turn, shape.clone()))));
        part.one_way =
            part.one_way.map(|side| math::rotate(turn.conjugate(), normal(stretch, side)));
        part.shape = shape;
        Ok(part.position(pose.position).rotation(math::multiply(pose.rotation, turn)))
    }
}

/// A shape and its rotation that together are `shape` after `stretch`.
fn stretched(shape: &Shape, stretch: Mat3) -> Result<(Quat, Shape), Error> {
    if let Some((turn, scale)) = without_shear(stretch)
        && let Ok(exact) = shape.scaled(scale)
    {
        return Ok((turn, exact));
    }
    let apply =
        |points: &mut dyn Iterator<Item = Vec3>| Vec::from_iter(points.map(|it| stretch * it));
    let result = match shape.geometry() {
        Geometry::Plane => {
            return Ok((rotation_between(Vec3::Y, normal(stretch, Vec3::Y)), Shape::plane()));
        }
        Geometry::Mesh(mesh) => {
            Shape::mesh(apply(&mut mesh.vertices().iter().copied()), mesh.triangles())?
        }
        Geometry::Heightfield(field) => {
            Shape::mesh(apply(&mut field.vertices()), Vec::from_iter(field.triangles()))?
        }
        Geometry::Hull(hull) => Shape::convex_hull(apply(&mut hull.vertices().iter().copied()))?,
        &Geometry::Cuboid { half_size, .. } => {
            let side = |corner: u8, axis: u8| if corner >> axis & 1 == 0 { -1.0 } else { 1.0 };
            let corner = |at| half_size * Vec3::new(side(at, 0), side(at, 1), side(at, 2));
            Shape::convex_hull(apply(&mut (0..8).map(corner)))?
        }
        _ => Shape::convex_hull(apply(&mut outline(shape).into_iter()))?,
    };
    match shape.geometry().surface().map(Surface::material_indices) {
        None | Some([]) => Ok((Quat::IDENTITY, result)),
        Some(indices) => Ok((Quat::IDENTITY, result.with_material_indices(indices)?)),
    }
}

/// `stretch` as a scale and then a rotation, if it is one. A turned child of a mirrored parent
/// needs the rotation.
fn without_shear(stretch: Mat3) -> Option<(Quat, Vec3)> {
    let diagonal = Vec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z);
    let mut scale = lengths(stretch).copysign(diagonal);
    if scale.signum().element_product() != stretch.determinant().signum() {
        scale.x = -scale.x;
    }
    let axes = stretch * Mat3::from_diagonal(scale.recip());
    if axes.abs_diff_eq(Mat3::IDENTITY, SQUARE) {
        return Some((Quat::IDENTITY, diagonal));
    }
    let is_rotation = (axes.transpose() * axes).abs_diff_eq(Mat3::IDENTITY, SQUARE);
    is_rotation.then(|| (math::normalize(Quat::from_mat3(&axes)), scale))
}

fn lengths(stretch: Mat3) -> Vec3 {
    Vec3::new(stretch.x_axis.length(), stretch.y_axis.length(), stretch.z_axis.length())
}

/// The direction of a surface's normal after `stretch`.
fn normal(stretch: Mat3, before: Vec3) -> Vec3 {
    stretch.inverse().transpose() * before
}

/// Points around any convex shape, with the same bounding box. They are the nearest to far points
/// in all directions, which are the shape's support points.
fn outline(shape: &Shape) -> Vec<Vec3> {
    let rings = SEGMENTS / 2;
    let around = (0..rings).flat_map(|ring| {
        let tilt = math::rotation(Vec3::Z * PI * (f32::from(ring) + 0.5) / f32::from(rings));
        (0..SEGMENTS).map(move |segment| {
            let turn = math::rotation(Vec3::Y * TAU * f32::from(segment) / f32::from(SEGMENTS));
            math::rotate(turn, math::rotate(tilt, Vec3::Y))
        })
    });
    let target = Placed { shape, pose: Pose::IDENTITY };
    let far = 100.0 * shape.geometry().reach_from(Vec3::ZERO);
    let nearest = |direction| query::closest_point(far * direction, f32::MAX, &target);
    let directions = around.chain([Vec3::Y, Vec3::NEG_Y]);
    let mut points = Vec::from_iter(directions.filter_map(nearest).map(|hit| hit.point));

    let (exact, start) = (target.bounds(), (Vec3::MAX, Vec3::MIN));
    let (min, max) = points.iter().fold(start, |(min, max), &it| (min.min(it), max.max(it)));
    for point in &mut points {
        *point = exact.min + (*point - min) / (max - min) * (exact.max - exact.min);
    }
    points
}
