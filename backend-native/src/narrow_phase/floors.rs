//! The pairs of a collider with several fixed or kinematic pieces, which are collided together.
//!
//! Pieces that are flush and alike make a [`Floor`], and the collider gets one manifold on that. One
//! of the pairs owns it, and each has a [part](FloorPart) in its touch and its forces.

use physics_core::collide::{Floor, FloorPart, Placed, SatCache, is_ghost};
use physics_core::{ColliderIndex, DenseIndex};
use smallvec::SmallVec;

use super::speculative::SpeculativePair;
use super::update::{Change, Updater};
use crate::parallel::DisjointSlice;
use crate::world::colliders::{Collider, contact_margin};
use crate::world::manifold::ContactManifold;
use crate::world::pairs::{ActivePair, ContactPair};
use crate::world::{ManifoldId, PairId};

/// A pair whose first collider is a convex piece.
struct Piece<'a> {
    id: PairId,
    collider: &'a Collider,
    placed: Placed<'a>,
    /// Whether it must be collided again.
    is_due: bool,
    /// Its part in the last step's floor.
    last_part: Option<(PairId, FloorPart)>,
}

type Pieces<'a> = SmallVec<[Piece<'a>; 8]>;

/// Collides the pieces near one `convex` collider.
pub struct FloorUpdater<'a> {
    updater: &'a Updater<'a>,
    active: &'a DisjointSlice<'a, ActivePair>,
    convex: &'a Collider,
    /// Copies of the last step's shared manifolds, by their owners, which may replace them at any time.
    shared: SmallVec<[(PairId, ContactManifold); 2]>,
}

impl<'a> FloorUpdater<'a> {
    /// `stale` lists the pairs of one collider that asked for this, in order.
    pub fn run(
        updater: &'a Updater<'a>,
        active: &'a DisjointSlice<'a, ActivePair>,
        stale: &[(ColliderIndex, PairId)],
    ) {
        let convex = &updater.colliders[stale[0].0];
        let (mut this, mut pieces) =
            (Self { updater, active, convex, shared: SmallVec::new() }, Pieces::new());
        this.list_pieces(stale, &mut pieces);
        let are_alike =
            |one: &Piece<'_>, other: &Piece<'_>| this.are_alike([one.collider, other.collider]);
        let collide = |floor: Option<Floor>, pieces: &[Piece<'a>]| {
            if pieces.iter().any(|piece| piece.is_due)
                && floor.and_then(|floor| this.collide(&floor, pieces)).is_none()
            {
                pieces.iter().for_each(|piece| this.collide_alone(piece));
            }
        };
        let convex = convex.seen_from(convex.pose.position);
        Floor::group(&mut pieces, &convex, |it| it.placed, are_alike, collide);
    }

    /// Lists the convex pieces against which the collider moves. Those that it has left are removed.
    fn list_pieces(&mut self, stale: &[(ColliderIndex, PairId)], pieces: &mut Pieces<'a>) {
        let Updater { bodies, colliders, pairs, manifolds, output, .. } = self.updater;
        let moves = |it: &Collider| bodies.activity[it.spec.body.slot()].moves();
        for &(id, piece) in self.convex.obstacles() {
            let collider = &colliders[piece];
            if !(collider.is_convex_piece() && (moves(self.convex) || moves(collider))) {
                continue;
            }
            let ContactPair { floor_part: last_part, first_manifold, .. } = *pairs.get(id);
            if let Some(owned) = last_part.and(first_manifold) {
                self.shared.push((id, manifolds.get(owned).manifold));
            }
            let is_due = last_part.is_some() || stale.binary_search_by_key(&id, |it| it.1).is_ok();
            if collider.fat_bounds.overlaps(&self.convex.fat_bounds) {
                let placed = collider.seen_from(self.convex.pose.position);
                pieces.push(Piece { id, collider, placed, is_due, last_part });
            } else if is_due {
                output.changes.push((id, Change::Remove));
            }
        }
    }

    /// Gives `new` the warm start of what a `piece` bore in the last step, when its pair had an `own` manifold or none.
    fn warm_start(&self, new: &mut ContactManifold, piece: &Piece<'_>, own: Option<ManifoldId>) {
        if let Some((owner, part)) = piece.last_part {
            let shared = self.shared.iter().find(|it| it.0 == owner && part.points != 0);
            shared.inspect(|(_, old)| new.warm_start_from(&old.part(part.points)));
        } else if let Some(own) = own {
            new.warm_start_from(&self.updater.manifolds.get(own).manifold);
        }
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

    /// Gives the `pieces` of a `floor` one manifold, unless the collider hangs over a real edge or the floor is a ghost.
    fn collide(&self, floor: &Floor, pieces: &[Piece<'a>]) -> Option<()> {
        let mut first = self.moving(&pieces[0]);
        let [_, mut convex] = first.placed();
        let (shape, pose) = floor.slab(&convex, first.translation.length() + first.distance);
        first.set_first_margin(contact_margin(shape.geometry()));
        let slab = Placed { shape: &shape, pose };
        let (found, fraction) = first.predict([&slab, &convex], || &[], &mut SatCache::default());
        let bearers = floor.bearers(&found, pieces.iter().map(|it| it.placed))?;

        if let Some(&bearer) = bearers.first()
            && self.convex.obstacle_count as usize > pieces.len()
        {
            let neighbours = self.updater.neighbours(&self.moving(&pieces[bearer]));
            let (shapes, motion) =
                ([&pieces[bearer].placed, &convex], (first.translation, first.distance));
            if is_ghost(shapes, &neighbours, motion, (&found, fraction)) {
                return None;
            }
        }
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
        for piece in pieces {
            self.warm_start(&mut manifold, piece, self.updater.pairs.get(piece.id).first_manifold);
        }
        let reuse_distance = first.reuse_distance(&[manifold], found.separation);

        convex.pose.position += first.translation * fraction;
        let placed = pieces.iter().map(|it| it.placed);
        let parts = FloorPart::divide(&found, &bearers, placed, &convex, reuse_distance.max(0.0));
        manifold.is_shared = parts.iter().flatten().count() > 1;
        for (piece, part) in pieces.iter().zip(parts) {
            let own = if piece.id == owner.id { std::slice::from_ref(&manifold) } else { &[] };
            let part = part.filter(|_| manifold.is_shared).map(|part| (owner.id, part));
            self.set(piece, own, part, reuse_distance);
        }
        Some(())
    }

    fn collide_alone(&self, piece: &Piece<'a>) {
        // SAFETY: a pair has one second collider, and this thread has that to itself.
        let mut pair = unsafe { self.updater.pairs.get_mut(piece.id) };
        pair.floor_part = None;
        let (moving, own) = (self.moving(piece), pair.first_manifold);
        let warm_start = |new: &mut _| self.warm_start(new, piece, own);
        let reuse_distance = self.updater.collide_convex(piece.id, &mut pair, &moving, warm_start);
        self.set_reuse_distance(pair.active_position, reuse_distance);
    }

    fn set(
        &self,
        piece: &Piece<'a>,
        manifolds: &[ContactManifold],
        part: Option<(PairId, FloorPart)>,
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
