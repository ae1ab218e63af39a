//! Wavefront OBJ, of which only vertices and faces matter to physics.

use std::borrow::Cow;
use std::collections::HashSet;

use super::diagnostics::Diagnostics;
use super::soup::Soup;
use super::{ImportErrorKind, Result, model, polygon, text};

/// Statements about appearance and grouping, which are skipped without a warning.
const COSMETIC: [&str; 10] = ["vt", "vn", "vp", "o", "g", "s", "mg", "mtllib", "usemtl", "usemap"];
/// The most kinds of unknown statement that get a warning. A damaged file has any number.
const MAX_WARNINGS: usize = 8;

/// Reads all vertices first, as a face may name one that follows it.
pub fn read(text: &str, diagnostics: &mut Diagnostics) -> Result<Soup> {
    let mut soup = read_vertices(text, diagnostics)?;
    read_faces(text, &mut soup)?;
    Ok(soup)
}

fn read_vertices(text: &str, diagnostics: &mut Diagnostics) -> Result<Soup> {
    let (mut soup, mut ignored) = (Soup::default(), HashSet::new());
    for (line, statement) in statements(text) {
        let mut words = statement.split_whitespace();
        match words.next() {
            Some("v") => {
                // A weight or a colour may follow the three coordinates.
                soup.add_vertex(text::point(words).map_err(|error| error.on_line(line))?)?;
            }
            Some("f") | None => {}
            Some(keyword) if COSMETIC.contains(&keyword) => {}
            Some(keyword) => {
                let keyword = text::quote(keyword);
                if ignored.len() < MAX_WARNINGS && ignored.insert(keyword.clone()) {
                    let message =
                        format!("its {keyword} statements, from line {line}, are ignored");
                    diagnostics.warn(&model::node(), message);
                }
            }
        }
    }
    Ok(soup)
}

fn read_faces(text: &str, soup: &mut Soup) -> Result<()> {
    let (mut passed, count) = (0, soup.vertices.len());
    for (line, statement) in statements(text) {
        let mut words = statement.split_whitespace();
        match words.next() {
            Some("v") => passed += 1,
            Some("f") => words
                .map(|word| corner(word, passed, count))
                .collect::<Result<Vec<_>>>()
                .and_then(|corners| polygon::add(soup, &corners))
                .map_err(|error| error.on_line(line))?,
            _ => {}
        }
    }
    Ok(())
}

/// The vertex of a corner such as `7/2/5`. Numbers count from 1 among all `count` vertices, or back
/// from −1 among those that the file has `passed`.
fn corner(word: &str, passed: usize, count: usize) -> Result<u32> {
    let number = word.split_once('/').map_or(word, |(vertex, _)| vertex);
    let number: isize = number.parse().map_err(|_| {
        ImportErrorKind::invalid(format_args!(
            "{} is not the number of a vertex",
            text::quote(word)
        ))
    })?;
    let (index, known) = match number {
        ..0 => (passed.checked_add_signed(number), passed),
        _ => (number.unsigned_abs().checked_sub(1), count),
    };
    index.filter(|&index| index < known).map(|index| index as u32).ok_or_else(|| {
        ImportErrorKind::invalid(format_args!(
            "a face refers to vertex {number}, but there are {known}, numbered from 1"
        ))
    })
}

/// Each statement without its comment, and the number of its first line. A final backslash
/// continues a statement on the next line.
fn statements(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    let mut lines = text::lines(text).map(|(number, line)| {
        (number, line.split_once('#').map_or(line, |(statement, _)| statement).trim())
    });
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let mut statement = Cow::Borrowed(first);
        while statement.ends_with('\\') {
            let joined = statement.to_mut();
            joined.pop();
            joined.extend([" ", lines.next().unwrap_or_default().1]);
        }
        Some((number, statement))
    })
}
