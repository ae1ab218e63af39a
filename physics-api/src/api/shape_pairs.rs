//! Queries between two shapes, which need no world.

use glam::Vec3;
use physics_core::collide::Placed;
use physics_core::limits::MAX_SIZE;
use physics_core::query::{self, ShapeContact};
use physics_core::{Error, Pose, Shape};

use crate::check;
use crate::world::StandardFloats;

/// Where two shapes of any kind are closest, or where they overlap most.
///
/// A mesh or a heightfield has no inside, so the answer is that of its nearest or deepest triangle.
/// Two planes that do not face each other overlap without end, and their distance is [`f32::MIN`].
///
/// ```
/// # use physics_api::{prelude::*, shape_distance};
/// let (floor, ball) = (Shape::plane(), Shape::sphere(0.5));
/// let found = shape_distance(&floor, Pose::IDENTITY, &ball, (Vec3::Y * 2.0).into())?;
/// assert_eq!((found.distance, found.normal), (1.5, Vec3::Y));
/// # Ok::<(), physics_api::Error>(())
/// ```
///
/// # Errors
///
/// If a size or a pose is invalid, or a shape has no triangle left between its holes.
#[doc(alias("closest_points", "penetration", "collide_shapes"))]
pub fn shape_distance(
    first: &Shape,
    first_pose: Pose,
    second: &Shape,
    second_pose: Pose,
) -> Result<ShapeContact, Error> {
    let _floats = StandardFloats::enter();
    let ([first, second], origin) = placed([(first, first_pose), (second, second_pose)])?;
    let found = query::separation(&first, &second, f32::MAX).map(|found| moved(found, origin));
    found.ok_or_else(|| Error::invalid("shape", "all holes", "one with a triangle"))
}

/// Replaces `contacts` with the points at which two shapes of any kind overlap or are at most
/// `margin` apart, the deepest first.
///
/// Two solids have up to four, which span the area that they share. On a mesh or a heightfield
/// there are so many for each direction of contact. Two shapes without volume have one.
///
/// # Errors
///
/// If a size, a pose or the margin is invalid. The list is then as it was.
#[doc(alias = "manifold")]
pub fn shape_contacts(
    first: &Shape,
    first_pose: Pose,
    second: &Shape,
    second_pose: Pose,
    margin: f32,
    contacts: &mut Vec<ShapeContact>,
) -> Result<(), Error> {
    let _floats = StandardFloats::enter();
    let ([first, second], origin) = placed([(first, first_pose), (second, second_pose)])?;
    check::range("margin", margin, 0.0, MAX_SIZE)?;
    contacts.clear();
    query::contacts(&first, &second, margin, |found| contacts.push(moved(found, origin)));
    contacts.sort_by(|one, other| one.distance.total_cmp(&other.distance));
    Ok(())
}

/// Checks two shapes, and gives them as seen from the smaller, and where that is.
fn placed(mut pair: [(&Shape, Pose); 2]) -> Result<([Placed<'_>; 2], Vec3), Error> {
    let fields = [
        ["first_pose.position", "first_pose.rotation"],
        ["second_pose.position", "second_pose.rotation"],
    ];
    for ((shape, pose), fields) in pair.iter_mut().zip(fields) {
        check::shape(shape)?;
        *pose = check::pose(fields, *pose)?;
    }
    let [one, other] = pair.map(|(shape, _)| shape.geometry().reach_from(Vec3::ZERO));
    let origin = pair[usize::from(other < one)].1.position;
    Ok((pair.map(|(shape, pose)| Placed::seen_from(shape, &pose.into(), origin.into())), origin))
}

fn moved(mut contact: ShapeContact, offset: Vec3) -> ShapeContact {
    contact.points = contact.points.map(|point| point + offset);
    contact
}
