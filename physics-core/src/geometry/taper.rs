//! Cones and tapered capsules: the convex hull of two discs, or of two balls, on the Y axis.
//!
//! Both are solids of revolution, so most is worked out in the *profile*: the half plane through the
//! axis, where `x` is the distance from the axis and `y` the height.

use glam::{DVec2, DVec3, Vec3};

/// The heights of the bottom and of the top, in half lengths.
const ENDS: [f64; 2] = [-1.0, 1.0];

/// A cone or a tapered capsule, in its local space.
#[derive(Clone, Copy, Debug)]
pub struct Taper {
    /// Of the bottom and of the top, in m.
    pub radii: [f32; 2],
    /// From the origin to the centre of each end, in m.
    pub half_length: f32,
    /// Whether its ends are balls, and not discs.
    pub is_round: bool,
}

/// The straight side of a [`Taper`], in its profile.
#[derive(Clone, Copy, Debug)]
pub struct Side {
    /// Where it leaves the bottom, and where it meets the top.
    pub ends: [DVec2; 2],
    /// The outward unit normal.
    pub normal: DVec2,
}

impl Taper {
    /// A cone, which is cut off unless one radius is zero.
    #[inline]
    pub(crate) fn cone(radii: [f32; 2], half_length: f32) -> Self {
        Self { radii, half_length, is_round: false }
    }

    /// A ball that lies within the other is grown until it touches that, which changes no surface.
    #[inline]
    pub(crate) fn capsule([bottom, top]: [f32; 2], half_length: f32) -> Self {
        let length = 2.0 * half_length;
        let radii = [bottom.max(top - length), top.max(bottom - length)];
        Self { radii, half_length, is_round: true }
    }

    /// The greater of its radii.
    #[inline]
    pub fn max_radius(&self) -> f32 {
        self.radii[0].max(self.radii[1])
    }

    /// Its straight side. That of a capsule is the common tangent of its balls.
    #[inline]
    pub fn side(&self) -> Side {
        let ([bottom, top], length) = (self.radii.map(f64::from), 2.0 * self.height(1));
        let normal = if self.is_round {
            let sine = ((bottom - top) / length).clamp(-1.0, 1.0);
            DVec2::new((1.0 - sine * sine).sqrt(), sine)
        } else {
            DVec2::new(length, bottom - top).normalize()
        };
        let outward = if self.is_round { normal } else { DVec2::X };
        Side { ends: [0, 1].map(|end| self.on_end(end, outward)), normal }
    }

    /// Points of its profile from the bottom of its axis to the top, each with its normal. A corner
    /// comes twice, and a round end is cut into `bands`.
    pub fn outline(&self, bands: u32) -> impl Iterator<Item = [DVec2; 2]> + use<> {
        let (taper, side) = (*self, self.side());
        let slope = libm::atan2(side.normal.y, side.normal.x);
        let bands = if self.is_round { bands } else { 2 };
        // Each end is traced from its pole to the side.
        let point = move |end: usize, band: u32| match band {
            _ if band == bands => [side.ends[end], side.normal],
            _ if taper.is_round => {
                let pole = ENDS[end] * std::f64::consts::FRAC_PI_2;
                let angle = pole + (slope - pole) * f64::from(band) / f64::from(bands);
                let (sine, cosine) = libm::sincos(angle);
                [taper.on_end(end, DVec2::new(cosine, sine)), DVec2::new(cosine, sine)]
            }
            _ => [taper.on_end(end, DVec2::X * f64::from(band)), DVec2::Y * ENDS[end]],
        };
        let top = (0..=bands).rev().map(move |band| point(1, band));
        (0..=bands).map(move |band| point(0, band)).chain(top)
    }

    /// The height of the centre of the bottom (0) or of the top (1).
    #[inline]
    pub(crate) fn height(&self, end: usize) -> f64 {
        ENDS[end] * f64::from(self.half_length)
    }

    /// The point of the profile that is one radius from the centre of an `end`, along `outward`.
    #[inline]
    fn on_end(&self, end: usize, outward: DVec2) -> DVec2 {
        DVec2::Y * self.height(end) + outward * f64::from(self.radii[end])
    }

