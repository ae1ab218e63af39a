//! Tables and paragraphs that fit a terminal. They have colour only if standard output is a
//! terminal.

use console::{Alignment, Style, Term, measure_text_width, pad_str};
use physics_conformance::Outcome;

/// The width of text for a file or pipe, and the least for a terminal.
const NARROW: usize = 80;
/// The greatest width. Wider rows are hard to follow.
const WIDE: usize = 120;
const GAP: &str = "  ";

/// How many columns there are to write in.
pub fn width() -> usize {
    Term::stdout().size_checked().map_or(NARROW, |(_, columns)| columns.into()).clamp(NARROW, WIDE)
}

/// A title, after an empty line.
pub fn heading(title: &str) -> String {
    format!("\n{}\n", Style::new().bold().apply_to(title))
}

/// `text` broken into lines, each `indent` columns in.
pub fn paragraph(text: &str, indent: usize) -> String {
    let indent = " ".repeat(indent);
    let options =
        textwrap::Options::new(width()).initial_indent(&indent).subsequent_indent(&indent);
    textwrap::fill(text, options) + "\n"
}

/// `text` in the colour of `outcome`. A mark tells the outcome where there is no colour.
pub fn marked(text: &str, outcome: Outcome) -> String {
    let (style, mark) = match outcome {
        Outcome::Pass => (Style::new().green(), ' '),
        Outcome::Deviation => (Style::new().yellow(), '*'),
        _ => (Style::new().red(), '!'),
    };
    style.apply_to(format!("{text}{mark}")).to_string()
}

/// Rows that each have a label, which wraps where room is short, and cells that align right.
#[derive(Default)]
pub struct Table {
    rows: Vec<Row>,
}

struct Row {
    label: String,
    style: Style,
    cells: Vec<String>,
}

impl Table {
    /// Adds a row in bold.
    pub fn header(&mut self, label: &str, cells: impl IntoIterator<Item = impl ToString>) {
        let style = Style::new().bold();
        // An empty cell stays empty, so that the label can use its room.
        let bold =
            |text: String| if text.is_empty() { text } else { style.apply_to(text).to_string() };
        let cells = cells.into_iter().map(|cell| bold(cell.to_string()));
        self.rows.push(Row { label: label.to_owned(), cells: cells.collect(), style });
    }

    /// Adds a row. Its cells may be styled.
    pub fn row(&mut self, label: &str, cells: impl IntoIterator<Item = impl ToString>) {
        let cells = cells.into_iter().map(|cell| cell.to_string()).collect();
        self.rows.push(Row { label: label.to_owned(), style: Style::new(), cells });
    }

    /// Adds an empty line.
    pub fn gap(&mut self) {
        self.row("", [""; 0]);
    }

    pub fn render(&self) -> String {
        let columns = self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let widths: Vec<_> = (0..columns)
            .map(|column| widest(self.rows.iter().filter_map(|row| row.cells.get(column))))
            .collect();
        let taken: usize = widths.iter().map(|width| GAP.len() + width).sum();
        let room = width().saturating_sub(taken).max(NARROW / 5);
        let room = room.min(widest(self.rows.iter().map(|row| &row.label)));
        self.rows.iter().map(|row| row.render(room, &widths)).collect()
    }
}

fn widest<'a>(texts: impl Iterator<Item = &'a String>) -> usize {
    texts.map(|text| measure_text_width(text)).max().unwrap_or(0)
}

impl Row {
    /// The label has `room` columns, and also those that its first cells leave empty.
    fn render(&self, room: usize, widths: &[usize]) -> String {
        let cells = self.cells.iter().zip(widths);
        let cells: String = cells
            .map(|(cell, &width)| GAP.to_owned() + &pad_str(cell, width, Alignment::Right, None))
            .collect();
        let spare = (cells.len() - cells.trim_start().len()).saturating_sub(GAP.len());
        let (room, cells) = (room + spare, &cells[spare..]);

        let indent = " ".repeat(self.label.len() - self.label.trim_start().len() + 2);
        let lines =
            textwrap::wrap(&self.label, textwrap::Options::new(room).subsequent_indent(&indent));
        let mut text = String::new();
        for (number, line) in lines.iter().enumerate() {
            let line = self.style.apply_to(line).to_string();
            let cells = if number == 0 { cells } else { "" };
            text += (pad_str(&line, room, Alignment::Left, None) + cells).trim_end();
            text += "\n";
        }
        text
    }
}
