//! Finding leaves.

use std::hint::select_unpredictable;

use glam::Vec3A;
use smallvec::SmallVec;

use super::{Tree, Volume};
use crate::{Aabb, ColliderIndex, Sweep};

/// Deep enough that searching an ordinary tree allocates nothing.
type Stack<T> = SmallVec<[T; 64]>;

/// How many nodes may wait to be searched. A power of two.
const QUEUE: usize = 64;

impl Tree {
    /// Visits the leaves that overlap `bounds`.
    #[inline]
    pub fn overlapping(&self, bounds: &Aabb, mut visit: impl FnMut(ColliderIndex)) {
        let volume = Volume::of(bounds);
        if let Some(root) = self.root.filter(|&root| self.node(root).volume.overlaps(volume)) {
            self.overlapping_under(root, volume, &mut visit);
        }
    }

    /// Level by level and without branches, so that the processor works on many nodes at once.
    fn overlapping_under(&self, top: u32, volume: Volume, visit: &mut impl FnMut(ColliderIndex)) {
        let (mut queue, mut next, mut end) = ([top; QUEUE], 0, 1);
        while next < end {
            let node = self.node(queue[next % QUEUE]);
            next += 1;
            if node.height == 0 {
                visit(ColliderIndex(node.children[0]));
            } else if end - next > QUEUE - 2 {
                self.overlapping_under(queue[(next - 1) % QUEUE], volume, visit);
            } else {
                for child in node.children {
                    queue[end % QUEUE] = child;
                    end += usize::from(self.node(child).volume.overlaps(volume));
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
        while let Some((mut distance, mut index)) = stack.pop() {
            while distance <= reach {
                let node = self.node(index);
                if node.height == 0 {
                    reach = reach.min(visit(ColliderIndex(node.children[0])));
                    break;
                }
                let (left, right) = (entry(node.children[0]), entry(node.children[1]));
                let is_left_nearer = left.0 < right.0;
                let far = select_unpredictable(is_left_nearer, right, left);
                (distance, index) = select_unpredictable(is_left_nearer, left, right);
                if far.0 <= reach {
                    stack.push(far);
                }
            }
        }
    }
}
