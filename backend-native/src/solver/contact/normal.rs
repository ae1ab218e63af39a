//! The normal impulses of a manifold's points, in one Gauss-Seidel pass.
//!
//! Each point must wait for the one before it, so that chain is kept short: an impulse changes the
//! other points' speeds by their [couplings](Couplings) alone. The loops have fixed lengths, so
//! that they unroll. An unused point has no mass, and gets no impulse.

use physics_core::collide::MAX_POINTS;

use super::ContactBundle;
use super::block::{BlockInput, solve_block};
use super::frame::Point;
use super::friction::NormalLoad;
use super::prefetch::Reads;
use crate::simd::{Mask, Real, Simd, Symmetric, Vector, vectorize};
use crate::solver::softness::Pass;
use crate::tuning::{IMPACT_SPEED, MAX_PUSH_SPEED};

/// `Jᵢ K Jⱼᵀ` for each two points: the speed that a unit of impulse on one gives the other.
#[derive(Clone, Copy)]
pub struct Couplings<S: Simd>([Real<S>; MAX_POINTS * (MAX_POINTS - 1) / 2]);

impl<S: Simd> Couplings<S> {
    #[inline(always)]
    pub fn new(points: &[Point<S>], k_matrix: &Symmetric<S>) -> Self {
        let one = k_matrix.diagonal.x.constant(1.0);
        let mut couplings = [one.constant(0.0); _];
        for later in 1..points.len() {
            let speeds = *k_matrix * points[later].load(one);
            for (earlier, point) in points[..later].iter().enumerate() {
                couplings[Self::index(earlier, later)] = point.normal_part(speeds);
            }
        }
        Self(couplings)
    }

    #[inline(always)]
    pub fn between(&self, one: usize, other: usize) -> Real<S> {
        self.0[Self::index(one.min(other), one.max(other))]
    }

    #[inline(always)]
    fn index(earlier: usize, later: usize) -> usize {
        later * (later - 1) / 2 + earlier
    }
}

/// What a pass asks of a point.
#[derive(Clone, Copy)]
struct Target<S: Simd> {
    /// How fast the point may close. Negative where it must open.
    bias: Real<S>,
    /// The fraction of a rigid point's impulse that it gets.
    mass_scale: Real<S>,
}

/// Solves the points, which have these opening `speeds`. Returns the impulse that this adds to the
/// manifold, and all that it then bears.
#[inline(always)]
pub fn solve<S: Simd>(
    bundle: &mut ContactBundle<S>,
    pass: Pass,
    speeds: Vector<S>,
    h: f32,
) -> (Vector<S>, NormalLoad<S>) {
    if bundle.is_soft {
        solve_soft(bundle, pass, speeds, h)
    } else if bundle.point_count == 1 {
        solve_points::<S, 1, false>(bundle, pass, speeds, h)
    } else {
        solve_points::<S, MAX_POINTS, false>(bundle, pass, speeds, h)
    }
}

/// Whether points that have no impulse need none at these opening `speeds`.
#[inline(always)]
pub fn stays_idle<S: Simd>(
    bundle: &ContactBundle<S>,
    pass: Pass,
    speeds: Vector<S>,
    h: f32,
) -> bool {
    let mut pushes = Mask::none(bundle.simd());
    bundle.prefetch_next(Reads::Idle, 0, 1);
    for (index, point) in bundle.points().iter().enumerate() {
        let Target { bias, mass_scale } = target(bundle, index, pass, h);
        pushes = pushes | (-(point.normal_part(speeds) + bias) * mass_scale).positive();
    }
    !pushes.any()
}

#[inline(never)]
fn solve_soft<S: Simd>(
    bundle: &mut ContactBundle<S>,
    pass: Pass,
    speeds: Vector<S>,
    h: f32,
) -> (Vector<S>, NormalLoad<S>) {
    vectorize!(bundle.simd(), solve_points::<S, MAX_POINTS, true>(bundle, pass, speeds, h))
}

