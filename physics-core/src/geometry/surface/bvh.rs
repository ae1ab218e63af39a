//! A static bounding-volume hierarchy (BVH) of a mesh's triangles, four children wide for SIMD.

use arrayvec::ArrayVec;
use glam::{Vec3, Vec3A, Vec4};

use super::inverse;
use crate::math::lanes::{Vec3x4, set_lanes};
use crate::prefetch::prefetch_place;
use crate::{Aabb, Ray};

/// The most triangles in a leaf.
const LEAF_SIZE: usize = 4;
/// Below this depth, nodes are split at the median. So no tree is deeper than twice this.
const MEDIAN_DEPTH: usize = 16;
/// A traversal stacks at most three children at each level.
const STACK: usize = 3 * 2 * MEDIAN_DEPTH + 1;

/// A triangle's index, and a copy of its vertex indices. The copy saves a traversal one cache miss.
pub(super) type LeafTriangle = (u32, [u32; 3]);

#[derive(Clone, Default)]
pub(super) struct Bvh {
    nodes: Vec<Node>,
    /// The triangles, leaf after leaf.
    order: Vec<LeafTriangle>,
}

#[derive(Clone, Default)]
struct Node {
    min: Vec3x4,
    max: Vec3x4,
    children: [Child; 4],
    /// A bit for each child that exists.
    present: u32,
}

/// `8 · start + count` for a leaf's part of `order`, and `8 · index` for a node.
type Child = u32;

struct Item {
    min: Vec3,
    max: Vec3,
    triangle: u32,
}

impl Bvh {
    /// The tree over triangles with these boxes, and the box around all of them.
    pub fn new(boxes: impl Iterator<Item = (u32, Aabb)>, triangles: &[[u32; 3]]) -> (Self, Aabb) {
        let mut items =
            Vec::from_iter(boxes.map(|(triangle, Aabb { min, max })| Item { min, max, triangle }));
        let mut bvh = Self { nodes: Vec::new(), order: Vec::with_capacity(items.len()) };
        let (_, bounds) = bvh.add_node(&mut items, 0);
        bvh.order.iter_mut().for_each(|(index, corners)| *corners = triangles[*index as usize]);
        bvh.nodes.shrink_to_fit();
        (bvh, bounds)
    }

    fn add_node(&mut self, items: &mut [Item], depth: usize) -> (Child, Aabb) {
        let index = self.nodes.len();
        self.nodes.push(Node::default());
        let parts = split(items, depth).map(|half| split(half, depth));
        let (mut boxes, mut children, mut present) = ([Aabb::of([]); 4], [0; 4], 0);
        for (lane, part) in parts.into_iter().flatten().filter(|part| !part.is_empty()).enumerate()
        {
            present |= 1 << lane;
            (children[lane], boxes[lane]) = if part.len() <= LEAF_SIZE {
                self.add_leaf(part)
            } else {
                self.add_node(part, depth + 1)
            };
        }
        let (min, max) = (boxes.map(|child| child.min), boxes.map(|child| child.max));
        self.nodes[index] =
            Node { min: Vec3x4::new(min), max: Vec3x4::new(max), children, present };
        let bounds = Aabb::new(
            min.into_iter().fold(Vec3::MAX, Vec3::min),
            max.into_iter().fold(Vec3::MIN, Vec3::max),
        );
        (8 * index as Child, bounds)
    }

    fn add_leaf(&mut self, items: &[Item]) -> (Child, Aabb) {
        let child = (8 * self.order.len() + items.len()) as Child;
        self.order.extend(items.iter().map(|item| (item.triangle, [0; 3])));
        (child, Aabb::of(items.iter().flat_map(|item| [item.min, item.max])))
    }

    /// The triangles of `child`. A node has none of its own.
    #[inline]
    fn leaf(&self, child: Child) -> Option<&[LeafTriangle]> {
        let (start, count) = (child as usize / 8, child as usize % 8);
        (count > 0).then(|| &self.order[start..start + count])
    }

