//! The list of things to open.

use std::ops::Range;

use physics_api::glam::Vec2;

use super::canvas::{BRIGHT, CELL, Canvas, FAINT, MARGIN, NOTABLE, PLAIN, fitted, row};
use crate::catalogue::{Catalogue, Subject};

/// The space between the window's edge and the text.
const INSET: f32 = 50.0;
/// The rows above the list.
const HEADING_ROWS: usize = 2;
const NAME_COLUMNS: usize = 42;

pub struct Menu {
    query: String,
    found: Vec<Subject>,
    chosen: usize,
}

impl Menu {
    pub fn new(catalogue: &Catalogue, current: &Subject) -> Self {
        let found = catalogue.search("");
        let chosen = found.iter().position(|it| it.name() == current.name()).unwrap_or(0);
        Self { query: String::new(), found, chosen }
    }

    pub fn chosen(&self) -> Option<Subject> {
        self.found.get(self.chosen).cloned()
    }

    pub fn edit(&mut self, catalogue: &Catalogue, change: impl FnOnce(&mut String)) {
        change(&mut self.query);
        (self.found, self.chosen) = (catalogue.search(&self.query), 0);
    }

    pub fn shift(&mut self, rows: isize) {
        self.chosen = self.chosen.saturating_add_signed(rows).min(self.found.len().max(1) - 1);
    }

    /// Chooses the row under `pointer`, and returns whether there is one.
    pub fn point_at(&mut self, pointer: Vec2, window: Vec2) -> bool {
        let line = (pointer.y - INSET) / CELL.y - HEADING_ROWS as f32;
        let place = self.visible(window).nth(line as usize).filter(|_| line >= 0.0);
        self.chosen = place.unwrap_or(self.chosen);
        place.is_some()
    }

    pub fn paint(&self, canvas: &mut Canvas) {
        let room = canvas.size - 2.0 * INSET;
        canvas.fill(Vec2::splat(INSET - MARGIN), room + 2.0 * MARGIN, [18, 22, 30, 245]);
        let hint = format!("  {} found. Type words or a file's path; Enter, Esc", self.found.len());
        let query = (format!("{}_", self.query), BRIGHT);
        canvas.write(Vec2::splat(INSET), vec![("Open: ".into(), NOTABLE), query, (hint, FAINT)]);
        let columns = ((room.x / CELL.x) as usize).saturating_sub(NAME_COLUMNS + 1);
        for (line, place) in self.visible(canvas.size).enumerate() {
            let corner = INSET + Vec2::Y * CELL.y * (HEADING_ROWS + line) as f32;
            let subject = &self.found[place];
            let colors = if place == self.chosen { [BRIGHT; 2] } else { [PLAIN, FAINT] };
            if place == self.chosen {
                let size = Vec2::new(room.x + 2.0 * MARGIN, CELL.y);
                canvas.fill(corner - MARGIN * Vec2::X, size, [52, 92, 160, 255]);
            }
            let mut pieces = row(fitted(&subject.name(), NAME_COLUMNS) + " ", colors[0]);
            pieces.push((fitted(subject.description(), columns), colors[1]));
            canvas.write(corner, pieces);
        }
    }

    /// The range of entries that fit in the window, with the chosen one near the middle.
    fn visible(&self, window: Vec2) -> Range<usize> {
        let fitting = (((window.y - 2.0 * INSET) / CELL.y) as usize).saturating_sub(HEADING_ROWS);
        let count = fitting.min(self.found.len());
        let first = self.chosen.saturating_sub(count / 2).min(self.found.len() - count);
        first..first + count
    }
}
