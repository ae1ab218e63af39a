//! Finding leaves.

use glam::Vec3A;
use smallvec::SmallVec;

use super::{Tree, Volume};
use crate::{Aabb, ColliderIndex, Sweep};

/// Deep enough that searching an ordinary tree allocates nothing.
type Stack<T> = SmallVec<[T; 64]>;

impl Tree {
    /// Visits the leaves that overlap `bounds`.
    #[inline]
    pub fn overlapping(&self, bounds: &Aabb, mut visit: impl FnMut(ColliderIndex)) {
        let volume = Volume::of(bounds);
        let mut stack = Stack::new();
        stack.extend(self.root.filter(|&root| self.node(root).volume.overlaps(volume)));
        while let Some(index) = stack.pop() {
            let node = self.node(index);
            if node.height == 0 {
                visit(ColliderIndex(node.children[0]));
                continue;
            }
            for child in node.children {
                if self.node(child).volume.overlaps(volume) {
                    stack.push(child);
                }
            }
        }
    }

    /// Visits the leaves in the way of `sweep`, roughly from near to far. Each visit returns the
    /// distance beyond which leaves are of no more interest.
    #[inline]
    pub fn along(&self, sweep: &Sweep, mut visit: impl FnMut(ColliderIndex) -> f32) {
        let (origin, half_size) = (Vec3A::from(sweep.ray.origin), Vec3A::from(sweep.half_size));
        // Finite, so that a ray in the plane of a face gives zero and not NaN.
        let slowness = Vec3A::from(sweep.ray.direction).recip().clamp(Vec3A::MIN, Vec3A::MAX);
        let entry = |index: u32| {
            let volume = self.node(index).volume;
            let low = (volume.min - half_size - origin) * slowness;
            let high = (volume.max + half_size - origin) * slowness;
            let entry = low.min(high).max_element().max(0.0);
            (if entry <= low.max(high).min_element() { entry } else { f32::INFINITY }, index)
        };

        let mut reach = sweep.ray.max_distance.min(f32::MAX);
        let mut stack = Stack::new();
        stack.extend(self.root.map(entry));
        while let Some((distance, index)) = stack.pop() {
            if distance > reach {
                continue;
            }
            let node = self.node(index);
            if node.height == 0 {
                reach = reach.min(visit(ColliderIndex(node.children[0])));
                continue;
            }
            let [left, right] = node.children.map(entry);
            stack.extend_from_slice(&if left.0 < right.0 { [right, left] } else { [left, right] });
        }
    }
}
