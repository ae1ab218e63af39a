//! The curve of a path joint: a cubic spline whose knots are spaced as its points are.
//!
//! Its curvature is continuous, so what follows it never has to change its spin at once. With the
//! chords `h` and their slopes `d`, that needs the slopes `m` at the knots to satisfy
//!
//! ```text
//! h₁ m₋ + 2 (h₀ + h₁) m + h₀ m₊ = 3 (h₁ d₀ + h₀ d₁)
//! ```
//!
//! The up vectors are interpolated in the same way.

use std::fmt;
use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3, Vec3};

use crate::limits::{MAX_DISTANCE, MIN_SIZE};
use crate::{Error, Pose};

/// The most points of a spline.
const MAX_POINTS: usize = 1 << 20;
/// The samples of each segment, for carrying the up vector along it and for searching it.
const SAMPLES: usize = 16;
/// Each Gauss-Seidel pass over the slopes at least halves their error.
const SLOPE_PASSES: usize = 48;
/// The most steps of Newton's method towards a nearest point, and the longest, in segments.
const NEWTON_STEPS: (usize, f64) = (32, 0.25);
/// The least sine of the angle between the curve and its up vector.
const MIN_SINE: f64 = 0.02;
/// The nodes and weights of Gauss-Legendre quadrature from 0 to 1.
const QUADRATURE: [(f64, f64); 5] = [
    (0.046_910_077_030_668, 0.118_463_442_528_094_5),
    (0.230_765_344_947_158_5, 0.239_314_335_249_683_2),
    (0.5, 0.284_444_444_444_444_4),
    (0.769_234_655_052_841_5, 0.239_314_335_249_683_2),
    (0.953_089_922_969_332, 0.118_463_442_528_094_5),
];

/// A smooth curve through points, for a path joint. It is cheap to clone.
///
/// At each place it has a frame, whose X axis points along it and whose Y axis is its *up*. That
/// starts as near to the Y axis as it can be, and twists as little as it can.
#[doc(alias("path", "track", "rail"))]
#[derive(Clone)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Outline", into = "Outline")
)]
pub struct Spline(Arc<Curve>);

/// What a spline is made from, and stored as.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
struct Outline {
    points: Vec<Vec3>,
    closed: bool,
    ups: Vec<Vec3>,
}

struct Curve {
    outline: Outline,
    positions: Vec<Cubic>,
    ups: Vec<Cubic>,
    /// The distance along the curve to each segment, and to the end of the last.
    distances: Vec<f64>,
}

/// A place on a spline. Rates are for each metre of travel.
#[derive(Clone, Copy)]
pub(crate) struct Station {
    pub travel: f64,
    pub position: DVec3,
    pub axes: DMat3,
    /// The rate of change of the X axis.
    pub curvature: DVec3,
    /// The rate at which the axes turn: the Darboux vector.
    pub turn: DVec3,
}

impl Spline {
    /// A curve from the first of at least two `points` to the last.
    ///
    /// # Errors
    ///
    /// If a point is not finite or repeats the one before it, or the curve doubles back on itself.
    pub fn open(points: impl IntoIterator<Item = Vec3>) -> Result<Self, Error> {
        Outline { points: Vec::from_iter(points), closed: false, ups: Vec::new() }.try_into()
    }

    /// A loop through at least three `points`. The last is joined to the first.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open).
    pub fn closed(points: impl IntoIterator<Item = Vec3>) -> Result<Self, Error> {
        Outline { points: Vec::from_iter(points), closed: true, ups: Vec::new() }.try_into()
    }

    /// The same curve, banked by an up vector for each point, or by one for all.
    ///
    /// # Errors
    ///
    /// If there are too few or too many, or the curve anywhere runs along its up vector.
    pub fn with_ups(&self, ups: impl IntoIterator<Item = Vec3>) -> Result<Self, Error> {
        Outline { ups: Vec::from_iter(ups), ..self.0.outline.clone() }.try_into()
    }

    /// The points that it goes through.
    pub fn points(&self) -> &[Vec3] {
        &self.0.outline.points
    }

    /// Whether it is a loop.
    pub fn is_closed(&self) -> bool {
        self.0.outline.closed
    }

    /// Its length, in m.
    pub fn length(&self) -> f32 {
        self.0.length() as f32
    }

