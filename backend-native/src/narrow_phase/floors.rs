//! The pairs of a collider with several fixed or kinematic pieces, which are collided together.
//!
//! Pieces that are flush and alike make a [`Floor`], and the collider gets one manifold on that. One
//! of the pairs owns it, and each has a [part](FloorPart) in its touch and its forces.

use physics_core::collide::{Floor, Placed, SatCache};
use physics_core::{ColliderIndex, DenseIndex};
use smallvec::SmallVec;

use super::floor_contact::FloorContact;
use super::speculative::SpeculativePair;
use super::update::{Change, Updater};
use crate::parallel::DisjointSlice;
use crate::world::PairId;
use crate::world::colliders::{Collider, contact_margin};
use crate::world::floor_part::FloorPart;
use crate::world::manifold::ContactManifold;
use crate::world::pairs::ActivePair;

/// A pair whose first collider is a convex piece.
struct Piece<'a> {
    id: PairId,
    collider: &'a Collider,
    placed: Placed<'a>,
    /// Whether it must be collided again.
    is_due: bool,
    /// What it bore in the last step.
    warm_start: Option<ContactManifold>,
}

type Pieces<'a> = SmallVec<[Piece<'a>; 4]>;

/// Collides the pieces near one `convex` collider.
pub struct FloorUpdater<'a> {
    pub updater: &'a Updater<'a>,
    pub active: &'a DisjointSlice<'a, ActivePair>,
    pub convex: &'a Collider,
}

impl<'a> FloorUpdater<'a> {
    /// `stale` lists those of its pairs that asked for this, in order.
    pub fn update(&self, stale: &[(ColliderIndex, PairId)]) {
        let convex = self.convex.seen_from(self.convex.pose.position);
        let are_alike =
            |one: &Piece<'_>, other: &Piece<'_>| self.are_alike([one.collider, other.collider]);
        Floor::group(
            &mut self.pieces(stale),
            &convex,
            |it| it.placed,
            are_alike,
            |floor, pieces| {
                if pieces.iter().any(|piece| piece.is_due)
                    && floor.and_then(|floor| self.collide(&floor, pieces)).is_none()
                {
                    pieces.iter().for_each(|piece| self.collide_alone(piece));
                }
            },
        );
    }

