//! Whose narrow phase a pair gets.
//!
//! - **Rapier** has wrong manifolds for cylinders, for fast pairs that are still apart, at the rims
//!   of meshes, for flush faces, and for the hulls and meshes that it alters.
//! - **The contract** wants every shape to rest, roll and stop at its true surface.
//! - **The adapter** gives those pairs [core's manifolds](super::manifolds). Rapier still solves them.

use physics_core::collide::Placed;
use physics_core::glam::Vec3;
use physics_core::{EdgeAngle, Surface};
use rapier3d::geometry::{ContactData, ContactManifold, ContactManifoldData};
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, Unsupported,
};
use rapier3d::parry::shape::{Shape, ShapeType};
use rapier3d::prelude::{PhysicsWorld, Pose};

use super::manifolds::generate;
use super::shape_wrapper::ShapeWrapper;
use super::speculative::Predictions;
use crate::convert::from_pose;
use crate::tuning::{MAX_CCD_ITERATIONS, MAX_MESH_PREDICTION, PREDICTION_DISTANCE, SAME_CORNER};

pub struct Dispatcher(Predictions);

impl Dispatcher {
    /// Gives `world` a dispatcher of its own. Returns the table of motions that it reads.
    pub fn install(world: &mut PhysicsWorld) -> Predictions {
        let predictions = Predictions::default();
        world.narrow_phase.set_query_dispatcher(Self(predictions.clone()));
        predictions
    }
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
        if is_speculative(prediction, manifolds)
            || is_inexact(first, second, || *pose, prediction)
            || is_inexact(second, first, || pose.inverse(), prediction)
        {
            generate(&self.0, shapes, pose, prediction, manifolds, workspace);
            return Ok(());
        }
        let [first, second] = shapes.map(ShapeWrapper::unwrap);
        DefaultQueryDispatcher
            .contact_manifolds(pose, first, second, prediction, manifolds, workspace)?;
        if workspace.is_none() && manifolds.first().is_some_and(may_lack_a_corner) {
            generate(&self.0, shapes, pose, prediction, manifolds, workspace);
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

/// Whether a fast pair is still apart. Rapier would take its manifold now, and not at the time of
/// impact, and would keep a single corner of a face beyond its speculative distance.
#[inline]
fn is_speculative(prediction: f32, manifolds: &[ContactManifold]) -> bool {
    let mut points = manifolds.iter().flat_map(|manifold| &manifold.points);
    prediction > PREDICTION_DISTANCE && points.all(|point| point.dist > PREDICTION_DISTANCE)
}

/// Where the edges of two faces coincide, Rapier finds some corners twice and can miss another. A
/// stack then tips over the three that are left.
fn may_lack_a_corner(manifold: &ContactManifold) -> bool {
    let points = manifold.points.iter().map(|point| point.local_p1);
    let Some(first) = points.clone().next().filter(|_| points.len() > 3) else { return false };
    let same = SAME_CORNER * points.clone().map(|point| point.distance(first)).fold(0.0, f32::max);
    let corners = points.clone().enumerate().filter(|&(index, point)| {
        points.clone().take(index).all(|earlier| earlier.distance(point) > same)
    });
    corners.count() == 3
}

/// Whether Rapier's manifolds for `shape` are wrong when `other` is at `pose` relative to it.
#[inline]
fn is_inexact(
    shape: &dyn Shape,
    other: &dyn Shape,
    pose: impl Fn() -> Pose,
    prediction: f32,
) -> bool {
    match (shape.shape_type(), ShapeWrapper::of(shape)) {
        // Rapier takes a cylinder's end for a square, and its side for a line that wanders.
        (ShapeType::Cylinder, _) => {
            !matches!(other.shape_type(), ShapeType::Ball | ShapeType::HalfSpace)
        }
        (_, None) => false,
        (_, Some(converted)) if !converted.is_exact => true,
        (_, Some(converted)) => match converted.shape.geometry().surface() {
            // Rapier looks only at the hull's most nearly level face, which need not be lowest.
            None => other.shape_type() == ShapeType::HalfSpace,
            Some(_) if prediction > MAX_MESH_PREDICTION => true,
            Some(surface) => {
                let other =
                    Placed { shape: &ShapeWrapper::original(other), pose: from_pose(&pose()) };
                is_near_rim(surface, &other, prediction)
            }
        },
    }
}

/// At a mesh's rim Rapier allows no normal but the face's, so the rim stops nothing.
fn is_near_rim(surface: Surface<'_>, other: &Placed<'_>, prediction: f32) -> bool {
    let mut is_near = false;
    surface.in_box(&other.bounds().grown(prediction), |triangle| {
        is_near = is_near
            || (0..3).any(|edge| surface.edge_angles(triangle.index, edge)[0] == EdgeAngle::OPEN);
    });
    is_near
}

/// From an overlap, Rapier's CCD advances by the pair's thickness, or by about a radian. At a great
/// speed that adds nothing to the time, and the loop never ends.
fn is_endless(motions: [&NonlinearRigidMotion; 2], shapes: [&dyn Shape; 2], time: f32) -> bool {
    let [one, other] = motions;
    let thickness = shapes[0].ccd_thickness() + shapes[1].ccd_thickness();
    let rate = one.linvel.distance(other.linvel) / thickness + one.angvel.distance(other.angvel);
    rate * time > MAX_CCD_ITERATIONS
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
            DefaultQueryDispatcher.$query(pose, ShapeWrapper::unwrap(first), ShapeWrapper::unwrap(second), $($extra)?)
        }
    )*};
}

impl QueryDispatcher for Dispatcher {
    delegate! {
        intersection_test() -> ShapeIntersection;
        distance() -> ShapeDistance;
        contact(prediction: f32) -> Option<Contact>;
        closest_points(max_distance: f32) -> ClosestPoints;
    }

    fn cast_shapes(
        &self,
        pose: &Pose,
        velocity: Vec3,
        first: &dyn Shape,
        second: &dyn Shape,
        options: ShapeCastOptions,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        let [first, second] = [first, second].map(ShapeWrapper::unwrap);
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
        let [first, second] = [first, second].map(ShapeWrapper::unwrap);
        let stops = stops_inside || is_endless([one, other], [first, second], end - start);
        DefaultQueryDispatcher.cast_shapes_nonlinear(one, first, other, second, start, end, stops)
    }
}
