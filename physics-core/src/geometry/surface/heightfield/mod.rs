//! Terrain as a grid of heights.

mod edit;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::Vec3;

pub use edit::TerrainEdit;

use super::{EdgeAngle, Triangle, inverse, padding};
use crate::geometry::check_count;
use crate::limits::{MAX_DISTANCE, MAX_ELEMENTS, MAX_SIZE, MIN_SIZE};
use crate::{Aabb, Error, ShapeId, Sweep};

/// A surface over a grid that is centred on the origin in X and Z. Like a mesh, it is solid from
/// either side and has no inside.
///
/// The cell `n = row · (columns − 1) + column` holds the triangles `2n` and `2n + 1`:
///
/// ```text
///      (row, column) ┌──────┐ → X
///                    │ 2n  ╱│
///                    │   ╱  │
///                    │ ╱2n+1│
///                Z ↓ └──────┘ (row + 1, column + 1)
/// ```
#[derive(Clone)]
pub struct Heightfield {
    pub(crate) id: ShapeId,
    pub(crate) bounds: Aabb,
    pub(crate) materials: Arc<[u8]>,
    columns: usize,
    /// An edited copy shares the rows that are the same.
    rows: Vec<Row>,
    /// All the rows in one list, if a game has asked for that.
    flat: OnceLock<Arc<[f32]>>,
    /// The sides of a cell in X and Z, in m.
    cell: Vec3,
}

#[derive(Clone, PartialEq)]
struct Row {
    heights: Arc<[f32]>,
    /// The least and the greatest of them.
    span: [f32; 2],
    /// Whether each cell between this row and the next is a hole, if any is.
    holes: Option<Arc<[bool]>>,
}

impl Row {
    fn new(heights: Arc<[f32]>, holes: Option<Arc<[bool]>>) -> Self {
        let widen = |[low, high]: [f32; 2], &height: &f32| [low.min(height), high.max(height)];
        Self { span: heights.iter().fold([f32::MAX, f32::MIN], widen), heights, holes }
    }

    #[inline]
    fn is_hole(&self, column: usize) -> bool {
        self.holes.as_ref().is_some_and(|holes| holes[column])
    }
}

/// The corners of a cell's two triangles, as steps in row and column.
const CORNERS: [[(usize, usize); 3]; 2] = [[(0, 0), (1, 0), (0, 1)], [(1, 1), (0, 1), (1, 0)]];
/// In the same form, the third corner of the triangle that is adjacent to each of their edges.
const TIPS: [[(isize, isize); 3]; 2] = [[(1, -1), (1, 1), (-1, 1)], [(0, 2), (0, 0), (2, 0)]];
/// And the cell of that triangle.
const NEIGHBOURS: [[(isize, isize); 3]; 2] = [[(0, -1), (0, 0), (-1, 0)], [(0, 1), (0, 0), (1, 0)]];

impl Heightfield {
    pub(crate) fn new(
        rows: usize,
        columns: usize,
        heights: Vec<f32>,
        size: Vec3,
    ) -> Result<Self, Error> {
        for (field, count, most) in
            [("rows", rows, MAX_ELEMENTS / 2), ("columns", columns, MAX_ELEMENTS / rows.max(1))]
        {
            if !(2..=most).contains(&count) {
                return Err(Error::invalid(field, count, format_args!("from 2 to {most}")));
            }
        }
        check_count("heights", heights.len(), rows * columns..=rows * columns)?;
        let cell = size / Vec3::new((columns - 1) as f32, 1.0, (rows - 1) as f32);
        if !(cell.cmpge(Vec3::new(MIN_SIZE, f32::MIN_POSITIVE, MIN_SIZE))
            & size.cmple(Vec3::splat(MAX_SIZE)))
        .all()
        {
            let expected =
                format_args!("positive and at most {MAX_SIZE}, with cells of at least {MIN_SIZE}");
            return Err(Error::invalid("size", size, expected));
        }
        check_heights(&heights, MAX_DISTANCE / size.y)?;
        let scaled = |row: &[f32]| Row::new(row.iter().map(|it| it * size.y).collect(), None);
        let mut field = Self {
            id: ShapeId::new(),
            bounds: Aabb::around(Vec3::ZERO, 0.5 * size),
            materials: Arc::default(),
            columns,
            rows: heights.chunks(columns).map(scaled).collect(),
            flat: OnceLock::new(),
            cell,
        };
        field.fit_bounds();
        Ok(field)
    }