    /// The convex pieces against which the collider moves. Those that it has left are removed.
    fn pieces(&self, stale: &[(ColliderIndex, PairId)]) -> Pieces<'a> {
        let Updater { bodies, colliders, pairs, manifolds, .. } = self.updater;
        let moves = |it: &Collider| bodies.activity[it.spec.body.slot()].moves();
        let own_manifold =
            |id: PairId| Some(&manifolds.get(pairs.get(id).first_manifold?).manifold);
        let (origin, mut pieces) = (self.convex.pose.position, Pieces::new());
        let all = || self.convex.pairs.iter().map(|&(id, other)| (id, &colliders[other]));
        for (id, collider) in all().filter(|(_, it)| it.is_convex_piece()) {
            if !moves(self.convex) && !moves(collider) {
                continue;
            }
            let (part, placed) = (pairs.get(id).floor_part, collider.seen_from(origin));
            let warm_start = match part {
                Some(part) if part.points == 0 => None,
                Some(part) => all()
                    .find(|&(id, owner)| id == part.owner && owner.is_convex_piece())
                    .and_then(|(id, _)| Some(own_manifold(id)?.part(part.points))),
                None => own_manifold(id).copied(),
            };
            let is_due = part.is_some() || stale.binary_search_by_key(&id, |it| it.1).is_ok();
            pieces.push(Piece { id, collider, placed, is_due, warm_start });
        }
        pieces.retain(|piece| {
            let has_left = !piece.collider.fat_bounds.overlaps(&self.convex.fat_bounds);
            if has_left && piece.is_due {
                self.updater.output.changes.push((piece.id, Change::Remove));
            }
            !has_left
        });
        pieces
    }

    /// Whether two pieces move as one, and have the same surface for the collider.
    fn are_alike(&self, pieces: [&Collider; 2]) -> bool {
        let [one, other] = pieces;
        let state = |it: &Collider| self.updater.bodies.all[it.spec.body].state.velocity;
        let move_alike = one.spec.body == other.spec.body
            || state(one) == state(other) && one.spin == glam::Vec3::ZERO;
        let surface =
            |it| self.updater.rules.mix([it, self.convex].map(|it: &Collider| it.face(0)));
        move_alike
            && [one, other, self.convex].iter().all(|it| it.spec.one_way.is_none())
            && surface(one) == surface(other)
    }

    /// Gives the `pieces` of a `floor` one manifold, unless the collider hangs over a real edge.
    fn collide(&self, floor: &Floor, pieces: &[Piece<'a>]) -> Option<()> {
        let mut first = self.moving(&pieces[0]);
        let [_, mut convex] = first.placed();
        let (shape, pose) = floor.slab(&convex, first.translation.length() + first.distance);
        first.set_first_margin(contact_margin(shape.geometry()));
        let slab = Placed { shape: &shape, pose };
        let (found, fraction) = first.predict([&slab, &convex], || &[], &mut SatCache::default());
        let bearers = floor.bearers(&found, pieces.iter().map(|it| it.placed))?;

        // The last owner stays while it can, which keeps the manifold's place in the solver.
        let has_manifold =
            |at: &&usize| self.updater.pairs.get(pieces[**at].id).first_manifold.is_some();
        let Some(owner) =
            bearers.iter().find(has_manifold).or(bearers.first()).map(|&at| &pieces[at])
        else {
            let reuse_distance = first.reuse_distance(&[], found.separation);
            pieces.iter().for_each(|piece| self.set(piece, &[], None, reuse_distance));
            return Some(());
        };
        let mut manifold = self.moving(owner).manifold(&found, fraction, 0);
        for old in pieces.iter().filter_map(|it| it.warm_start.as_ref()) {
            manifold.warm_start_from(old);
        }
        let reuse_distance = first.reuse_distance(&[manifold], found.separation);

        convex.pose.position += first.translation * fraction;
        let contact =
            FloorContact { owner: owner.id, found: &found, manifold: &manifold, bearers: &bearers };
        let parts =
            contact.divide(pieces.iter().map(|it| it.placed), &convex, reuse_distance.max(0.0));
        manifold.is_shared = parts.iter().flatten().count() > 1;
        for (piece, part) in pieces.iter().zip(parts) {
            let own = if piece.id == owner.id { std::slice::from_ref(&manifold) } else { &[] };
            self.set(piece, own, part.filter(|_| manifold.is_shared), reuse_distance);
        }
        Some(())
    }

    fn collide_alone(&self, piece: &Piece<'a>) {
        // SAFETY: a pair has one second collider, and this thread has that to itself.
        let mut pair = unsafe { self.updater.pairs.get_mut(piece.id) };
        pair.floor_part = None;
        let (moving, warm_start) = (self.moving(piece), || piece.warm_start.as_ref());
        let reuse_distance = self.updater.collide_convex(piece.id, &mut pair, &moving, warm_start);
        self.set_reuse_distance(pair.active_position, reuse_distance);
    }

    fn set(
        &self,
        piece: &Piece<'a>,
        manifolds: &[ContactManifold],
        part: Option<FloorPart>,
        reuse_distance: f32,
    ) {
        // SAFETY: as above.
        let mut pair = unsafe { self.updater.pairs.get_mut(piece.id) };
        pair.floor_part = part;
        self.updater.replace_manifolds(piece.id, &pair, manifolds);
        self.set_reuse_distance(pair.active_position, reuse_distance);
    }

    fn set_reuse_distance(&self, active_position: Option<u32>, distance: f32) {
        if let Some(position) = active_position {
            // SAFETY: the active list names each pair once, and this is one of the collider's.
            unsafe { self.active.get_mut(position as usize) }.reuse_distance = distance;
        }
    }

    fn moving(&self, piece: &Piece<'a>) -> SpeculativePair<'a> {
        SpeculativePair::new([piece.collider, self.convex], self.updater.bodies, self.updater.rules)
    }
}
