//! The direct solver: all the joints of an island at once, by a sparse Cholesky factorisation.
//!
//! Gauss-Seidel needs substeps in proportion to the root of a joint's load ratio, which for a
//! wrecking ball or a thin rod between two heavy bodies is many. A direct solve needs none, and
//! takes over where it is the cheaper way to the same tolerance.
//!
//! With the bodies' masses `M`, the joints' Jacobian `J` and their impulses `λ(v)`, the change `x`
//! of the bodies' velocities `u` satisfies
//!
//! ```text
//! M x = Jᵀ (λ(J (u + x)) − λ₀)
//! ```
//!
//! where `λ₀` is applied already. Each `λ` falls with its speed and is straight between its bounds,
//! so `x` minimises a convex function, and Newton's method with a line search finds it. That is
//! the formulation of Todorov, "Convex and Analytically-Invertible Dynamics with Contacts and
//! Constraints", 2014. Its matrix `M + Jᵀ G J` has a block for each body, and loops and redundant
//! joints leave it positive definite. It is badly conditioned by design, hence the `f64`.

mod cholesky;
mod equation;
mod pattern;

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::{DMat3, DVec3, Vec3};
use physics_core::{BodyIndex, DenseIndex, Island};

use super::tables::{MassData, SharedTables};
use super::view::WorldView;
use crate::simd::Float4;
use crate::tuning::{DIRECT_STIFFNESS, NEWTON_ITERATIONS};
use crate::world::bodies::Activity;
use crate::world::graph::Edge;
use cholesky::{Block, Matrix, Vector6, add_scaled, dot};
pub use equation::{DirectSpring, Equation, Term};
use pattern::Pattern;

/// A locked axis has this many times the mass that the joints are tuned to.
const LOCKED: f64 = 1e8;

/// A joint of a mechanism.
#[derive(Default)]
pub struct MechanismJoint {
    pub index: u32,
    /// The joint's bundle and lane in the batch.
    pub bundle: usize,
    pub lane: usize,
    pub slots: [u32; 2],
    /// The places of its dynamic bodies in the order of elimination.
    places: [Option<u32>; 2],
    pub equations: Range<usize>,
}

/// The joints of an island, and the bodies that they hold.
#[derive(Default)]
pub struct Mechanism {
    /// In the order of their indices.
    pub joints: Vec<MechanismJoint>,
    pub equations: Vec<Equation>,
    /// The mass and the moment of inertia that the joints' springs are tuned to.
    pub masses: [f64; 2],
    /// Whether the island has any contacts.
    pub has_contacts: bool,
    /// The slot of the body at each place in the order of elimination.
    slots: Vec<u32>,
    /// For each place, the body's longest arm to a joint, or its radius of gyration if that is more.
    arms: Vec<f32>,
    /// For each place, whether the body has a contact.
    are_touched: Vec<bool>,
    /// For each body of the island, its number among those that have joints.
    nodes: Vec<Option<u32>>,
    pattern: Pattern,
    matrix: Matrix,
    /// The gains that the matrix was factored with. There are none once the bodies have moved.
    factored_gains: Vec<f64>,
    steps: Vec<Vector6>,
    changes: Vec<Vector6>,
}

impl Mechanism {
    /// The symbolic analysis of an `island` whose bodies have consecutive `slots`. Returns false if
    /// it has no joints, or if they would cost over `budget` times what a tree of as many does.
    pub fn analyse(
        &mut self,
        island: &Island<Edge>,
        world: &WorldView<'_>,
        slots: &[AtomicU32],
        budget: f32,
    ) -> bool {
        let first_slot = slots[island.bodies()[0].slot()].load(Relaxed);
        self.nodes.clear();
        self.nodes.resize(island.bodies().len(), None);
        self.joints.clear();
        let mut count = 0;
        let in_island = |body: Option<BodyIndex>| {
            let body = body.filter(|body| world.activity[body.slot()] == Activity::Awake)?;
            Some((slots[body.slot()].load(Relaxed) - first_slot) as usize)
        };
        for edge in
            island.links().iter().map(|joint| &joint.payload).filter(|it| !it.kind.is_contact())
        {
            let places = edge.bodies.map(|body| {
                Some(*self.nodes[in_island(body)?].get_or_insert_with(|| {
                    count += 1;
                    count - 1
                }))
            });
            self.joints.push(MechanismJoint { index: edge.index, places, ..Default::default() });
        }
        let edges =
            self.joints.iter().filter_map(|joint| Some([joint.places[0]?, joint.places[1]?]));
        // A tree takes three products of blocks for each joint.
        if count == 0
            || !self.pattern.analyse(count as usize, edges, 3.0 * budget * self.joints.len() as f32)
        {
            return false;
        }

        let place = |node: u32| self.pattern.places[node as usize];
        self.joints
            .iter_mut()
            .for_each(|joint| joint.places = joint.places.map(|node| node.map(place)));
        self.joints.sort_unstable_by_key(|joint| joint.index);
        self.slots.resize(count as usize, 0);
        self.arms.resize(count as usize, 0.0);
        let mut mass = 0.0;
        for ((slot, node), &body) in (first_slot..).zip(&self.nodes).zip(island.bodies()) {
            let Some(place) = node.map(|node| place(node) as usize) else { continue };
            let body = world.bodies.get(body);
            let gyration = (body.moments().max_element() / body.spec.mass.mass).sqrt();
            (self.slots[place], self.arms[place]) = (slot, body.joint_arm.max(gyration));
            mass += f64::from(body.spec.mass.mass);
        }
        self.are_touched.clear();
        self.are_touched.resize(count as usize, false);
        let contacts = island.links().iter().filter(|joint| joint.payload.kind.is_contact());
        let touched = contacts.flat_map(|joint| joint.payload.bodies).filter_map(in_island);
        for node in touched.filter_map(|at| self.nodes[at]) {
            self.are_touched[place(node) as usize] = true;
        }
        let arm = self.arms.iter().copied().fold(0.0, f32::max);
        self.has_contacts = self.joints.len() < island.links().len();
        let mass = DIRECT_STIFFNESS * mass;
        self.masses = [mass, mass * f64::from(count) * f64::from(arm * arm)];
        self.discard_factors();
        true
    }