    fn fit_bounds(&mut self) {
        self.bounds.min.y = self.rows.iter().map(|row| row.span[0]).fold(f32::MAX, f32::min);
        self.bounds.max.y = self.rows.iter().map(|row| row.span[1]).fold(f32::MIN, f32::max);
    }

    /// The number of points along Z.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// The number of points along X.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The heights in m, row after row. The first call copies them: [`row`](Self::row) does not.
    pub fn heights(&self) -> &[f32] {
        self.flat.get_or_init(|| self.vertices().map(|point| point.y).collect())
    }

    /// The heights of one row in m, if it has that row.
    pub fn row(&self, row: usize) -> Option<&[f32]> {
        self.rows.get(row).map(|row| &*row.heights)
    }

    /// The row and column of each cell that is a hole, in order.
    pub fn holes(&self) -> impl Iterator<Item = [usize; 2]> {
        self.rows.iter().enumerate().flat_map(|(row, Row { holes, .. })| {
            let cells = holes.as_deref().unwrap_or_default().iter().enumerate();
            cells.filter_map(move |(column, &is_hole)| is_hole.then_some([row, column]))
        })
    }

    /// Its sides in X and Z, in m. Y is 1, because [`heights`](Self::heights) are already scaled.
    pub fn size(&self) -> Vec3 {
        (self.bounds.max - self.bounds.min).with_y(1.0)
    }

    /// Two for each cell.
    pub fn triangle_count(&self) -> usize {
        2 * (self.rows() - 1) * (self.columns - 1)
    }

    /// Its points, row after row.
    pub fn vertices(&self) -> impl Iterator<Item = Vec3> {
        (0..self.rows() * self.columns)
            .map(|index| self.vertex(index / self.columns, index % self.columns))
    }