    /// Its frame at this `distance` from its first point. Past an end it goes on straight.
    pub fn pose_at(&self, distance: f32) -> Pose {
        let (curve, distance) = (&self.0, f64::from(distance));
        let parameter = (0..4).fold(curve.parameter_near(distance), |parameter, _| {
            parameter + (distance - curve.travel(parameter)) / curve.at(parameter)[1].length()
        });
        let station = curve.station(parameter);
        Pose::new(station.position.as_vec3(), station.rotation().as_quat())
    }

    /// The distance from its first point to its place that is nearest to `point`.
    pub fn nearest(&self, point: Vec3) -> f32 {
        let length = self.0.length();
        let travel = self.locate(point.as_dvec3(), 0.0);
        (travel - length * self.0.laps(travel, length)).clamp(0.0, length) as f32
    }

    /// The travel at the place that is nearest to `point`. Among laps, and among branches that cross
    /// there, it is the one at the travel `near`.
    #[doc(hidden)]
    pub fn locate(&self, point: DVec3, near: f64) -> f64 {
        let curve = &self.0;
        let distance = |parameter: f64| curve.at(parameter)[0].distance(point);
        let samples = (0..=curve.positions.len() * SAMPLES).map(|at| at as f64 / SAMPLES as f64);
        let samples = samples.map(|parameter| (distance(parameter), parameter));
        let best = samples.min_by(|one, other| one.0.total_cmp(&other.0)).map_or(0.0, |it| it.1);
        let [global, local] = [best, curve.parameter_near(near)].map(|it| curve.descend(point, it));
        if distance(local) < distance(global) + f64::from(MIN_SIZE) {
            return curve.travel(local);
        }
        let travel = curve.travel(global);
        travel + curve.length() * curve.laps(near - travel + 0.5 * curve.length(), curve.length())
    }

    /// The place that is nearest to `point`, of those around the travel `near`.
    pub(crate) fn follow(&self, point: DVec3, near: f64) -> Station {
        self.0.station(self.0.descend(point, self.0.parameter_near(near)))
    }
}

impl Station {
    pub fn rotation(&self) -> DQuat {
        DQuat::from_mat3(&self.axes).normalize()
    }
}

impl Curve {
    fn length(&self) -> f64 {
        self.distances[self.positions.len()]
    }

    /// The whole laps in `value`, if a lap is `lap` long.
    fn laps(&self, value: f64, lap: f64) -> f64 {
        if self.outline.closed { (value / lap).floor() } else { 0.0 }
    }

    /// Splits a parameter, which counts segments, into laps, a segment and a fraction of it.
    fn split(&self, parameter: f64) -> (f64, usize, f64) {
        let count = self.positions.len();
        let laps = self.laps(parameter, count as f64);
        let within = parameter - laps * count as f64;
        let segment = (within as usize).min(count - 1);
        (laps, segment, within - segment as f64)
    }

    /// The position and its first two derivatives.
    fn at(&self, parameter: f64) -> [DVec3; 3] {
        let (_, segment, fraction) = self.split(parameter);
        self.positions[segment].extended(fraction)
    }

    fn travel(&self, parameter: f64) -> f64 {
        let (laps, segment, fraction) = self.split(parameter);
        laps * self.length() + self.distances[segment] + self.positions[segment].length(fraction)
    }

    /// Roughly the inverse of [`travel`](Self::travel).
    fn parameter_near(&self, travel: f64) -> f64 {
        let (count, laps) = (self.positions.len(), self.laps(travel, self.length()));
        let within = travel - laps * self.length();
        let segment = self.distances[1..count].partition_point(|&start| start <= within);
        let [start, end] = [self.distances[segment], self.distances[segment + 1]];
        laps * count as f64 + segment as f64 + (within - start) / (end - start)
    }

    /// Goes from `parameter` to where the distance to `point` has a minimum.
    fn descend(&self, point: DVec3, mut parameter: f64) -> f64 {
        for _ in 0..NEWTON_STEPS.0 {
            let [position, slope, bend] = self.at(parameter);
            let (offset, square) = (point - position, slope.length_squared());
            let step = offset.dot(slope) / (square - offset.dot(bend)).max(0.1 * square);
            parameter += step.clamp(-NEWTON_STEPS.1, NEWTON_STEPS.1);
            if step.abs() < 1e-7 {
                break;
            }
        }
        parameter
    }