    /// Discards the factorisation, once the bodies have moved.
    pub fn discard_factors(&mut self) {
        self.factored_gains.clear();
    }

    /// Gives the bodies other masses for a position correction. The cheapest way to shorten a taut
    /// chain would be to spin its light links, far past where their Jacobians hold. So here
    /// rotating a body costs what moving the whole mechanism does. So does moving a body that has a
    /// contact, or the joints would drag it through.
    pub fn begin_correction(&mut self, tables: &SharedTables<'_>) {
        self.discard_factors();
        let inverse_mass = (DIRECT_STIFFNESS / self.masses[0]) as f32;
        for ((&slot, &arm), &is_touched) in self.slots.iter().zip(&self.arms).zip(&self.are_touched)
        {
            // SAFETY: direct solves run on the batch's own thread, between parallel loops.
            let mut data = unsafe { tables.masses.get_mut(slot as usize) };
            let [x, y, z, about_x, about_y, about_z] =
                free_axes(&data).map(|is_free| if is_free { inverse_mass } else { 0.0 });
            let turning = Vec3::new(about_x, about_y, about_z) / (arm * arm);
            data.inverse_inertia = [turning.into(), Float4::ZERO];
            if is_touched {
                data.inverse_mass.0[..3].copy_from_slice(&[x, y, z]);
            }
        }
    }

    /// Changes the bodies' velocities and the equations' impulses until they agree.
    pub fn solve(&mut self, tables: &SharedTables<'_>) {
        for joint in &self.joints {
            let velocities = joint.slots.map(|slot| {
                let [linear, angular] = tables.velocities.get(slot as usize).map(|row| row.0);
                [linear[0], linear[1], linear[2], angular[0], angular[1], angular[2]].map(f64::from)
            });
            for equation in &mut self.equations[joint.equations.clone()] {
                let [first, second] = &equation.jacobians;
                equation.speed = dot(first, &velocities[0]) + dot(second, &velocities[1]);
                equation.tangent = equation.likely_tangent();
            }
        }
        self.changes.clear();
        self.changes.resize(self.slots.len(), [0.0; 6]);
        for iteration in 0..NEWTON_ITERATIONS {
            self.propose_step(tables);
            let is_solved = self.equations.iter().all(Equation::accepts_change);
            // The first iteration uses guessed bounds only to find a starting point, so it needs no
            // line search.
            let fraction =
                if is_solved || iteration == 0 { 1.0 } else { line_search(&self.equations) };
            self.changes
                .iter_mut()
                .zip(&self.steps)
                .for_each(|(sum, step)| add_scaled(sum, step, fraction));
            for equation in &mut self.equations {
                equation.impulse += fraction * (equation.proposed_impulse() - equation.impulse);
                equation.speed += fraction * equation.change;
            }
            if is_solved {
                break;
            }
            self.equations.iter_mut().for_each(|it| it.tangent = it.tangent_at(it.speed));
        }
        for (&slot, change) in self.slots.iter().zip(&self.changes) {
            let is_free = free_axes(tables.masses.get(slot as usize));
            // SAFETY: direct solves run on the batch's own thread, between parallel loops.
            let mut rows = unsafe { tables.velocities.get_mut(slot as usize) };
            for axis in (0..6).filter(|&axis| is_free[axis]) {
                rows[axis / 3].0[axis % 3] += change[axis] as f32;
            }
        }
    }

