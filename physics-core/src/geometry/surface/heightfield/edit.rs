//! Editing a heightfield, at the cost of the rows that change.

use std::sync::{Arc, OnceLock};

use super::{Heightfield, Row, check_heights};
use crate::limits::MAX_DISTANCE;
use crate::{Aabb, Error, ShapeId};

/// A change to part of a heightfield. Recordings hold it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum TerrainEdit {
    /// The row and column of a patch's first point, how many columns it has, and its heights in m.
    Heights([usize; 2], usize, Vec<f32>),
    /// The row and column of some cells, and whether they become holes or are filled.
    Holes(Vec<[usize; 2]>, bool),
}

impl Heightfield {
    /// The edited field, and boxes that hold the old and the new triangles of the cells that change.
    pub(crate) fn edited(&self, edit: &TerrainEdit) -> Result<(Self, Vec<Aabb>), Error> {
        let mut new = Self { id: ShapeId::new(), flat: OnceLock::new(), ..self.clone() };
        // The cells of a patch share a box. Holes may be far apart.
        let (points, per_box) = match edit {
            TerrainEdit::Heights(first, columns, heights) => {
                (new.set_heights(*first, *columns, heights)?, usize::MAX)
            }
            TerrainEdit::Holes(cells, are_holes) => (new.set_holes(cells, *are_holes)?, 4),
        };
        new.fit_bounds();
        let both = |&[row, column]: &[usize; 2]| [self, &new].map(|it| it.vertex(row, column));
        let regions = points.chunks(per_box).map(|points| Aabb::of(points.iter().flat_map(both)));
        let regions = regions.collect();
        Ok((new, regions))
    }

    /// Returns the corners of the cells that have changed.
    fn set_heights(
        &mut self,
        [top, left]: [usize; 2],
        columns: usize,
        heights: &[f32],
    ) -> Result<Vec<[usize; 2]>, Error> {
        if columns == 0 || !heights.len().is_multiple_of(columns) {
            let found = format!("a list of {}", heights.len());
            return Err(Error::invalid("heights", found, format_args!("whole rows of {columns}")));
        }
        let rows = heights.len() / columns;
        if top.saturating_add(rows) > self.rows() || left.saturating_add(columns) > self.columns {
            let found = format!("{rows} by {columns} at [{top}, {left}]");
            let expected = format!("within {} by {}", self.rows(), self.columns);
            return Err(Error::invalid("patch", found, expected));
        }
        check_heights(heights, MAX_DISTANCE)?;
        let (mut points, last) = (Vec::new(), [self.rows() - 1, self.columns - 1]);
        for (row, patch) in (top..).zip(heights.chunks(columns)) {
            let Row { heights: old, holes, .. } = &self.rows[row];
            let mut new = Arc::clone(old);
            for (column, &height) in (left..).zip(patch).filter(|&(at, &it)| old[at] != it) {
                Arc::make_mut(&mut new)[column] = height;
                for near in row.saturating_sub(1)..=last[0].min(row + 1) {
                    let beside = column.saturating_sub(1)..=last[1].min(column + 1);
                    points.extend(beside.map(|column| [near, column]));
                }
            }
            self.rows[row] = Row::new(new, holes.clone());
        }
        Ok(points)
    }

    /// Likewise.
    fn set_holes(&mut self, cells: &[[usize; 2]], holes: bool) -> Result<Vec<[usize; 2]>, Error> {
        let (mut points, [rows, columns]) = (Vec::new(), [self.rows() - 1, self.columns - 1]);
        for &[row, column] in cells {
            if row >= rows || column >= columns {
                let expected = format!("less than [{rows}, {columns}]");
                return Err(Error::invalid("cell", format_args!("[{row}, {column}]"), expected));
            }
            if self.rows[row].is_hole(column) != holes {
                let flags = self.rows[row].holes.get_or_insert_with(|| vec![false; columns].into());
                Arc::make_mut(flags)[column] = holes;
                points.extend([[0, 0], [0, 1], [1, 0], [1, 1]].map(|[r, c]| [row + r, column + c]));
                // Equal fields must compare equal, however they came about.
                self.rows[row].holes.take_if(|flags| !holes && !flags.contains(&true));
            }
        }
        Ok(points)
    }
}