    /// The support point of the bottom and of the top in `direction`, which may have any length.
    #[inline]
    pub(crate) fn end_supports(&self, direction: DVec3) -> [DVec3; 2] {
        let outward = if self.is_round { direction } else { direction.with_y(0.0) };
        let outward = outward.normalize_or(DVec3::X);
        [0, 1].map(|end| DVec3::Y * self.height(end) + outward * f64::from(self.radii[end]))
    }

    /// The support point in `direction`, which may have any length.
    pub(crate) fn support(&self, direction: DVec3) -> DVec3 {
        let [bottom, top] = self.end_supports(direction);
        if (top - bottom).dot(direction) > 0.0 { top } else { bottom }
    }

    /// A point well inside: the centroid of the cone between the centres of its ends.
    #[inline]
    pub(crate) fn center(&self) -> Vec3 {
        let [bottom, top] = self.radii;
        let squares = bottom * bottom + bottom * top + top * top;
        Vec3::Y * (0.5 * self.half_length * (top * top - bottom * bottom) / squares)
    }

    /// Half of the least width of a cone, which is across its side or between its ends.
    pub(crate) fn half_thickness(&self) -> f32 {
        let across = self.max_radius() * self.side().normal.x as f32;
        across.min(self.half_length)
    }

    /// The distance from `point` to its farthest point.
    pub(crate) fn reach_from(&self, point: Vec3) -> f32 {
        let to_end = |end: usize| {
            let center = Vec3::Y * self.height(end) as f32;
            self.end_supports((center - point).as_dvec3())[end].as_vec3().distance(point)
        };
        to_end(0).max(to_end(1))
    }

    /// The signed distance of `point` from its surface, and the gradient of that.
    pub(crate) fn signed_distance(&self, point: DVec3) -> (f64, DVec3) {
        let (outward, across) = point.with_y(0.0).normalize_and_length();
        let point = DVec2::new(across, point.y);
        let (distance, normal) =
            if self.is_round { self.capsule_distance(point) } else { self.cone_distance(point) };
        (distance, (outward * normal.x).with_y(normal.y))
    }

    /// A point that is beyond an end of the side is nearest to the ball there.
    fn capsule_distance(&self, point: DVec2) -> (f64, DVec2) {
        let Side { ends, normal } = self.side();
        let is_beyond = |&end: &usize| (point - ends[end]).dot(normal.perp()) * ENDS[end] >= 0.0;
        // If one ball holds the other, the axis is beyond both.
        let larger = usize::from(self.radii[1] > self.radii[0]);
        let Some(end) = [larger, 1 - larger].into_iter().find(is_beyond) else {
            return ((point - ends[0]).dot(normal), normal);
        };
        let offset = point - DVec2::Y * self.height(end);
        (offset.length() - f64::from(self.radii[end]), offset.normalize_or(DVec2::Y * ENDS[end]))
    }

    /// From inside, the nearest of the three lines is the way out. From outside, a point that is
    /// not over an end is nearest to the side or to one of its corners.
    fn cone_distance(&self, point: DVec2) -> (f64, DVec2) {
        let Side { ends, normal } = self.side();
        let end = usize::from(point.y > 0.0);
        let to_end = (point.y.abs() - self.height(1), DVec2::Y * ENDS[end]);
        let to_side = ((point - ends[0]).dot(normal), normal);
        if to_end.0 <= 0.0 && to_side.0 <= 0.0 {
            return if to_end.0 > to_side.0 { to_end } else { to_side };
        }
        if to_end.0 > 0.0 && point.x <= ends[end].x {
            return to_end;
        }
        let is_beyond = |&end: &usize| (point - ends[end]).dot(normal.perp()) * ENDS[end] > 0.0;
        (0..2).find(is_beyond).map_or(to_side, |end| {
            let offset = point - ends[end];
            (offset.length(), offset.normalize_or(normal))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ball_that_holds_the_other_is_the_whole_capsule() {
        for length in (1..30).map(|centimetres| 0.01 * centimetres as f32) {
            for (radii, sign) in [([0.1, 0.4], 1.0), ([0.4, 0.1], -1.0)] {
                let taper = Taper::capsule(radii, 0.5 * length);
                let center = DVec3::Y * sign * f64::from(0.5 * length);
                for offset in [0.7, 0.3, -0.1, -0.7] {
                    let (distance, _) = taper.signed_distance(center + DVec3::Y * offset);
                    assert!(
                        (distance - (f64::abs(offset) - 0.4)).abs() < 1e-5,
                        "{length} {offset}"
                    );
                }
            }
        }
    }
}
