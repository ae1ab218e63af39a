//! Text and boxes, laid out in points from the window's top left.

use physics_api::glam::Vec2;

/// The room that one character takes.
pub const CELL: Vec2 = Vec2::new(9.0, 20.0);
/// The space inside a panel's edge, and between panels.
pub const MARGIN: f32 = 10.0;

/// Red, green and blue in sRGB, and opacity.
pub type Color = [u8; 4];

pub const PANEL: Color = [18, 22, 30, 215];
pub const BRIGHT: Color = [255, 255, 255, 255];
pub const PLAIN: Color = [205, 212, 224, 255];
pub const FAINT: Color = [145, 155, 172, 255];
pub const GOOD: Color = [120, 220, 140, 255];
pub const NOTABLE: Color = [255, 208, 100, 255];
pub const BAD: Color = [255, 125, 115, 255];

pub enum Primitive {
    Box { corner: Vec2, size: Vec2, color: Color },
    Text { corner: Vec2, text: String, color: Color },
}

/// A line of text, in pieces of one colour each.
pub type Row = Vec<(String, Color)>;

pub struct Canvas {
    pub size: Vec2,
    /// From the back to the front.
    pub primitives: Vec<Primitive>,
}

impl Canvas {
    pub fn fill(&mut self, corner: Vec2, size: Vec2, color: Color) {
        self.primitives.push(Primitive::Box { corner, size, color });
    }

    pub fn write(&mut self, mut corner: Vec2, row: Row) {
        for (text, color) in row {
            let width = CELL.x * text.chars().count() as f32;
            self.primitives.push(Primitive::Text { corner, text, color });
            corner.x += width;
        }
    }

    /// A panel that fits `rows`. Its `anchor` runs from (0, 0) at the window's top left to (1, 1).
    /// Returns where its last row starts.
    pub fn panel(&mut self, anchor: Vec2, rows: Vec<Row>) -> Vec2 {
        let length = |row: &Row| row.iter().map(|(text, _)| text.chars().count()).sum::<usize>();
        let Some(columns) = rows.iter().map(length).max() else { return Vec2::ZERO };
        let size = CELL * Vec2::new(columns as f32, rows.len() as f32) + 2.0 * MARGIN;
        let corner = (MARGIN + anchor * (self.size - size - 2.0 * MARGIN)).round();
        self.fill(corner, size, PANEL);
        let mut start = corner + MARGIN - CELL.y * Vec2::Y;
        for row in rows {
            start.y += CELL.y;
            self.write(start, row);
        }
        start
    }

    /// How many characters fit in a panel that leaves room for `others` beside it.
    pub fn columns_beside(&self, others: usize) -> usize {
        (((self.size.x - 7.0 * MARGIN) / CELL.x) as usize).saturating_sub(others).max(20)
    }
}

pub fn row(text: impl Into<String>, color: Color) -> Row {
    vec![(text.into(), color)]
}

/// The font has only Latin-1, so the other signs of the scenarios' formulas are spelled out.
fn spelled(text: &str) -> String {
    const SPELLINGS: [(char, &str); 13] = [
        ('⅔', "2/3"),
        ('−', "-"),
        ('μ', "µ"),
        ('θ', "theta"),
        ('ω', "omega"),
        ('π', "pi"),
        ('τ', "tau"),
        ('δ', "delta"),
        ('ρ', "rho"),
        ('√', "sqrt"),
        ('₀', "0"),
        ('₁', "1"),
        ('₂', "2"),
    ];
    let spelling = |sign| SPELLINGS.iter().find(|it| it.0 == sign).map(|it| it.1.to_owned());
    text.chars().map(|sign| spelling(sign).unwrap_or_else(|| sign.into())).collect()
}

/// Breaks lines between words, and within a word only if it is longer than a line.
pub fn wrapped(text: &str, columns: usize, color: Color) -> Vec<Row> {
    let mut lines: Vec<Vec<char>> = Vec::new();
    for word in spelled(text).split_whitespace().map(|word| word.chars().collect::<Vec<_>>()) {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < columns => {
                line.extend([' '].iter().chain(&word))
            }
            _ => lines.extend(word.chunks(columns).map(<[char]>::to_vec)),
        }
    }
    lines.into_iter().map(|line| row(String::from_iter(line), color)).collect()
}

/// Pads or cuts `text` to just so many characters.
pub fn fitted(text: &str, columns: usize) -> String {
    let text = spelled(text);
    match columns.checked_sub(2) {
        Some(kept) if text.chars().count() > columns => format!("{text:.kept$}.."),
        _ => format!("{text:columns$.columns$}"),
    }
}

#[test]
fn text_keeps_within_its_columns() {
    let lines = wrapped("9 m/s² in a/very/long/path", 9, PLAIN);
    assert_eq!(lines, ["9 m/s² in", "a/very/lo", "ng/path"].map(|line| row(line, PLAIN)));
    assert_eq!([fitted("m/s²", 5), fitted("m/s² up", 6)], ["m/s² ", "m/s².."]);
    assert_eq!(fitted("tan θ", 9), "tan theta");
}