    fn station(&self, parameter: f64) -> Station {
        let (_, segment, fraction) = self.split(parameter);
        let [position, slope, bend] = self.positions[segment].extended(fraction);
        let [up, up_slope, _] = self.ups[segment].at(fraction.clamp(0.0, 1.0));
        let (along, speed) = slope.normalize_and_length();
        let curvature = bend.reject_from_normalized(along) / (speed * speed);
        let (normal, height) = up.reject_from_normalized(along).normalize_and_length();
        let across = along.cross(normal);
        let up_rate = if (0.0..=1.0).contains(&fraction) { up_slope / speed } else { DVec3::ZERO };
        let roll = across.dot(up_rate - curvature * up.dot(along)) / height.max(MIN_SINE);
        Station {
            travel: self.travel(parameter),
            position,
            axes: DMat3::from_cols(along, normal, across),
            curvature,
            turn: along.cross(curvature) + along * roll,
        }
    }
}

/// The coefficients of a segment, whose parameter runs from 0 to 1.
struct Cubic([DVec3; 4]);

impl Cubic {
    /// The segments through `values`, whose knots are `chords` apart. An open curve is straight at
    /// its ends, and a closed one has as many chords as values.
    fn through(values: &[DVec3], chords: &[f64]) -> Vec<Self> {
        let count = values.len();
        let rise = |at: usize| values[(at + 1) % count] - values[at];
        let mut slopes = vec![DVec3::ZERO; count];
        for at in (0..SLOPE_PASSES).flat_map(|_| 0..count) {
            let (before, after) = ((at + count - 1) % count, (at + 1) % count);
            let (mut sum, mut weight) = (DVec3::ZERO, 0.0);
            for (segment, knot) in [(before, before), (at, after)] {
                let Some(&chord) = chords.get(segment) else { continue };
                sum += (3.0 * rise(segment) / chord - slopes[knot]) / chord;
                weight += 2.0 / chord;
            }
            slopes[at] = sum / weight;
        }
        let segment = |(at, &chord): (usize, &f64)| {
            let [start, end] = [slopes[at] * chord, slopes[(at + 1) % count] * chord];
            let rise = rise(at);
            Self([values[at], start, 3.0 * rise - 2.0 * start - end, start + end - 2.0 * rise])
        };
        chords.iter().enumerate().map(segment).collect()
    }

    /// The value and its first two derivatives.
    fn at(&self, t: f64) -> [DVec3; 3] {
        let [a, b, c, d] = self.0;
        [a + (b + (c + d * t) * t) * t, b + (2.0 * c + 3.0 * d * t) * t, 2.0 * c + 6.0 * d * t]
    }

    /// The same, going on straight past the ends.
    fn extended(&self, t: f64) -> [DVec3; 3] {
        let within = t.clamp(0.0, 1.0);
        let [value, slope, bend] = self.at(within);
        [value + slope * (t - within), slope, bend]
    }

    /// The arc length from its start to `t`.
    fn length(&self, t: f64) -> f64 {
        let within = t.clamp(0.0, 1.0);
        let speed = |t: f64| self.at(t)[1].length();
        let speeds = QUADRATURE.iter().map(|&(node, weight)| weight * speed(node * within));
        speeds.sum::<f64>() * within + speed(within) * (t - within)
    }

    /// Evenly spaced parameters, from its start to its end.
    fn samples() -> impl Iterator<Item = f64> {
        (0..=SAMPLES).map(|at| at as f64 / SAMPLES as f64)
    }

    fn direction(&self, t: f64) -> DVec3 {
        self.at(t)[1].normalize_or_zero()
    }
}

/// The up vectors at the knots of a frame that does not twist, by parallel transport. On a loop it
/// twists evenly, by as much as it needs to meet itself.
fn transported_ups(positions: &[Cubic], distances: &[f64], closed: bool) -> Vec<DVec3> {
    let along = positions[0].direction(0.0);
    let start = if along.y.abs() < 0.999 { DVec3::Y } else { DVec3::X };
    let mut ups = vec![start.reject_from_normalized(along).normalize()];
    for (at, segment) in positions.iter().enumerate() {
        let carry = |up: DVec3, t| up.reject_from_normalized(segment.direction(t)).normalize_or(up);
        ups.push(Cubic::samples().fold(ups[at], carry));
    }
    if let Some(last) = ups.pop_if(|_| closed) {
        let twist = libm::atan2(along.dot(last.cross(ups[0])), last.dot(ups[0]));
        for ((up, segment), distance) in ups.iter_mut().zip(positions).zip(distances) {
            let (sine, cosine) = libm::sincos(twist * distance / distances[positions.len()]);
            *up = *up * cosine + segment.direction(0.0).cross(*up) * sine;
        }
    }
    ups
}

