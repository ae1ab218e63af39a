//! What single triangles give, and how that becomes a few regions.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::facet::Facet;
use super::{MAX_REGIONS, Region, SUNK, Visitor};
use crate::collide::Manifold;
use crate::collide::patch::{ON_FACE, Touch, Touches, widest};

/// Hits make one region if the cosine between their normals is above this: about a degree.
const SAME_REGION: f32 = 0.9998;
/// Likewise once there is no room for more regions.
const CROWDED_REGION: f32 = 0.95;
/// When there are this many hits, they are merged to make room.
const MAX_HITS: usize = 32;

/// Where the convex shape meets a triangle, in the shape's own axes.
#[derive(Clone)]
pub(super) struct Hit {
    pub normal: Vec3,
    pub share: f32,
    /// The least separation of its touches.
    pub gap: f32,
    /// On the convex shape, with their separations at `share`.
    pub touches: ArrayVec<Touch, { Hit::MAX_TOUCHES }>,
    /// Of the triangle at present.
    pub corners: [Vec3; 3],
    pub material_index: u8,
    /// Whether the normal is the triangle's own.
    pub on_face: bool,
    /// Whether it makes a region by itself. A triangle that the shape is about to pass must not
    /// stand in its way, but knows of corners that will come down on the next one.
    pub holds: bool,
}

impl Hit {
    /// A box's face, cut by the three sides of a triangle.
    pub const MAX_TOUCHES: usize = 7;

    #[inline]
    pub fn new(facet: &Facet<'_>, normal: Vec3, touches: &[Touch]) -> Option<Self> {
        Some(Self {
            normal,
            share: 0.0,
            gap: touches.iter().map(|touch| touch.1).reduce(f32::min)?,
            touches: ArrayVec::try_from(touches).ok()?,
            corners: facet.corners,
            material_index: facet.material_index(),
            on_face: normal.dot(facet.front).abs() >= ON_FACE,
            holds: true,
        })
    }

    /// Whether the shape cannot get at `other` while this one holds it: all of that triangle is
    /// behind a plane that the shape stays before. So it is with the wall below the edge of a table,
    /// the far side of a seam that is not welded, and all that is behind a wall.
    fn shields(&self, other: &Self, visitor: &Visitor<'_>) -> bool {
        let cosine = self.normal.dot(other.normal);
        // Of ground that falls away gently, the faces under the shape are worth having early.
        let is_ground = other.on_face && other.share == 0.0 && cosine > 0.9;
        if !self.holds || cosine > SAME_REGION || is_ground {
            return false;
        }
        let closing = -visitor.travel.dot(self.normal) * self.share;
        let (point, separation) = self.touches[0];
        let level = point.dot(self.normal) - separation - closing;
        let is_behind = |corner: &Vec3| corner.dot(self.normal) <= level + visitor.graze;
        let lowest = || visitor.solid.support(-self.normal).dot(self.normal) - level;
        (self.share <= other.share || closing <= visitor.graze)
            && other.corners.iter().all(is_behind)
            && lowest() >= self.gap + closing - visitor.graze
    }

    /// Whether `other` is to be dropped for this one. Of two ways out of an overlap, the shorter
    /// is the true one.
    #[inline]
    fn hides(&self, other: &Self, visitor: &Visitor<'_>) -> bool {
        self.shields(other, visitor)
            && (self.share < other.share
                || self.gap >= other.gap
                || self.gap >= other.gap - SUNK && !other.shields(self, visitor)
                || other.gap > 0.0 && !other.shields(self, visitor))
    }

    /// Sorts the earliest first, and of those the deepest. A face wins a near tie with an edge.
    #[inline]
    fn rank(&self, graze: f32) -> (bool, f32, f32) {
        (!self.holds, self.share, if self.on_face { self.gap } else { self.gap + 0.1 * graze })
    }

    /// Adds the touches of `other` as they would be with this one's normal and share.
    #[inline]
    fn take_in(&self, other: &Self, visitor: &Visitor<'_>, touches: &mut Touches) {
        // The lesser of the two closings: neither plane may reach back over the other.
        let between = visitor.travel * (self.share - other.share);
        let opening = between.dot(self.normal).max(between.dot(other.normal));
        // On something that rolls, points that are out of line would be a flat spot.
        let mut shift = (other.normal - self.normal) * visitor.rolling_radius();
        if !visitor.solid.is_round() {
            shift.y = 0.0;
        }
        let margin = visitor.margin.max(0.1 * visitor.graze);
        for &(point, separation) in &other.touches {
            if separation + opening <= margin {
                touches.push((point + shift, separation + opening));
            }
        }
    }

    #[inline]
    fn keep_widest(&mut self, touches: &[Touch], visitor: &Visitor<'_>) {
        self.touches.clear();
        self.touches.extend(widest(touches, self.normal, visitor.solid.half_thickness));
        self.gap = self.touches.iter().fold(f32::MAX, |least, touch| least.min(touch.1));
    }
}

pub(super) struct Hits(ArrayVec<Hit, MAX_HITS>);

impl Hits {
    #[inline]
    pub fn new() -> Self {
        Self(ArrayVec::new())
    }

    #[inline]
    pub fn add(&mut self, visitor: &Visitor<'_>, hit: Option<Hit>) {
        let Some(hit) = hit else { return };
        if self.0.is_full() {
            self.merge(visitor, MAX_HITS / 2);
        }
        self.0.push(hit);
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

        let (mut done, mut touches) = (0, Touches::new());
        while done < hits.len().min(room) {
            let rank = |index: usize| hits[index].rank(visitor.graze);
            let foremost = (done + 1..hits.len())
                .fold(done, |best, next| if rank(next) < rank(best) { next } else { best });
            hits.swap(done, foremost);
            gather(hits, done, done + 1, SAME_REGION, visitor, &mut touches);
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
    touches: &mut Touches,
) {
    touches.clear();
    touches.extend_from_slice(&hits[seed].touches);
    for index in (start..hits.len()).rev() {
        let (own, other) = (&hits[seed], &hits[index]);
        if other.material_index == own.material_index && other.normal.dot(own.normal) > cosine {
            own.take_in(other, visitor, touches);
            hits.swap_remove(index);
            if touches.len() + Hit::MAX_TOUCHES > touches.inline_size() {
                hits[seed].keep_widest(touches, visitor);
                touches.clear();
                touches.extend_from_slice(&hits[seed].touches);
            }
        }
    }
    hits[seed].keep_widest(touches, visitor);
}
