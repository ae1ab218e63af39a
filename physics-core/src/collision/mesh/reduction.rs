//! What single triangles give, and how that becomes a few regions.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::impact::Meeting;
use super::triangle::Facet;
use super::{MAX_REGIONS, Region, SUNK, Visitor};
use crate::collision::convex::clipping::{ON_FACE, Touch, least_separation, widest};
use crate::collision::manifold::Manifold;
use crate::math::lanes::Vectors;

/// Hits make one region if the cosine between their normals is above this: 2.5°.
const SAME_REGION: f32 = 0.999;
/// Likewise for what rolls, and so feels less of a slope: 1°.
const SAME_ROLLING_REGION: f32 = 0.9998;
/// Likewise once there is no room for more regions.
const CROWDED_REGION: f32 = 0.95;
/// When there are this many hits, they are merged to make room.
const MAX_HITS: usize = 32;

/// What one triangle gives: at most the corners of a box's face, and two points on each edge.
pub(super) type Contacts = ArrayVec<Touch, 10>;
type Gathered = ArrayVec<Touch, 48>;

/// Where the convex shape meets a triangle, in the shape's own axes.
#[derive(Clone)]
pub(super) struct Hit {
    pub normal: Vec3,
    pub share: f32,
    /// The least separation of its touches.
    pub gap: f32,
    /// On the convex shape, with their separations at `share`.
    pub touches: Contacts,
    /// Of the triangle at present.
    pub corners: Vectors,
    pub material_index: u8,
    /// Whether the normal is the triangle's own.
    pub on_face: bool,
    pub holds: bool,
}

impl Hit {
    /// Whether the shape cannot get at `other` while this one holds it: all of that triangle is
    /// behind a plane that the shape stays before. So it is with the wall below the edge of a table,
    /// the far side of a seam that is not welded, and all that is behind a wall.
    fn shields(&self, other: &Self, visitor: &Visitor<'_>) -> bool {
        let closing = -visitor.travel.dot(self.normal) * self.share;
        let (point, separation) = self.touches[0];
        let level = point.dot(self.normal) - separation - closing;
        let lowest = || visitor.solid.support(-self.normal).dot(self.normal) - level;
        self.holds
            && (self.share <= other.share || closing <= visitor.graze)
            && other.corners.dot(Vectors::splat(self.normal)).max_element() <= level + visitor.graze
            && lowest() >= self.gap + closing - visitor.graze
    }

    /// Whether `other` is to be dropped for this one. Of two ways out of an overlap, the shorter
    /// is the true one.
    #[inline]
    fn hides(&self, other: &Self, visitor: &Visitor<'_>) -> bool {
        let cosine = self.normal.dot(other.normal);
        // Of ground that falls away gently, the faces under the shape are worth having early.
        let is_ground = other.on_face && other.share == 0.0 && cosine > 0.9;
        if cosine > visitor.same_region() || is_ground || !self.shields(other, visitor) {
            return false;
        }
        let is_first = self.share < other.share || self.gap >= other.gap;
        is_first || self.gap >= other.gap.min(0.0) - SUNK && !other.shields(self, visitor)
    }

    /// Sorts the earliest first, and of those the deepest. A face wins a near tie with an edge.
    #[inline]
    fn rank(&self, graze: f32) -> (bool, f32, f32) {
        (!self.holds, self.share, if self.on_face { self.gap } else { self.gap + 0.1 * graze })
    }

    /// Adds the touches of `other` as they would be with this one's normal and share.
    #[inline]
    fn take_in(&self, other: &Self, visitor: &Visitor<'_>, touches: &mut Gathered) {
        // The lesser of the two closings: neither plane may reach back over the other.
        let between = visitor.travel * (self.share - other.share);
        let opening = between.dot(self.normal).max(between.dot(other.normal));
        // On something that rolls, points that are out of line would be a flat spot.
        let mut shift = (other.normal - self.normal) * visitor.rolling_radius();
        if !visitor.solid.is_round() {
            shift.y = 0.0;
        }
        for &(point, separation) in &other.touches {
            if separation + opening <= visitor.margin {
                touches.push((point + shift, separation + opening));
            }
        }
    }

