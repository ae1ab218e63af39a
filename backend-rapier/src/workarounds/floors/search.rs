//! Finds the floors under one collider.

use physics_core::collide::{Floor, FloorPart, Neighbour, Placed, is_ghost, predict};
use physics_core::glam::Vec3;
use physics_core::{Aabb, Face};
use rapier3d::prelude::ColliderHandle;
use smallvec::SmallVec;

use super::{Floors, Member, Plan, Role};
use crate::scene::Scene;
use crate::tuning::PREDICTION_DISTANCE;
use crate::workarounds::speculative::{ContactMode, RelativeMotion, predict_motion};

pub struct Search<'a> {
    scene: &'a Scene,
    last: &'a Floors,
    collider: ColliderHandle,
    placed: Placed<'a>,
    gravity: Vec3,
    dt: f32,
}

type Piece<'a> = (ColliderHandle, Placed<'a>);

impl<'a> Search<'a> {
    pub fn new(
        scene: &'a Scene,
        last: &'a Floors,
        collider: ColliderHandle,
        gravity: Vec3,
        dt: f32,
    ) -> Self {
        Self { scene, last, collider, placed: scene.placed(collider), gravity, dt }
    }

    /// Visits each pair that is on a floor. Returns whether the collider still has several manifolds with
    /// pieces, of which none moves: all that [such a piece carries](crate::workarounds::substeps) must
    /// get the same iterations.
    pub fn run(&self, mut visit: impl FnMut(Member, Plan)) -> bool {
        let mut pieces = self.pieces_nearby();
        let body_of = |piece: &Piece<'_>| self.scene.colliders[piece.0].body;
        let are_still = pieces.iter().all(|piece| self.scene.is_still(body_of(piece)));
        let (mut manifolds, all) = (0, pieces.clone());
        let are_alike = |one: &Piece<'_>, other: &Piece<'_>| self.are_alike([one.0, other.0]);
        Floor::group(
            &mut pieces,
            &self.placed,
            |it| it.1,
            are_alike,
            |floor, pieces| {
                let is_shared = floor
                    .and_then(|floor| self.share(&floor, [pieces, &all], &mut visit))
                    .is_some();
                manifolds += if is_shared { 1 } else { pieces.len() };
            },
        );
        manifolds > 1 && are_still
    }

    /// All that Rapier may pair the collider with and find a contact for.
    fn pieces_nearby(&self) -> SmallVec<[Piece<'a>; 8]> {
        let (scene, mut found) = (self.scene, SmallVec::new());
        let body = &scene.world.bodies[scene.colliders[self.collider].body];
        let motion = predict_motion(body, &self.placed, self.gravity, self.dt);
        let near = self.placed.bounds().grown(2.0 * PREDICTION_DISTANCE + motion.angular_bound);
        scene.pieces.read().overlapping(&near.swept(motion.translation), |index| {
            let piece = scene.collider_handles[index];
            if scene.may_collide([self.collider, piece]) {
                found.push((piece, scene.placed(piece)));
            }
        });
        found
    }

    /// Whether two pieces move as one, and have the same plain surface for the collider.
    fn are_alike(&self, pieces: [ColliderHandle; 2]) -> bool {
        let [one, other, own] =
            [pieces[0], pieces[1], self.collider].map(|it| &self.scene.colliders[it]);
        let velocity = self.scene.velocity(one.body);
        let move_alike = one.body == other.body
            || velocity == self.scene.velocity(other.body) && velocity.angular == Vec3::ZERO;
        let face =
            |it| Face::new(&self.scene.colliders[it].spec, self.scene.placed(it).pose.rotation, 0);
        let [surface, other_surface] =
            pieces.map(|it| self.scene.rules.mix([it, self.collider].map(face)));
        move_alike
            && [one, other, own].iter().all(|it| it.spec.one_way.is_none())
            && surface == other_surface
            && crate::workarounds::contact_joints::clearance([one, own], &surface).is_none()
    }