    /// One step of Newton's method, along the equations' tangents.
    fn propose_step(&mut self, tables: &SharedTables<'_>) {
        let gains = self.equations.iter().map(|equation| equation.tangent.gain);
        if !gains.clone().eq(self.factored_gains.iter().copied()) || self.equations.is_empty() {
            self.factored_gains.clear();
            self.factored_gains.extend(gains);
            self.assemble(tables);
            self.matrix.factor(&self.pattern);
        }
        self.steps.clear();
        self.steps.resize(self.slots.len(), [0.0; 6]);
        for joint in &self.joints {
            for (side, place) in joint.dynamic_sides() {
                for equation in &self.equations[joint.equations.clone()] {
                    let lacking = equation.tangent.impulse - equation.impulse;
                    add_scaled(&mut self.steps[place], &equation.jacobians[side], lacking);
                }
            }
        }
        self.matrix.solve(&self.pattern, &mut self.steps);
        for joint in &self.joints {
            for equation in &mut self.equations[joint.equations.clone()] {
                let sides = joint.dynamic_sides();
                equation.change = sides
                    .map(|(side, place)| dot(&equation.jacobians[side], &self.steps[place]))
                    .sum();
            }
        }
    }

    /// Assembles `M + Jᵀ G J`.
    fn assemble(&mut self, tables: &SharedTables<'_>) {
        let Matrix { diagonal, couplings } = &mut self.matrix;
        diagonal.clear();
        diagonal.extend(
            self.slots.iter().map(|&slot| mass(tables.masses.get(slot as usize), self.masses)),
        );
        couplings.clear();
        couplings.resize(self.pattern.couplings.len(), [[0.0; 6]; 6]);
        for joint in &self.joints {
            let active =
                self.equations[joint.equations.clone()].iter().filter(|it| it.tangent.gain > 0.0);
            for (side, place) in joint.dynamic_sides() {
                for equation in active.clone() {
                    equation.add_to(&mut diagonal[place], [side; 2]);
                }
            }
            let [Some(first), Some(second)] = joint.places else { continue };
            let block = &mut couplings[self.pattern.block(first.min(second), first.max(second))];
            let earlier = usize::from(second < first);
            active.for_each(|equation| equation.add_to(block, [earlier, 1 - earlier]));
        }
    }
}

impl MechanismJoint {
    /// The sides that have a dynamic body, each with that body's place.
    fn dynamic_sides(&self) -> impl Iterator<Item = (usize, usize)> {
        self.places
            .into_iter()
            .enumerate()
            .filter_map(|(side, place)| Some((side, place? as usize)))
    }
}

/// The fraction of the proposed step at which the function is least. Its slope is piecewise linear
/// and rises, so Newton's method inside a bracket ends after a few tries.
fn line_search(equations: &[Equation]) -> f64 {
    // An equation with no bounds adds a linear part to the slope.
    let steady = equations
        .iter()
        .filter(|it| !it.is_bounded)
        .fold(0.0, |sum, it| sum + it.change * (it.tangent.impulse - it.impulse));
    let slope_at = |fraction: f64| {
        let (mut slope, mut curvature) = ((fraction - 1.0) * steady, steady);
        for it in equations.iter().filter(|it| it.is_bounded) {
            let (actual, step) = (
                it.tangent_at(it.speed + fraction * it.change),
                it.proposed_impulse() - it.impulse,
            );
            slope += it.change * (it.impulse + fraction * step - actual.impulse);
            curvature += it.change * (step + actual.gain * it.change);
        }
        (slope, curvature)
    };
    let enough = 1e-6 * slope_at(0.0).0.abs();
    let (mut bracket, mut fraction) = ([0.0, 1.0], 1.0);
    for _ in 0..40 {
        let (slope, curvature) = slope_at(fraction);
        bracket[usize::from(slope > 0.0)] = fraction;
        if slope.abs() <= enough || bracket[0] == bracket[1] {
            break;
        }
        fraction -= slope / curvature;
        if !(bracket[0] < fraction && fraction < bracket[1]) {
            fraction = 0.5 * (bracket[0] + bracket[1]);
        }
    }
    fraction
}

fn free_axes(data: &MassData) -> [bool; 6] {
    let (linear, angular) = (data.inverse_mass.xyz(), data.inverse_inertia[0].xyz());
    let min = 1e-6 * angular.max_element();
    [
        linear.x > 0.0,
        linear.y > 0.0,
        linear.z > 0.0,
        angular.x > min,
        angular.y > min,
        angular.z > min,
    ]
}

/// A body's block of `M`, in a mechanism whose springs are tuned to `masses`.
fn mass(data: &MassData, masses: [f64; 2]) -> Block {
    let (is_free, mut block) = (free_axes(data), [[0.0; 6]; 6]);
    let [diagonal, off_diagonal] = data.inverse_inertia.map(|row| row.xyz().as_dvec3());
    let inverse_inertia = DMat3::from_cols_array_2d(&std::array::from_fn(|row| {
        std::array::from_fn(|column| {
            match (is_free[3 + row] && is_free[3 + column], row == column) {
                (true, true) => diagonal[row],
                (true, false) => off_diagonal[3 - row - column],
                (false, true) => 1.0 / (LOCKED * masses[1]),
                (false, false) => 0.0,
            }
        })
    }));
    let inertia = inverse_inertia.inverse();
    for axis in 0..3 {
        block[axis][axis] = if is_free[axis] {
            1.0 / f64::from(data.inverse_mass.0[axis])
        } else {
            LOCKED * masses[0]
        };
        block[3 + axis][3..].copy_from_slice(&DVec3::to_array(&inertia.col(axis)));
    }
    block
}
