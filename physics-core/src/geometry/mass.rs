//! Mass, centre of mass and inertia.

use std::f64::consts::PI;
use std::ops::{Add, Sub};

use glam::{DMat3, DQuat, DVec3, Mat3, Quat, Vec3};

use super::taper::Taper;
use crate::{Geometry, Pose, Shape, math};

/// A body's mass, centre of mass and inertia, in its local space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MassProperties {
    /// In kg.
    pub mass: f32,
    /// The centre of mass, from the body's origin.
    pub center: Vec3,
    /// The moments of inertia about the principal axes through the centre, in kg·m².
    pub principal_inertia: Vec3,
    /// Rotates X, Y and Z onto the principal axes.
    pub principal_axes: Quat,
}

/// Those of a 1 kg ball, 1 m across. A body that has nothing else to go by gets these.
impl Default for MassProperties {
    fn default() -> Self {
        Self {
            mass: 1.0,
            center: Vec3::ZERO,
            principal_inertia: Vec3::splat(0.1),
            principal_axes: Quat::IDENTITY,
        }
    }
}

impl MassProperties {
    /// The inertia tensor about the centre of mass, in the body's axes.
    pub fn inertia(&self) -> Mat3 {
        let axes = Mat3::from_quat(self.principal_axes);
        axes * Mat3::from_diagonal(self.principal_inertia) * axes.transpose()
    }
}

/// The moments of a mass about an origin. Those of a body's parts add up to the body's.
///
/// It is kept in `f64`, because moving the inertia to the centre of mass subtracts large and
/// nearly equal numbers.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MassDistribution {
    mass: f64,
    /// `∫ r dm`
    first_moment: DVec3,
    /// `∫ r rᵀ dm`
    second_moment: DMat3,
}

impl MassDistribution {
    /// No mass at all.
    pub const EMPTY: Self =
        Self { mass: 0.0, first_moment: DVec3::ZERO, second_moment: DMat3::ZERO };

    /// `shape` at `pose`, with a uniform `density`. Meshes, heightfields and planes have no mass.
    pub fn of(shape: &Shape, pose: &Pose, density: f32) -> Self {
        let (local, density) = (Self::filling(shape.geometry()), f64::from(density));
        let axes = DMat3::from_quat(pose.rotation.as_dquat().normalize());
        let (origin, first) = (pose.position.as_dvec3(), axes * local.first_moment);
        let cross_terms = DMat3::from_cols(first * origin.x, first * origin.y, first * origin.z);
        let second_moment = axes * local.second_moment * axes.transpose()
            + (cross_terms + cross_terms.transpose())
            + square(origin) * local.mass;
        Self {
            mass: local.mass * density,
            first_moment: (first + origin * local.mass) * density,
            second_moment: second_moment * density,
        }
    }

    /// `geometry` in its local space, at unit density.
    fn filling(geometry: &Geometry) -> Self {
        // The volume, and the mean of x², y² and z² over it.
        let (volume, spread) = match *geometry {
            Geometry::Sphere { radius } => capsule(radius.into(), 0.0),
            Geometry::Capsule { radius, half_length } => capsule(radius.into(), half_length.into()),
            Geometry::Cuboid { half_size } => {
                let half = half_size.as_dvec3();
                (8.0 * half.element_product(), half * half / 3.0)
            }
            Geometry::Cylinder { radius, half_length } => {
                let (r, h) = (f64::from(radius), f64::from(half_length));
                (2.0 * PI * r * r * h, DVec3::new(r * r / 4.0, h * h / 3.0, r * r / 4.0))
            }
            Geometry::Cone { radii, half_length } => {
                return Self::taper(&Taper::cone(radii, half_length));
            }
            Geometry::TaperedCapsule { radii, half_length } => {
                return Self::taper(&Taper::capsule(radii, half_length));
            }
            Geometry::Hull(ref hull) => {
                let corner = |vertex: u32| hull.vertices()[vertex as usize].as_dvec3();
                let parts = hull.triangles().map(|[a, b, c]| [0, a, b, c].map(corner));
                return parts.map(Self::tetrahedron).fold(Self::EMPTY, Add::add);
            }
            Geometry::Mesh(_) | Geometry::Heightfield(_) | Geometry::Plane => return Self::EMPTY,
        };
        let second_moment = DMat3::from_diagonal(spread * volume);
        Self { mass: volume, first_moment: DVec3::ZERO, second_moment }
    }