    /// Its triangles in order, as indices of [`vertices`](Self::vertices). Their fronts face up.
    /// One in a hole has the same vertex three times.
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        (0..self.triangle_count() as u32).map(|index| {
            let (row, column, half) = self.locate(index);
            let corners = if self.rows[row].is_hole(column) { [(0, 0); 3] } else { CORNERS[half] };
            corners.map(|(down, right)| ((row + down) * self.columns + column + right) as u32)
        })
    }

    #[inline]
    fn vertex(&self, row: usize, column: usize) -> Vec3 {
        let flat =
            self.bounds.min + self.cell * Vec3::new(column as u32 as f32, 0.0, row as u32 as f32);
        flat.with_y(self.rows[row].heights[column])
    }

    /// The row and column of a triangle's cell, and which half of it the triangle is.
    #[inline]
    fn locate(&self, index: u32) -> (usize, usize, usize) {
        let cell = index as usize / 2;
        (cell / (self.columns - 1), cell % (self.columns - 1), index as usize % 2)
    }

    #[inline]
    fn halves(&self, row: usize, column: usize) -> [Triangle; 2] {
        let at = |(down, right)| self.vertex(row + down, column + right);
        let half = |half: usize| Triangle {
            corners: [at(CORNERS[half][0]), at(CORNERS[half][1]), at(CORNERS[half][2])],
            index: (2 * (row * (self.columns - 1) + column) + half) as u32,
        };
        [half(0), half(1)]
    }

    #[inline]
    pub(super) fn triangle(&self, index: u32) -> Triangle {
        let (row, column, half) = self.locate(index);
        self.halves(row, column)[half]
    }

    pub(super) fn edge_angles(&self, index: u32) -> [[EdgeAngle; 2]; 3] {
        let (row, column, half) = self.locate(index);
        let triangle = self.halves(row, column)[half];
        let normal = triangle.normal();
        [0, 1, 2].map(|edge| {
            let [(row, column), cell] = [TIPS, NEIGHBOURS].map(|steps| {
                let (down, right) = steps[half][edge];
                (row.wrapping_add_signed(down), column.wrapping_add_signed(right))
            });
            if row >= self.rows() || column >= self.columns || self.rows[cell.0].is_hole(cell.1) {
                return [EdgeAngle::OPEN; 2];
            }
            let ends = [triangle.corners[edge], triangle.corners[(edge + 1) % 3]];
            EdgeAngle::towards(normal, ends, self.vertex(row, column))
        })
    }

    /// The cells along `axis` that overlap the interval from `low` to `high`.
    #[inline]
    fn cells(&self, axis: usize, low: f32, high: f32) -> Range<usize> {
        let count = if axis == 0 { self.columns - 1 } else { self.rows() - 1 };
        let in_cells = |value: f32| (value - self.bounds.min[axis]) / self.cell[axis];
        let rounding = 1e-6 * count as f32;
        (in_cells(low) - rounding) as usize..((in_cells(high) + 1.0 + rounding) as usize).min(count)
    }

    #[inline]
    pub(super) fn in_box(&self, bounds: &Aabb, mut visit: impl FnMut(Triangle)) {
        if bounds.min.y > self.bounds.max.y || bounds.max.y < self.bounds.min.y {
            return;
        }
        let columns = self.cells(0, bounds.min.x, bounds.max.x);
        for row in self.cells(2, bounds.min.z, bounds.max.z) {
            let solid = columns.clone().filter(|&column| !self.rows[row].is_hole(column));
            solid.flat_map(|column| self.halves(row, column)).for_each(&mut visit);
        }
    }

    /// Crosses the grid strip by strip, along the axis in which the sweep passes more cells.
    #[inline]
    pub(super) fn along(&self, sweep: &Sweep, mut visit: impl FnMut(&Triangle) -> f32) {
        let (ray, half_size) = (sweep.ray, sweep.half_size + padding(sweep, &self.bounds));
        let inverse = inverse(ray.direction);
        let crossing = |min: Vec3, max: Vec3, range: f32| {
            let (one, other) = (
                (min - half_size - ray.origin) * inverse,
                (max + half_size - ray.origin) * inverse,
            );
            let (entry, exit) =
                (one.min(other).max_element().max(0.0), one.max(other).min_element().min(range));
            let at = |distance: f32| ray.origin + ray.direction * distance;
            (entry <= exit).then(|| Aabb::around(at(entry), half_size).swept(at(exit) - at(entry)))
        };
        let mut range = ray.max_distance;
        let Some(whole) = crossing(self.bounds.min, self.bounds.max, range) else { return };
        let cell_rate = (ray.direction / self.cell).abs();
        let (along, across) = if cell_rate.x >= cell_rate.z { (0, 2) } else { (2, 0) };
        let strips = self.cells(along, whole.min[along], whole.max[along]);
        for step in 0..strips.len() {
            let strip = if ray.direction[along] < 0.0 {
                strips.end - 1 - step
            } else {
                strips.start + step
            };
            let Aabb { mut min, mut max } = self.bounds;
            min[along] += self.cell[along] * strip as f32;
            max[along] = min[along] + self.cell[along];
            let Some(part) = crossing(min, max, range) else {
                if range < ray.max_distance {
                    return;
                }
                continue;
            };
            for cell in self.cells(across, part.min[across], part.max[across]) {
                let (row, column) = if along == 0 { (cell, strip) } else { (strip, cell) };
                if self.rows[row].is_hole(column) {
                    continue;
                }
                for triangle in self.halves(row, column) {
                    if range >= 0.0 && triangle.bounds().overlaps(&part) {
                        range = range.min(visit(&triangle));
                    }
                }
            }
        }
    }
}

fn check_heights(heights: &[f32], most: f32) -> Result<(), Error> {
    let Some(index) = heights.iter().position(|height| !height.is_finite() || height.abs() > most)
    else {
        return Ok(());
    };
    let value = format!("{} at index {index}", heights[index]);
    Err(Error::invalid("heights", value, format_args!("from -{most} to {most}")))
}

impl PartialEq for Heightfield {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
            || (self.bounds, &self.rows, &self.materials)
                == (other.bounds, &other.rows, &other.materials)
    }
}

impl fmt::Debug for Heightfield {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} rows, {} columns", self.rows(), self.columns)
    }
}
