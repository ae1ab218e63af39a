//! Lines, numbers and words of the text formats.

use glam::Vec3;

use super::{ImportErrorKind, Result};

/// The start of the pointer that Git LFS leaves in place of a file that it has not fetched.
pub const LFS_POINTER: &str = "version https://git-lfs";

/// Each line with its number, whether it ends in LF, CRLF or CR.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
    (1..).zip(lines)
}

/// The point that the next three words give.
pub fn point<'a>(mut words: impl Iterator<Item = &'a str>) -> Result<Vec3> {
    let mut coordinate = || {
        let word =
            words.next().ok_or_else(|| ImportErrorKind::invalid("a vertex needs 3 numbers"))?;
        word.parse().ok().filter(|number: &f32| number.is_finite()).ok_or_else(|| {
            let hint = if word.contains(',') { ": write decimals with a point" } else { "" };
            ImportErrorKind::invalid(format_args!("{} is not a finite number{hint}", quote(word)))
        })
    };
    Ok(Vec3::new(coordinate()?, coordinate()?, coordinate()?))
}

/// Escapes and shortens a word for a message: a broken file's may be of any length and content.
pub fn quote(word: &str) -> String {
    format!("{:?}", String::from_iter(word.chars().take(40)))
}
