//! Triangulating a face, as a fan or by ear clipping.

use earcut::Earcut;
use glam::DVec3;

use super::soup::Soup;
use super::{ImportErrorKind, Result};

/// The most corners of a face. Ear clipping can take a time that is quadratic in this.
const MAX_CORNERS: usize = 1 << 14;

/// Adds the face whose `corners` are vertices of `soup`. It may be concave, and not quite planar.
pub fn add(soup: &mut Soup, corners: &[u32]) -> Result<()> {
    let count = corners.len();
    if !(3..=MAX_CORNERS).contains(&count) {
        let problem = format_args!("a face needs 3 to {MAX_CORNERS} corners, but has {count}");
        return Err(ImportErrorKind::invalid(problem));
    }
    soup.check_room(0, count - 2)?;

    let place = |corner: u32| soup.vertices[corner as usize].as_dvec3();
    let twice_area = |[a, b, c]: [u32; 3]| (place(b) - place(a)).cross(place(c) - place(a));
    let fan = corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]]);
    let normal = fan.clone().map(twice_area).sum::<DVec3>().normalize_or(DVec3::Y);

    // Viewers draw a fan, so a non-planar quad should fold as that does. But a fan with a triangle
    // that faces backwards covers ground outside the face.
    if count == 3 || fan.clone().all(|triangle| twice_area(triangle).dot(normal) > 0.0) {
        soup.triangles.extend(fan);
    } else {
        let (across, along) = normal.any_orthonormal_pair();
        let outline = corners.iter().map(|&at| [place(at).dot(across), place(at).dot(along)]);
        let mut ears = Vec::<usize>::new();
        Earcut::new().earcut(outline, &[], &mut ears);
        soup.triangles.extend(ears.as_chunks().0.iter().map(|ear| ear.map(|at| corners[at])));
    }
    Ok(())
}