    /// The part under the straight side, and a cap of the ball at each round end.
    fn taper(taper: &Taper) -> Self {
        let [low, high] = taper.side().ends;
        let middle = Self::revolved([low.y, high.y], |along| {
            let radius = low.x + (high.x - low.x) * along;
            radius * radius
        });
        let cap = |end: usize, from: f64| {
            let (center, radius) = (taper.height(end), f64::from(taper.radii[end]));
            let pole = center + radius.copysign(center);
            Self::revolved([from, pole], |along| {
                let height = from + (pole - from) * along - center;
                radius * radius - height * height
            })
        };
        if taper.is_round { middle + cap(0, low.y) + cap(1, high.y) } else { middle }
    }

    /// A solid about Y between two heights, given its `squared_radius` at each fraction of the way.
    /// Where that is quadratic the moments are quartic, so three discs at Gauss's nodes are exact.
    fn revolved([from, to]: [f64; 2], squared_radius: impl Fn(f64) -> f64) -> Self {
        let node = 0.15_f64.sqrt();
        let discs = [(0.5 - node, 5.0), (0.5, 8.0), (0.5 + node, 5.0)].map(|(along, weight)| {
            let (y, squared) = (from + (to - from) * along, squared_radius(along));
            let mass = PI * squared * (to - from).abs() * weight / 18.0;
            let spread = DVec3::new(squared / 4.0, y * y, squared / 4.0);
            let second_moment = DMat3::from_diagonal(spread * mass);
            Self { mass, first_moment: DVec3::Y * (y * mass), second_moment }
        });
        discs.into_iter().fold(Self::EMPTY, Add::add)
    }

    /// With `s` the sum of the corners `p`, the mean of `r rᵀ` is `(Σ p pᵀ + s sᵀ) / 20`.
    fn tetrahedron([a, b, c, d]: [DVec3; 4]) -> Self {
        let (mass, sum) = ((b - a).dot((c - a).cross(d - a)) / 6.0, a + b + c + d);
        let squares = square(a) + square(b) + square(c) + square(d) + square(sum);
        Self { mass, first_moment: sum * (mass / 4.0), second_moment: squares * (mass / 20.0) }
    }

    /// Its total, in kg.
    #[doc(hidden)]
    pub fn mass(&self) -> f64 {
        self.mass
    }

    /// This without a `part` of it. `None` if that takes so much that rounding would show in the
    /// rest, given the `gross` sum of all that was ever in it.
    #[doc(hidden)]
    pub fn without(&self, part: &Self, gross: &Self) -> Option<Self> {
        let rest = *self - *part;
        let sizes = |it: &Self| it.second_moment.diagonal().extend(it.mass);
        (sizes(&rest) * 1e3).cmpge(sizes(gross)).all().then_some(rest)
    }

    /// The mass properties, scaled to a total `mass` if that is given. An empty distribution gives
    /// the default ones, likewise scaled.
    pub fn properties(&self, mass: Option<f32>) -> MassProperties {
        if self.mass == 0.0 {
            let (ball, mass) = (MassProperties::default(), mass.unwrap_or(1.0));
            return MassProperties {
                mass,
                principal_inertia: ball.principal_inertia * mass,
                ..ball
            };
        }
        let mass = mass.map_or(self.mass, f64::from);
        let center = self.first_moment / self.mass;
        let (spread, axes) = diagonalize((self.second_moment / self.mass - square(center)) * mass);
        // About X, the moment of inertia is ∫ (y² + z²) dm.
        let inertia = DVec3::new(spread.y + spread.z, spread.z + spread.x, spread.x + spread.y);
        MassProperties {
            mass: mass as f32,
            center: center.as_vec3(),
            principal_inertia: inertia.as_vec3(),
            principal_axes: math::normalize(DQuat::from_mat3(&axes).as_quat()),
        }
    }
}

impl Add for MassDistribution {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            mass: self.mass + other.mass,
            first_moment: self.first_moment + other.first_moment,
            second_moment: self.second_moment + other.second_moment,
        }
    }
}

impl Sub for MassDistribution {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            mass: self.mass - other.mass,
            first_moment: self.first_moment - other.first_moment,
            second_moment: self.second_moment - other.second_moment,
        }
    }
}

