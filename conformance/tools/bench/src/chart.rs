//! A bar chart of native's speed beside the fastest peer's, as SVG.

use std::io::{self, Write};

/// In pixels: the height of a row, where a bar starts, and its length for twice the speed.
const ROW: usize = 22;
const AXIS: f64 = 250.0;
const DOUBLING: f64 = 130.0;
/// The most doublings that fit to the left and to the right.
const ROOM: [f64; 2] = [-1.0, 2.5];

/// Draws a bar for each scene, from native's time over the peer's. The scale is logarithmic.
pub fn write(out: &mut impl Write, threads: usize, ratios: &[(&str, f64)]) -> io::Result<()> {
    let height = ROW * (ratios.len() + 2);
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 620 {height}" width="620" font-family="sans-serif" font-size="13">
<rect width="620" height="{height}" fill="#fff"/>
<text x="10" y="20" font-weight="bold">Native's speed over the fastest peer's (threads: {threads})</text>"##
    )?;
    for (row, (scene, ratio)) in ratios.iter().enumerate() {
        let (top, speed) = (ROW * (row + 1) + 12, ratio.recip());
        let end = AXIS + DOUBLING * speed.log2().clamp(ROOM[0], ROOM[1]);
        let (left, right, line) = (end.min(AXIS), end.max(AXIS), top + 12);
        let colour = if speed < 1.0 { "#d55e00" } else { "#0072b2" };
        writeln!(
            out,
            r#"<text x="10" y="{line}">{scene}</text><rect x="{left:.0}" y="{top}" width="{:.0}" height="15" fill="{colour}"/><text x="{:.0}" y="{line}">{speed:.2}×</text>"#,
            right - left,
            right + 6.0,
        )?;
    }
    writeln!(out, r##"<path d="M{AXIS} 30V{}" stroke="#000"/></svg>"##, height - 10)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slower_scene_points_left() {
        let mut svg = Vec::new();
        write(&mut svg, 1, &[("fast", 0.5), ("slow", 2.0)]).unwrap();
        let svg = String::from_utf8(svg).unwrap();
        assert!(svg.contains(r#"fast</text><rect x="250" y="34" width="130""#), "{svg}");
        assert!(svg.contains(r#"slow</text><rect x="120" y="56" width="130""#), "{svg}");
    }
}