/// Refuses a `field` whose `direction` along the segments vanishes or turns about.
fn check_steady(
    field: &'static str,
    expected: &str,
    segments: usize,
    direction: impl Fn(usize, f64) -> DVec3,
) -> Result<(), Error> {
    let is_steady = |segment: usize| {
        let mut pairs = Cubic::samples().zip(Cubic::samples().skip(1));
        pairs.all(|(t, next)| {
            direction(segment, t).dot(direction(segment, next)) > MIN_SINE * MIN_SINE
        })
    };
    (0..segments).find(|&segment| !is_steady(segment)).map_or(Ok(()), |segment| {
        Err(Error::invalid(field, format_args!("abrupt after number {segment}"), expected))
    })
}

impl Outline {
    /// The distance from each point to the next, if all are valid.
    fn chords(&self) -> Result<Vec<f64>, Error> {
        let (points, least) = (&self.points, 2 + usize::from(self.closed));
        if !(least..=MAX_POINTS).contains(&points.len()) {
            let expected = format_args!("a list of {least} to {MAX_POINTS}");
            let count = format!("a list of {}", points.len());
            return Err(Error::invalid("points", count, expected));
        }
        let chord = |at: usize| {
            let (point, next) = (points[at], points[(at + 1) % points.len()]);
            let is_near = |point: &Vec3| point.abs().cmple(Vec3::splat(MAX_DISTANCE)).all();
            if let Some(far) = [point, next].into_iter().find(|it| !is_near(it)) {
                let range = format!("from -{MAX_DISTANCE} to {MAX_DISTANCE} in each component");
                return Err(Error::invalid("point", far, range));
            }
            if point.distance(next) < MIN_SIZE {
                let expected = format_args!("at least {MIN_SIZE} from the next");
                return Err(Error::invalid("point", point, expected));
            }
            Ok(point.as_dvec3().distance(next.as_dvec3()))
        };
        (0..points.len() - usize::from(!self.closed)).map(chord).collect()
    }

    /// A unit up vector for each point, if any are given.
    fn given_ups(&self) -> Result<Option<Vec<DVec3>>, Error> {
        let count = self.points.len();
        if ![0, 1, count].contains(&self.ups.len()) {
            let given = format!("a list of {}", self.ups.len());
            return Err(Error::invalid("ups", given, format_args!("a list of 1 or {count}")));
        }
        let ups = self.ups.iter().cycle().take(count).map(|up| up.as_dvec3().normalize_or_zero());
        Ok((!self.ups.is_empty()).then(|| ups.collect()))
    }
}

impl TryFrom<Outline> for Spline {
    type Error = Error;

    fn try_from(outline: Outline) -> Result<Self, Error> {
        let chords = outline.chords()?;
        let points = Vec::from_iter(outline.points.iter().map(|point| point.as_dvec3()));
        let positions = Cubic::through(&points, &chords);
        let direction = |segment: usize, t| positions[segment].direction(t);
        check_steady("points", "on a curve that does not double back", chords.len(), direction)?;
        let mut distances = vec![0.0];
        for (at, segment) in positions.iter().enumerate() {
            distances.push(distances[at] + segment.length(1.0));
        }
        let ups = outline.given_ups()?;
        let ups = ups.unwrap_or_else(|| transported_ups(&positions, &distances, outline.closed));
        let ups = Cubic::through(&ups, &chords);
        check_steady("ups", "at an angle to the curve", chords.len(), |segment, t| {
            ups[segment].at(t)[0].reject_from_normalized(direction(segment, t))
        })?;
        Ok(Self(Arc::new(Curve { outline, positions, ups, distances })))
    }
}

impl From<Spline> for Outline {
    fn from(spline: Spline) -> Self {
        spline.0.outline.clone()
    }
}

impl PartialEq for Spline {
    fn eq(&self, other: &Self) -> bool {
        self.0.outline == other.0.outline
    }
}

impl fmt::Debug for Spline {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Spline")
            .field("points", &self.points().len())
            .field("closed", &self.is_closed())
            .finish_non_exhaustive()
    }
}
