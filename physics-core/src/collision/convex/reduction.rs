//! Manifold reduction: which four of many contact points hold a shape best.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::clipping::{Contact, SAME_DEPTH};
use crate::collision::manifold::MAX_POINTS;
use crate::math;

/// Points coincide, or are collinear, to within this fraction of the half thickness.
const SAME_PLACE: f32 = 0.02;
/// What depth counts for beside width, as corners are chosen. Both sheets of a thin closed mesh give a
/// point at each corner, and the nearer must win.
const DEPTH_WEIGHT: f32 = 0.01;
/// A point is on a bump if it is this much deeper than the corners around it tell, in m.
const MIN_BUMP: f32 = 5e-5;

pub(crate) type Reduced = ArrayVec<Contact, MAX_POINTS>;

/// Keeps the deepest point and those that span the most area. Of collinear points it keeps the ends.
pub(crate) fn reduce(contacts: &[Contact], normal: Vec3, half_thickness: f32) -> Reduced {
    let mut kept = corners(contacts, normal, half_thickness);
    keep_deepest(&mut kept, contacts, half_thickness);
    kept
}

/// The same on ground that may be rough, where a face rests on bumps between its corners.
pub(crate) fn reduce_on_ground(contacts: &[Contact], normal: Vec3, half_thickness: f32) -> Reduced {
    let mut kept = corners(contacts, normal, half_thickness);
    if kept.len() > 1 && kept.len() < contacts.len() {
        let expected = interpolation(&kept, normal);
        for &bump in contacts.iter().filter(|it| it.1 < expected(it.0) - MIN_BUMP) {
            keep_bump(&mut kept, bump, SAME_PLACE * half_thickness);
        }
    }
    keep_deepest(&mut kept, contacts, half_thickness);
    kept
}

/// The ends of the longest line between the `contacts`, and then the farthest on each side of that. There
/// is just the deepest if they all coincide.
#[inline]
fn corners(contacts: &[Contact], normal: Vec3, half_thickness: f32) -> Reduced {
    if contacts.len() <= 1 {
        return contacts.iter().copied().collect();
    }
    let (same_place, mut kept) = (SAME_PLACE * half_thickness, Reduced::new());
    // A slight tilt breaks ties in depth: it picks an outer corner, and the same one each step.
    let tilt = math::perpendicular(normal) * 1e-3;
    let start = best(contacts, |contact| contact.0.dot(tilt) - contact.1);
    let farthest_from = |from: Vec3| {
        best(contacts, |it| it.0.distance_squared(from) - DEPTH_WEIGHT * half_thickness * it.1)
    };
    let one = farthest_from(start.0);
    let other = farthest_from(one.0);
    let squared = one.0.distance_squared(other.0);
    if squared <= same_place * same_place {
        kept.push(best(contacts, |contact| -contact.1));
        return kept;
    }
    kept.push(other);
    kept.push(one);
    if contacts.len() > 2 {
        let across = normal.cross(other.0 - one.0) / squared.sqrt();
        for side in [across, -across] {
            let width = |contact: &Contact| (contact.0 - one.0).dot(side);
            let corner = best(contacts, |contact| width(contact) - DEPTH_WEIGHT * contact.1);
            if width(&corner) > same_place {
                kept.push(corner);
            }
        }
    }
    kept
}

/// The separation that two or more [`corners`] give a point between them, if the ground is flat under
/// each of the triangles that they span.
#[inline]
fn interpolation(corners: &[Contact], normal: Vec3) -> impl Fn(Vec3) -> f32 + use<> {
    let ((origin, level), base) = (corners[1], corners[0].0 - corners[1].0);
    let rise = base * ((corners[0].1 - level) / base.length_squared());
    let across = normal.cross(base).normalize_or_zero();
    // A side with no corner has only rounding for a width.
    let mut slopes = [-1.0; 2];
    for &(corner, separation) in &corners[2..] {
        let width = (corner - origin).dot(across);
        slopes[usize::from(width < 0.0)] =
            (separation - level - (corner - origin).dot(rise)) / width.abs();
    }
    move |point| {
        let width = (point - origin).dot(across);
        level + (point - origin).dot(rise) + width.abs() * slopes[usize::from(width < 0.0)]
    }
}

/// Gives a `bump` the place of the point that is farthest from touching. If all touch, it can take only that
/// of the nearest, so that they stay spread.
fn keep_bump(kept: &mut Reduced, bump: Contact, same_place: f32) {
    let nearest = position_of_best(kept, |it| -it.0.distance_squared(bump.0));
    let is_apart = kept[nearest].0.distance(bump.0) > same_place;
    if is_apart && kept.try_push(bump).is_ok() {
        return;
    }
    let highest = position_of_best(kept, |it| it.1);
    let place = if is_apart && kept[highest].1 > 0.0 { highest } else { nearest };
    if kept[place].1 > bump.1 {
        kept[place] = bump;
    }
}

/// Adds the deepest of the `contacts` if it is missing, in the place of the nearest if need be.
#[inline]
fn keep_deepest(kept: &mut Reduced, contacts: &[Contact], half_thickness: f32) {
    if kept.len() == contacts.len() {
        return;
    }
    let deepest = best(contacts, |contact| -contact.1);
    if kept.iter().all(|contact| contact.1 > deepest.1 + SAME_DEPTH * half_thickness) {
        let nearest = best(kept, |contact| -contact.0.distance(deepest.0));
        if kept.is_full() || nearest.0.distance(deepest.0) <= SAME_PLACE * half_thickness {
            kept.retain(|contact| *contact != nearest);
        }
        // Contacts that are not finite equal nothing, so `retain` may have made no room.
        kept.try_push(deepest).ok();
    }
}

/// The first of the `contacts` with the greatest `score`.
#[inline]
fn best(contacts: &[Contact], score: impl Fn(&Contact) -> f32) -> Contact {
    contacts[position_of_best(contacts, score)]
}

#[inline]
fn position_of_best(contacts: &[Contact], score: impl Fn(&Contact) -> f32) -> usize {
    let (mut at, mut most) = (0, f32::MIN);
    for (index, score) in contacts.iter().map(score).enumerate() {
        if score > most {
            (at, most) = (index, score);
        }
    }
    at
}
