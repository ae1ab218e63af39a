//! Manifold reduction on meshes: drops the hits that others occlude, and merges the rest by normal.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::impact::Impact;
use super::triangle::LocalTriangle;
use super::{CONVERGED, MAX_REGIONS, MAX_SINK, Query, Region};
use crate::collision::convex::clipping::{Contact, ON_FACE, least_separation};
use crate::collision::convex::reduction::reduce_on_ground;
use crate::collision::convex::shape::Axis;
use crate::collision::manifold::Manifold;
use crate::math::lanes::Vec3x4;

/// Hits make one region if the cosine between their normals is above this: 2.5°.
const SAME_REGION: f32 = 0.999;
/// The same for a shape that rolls, and so responds to a smaller slope: 1°.
const SAME_ROLLING_REGION: f32 = 0.9998;
/// The same once there is no room for more regions.
const CROWDED_REGION: f32 = 0.95;
/// Faces make one smooth surface if their normals differ by less than this, in radians.
const SMOOTH_TURN: f32 = 0.08;
/// When there are this many hits, they are merged to make room.
const MAX_HITS: usize = 32;

/// One triangle's contacts: at most the corners of a box's face, and two points on each edge.
pub(super) type HitContacts = ArrayVec<Contact, 10>;
type Gathered = ArrayVec<Contact, 48>;

/// The contacts with one triangle, in the convex shape's local space.
#[derive(Clone)]
pub(super) struct Hit {
    pub normal: Vec3,
    pub fraction: f32,
    /// The least separation of the contacts.
    pub separation: f32,
    /// On the convex shape, with their separations at `fraction`.
    pub contacts: HitContacts,
    /// The triangle's corners at the present pose.
    pub corners: Vec3x4,
    pub material_index: u8,
    /// Whether the normal is the triangle's own.
    pub on_face: bool,
    pub blocks: bool,
}

impl Hit {
    /// Whether the shape cannot reach `other` while this contact holds: all of that triangle is
    /// behind this contact's plane. Examples are the wall below the edge of a table, the far side
    /// of an unwelded seam, and anything behind a wall.
    fn occludes(&self, other: &Self, query: &Query<'_>) -> bool {
        let closing = -query.travel.dot(self.normal) * self.fraction;
        // The other points may lie beside an edge, where their separations are not along the normal.
        let deepest = self.contacts.iter().find(|contact| contact.1 == self.separation);
        let (point, separation) = *deepest.unwrap_or(&self.contacts[0]);
        let level = point.dot(self.normal) - separation - closing;
        let lowest = || query.shape.support(-self.normal).dot(self.normal) - level;
        // A later contact holds earlier too only if the shape slides along its plane until then.
        self.blocks
            && (self.fraction <= other.fraction || closing.abs() <= query.graze)
            && other.corners.dot(Vec3x4::splat(self.normal)).max_element() <= level + query.graze
            && lowest() >= self.separation + closing - query.graze
    }

    /// Whether `other` is dropped in favour of this hit. Of two that occlude each other, the one
    /// with less penetration stays.
    #[inline]
    fn hides(&self, other: &Self, query: &Query<'_>) -> bool {
        let cosine = self.normal.dot(other.normal);
        // On ground that falls away gently, keep the faces under the shape: it will soon need them.
        let is_ground = other.on_face && other.fraction == 0.0 && cosine > 0.9;
        if cosine > same_region(query) || is_ground || !self.occludes(other, query) {
            return false;
        }
        let is_first = self.fraction < other.fraction || self.separation >= other.separation;
        is_first
            || self.separation >= other.separation.min(0.0) - MAX_SINK
                && !other.occludes(self, query)
    }

    /// The sort key: earliest first, and then deepest. A face wins a near tie with an edge.
    #[inline]
    fn rank(&self, graze: f32) -> (bool, f32, f32) {
        (
            !self.blocks,
            self.fraction,
            if self.on_face { self.separation } else { self.separation + 0.1 * graze },
        )
    }

    /// Adds the contacts of `other`, converted to this hit's normal and time of impact.
    #[inline]
    fn convert_contacts(&self, other: &Self, query: &Query<'_>, contacts: &mut Gathered) {
        // Take the lesser of the two closing distances: neither plane may extend over the other.
        let between = query.travel * (self.fraction - other.fraction);
        let opening = between.dot(self.normal).max(between.dot(other.normal));
        // On a rolling shape, points that are out of line would act as a flat spot.
        let mut turn = other.normal - self.normal;
        if !query.shape.is_round() {
            turn.y = 0.0;
        }
        for &(point, separation) in &other.contacts {
            if separation + opening <= query.margin {
                let shift = turn * query.shape.convex.rolling_radius_at(point);
                contacts.push((point + shift, separation + opening));
            }
        }
    }

    /// In a smooth hollow, each face rises too little from the last to be hit. A rolling shape would sink
    /// into it, and gain energy as it is lifted out. So the normal is tilted towards that of the face `ahead`,
    /// until the shape's travel ends on that face.
    #[inline]
    fn follow_hollow(&mut self, query: &Query<'_>, ahead: &Axis) {
        let (mut turn, is_ball) = (self.normal - ahead.normal, query.shape.is_ball());
        if !is_ball {
            turn.y = 0.0;
        }
        let rise = turn.dot(query.travel);
        let depth = rise - (ahead.separation - self.separation).max(0.0);
        if depth > 0.0
            && depth < 2.0 * query.graze
            && turn.length() < SMOOTH_TURN
            && (is_ball || self.normal.y.abs() < SMOOTH_TURN)
            && self.on_face
            && self.fraction == 0.0
        {
            turn *= depth / rise;
            self.normal = (self.normal - turn).normalize();
            for (point, _) in &mut self.contacts {
                *point += turn * query.shape.convex.rolling_radius_at(*point);
            }
        }
    }