#[inline(always)]
fn solve_points<S: Simd, const COUNT: usize, const SOFT: bool>(
    bundle: &mut ContactBundle<S>,
    pass: Pass,
    mut opening: Vector<S>,
    h: f32,
) -> (Vector<S>, NormalLoad<S>) {
    let mut load = Vector::zero(bundle.simd());
    let mut sudden = opening.x.abs().above(load.x.constant(IMPACT_SPEED));
    if SOFT && let Some(spring) = &bundle.spring {
        sudden = sudden & !spring.lanes();
    }
    if COUNT > 1 && sudden.any() {
        load = solve_impact(bundle, pass, sudden, opening, h);
        opening += bundle.k_matrix * load;
    }
    if SOFT && let (Some(spring), Pass::Biased) = (&mut bundle.spring, pass) {
        spring.divide(&bundle.points, bundle.opened, opening, h);
    }

    let mut speeds = [opening.x; COUNT];
    for (speed, point) in speeds.iter_mut().zip(&bundle.points) {
        *speed = point.normal_part(opening);
    }
    let mut normal_load = NormalLoad::zero(bundle.simd());
    // Symmetric Gauss-Seidel. In one order only, the points would be a spring that is not
    // symmetric, on which a heavy body flutters for ever.
    let is_reversed = pass == Pass::Relax;
    for turn in 0..COUNT {
        bundle.prefetch_next(if is_reversed { Reads::Relax } else { Reads::Biased }, turn, COUNT);
        let index = if is_reversed { COUNT - 1 - turn } else { turn };
        let target = target(bundle, index, pass, h);
        let point = &mut bundle.points[index];
        let rigid = point.impulse - point.effective_mass * (speeds[index] + target.bias);
        let mut impulse = (rigid * target.mass_scale).at_least(0.0);
        if SOFT && let Some(spring) = &mut bundle.spring {
            if pass == Pass::Biased {
                spring.solve(index, point, speeds[index]);
            }
            impulse = impulse.max(spring.impulses[index]);
        }
        let impulse = impulse.min(bundle.max_impulse);
        let added = impulse - point.impulse;
        for later in turn + 1..COUNT {
            let other = if is_reversed { COUNT - 1 - later } else { later };
            speeds[other] += bundle.couplings.between(index, other) * added;
        }
        load += point.load(added);
        point.impulse = impulse;
        normal_load.add(point, impulse);
        if pass == Pass::Relax {
            point.total += impulse;
        }
    }
    (load, normal_load)
}

#[inline(always)]
fn target<S: Simd>(bundle: &ContactBundle<S>, index: usize, pass: Pass, h: f32) -> Target<S> {
    let point = &bundle.points[index];
    let separation = bundle.separation(point);
    let (open, one) = (separation.positive(), separation.constant(1.0));
    // A speculative point may close its separation within the substep, and no more.
    let closing = separation * (1.0 / h);
    match pass {
        Pass::Biased => Target {
            bias: open.select(closing, (separation * bundle.bias_rate).at_least(-MAX_PUSH_SPEED)),
            mass_scale: open.select(one, bundle.mass_scale),
        },
        Pass::Relax => {
            // Braking a point before it has arrived would split its impact over two steps.
            let touches = point.impulse.positive() | (-separation).positive();
            let mass_scale = (touches & !bundle.arriving).keep(one);
            Target { bias: open.keep(closing), mass_scale }
        }
    }
}

/// In the `sudden` lanes, solves the points as a [block](super::block). Returns the impulse on the
/// manifold.
#[inline(never)]
fn solve_impact<S: Simd>(
    bundle: &mut ContactBundle<S>,
    pass: Pass,
    sudden: Mask<S>,
    speeds: Vector<S>,
    h: f32,
) -> Vector<S> {
    vectorize!(bundle.simd(), {
        let mut load = Vector::zero(bundle.simd());
        let mut inputs =
            [BlockInput { is_active: sudden, excess: load.x, applied: load.x }; MAX_POINTS];
        let mut active_count = load.x;
        for (index, (point, input)) in bundle.points().iter().zip(&mut inputs).enumerate() {
            let target = target(bundle, index, pass, h);
            let excess = point.normal_part(speeds) + target.bias;
            let is_active = (-excess * target.mass_scale).positive() | point.impulse.positive();
            active_count += is_active.keep(excess.constant(1.0));
            *input = BlockInput { is_active, excess, applied: point.impulse };
        }
        let hit = sudden & active_count.above(load.x.constant(1.0));
        if hit.any() {
            let added = solve_block(bundle.points(), &inputs, &bundle.k_matrix);
            for (point, added) in bundle.points[..bundle.point_count].iter_mut().zip(added) {
                point.impulse += hit.keep(added);
                load += point.load(hit.keep(added));
            }
        }
        load
    })
}
