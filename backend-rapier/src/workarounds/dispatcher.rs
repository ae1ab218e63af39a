//! Whose narrow phase a pair gets.
//!
//! - **Rapier** has wrong manifolds for cylinders, for fast pairs that are still apart, for flush
//!   faces, at seams, and for hulls, which it alters. On a mesh, its rim stops nothing, and its
//!   internal edges catch a box that has sunk in.
//! - **The contract** wants every shape to rest, roll and stop at its true surface.
//! - **The adapter** gives those pairs [core's manifolds](super::manifolds). Rapier still solves them.

use std::cell::LazyCell;

use physics_core::glam::Vec3;
use rapier3d::geometry::{ContactData, ContactManifold, ContactManifoldData};
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, Unsupported,
};
use rapier3d::parry::shape::{PackedFeatureId, Shape, ShapeType};
use rapier3d::prelude::{PhysicsWorld, Pose};

use super::floors::Role;
use super::manifolds::{CorePair, generate};
use super::seams::SharedPieces;
use super::speculative::{Predictions, RelativeMotion};
use crate::convert::from_pose;
use crate::tuning::PREDICTION_DISTANCE;

pub struct Dispatcher(Predictions, SharedPieces);

impl Dispatcher {
    /// Gives `world` a dispatcher of its own. Returns the table of motions that it reads.
    pub fn install(world: &mut PhysicsWorld, pieces: &SharedPieces) -> Predictions {
        let predictions = Predictions::default();
        world.narrow_phase.set_query_dispatcher(Self(predictions.clone(), pieces.share()));
        predictions
    }
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Dispatcher {
    fn contact_manifolds(
        &self,
        pose: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        _: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let (shapes, pieces) = ([first, second], self.1.read());
        let predicted = self.0.get(shapes, pose.rotation);
        let (motion, piece) =
            (predicted.unwrap_or(RelativeMotion::SLOW), pieces.side_of_piece(shapes));
        let mut pair = LazyCell::new(|| CorePair::new(shapes, from_pose(pose), motion));
        if let Some(side) = piece
            && let Some(plan) = pieces.plan([shapes[side], shapes[1 - side]])
        {
            match &plan.role {
                Role::Alone => _ = pair.add_neighbours(&pieces, shapes, side),
                Role::Owner { slab, pose } => pair.replace_piece(side, slab, *pose),
                Role::Idle => {
                    manifolds.iter_mut().for_each(ContactManifold::clear);
                    return Ok(());
                }
            }
            generate(&pair, manifolds, workspace);
            plan.warm_start(&mut manifolds[0], side);
            return Ok(());
        }
        let is_at_seam = piece
            .is_some_and(|side| pieces.are_several() && pair.add_neighbours(&pieces, shapes, side));
        // What moves on a single piece gets the manifold that it would get on a floor of many.
        if is_at_seam
            || piece.is_some() && predicted.is_some()
            || is_speculative(&motion, manifolds)
            || has_load_on_core_points(manifolds)
            || !is_exact(shapes)
            || pair.has_flat_spot()
        {
            generate(&pair, manifolds, workspace);
            return Ok(());
        }
        // Rapier keeps a manifold until its normals are 1° apart. Points that have turned with a
        // capsule would drive it on for ever.
        if shapes.iter().any(|shape| shape.shape_type() == ShapeType::Capsule) {
            manifolds.iter_mut().for_each(|manifold| manifold.local_n2 = Vec3::ZERO);
        }
        DefaultQueryDispatcher.contact_manifolds(
            pose,
            first,
            second,
            motion.prediction(),
            manifolds,
            workspace,
        )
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
fn is_speculative(motion: &RelativeMotion, manifolds: &[ContactManifold]) -> bool {
    let mut points = manifolds.iter().flat_map(|manifold| &manifold.points);
    motion.is_fast() && points.all(|point| point.dist > PREDICTION_DISTANCE)
}

/// Rapier passes impulses on by the features of their points, which core's lack. The load would drop.
#[inline]
fn has_load_on_core_points(manifolds: &[ContactManifold]) -> bool {
    let mut points = manifolds.iter().flat_map(|manifold| &manifold.points);
    points.clone().all(|point| point.fid1 == PackedFeatureId::UNKNOWN)
        && points.any(|point| point.data.impulse > 0.0)
}

/// Whether Rapier's own manifolds are right for two shapes.
#[inline]
fn is_exact(shapes: [&dyn Shape; 2]) -> bool {
    use ShapeType::{Ball, Capsule, Cuboid, Cylinder, HalfSpace};
    let is_listed = |[one, other]: [ShapeType; 2]| {
        // Rapier takes a cylinder's end for a square, and its side for a line that wanders. Of two boxes
        // whose edges coincide, it can miss a corner, and a stack then tips over the other three.
        matches!(
            (one, other),
            (Ball | HalfSpace, Ball | Capsule | Cuboid | Cylinder) | (Capsule, Capsule | Cuboid)
        )
    };
    let [one, other] = shapes.map(|shape| shape.shape_type());
    is_listed([one, other]) || is_listed([other, one])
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
            DefaultQueryDispatcher.$query(pose, first, second, $($extra)?)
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