    /// Gives the `pieces` of a `floor` one manifold, unless the collider hangs over a real edge, or the floor
    /// is a ghost among `all` that are nearby.
    fn share(
        &self,
        floor: &Floor,
        [pieces, all]: [&[Piece<'a>]; 2],
        visit: &mut impl FnMut(Member, Plan),
    ) -> Option<()> {
        let scene = self.scene;
        let RelativeMotion { translation, margin, .. } = RelativeMotion::new(
            [pieces[0], (self.collider, self.placed)].map(|(handle, placed)| {
                let body = &scene.world.bodies[scene.colliders[handle].body];
                predict_motion(body, &placed, self.gravity, self.dt)
            }),
        );
        let (slab, pose) = floor.slab(&self.placed, translation.length() + margin);
        let (manifold, fraction) =
            predict(&Placed { shape: &slab, pose }, &self.placed, translation, margin);
        let placed = pieces.iter().map(|piece| piece.1);
        let bearers = floor.bearers(&manifold, placed.clone())?;
        if let Some((bearer, piece)) = bearers.first().map(|&at| pieces[at])
            && all.len() > pieces.len()
        {
            let others = all.iter().filter(|it| it.0 != bearer).map(|&(other, placed)| Neighbour {
                placed,
                is_one_way: scene.colliders[other].spec.one_way.is_some(),
            });
            let neighbours = SmallVec::<[_; 8]>::from_iter(others);
            if is_ghost(
                [&piece, &self.placed],
                &neighbours,
                (translation, margin),
                (&manifold, fraction),
            ) {
                return None;
            }
        }
        let mut advanced = self.placed;
        advanced.pose.position += translation * fraction;
        let parts = FloorPart::divide(&manifold, &bearers, placed, &advanced, 0.0);

        let (owner, owner_placed) = self.choose_owner(pieces, &bearers);
        let mut plan = Plan::new(Role::Owner { slab, pose: pose.relative_to(&owner_placed.pose) });
        if !self.has_owned(owner) {
            pieces.iter().for_each(|piece| plan.inherit(scene, self.collider, piece.0, |_| true));
        }
        let mut plan = Some(plan);
        for (&(piece, _), part) in pieces.iter().zip(parts) {
            let plan = plan.take_if(|_| piece == owner).unwrap_or_else(|| Plan::new(Role::Idle));
            visit(Member { collider: self.collider, piece, owner, part }, plan);
        }
        Some(())
    }

    /// One whose pair Rapier is sure to have, if there is any. The last owner stays while it can.
    fn choose_owner(&self, pieces: &[Piece<'a>], bearers: &[usize]) -> Piece<'a> {
        let (bounds, present) = (self.path(self.collider), self.placed.bounds());
        let rank = |&at: &usize| {
            let (piece, placed) = pieces[at];
            let is_near = placed.bounds().overlaps(&present.grown(0.5 * PREDICTION_DISTANCE));
            let is_paired = self.path(piece).overlaps(&bounds);
            (!is_paired, !(is_near && self.has_owned(piece)), !is_near, !bearers.contains(&at))
        };
        pieces[(0..pieces.len()).min_by_key(rank).unwrap_or(0)]
    }

    fn has_owned(&self, piece: ColliderHandle) -> bool {
        self.last.get(self.collider, piece).is_some_and(|member| member.owner == piece)
    }

    /// The least that Rapier's tree holds for a collider.
    fn path(&self, collider: ColliderHandle) -> Aabb {
        let body = &self.scene.bodies[self.scene.colliders[collider].body];
        let is_swept = body.contact_mode == ContactMode::Speculative;
        let translation = if is_swept { body.velocity.linear * self.dt } else { Vec3::ZERO };
        self.scene.placed(collider).bounds().grown(0.5 * PREDICTION_DISTANCE).swept(translation)
    }
}
