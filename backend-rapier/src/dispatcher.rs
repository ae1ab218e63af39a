//! Whose contacts a pair gets: Rapier's, or core's where those are wrong.

use physics_core::collide::Placed;
use physics_core::glam::Vec3;
use physics_core::{Bend, Surface};
use rapier3d::geometry::{ContactData, ContactManifold, ContactManifoldData};
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, Unsupported,
};
use rapier3d::parry::shape::{Shape, ShapeType};
use rapier3d::prelude::Pose;

use crate::convert::from_pose;
use crate::course::Courses;
use crate::manifolds::take_from_core;
use crate::tuning::{MAX_MESH_PREDICTION, MAX_SWEEP_STRIDES, PREDICTION_DISTANCE, SAME_CORNER};
use crate::twin::Twin;

pub(crate) struct Dispatcher {
    pub courses: Courses,
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Dispatcher {
    fn contact_manifolds(
        &self,
        pose: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        prediction: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let shapes = [first, second];
        if is_arriving(prediction, manifolds)
            || is_misjudged(first, second, || *pose, prediction)
            || is_misjudged(second, first, || pose.inverse(), prediction)
        {
            take_from_core(&self.courses, shapes, pose, prediction, manifolds, workspace);
            return Ok(());
        }
        let [first, second] = shapes.map(Twin::unwrap);
        DefaultQueryDispatcher
            .contact_manifolds(pose, first, second, prediction, manifolds, workspace)?;
        if workspace.is_none() && manifolds.first().is_some_and(may_lack_a_corner) {
            take_from_core(&self.courses, shapes, pose, prediction, manifolds, workspace);
        }
        Ok(())
    }

    /// Only the routines for composite shapes call this, and they get Rapier's own dispatcher.
    fn contact_manifold_convex_convex(
        &self,
        _: &Pose,
        _: &dyn Shape,
        _: &dyn Shape,
        _: Option<&dyn NormalConstraints>,
        _: Option<&dyn NormalConstraints>,
        _: f32,
        _: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        Err(Unsupported)
    }
}

/// Whether a fast pair is still apart. Rapier would look at where it is now, not at where it will
/// meet, and of a face that is farther off than its prediction distance would keep a single corner.
#[inline]
fn is_arriving(prediction: f32, manifolds: &[ContactManifold]) -> bool {
    let mut points = manifolds.iter().flat_map(|manifold| &manifold.points);
    prediction > PREDICTION_DISTANCE && points.all(|point| point.dist > PREDICTION_DISTANCE)
}

/// Where the edges of two faces coincide, Rapier finds some corners twice and can miss another. A
/// stack then tips over the three that are left.
fn may_lack_a_corner(manifold: &ContactManifold) -> bool {
    let places = manifold.points.iter().map(|point| point.local_p1);
    let Some(first) = places.clone().next().filter(|_| places.len() > 3) else { return false };
    let same = SAME_CORNER * places.clone().map(|place| place.distance(first)).fold(0.0, f32::max);
    let corners = places.clone().enumerate().filter(|&(index, place)| {
        places.clone().take(index).all(|earlier| earlier.distance(place) > same)
    });
    corners.count() == 3
}

/// Whether Rapier is wrong about `shape` when `other` is at `pose` relative to it.
#[inline]
fn is_misjudged(
    shape: &dyn Shape,
    other: &dyn Shape,
    pose: impl Fn() -> Pose,
    prediction: f32,
) -> bool {
    match (shape.shape_type(), Twin::of(shape)) {
        // It takes a cylinder's end for a square, and its side for a line that wanders.
        (ShapeType::Cylinder, _) => {
            !matches!(other.shape_type(), ShapeType::Ball | ShapeType::HalfSpace)
        }
        (_, None) => false,
        (_, Some(converted)) if !converted.is_faithful => true,
        (_, Some(converted)) => match converted.shape.geometry().surface() {
            // It looks only at the face that is most nearly level, which need not be the lowest.
            None => other.shape_type() == ShapeType::HalfSpace,
            Some(_) if prediction > MAX_MESH_PREDICTION => true,
            Some(surface) => {
                let other = Placed { shape: &Twin::original(other), pose: from_pose(&pose()) };
                is_near_rim(surface, &other, prediction)
            }
        },
    }
}

/// At a mesh's rim Rapier allows no normal but the face's, so the rim stops nothing.
fn is_near_rim(surface: Surface<'_>, other: &Placed<'_>, prediction: f32) -> bool {
    let mut is_near = false;
    surface.in_box(&other.bounds().grown(prediction), |triangle| {
        is_near =
            is_near || (0..3).any(|edge| surface.bends(triangle.index, edge)[0] == Bend::OPEN);
    });
    is_near
}

/// From an overlap, Rapier's sweep goes on in strides of the pair's thickness, or of about a
/// radian. At a great speed they are too short to add to the time, and it never ends.
fn is_endless(motions: [&NonlinearRigidMotion; 2], shapes: [&dyn Shape; 2], time: f32) -> bool {
    let [one, other] = motions;
    let thickness = shapes[0].ccd_thickness() + shapes[1].ccd_thickness();
    let rate = one.linvel.distance(other.linvel) / thickness + one.angvel.distance(other.angvel);
    rate * time > MAX_SWEEP_STRIDES
}

/// Hands a query about two shapes at a relative pose to Rapier's own dispatcher.
macro_rules! delegate {
    ($($query:ident($($extra:ident: $kind:ty)?) -> $answer:ty;)*) => {$(
        fn $query(
            &self,
            pose: &Pose,
            first: &dyn Shape,
            second: &dyn Shape,
            $($extra: $kind)?
        ) -> Result<$answer, Unsupported> {
            DefaultQueryDispatcher.$query(pose, Twin::unwrap(first), Twin::unwrap(second), $($extra)?)
        }
    )*};
}

impl QueryDispatcher for Dispatcher {
    delegate! {
        intersection_test() -> ShapeIntersection;
        distance() -> ShapeDistance;
        contact(prediction: f32) -> Option<Contact>;
        closest_points(reach: f32) -> ClosestPoints;
    }

    fn cast_shapes(
        &self,
        pose: &Pose,
        velocity: Vec3,
        first: &dyn Shape,
        second: &dyn Shape,
        options: ShapeCastOptions,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        let [first, second] = [first, second].map(Twin::unwrap);
        DefaultQueryDispatcher.cast_shapes(pose, velocity, first, second, options)
    }

    fn cast_shapes_nonlinear(
        &self,
        one: &NonlinearRigidMotion,
        first: &dyn Shape,
        other: &NonlinearRigidMotion,
        second: &dyn Shape,
        start: f32,
        end: f32,
        stops_inside: bool,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        let [first, second] = [first, second].map(Twin::unwrap);
        let stops_inside = stops_inside || is_endless([one, other], [first, second], end - start);
        DefaultQueryDispatcher.cast_shapes_nonlinear(
            one,
            first,
            other,
            second,
            start,
            end,
            stops_inside,
        )
    }
}
