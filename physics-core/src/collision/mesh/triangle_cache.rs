//! The triangles near a convex shape, cached between steps with a bound on each one's distance.

use glam::{Vec3, Vec4};
use smallvec::SmallVec;

use crate::{Aabb, Pose, Shape, Surface, Triangle};

/// On a finer mesh than this allows, the triangles are looked up each time.
const CAPACITY: usize = 512;
/// So many need no allocation.
const INLINE: usize = 30;
/// The cached AABB extends ahead by this many steps of the shape's motion...
const STEPS_AHEAD: f32 = 8.0;
/// ...but by at most this fraction of the shape's size, and all round by this fraction.
const ROOM: [f32; 2] = [0.5, 0.08];
/// After an overflow, this many queries bypass the cache before it is filled again.
const OVERFLOW_QUERIES: u8 = 30;

/// The triangles of one mesh or heightfield near one convex shape. It is valid for that pair alone.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TriangleCache {
    /// The pose of the convex shape's middle at the last query. This and `bounds` are in the surface's space.
    pose: Pose,
    /// Every triangle that overlaps this AABB is listed.
    bounds: Option<Aabb>,
    /// How far the shape's surface can advance for each radian of rotation about its middle.
    turn_radius: f32,
    bypass_for: u8,
    /// Each triangle's index, and a lower bound on its distance.
    triangles: SmallVec<[(u32, f32); INLINE]>,
}

impl TriangleCache {
    /// Updates the cache for the `shape` at `pose`, which needs the triangles in `bounds` and moves
    /// along `path`. Returns `None` if they do not fit.
    #[inline]
    pub(super) fn update(
        &mut self,
        surface: Surface<'_>,
        shape: &Shape,
        pose: &Pose,
        bounds: &Aabb,
        path: Vec3,
    ) -> Option<&mut Self> {
        let middle = shape.geometry().middle();
        let pose = &Pose::new(pose.transform_point(middle), pose.rotation);
        let last = std::mem::replace(&mut self.pose, *pose);
        if self.bounds.is_some_and(|known| known.contains(bounds)) {
            // No point of a unit ball moves farther than twice the distance between quaternions.
            let [one, other] = [last, *pose].map(|pose| Vec4::from(pose.rotation));
            let squared = |apart: Vec4| apart.truncate().length_squared() + apart.w * apart.w;
            let turn = 2.0 * squared(one - other).min(squared(one + other)).sqrt();
            let moved = last.position.distance(pose.position) + turn * self.turn_radius;
            self.triangles.iter_mut().for_each(|(_, distance)| *distance -= moved);
        } else if self.bypass_for > 0 {
            self.bypass_for -= 1;
        } else {
            self.turn_radius = shape.geometry().swing_about(middle);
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
            fits &= self.triangles.len() < CAPACITY;
            self.triangles.extend(fits.then_some((triangle.index, f32::MIN)));
        });
        (self.bounds, self.bypass_for) =
            if fits { (Some(roomy), 0) } else { (None, OVERFLOW_QUERIES) };
    }

    /// Visits the triangles that may be within `range` and overlap `bounds`, which is the shape's
    /// AABB grown by `clearance`. `visit` returns a lower bound on the triangle's distance.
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
