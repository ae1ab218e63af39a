//! Text as editors and exporters save it.

use std::borrow::Cow;

use glam::Vec3;

use super::{ImportErrorKind, Result};

/// How the stand-in starts that Git LFS leaves for a file that it has not fetched.
pub const LFS_POINTER: &str = "version https://git-lfs";

/// The text without a byte-order mark, and in UTF-8 if it was in UTF-16, as editors and shells on
/// Windows write it. Other bytes are left as they are: the formats differ in what they allow.
pub fn to_utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(unit));
        Cow::Owned(String::from_utf16_lossy(&units).into_bytes())
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => Cow::Borrowed(rest),
    }
}

/// Each line after its number, whether it ends in LF, CRLF or CR.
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

/// A word for a message. That of a broken file may be of any length, and hold anything.
pub fn quote(word: &str) -> String {
    format!("{:?}", String::from_iter(word.chars().take(40)))
}
