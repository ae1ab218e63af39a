//! The triangles near a convex shape, kept from step to step with how far away each was.

use arrayvec::ArrayVec;
use glam::{Vec3, Vec4};

use crate::{Aabb, Pose, Shape, Surface, Triangle};

/// On a finer mesh than this allows, the triangles are looked up each time.
const CAPACITY: usize = 30;
/// The box reaches ahead by this many steps of the shape's motion...
const STEPS_AHEAD: f32 = 8.0;
/// ...but by no more than this share of the shape's own box, and all round by this share.
const ROOM: [f32; 2] = [0.5, 0.08];
/// How many looks pass before triangles that were too many are counted again.
const CROWDED_LOOKS: u8 = 30;

/// What a convex shape knows of one mesh or heightfield. It holds for just those two shapes.
#[derive(Clone, Debug, Default)]
pub struct Vicinity {
    /// Of the convex shape at the last look. This and the box are in the surface's axes.
    pose: Pose,
    /// Every triangle that reaches into it is listed.
    bounds: Option<Aabb>,
    /// How far the shape's surface can advance for each radian that it turns.
    swing: f32,
    crowded_for: u8,
    /// Each with a distance that it is no nearer than.
    triangles: ArrayVec<(u32, f32), CAPACITY>,
}

impl Vicinity {
    /// Brings it up to date for the `shape` at `pose`, which needs the triangles in `bounds` and
    /// moves along `path`. Returns nothing if they are too many.
    #[inline]
    pub(super) fn follow(
        &mut self,
        surface: Surface<'_>,
        shape: &Shape,
        pose: &Pose,
        bounds: &Aabb,
        path: Vec3,
    ) -> Option<&mut Self> {
        let last = std::mem::replace(&mut self.pose, *pose);
        if self.bounds.is_some_and(|known| known.contains(bounds)) {
            // No point of a unit ball moves farther than twice the distance between quaternions.
            let [one, other] = [last, *pose].map(|pose| Vec4::from(pose.rotation));
            let squared = |apart: Vec4| apart.truncate().length_squared() + apart.w * apart.w;
            let turn = 2.0 * squared(one - other).min(squared(one + other)).sqrt();
            let moved = last.position.distance(pose.position) + turn * self.swing;
            self.triangles.iter_mut().for_each(|(_, distance)| *distance -= moved);
        } else if self.crowded_for > 0 {
            self.crowded_for -= 1;
        } else {
            self.swing = shape.geometry().swing_about(Vec3::ZERO);
            self.gather(surface, bounds, path);
        }
        self.bounds.is_some().then_some(self)
    }

    #[inline(never)]
    fn gather(&mut self, surface: Surface<'_>, bounds: &Aabb, path: Vec3) {
        let size = (bounds.max - bounds.min).max_element();
        let ahead = (path * STEPS_AHEAD).clamp_length_max(ROOM[0] * size);
        let roomy = bounds.swept(ahead).grown(ROOM[1] * size);
        let mut fits = true;
        self.triangles.clear();
        surface.in_box(&roomy, |triangle| {
            fits &= self.triangles.try_push((triangle.index, f32::MIN)).is_ok();
        });
        (self.bounds, self.crowded_for) =
            if fits { (Some(roomy), 0) } else { (None, CROWDED_LOOKS) };
    }

    /// Visits the triangles that may be within `range`, and are in `bounds`, which clear the shape
    /// by `clearance`. `visit` returns a distance that the triangle is no nearer than.
    #[inline]
    pub(super) fn visit(
        &mut self,
        surface: Surface<'_>,
        bounds: &Aabb,
        [clearance, range]: [f32; 2],
        mut visit: impl FnMut(&Triangle) -> f32,
    ) {
        for (index, distance) in self.triangles.iter_mut().filter(|entry| entry.1 <= range) {
            let triangle = surface.triangle(*index);
            let own = triangle.bounds();
            let apart = (own.min - bounds.max).max(bounds.min - own.max).max_element();
            *distance = if apart > 0.0 { apart + clearance } else { visit(&triangle) };
        }
    }
}