    #[inline]
    fn prefetch(&self, child: Child) {
        let (node, leaf) = (
            self.nodes.as_ptr().wrapping_add(child as usize / 8),
            self.order.as_ptr().wrapping_add(child as usize / 8),
        );
        prefetch_place(if child.is_multiple_of(8) { node } else { leaf.cast() });
    }

    #[inline]
    pub fn in_box(&self, bounds: &Aabb, mut visit: impl FnMut(LeafTriangle)) {
        let (min, max) = (Vec3x4::splat(bounds.min), Vec3x4::splat(bounds.max));
        let mut stack = ArrayVec::<Child, STACK>::new();
        stack.push(0);
        while let Some(child) = stack.pop() {
            if let Some(leaf) = self.leaf(child) {
                leaf.iter().copied().for_each(&mut visit);
                continue;
            }
            let node = &self.nodes[child as usize / 8];
            let ordered = |low: Vec3x4, high: Vec3x4| {
                low.x.cmple(high.x) & low.y.cmple(high.y) & low.z.cmple(high.z)
            };
            let overlapping = (ordered(node.min, max) & ordered(min, node.max)).bitmask();
            set_lanes(overlapping & node.present).for_each(|lane| stack.push(node.children[lane]));
        }
    }

    #[inline]
    pub fn along(&self, ray: &Ray, half_size: Vec3, mut visit: impl FnMut(LeafTriangle) -> f32) {
        let (front, back) =
            (Vec3x4::splat(ray.origin + half_size), Vec3x4::splat(ray.origin - half_size));
        let (inverse, mut range) = (Vec3x4::splat(inverse(ray.direction)), ray.max_distance);
        let mut stack = ArrayVec::<(Child, f32), STACK>::new();
        stack.push((0, 0.0));
        while let Some((child, distance)) = stack.pop() {
            if distance > range {
                continue;
            }
            if let Some(leaf) = self.leaf(child) {
                for &triangle in leaf {
                    range = range.min(visit(triangle));
                    if range < 0.0 {
                        return;
                    }
                }
                continue;
            }
            let node = &self.nodes[child as usize / 8];
            let (low, high) = (node.min - front, node.max - back);
            let (mut entry, mut exit) = (Vec4::ZERO, Vec4::splat(range));
            for (low, high, inverse) in
                [(low.x, high.x, inverse.x), (low.y, high.y, inverse.y), (low.z, high.z, inverse.z)]
            {
                let (one, other) = (low * inverse, high * inverse);
                (entry, exit) = (entry.max(one.min(other)), exit.min(one.max(other)));
            }
            let first = stack.len();
            for lane in set_lanes(entry.cmple(exit).bitmask() & node.present) {
                self.prefetch(node.children[lane]);
                // The nearest ends on top.
                let mut at = stack.len();
                stack.push((node.children[lane], entry[lane]));
                while at > first && stack[at - 1].1 < stack[at].1 {
                    stack.swap(at - 1, at);
                    at -= 1;
                }
            }
        }
    }
}

/// Partitions `items` at the middle of the axis along which their centres spread most. What fits a
/// leaf stays whole.
fn split(items: &mut [Item], depth: usize) -> [&mut [Item]; 2] {
    if items.len() <= LEAF_SIZE {
        return [items, &mut []];
    }
    let centers = items.iter().map(|item| Vec3A::from(item.min) + Vec3A::from(item.max));
    let (min, max) = centers
        .fold((Vec3A::MAX, Vec3A::MIN), |(min, max), center| (min.min(center), max.max(center)));
    let axis = Vec3::from(max - min).max_position();
    let (middle, key) =
        (0.5 * (min[axis] + max[axis]), |item: &Item| item.min[axis] + item.max[axis]);
    let (mut count, mut end) = (0, items.len());
    while count < end {
        if key(&items[count]) < middle {
            count += 1;
        } else {
            end -= 1;
            if key(&items[end]) < middle {
                items.swap(count, end);
            }
        }
    }
    if count == 0 || count == items.len() || depth >= MEDIAN_DEPTH {
        items.sort_by(|one, other| key(one).total_cmp(&key(other)));
        count = items.len() / 2;
    }
    items.split_at_mut(count).into()
}