    /// Keeps the widest of its own touches and these, which it uses up.
    #[inline]
    fn keep_widest(&mut self, touches: &mut Gathered, visitor: &Visitor<'_>) {
        self.touches.iter().for_each(|&touch| touches.push(touch));
        self.touches.clear();
        self.touches.extend(widest(touches, self.normal, visitor.solid.half_thickness));
        self.gap = least_separation(&self.touches);
        touches.clear();
    }
}

impl Visitor<'_> {
    #[inline]
    fn same_region(&self) -> f32 {
        if self.rolling_radius() > 0.0 { SAME_ROLLING_REGION } else { SAME_REGION }
    }
}

pub(super) struct Hits(ArrayVec<Hit, MAX_HITS>);

impl Hits {
    #[inline]
    pub fn new() -> Self {
        Self(ArrayVec::new())
    }

    /// Adds the hit on a triangle, which is given as it lies at present.
    #[inline]
    pub fn add(
        &mut self,
        visitor: &Visitor<'_>,
        facet: &Facet<'_>,
        meeting: Meeting,
        touches: &Contacts,
    ) {
        if self.0.is_full() {
            self.merge(visitor, MAX_HITS / 2);
        }
        let Meeting { normal, share, holds } = meeting;
        self.0.push(Hit {
            normal,
            share,
            gap: least_separation(touches),
            touches: Contacts::new(),
            corners: facet.corners,
            material_index: facet.material_index(),
            on_face: normal.dot(facet.front).abs() >= ON_FACE,
            holds,
        });
        if let Some(hit) = self.0.last_mut() {
            touches.iter().for_each(|&touch| hit.touches.push(touch));
        }
    }

    /// Gives out the regions, in the axes of the advanced shape.
    #[inline]
    pub fn finish(&mut self, visitor: &Visitor<'_>, mut give: impl FnMut(Region)) {
        self.merge(visitor, MAX_REGIONS);
        for hit in self.0.iter().filter(|hit| hit.holds) {
            let mut manifold = Manifold::new(hit.normal, hit.gap);
            manifold.add_all(&hit.touches);
            give(Region { manifold, share: hit.share, material_index: hit.material_index });
        }
    }

    /// Leaves at most `room` hits, in order of rank.
    fn merge(&mut self, visitor: &Visitor<'_>, room: usize) {
        let hits = &mut self.0;
        for index in (0..hits.len()).rev() {
            if hits.iter().any(|hit| hit.hides(&hits[index], visitor)) {
                hits.swap_remove(index);
            }
        }

        let (mut done, mut touches) = (0, Gathered::new());
        while done < hits.len().min(room) {
            let rank = |index: usize| hits[index].rank(visitor.graze);
            let foremost = (done + 1..hits.len())
                .fold(done, |best, next| if rank(next) < rank(best) { next } else { best });
            hits.swap(done, foremost);
            gather(hits, done, done + 1, visitor.same_region(), visitor, &mut touches);
            done += 1;
        }
        for region in 0..done {
            if hits.len() > done {
                gather(hits, region, done, CROWDED_REGION, visitor, &mut touches);
            }
        }
        hits.truncate(done);
    }
}

/// Merges into the hit at `seed` those from `start` on whose normals are within `cosine` of it.
#[inline]
fn gather(
    hits: &mut ArrayVec<Hit, MAX_HITS>,
    seed: usize,
    start: usize,
    cosine: f32,
    visitor: &Visitor<'_>,
    touches: &mut Gathered,
) {
    for index in (start..hits.len()).rev() {
        let (own, other) = (&hits[seed], &hits[index]);
        if other.material_index == own.material_index && other.normal.dot(own.normal) > cosine {
            own.take_in(other, visitor, touches);
            hits.swap_remove(index);
            if touches.remaining_capacity() < 2 * hits[seed].touches.capacity() {
                hits[seed].keep_widest(touches, visitor);
            }
        }
    }
    if !touches.is_empty() || hits[seed].touches.len() > 1 {
        hits[seed].keep_widest(touches, visitor);
    }
}