    /// Reduces this hit's own contacts together with these, which it drains.
    #[inline]
    fn reduce_with(&mut self, contacts: &mut Gathered, query: &Query<'_>) {
        self.contacts.iter().for_each(|&contact| contacts.push(contact));
        self.contacts.clear();
        self.contacts.extend(reduce_on_ground(contacts, self.normal, query.shape.half_thickness));
        self.separation = least_separation(&self.contacts);
        contacts.clear();
    }
}

#[inline]
fn same_region(query: &Query<'_>) -> f32 {
    if query.shape.convex.rolling_radius() > 0.0 { SAME_ROLLING_REGION } else { SAME_REGION }
}

pub(super) struct Hits {
    all: ArrayVec<Hit, MAX_HITS>,
    /// The nearest face that a rolling shape will be over at the end of its travel.
    ahead: Option<Axis>,
}

impl Hits {
    #[inline]
    pub fn new() -> Self {
        Self { all: ArrayVec::new(), ahead: None }
    }

    /// Adds the hit on a triangle, which is given as it lies at present.
    #[inline]
    pub fn add(
        &mut self,
        query: &Query<'_>,
        triangle: &LocalTriangle<'_>,
        impact: Impact,
        contacts: &HitContacts,
    ) {
        if self.all.is_full() {
            self.merge(query, MAX_HITS / 2);
        }
        let Impact { normal, fraction, blocks } = impact;
        self.all.push(Hit {
            normal,
            fraction,
            separation: least_separation(contacts),
            contacts: HitContacts::new(),
            corners: triangle.corners,
            material_index: triangle.material_index(),
            on_face: normal.dot(triangle.front).abs() >= ON_FACE,
            blocks,
        });
        if let Some(hit) = self.all.last_mut() {
            contacts.iter().for_each(|&contact| hit.contacts.push(contact));
        }
    }

    /// Notes a triangle with this `face` axis, if a rolling shape is about to be on it.
    #[inline]
    pub fn look_ahead(&mut self, query: &Query<'_>, triangle: &LocalTriangle<'_>, face: &Axis) {
        let at_end = |axis: &Axis| axis.separation + axis.normal.dot(query.travel);
        if query.shape.convex.rolling_radius() > 0.0
            && at_end(face) < self.ahead.as_ref().map_or(query.margin, at_end)
            && face.witness.is_some_and(|lowest| triangle.covers(lowest + query.travel))
        {
            self.ahead = Some(*face);
        }
    }

    /// Whether any is a contact that has closed already, and accounts for an overlap of this `separation`.
    #[inline]
    pub fn has_overlap(&self, query: &Query<'_>, separation: f32) -> bool {
        // One that is deep is enough, since a deeper overlap may lead out through the ground.
        let deep = (0.5 * separation).max(-1.25 * query.graze);
        let most = if separation < -query.graze { deep } else { CONVERGED * query.graze };
        self.all.iter().any(|hit| hit.fraction == 0.0 && hit.separation < most)
    }

    /// Yields the regions, in the local space of the shape at its time of impact.
    #[inline]
    pub fn finish(&mut self, query: &Query<'_>, mut give: impl FnMut(Region)) {
        self.merge(query, MAX_REGIONS);
        if let Some((first, ahead)) = self.all.first_mut().zip(self.ahead) {
            first.follow_hollow(query, &ahead);
        }
        for hit in self.all.iter().filter(|hit| hit.blocks) {
            let manifold = Manifold::new(hit.normal, hit.separation).with(&hit.contacts);
            give(Region { manifold, fraction: hit.fraction, material_index: hit.material_index });
        }
    }

    /// Leaves at most `room` hits, in order of rank.
    fn merge(&mut self, query: &Query<'_>, room: usize) {
        let hits = &mut self.all;
        for index in (0..hits.len()).rev() {
            if hits.iter().any(|hit| hit.hides(&hits[index], query)) {
                hits.swap_remove(index);
            }
        }

        let (mut done, mut contacts) = (0, Gathered::new());
        while done < hits.len().min(room) {
            let rank = |index: usize| hits[index].rank(query.graze);
            let first = (done + 1..hits.len())
                .fold(done, |best, next| if rank(next) < rank(best) { next } else { best });
            hits.swap(done, first);
            gather(hits, done, done + 1, same_region(query), query, &mut contacts);
            done += 1;
        }
        for region in 0..done {
            if hits.len() > done {
                gather(hits, region, done, CROWDED_REGION, query, &mut contacts);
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
    query: &Query<'_>,
    contacts: &mut Gathered,
) {
    for index in (start..hits.len()).rev() {
        let (own, other) = (&hits[seed], &hits[index]);
        if other.material_index == own.material_index && other.normal.dot(own.normal) > cosine {
            own.convert_contacts(other, query, contacts);
            hits.swap_remove(index);
            if contacts.remaining_capacity() < 2 * hits[seed].contacts.capacity() {
                hits[seed].reduce_with(contacts, query);
            }
        }
    }
    if !contacts.is_empty() || hits[seed].contacts.len() > 1 {
        hits[seed].reduce_with(contacts, query);
    }
}