/// The inverse of [`properties`](MassDistribution::properties).
impl From<MassProperties> for MassDistribution {
    fn from(properties: MassProperties) -> Self {
        let (mass, center) = (f64::from(properties.mass), properties.center.as_dvec3());
        let inertia = properties.principal_inertia.as_dvec3();
        let spread = DMat3::from_diagonal(0.5 * inertia.element_sum() - inertia);
        let axes = DMat3::from_quat(properties.principal_axes.as_dquat().normalize());
        let second_moment = axes * spread * axes.transpose() + square(center) * mass;
        Self { mass, first_moment: center * mass, second_moment }
    }
}

fn square(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

/// A cylinder of radius `r` and half length `h`, and two half balls. A half ball's centroid is
/// `3r/8` from its flat side, so its mean of `(h + y)²` is `h² + 3hr/4 + r²/5`.
fn capsule(r: f64, h: f64) -> (f64, DVec3) {
    let (cylinder, ball) = (2.0 * PI * r * r * h, 4.0 / 3.0 * PI * r * r * r);
    let across = cylinder * (r * r / 4.0) + ball * (r * r / 5.0);
    let along = cylinder * (h * h / 3.0) + ball * (h * h + 0.75 * h * r + r * r / 5.0);
    (cylinder + ball, DVec3::new(across, along, across) / (cylinder + ball))
}

/// The eigenvalues and eigenvectors of a symmetric matrix, by Jacobi's method: each rotation
/// clears one element off the diagonal.
fn diagonalize(mut matrix: DMat3) -> (DVec3, DMat3) {
    const SWEEPS: usize = 8;
    let mut axes = DMat3::IDENTITY;
    for (p, q) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(3 * SWEEPS) {
        let (first, second, off) = (matrix.col(p)[p], matrix.col(q)[q], matrix.col(q)[p]);
        if off.abs() <= 1e-14 * (first.abs() + second.abs()) {
            continue;
        }
        let cotangent = (second - first) / (2.0 * off);
        let tangent = cotangent.signum() / (cotangent.abs() + (cotangent * cotangent + 1.0).sqrt());
        let cosine = 1.0 / (tangent * tangent + 1.0).sqrt();
        let mut rotation = DMat3::IDENTITY;
        (rotation.col_mut(p)[p], rotation.col_mut(p)[q]) = (cosine, -tangent * cosine);
        (rotation.col_mut(q)[p], rotation.col_mut(q)[q]) = (tangent * cosine, cosine);
        matrix = rotation.transpose() * matrix * rotation;
        axes *= rotation;
    }
    (DVec3::new(matrix.x_axis.x, matrix.y_axis.y, matrix.z_axis.z), axes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_halves_at_any_pose_make_the_whole_box() {
        let pose = Pose::new(Vec3::new(40.0, -7.0, 3.0), math::rotation(Vec3::new(0.3, 1.1, -0.7)));
        let half = |x| {
            let pose = pose * Pose::from(Vec3::X * x);
            MassDistribution::of(&Shape::cuboid(Vec3::new(2.0, 2.0, 1.0)), &pose, 3.0)
        };
        let whole = (half(-1.0) + half(1.0)).properties(None);

        let axes = Mat3::from_quat(pose.rotation);
        let moments = Vec3::new(4.0 + 1.0, 16.0 + 1.0, 16.0 + 4.0) * 24.0 / 12.0;
        assert_eq!(whole.mass, 24.0);
        assert!(whole.center.abs_diff_eq(pose.position, 1e-5));
        assert!(
            whole
                .inertia()
                .abs_diff_eq(axes * Mat3::from_diagonal(moments) * axes.transpose(), 1e-3)
        );
    }

    #[test]
    fn a_capsule_matches_a_sum_of_thin_discs() {
        let (radius, length, discs) = (0.3_f64, 1.4, 20_000);
        let thickness = (length + 2.0 * radius) / f64::from(discs);
        let (mut mass, mut across, mut along) = (0.0, 0.0, 0.0);
        for disc in 0..discs {
            let y = (f64::from(disc) + 0.5) * thickness - length / 2.0 - radius;
            let squared_radius = radius * radius - (y.abs() - length / 2.0).max(0.0).powi(2);
            let part = PI * squared_radius * thickness;
            mass += part;
            along += part * squared_radius / 2.0;
            across += part * (squared_radius / 4.0 + y * y);
        }
        let shape = Shape::capsule(radius as f32, length as f32);
        let found = MassDistribution::of(&shape, &Pose::IDENTITY, 1.0).properties(None);
        assert!((f64::from(found.mass) - mass).abs() < 1e-6);
        assert!(
            found.principal_inertia.abs_diff_eq(DVec3::new(across, along, across).as_vec3(), 1e-6)
        );
    }
}
