//! STL, binary and text. Its normals are not read: they are often wrong, and a collider needs none.

use glam::Vec3;

use super::soup::Soup;
use super::{ImportErrorKind, Result, polygon, text};

/// A binary file starts with 80 arbitrary bytes and the count of its triangles.
const HEADER_SIZE: usize = 84;
/// A normal and three corners, of three `f32` each, and two spare bytes.
const RECORD_SIZE: usize = 50;

/// Whether `bytes` are exactly as long as a binary file with their header would be.
pub fn has_binary_length(bytes: &[u8]) -> bool {
    split(bytes).is_some_and(|(count, rest)| count.checked_mul(RECORD_SIZE) == Some(rest.len()))
}

/// The stated count of triangles, and all that follows it.
fn split(bytes: &[u8]) -> Option<(usize, &[u8])> {
    let (header, rest) = bytes.split_at_checked(HEADER_SIZE)?;
    Some((u32::from_le_bytes(*header.last_chunk()?) as usize, rest))
}

pub fn read_binary(bytes: &[u8]) -> Result<Soup> {
    let records = records(bytes)?;
    let mut soup = Soup::default();
    soup.check_room(3 * records.len(), records.len())?;
    for (index, record) in (0..).zip(records) {
        let numbers = record.as_chunks().0;
        let corners = [3, 6, 9].map(|first| {
            Vec3::from([0, 1, 2].map(|axis| f32::from_le_bytes(numbers[first + axis])))
        });
        if !corners.iter().all(|corner| corner.is_finite()) {
            let problem = format!("triangle {} has a corner that is not finite", index + 1);
            return Err(ImportErrorKind::invalid(problem));
        }
        soup.vertices.extend(corners);
        soup.triangles.push([0, 1, 2].map(|corner| 3 * index + corner));
    }
    Ok(soup)
}

fn records(bytes: &[u8]) -> Result<&[[u8; RECORD_SIZE]]> {
    let (stated, rest) = split(bytes)
        .ok_or_else(|| ImportErrorKind::invalid("it is cut short within its header"))?;
    let (records, odd_bytes) = rest.as_chunks();
    let found = records.len();
    let problem = match records.split_at_checked(stated) {
        None => format!("it is cut short: it has {found} of {stated} triangles"),
        // An exporter that streams cannot go back to fill in the count.
        Some(([], _)) if odd_bytes.is_empty() => return Ok(records),
        Some((records, padding)) if padding.as_flattened().iter().all(|&byte| byte == 0) => {
            return Ok(records);
        }
        Some(_) => format!("it states {stated} triangles, but is as long as {found}"),
    };
    Err(ImportErrorKind::invalid(problem))
}

/// Reads all the solids of a text file.
pub fn read_text(text: &str) -> Result<Soup> {
    let mut reader = TextReader::default();
    for (number, line) in text::lines(text) {
        reader.read(line).map_err(|error| error.on_line(number))?;
    }
    if !reader.ended {
        return Err(ImportErrorKind::invalid("it is cut short: it does not end with `endsolid`"));
    }
    Ok(reader.soup)
}

#[derive(Default)]
struct TextReader {
    soup: Soup,
    /// The corners of the loop that is being read.
    corners: Vec<u32>,
    /// Whether the last statement closed a solid.
    ended: bool,
}

impl TextReader {
    fn read(&mut self, line: &str) -> Result<()> {
        let mut words = line.split_whitespace();
        let Some(word) = words.next() else { return Ok(()) };
        let keyword = word.to_ascii_lowercase();
        self.ended = keyword == "endsolid";
        match keyword.as_str() {
            "vertex" => self.corners.push(self.soup.add_vertex(text::point(words)?)?),
            "endloop" => polygon::add(&mut self.soup, &std::mem::take(&mut self.corners))?,
            "solid" | "color" | "facet" | "outer" | "endfacet" | "endsolid"
                if self.corners.is_empty() => {}
            _ => {
                let problem = format!("{} does not belong here in STL", text::quote(word));
                return Err(ImportErrorKind::invalid(problem));
            }
        }
        Ok(())
    }
}
