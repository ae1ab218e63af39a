//! Solves all the joints of an island at once.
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

use super::Scene;
use super::tables::{Response, SharedTables};
use crate::bodies::Activity;
use crate::colouring::Edge;
use crate::lanes::Row;
use crate::tuning::{DIRECT_STIFFNESS, NEWTON_ITERATIONS};
use cholesky::{Block, Matrix, Vector6, add_scaled, dot};
pub use equation::{Equation, Term};
use pattern::Pattern;

/// A locked axis has this many times the mass that the joints are tuned to.
const LOCKED: f64 = 1e8;

/// A joint of a mechanism.
pub struct Link {
    pub index: u32,
    /// Where it is among the batch's joints.
    pub bundle: usize,
    pub lane: usize,
    pub slots: [u32; 2],
    /// Those of its bodies that are dynamic, in the order of elimination.
    places: [Option<u32>; 2],
    pub equations: Range<usize>,
}

/// The joints of an island, and the bodies that they hold.
#[derive(Default)]
pub struct Mechanism {
    /// In the order of their indices.
    pub links: Vec<Link>,
    pub equations: Vec<Equation>,
    /// The mass and the moment of inertia that the joints' springs are tuned to.
    pub masses: [f64; 2],
    /// Whether the island has any.
    pub has_contacts: bool,
    /// The slot of the body at each place.
    slots: Vec<u32>,
    /// For each place, the body's longest arm to a joint, or its radius of gyration if that is more.
    levers: Vec<f32>,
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
    /// Takes the joints of an `island` whose bodies have consecutive `slots`. Returns false if
    /// there are none, or if they would cost over `budget` times what a tree of as many does.
    pub fn analyse(
        &mut self,
        island: &Island<Edge>,
        scene: &Scene<'_>,
        slots: &[AtomicU32],
        budget: f32,
    ) -> bool {
        let first_slot = slots[island.bodies()[0].slot()].load(Relaxed);
        self.nodes.clear();
        self.nodes.resize(island.bodies().len(), None);
        self.links.clear();
        let mut count = 0;
        let in_island = |body: Option<BodyIndex>| {
            let body = body.filter(|body| scene.activity[body.slot()] == Activity::Awake)?;
            Some((slots[body.slot()].load(Relaxed) - first_slot) as usize)
        };
        for edge in
            island.links().iter().map(|link| &link.payload).filter(|it| !it.kind.is_contact())
        {
            let places = edge.bodies.map(|body| {
                Some(*self.nodes[in_island(body)?].get_or_insert_with(|| {
                    count += 1;
                    count - 1
                }))
            });
            let (bundle, lane, slots, equations) = Default::default();
            self.links.push(Link { index: edge.index, bundle, lane, slots, places, equations });
        }
        let edges = self.links.iter().filter_map(|link| Some([link.places[0]?, link.places[1]?]));
        // A tree takes three products of blocks for each joint.
        if count == 0
            || !self.pattern.analyse(count as usize, edges, 3.0 * budget * self.links.len() as f32)
        {
            return false;
        }

        let place = |node: u32| self.pattern.places[node as usize];
        self.links
            .iter_mut()
            .for_each(|link| link.places = link.places.map(|node| node.map(place)));
        self.links.sort_unstable_by_key(|link| link.index);
        self.slots.resize(count as usize, 0);
        self.levers.resize(count as usize, 0.0);
        let mut mass = 0.0;
        for ((slot, node), &body) in (first_slot..).zip(&self.nodes).zip(island.bodies()) {
            let Some(place) = node.map(|node| place(node) as usize) else { continue };
            let body = scene.bodies.get(body);
            let gyration = (body.moments().max_element() / body.spec.mass.mass).sqrt();
            (self.slots[place], self.levers[place]) = (slot, body.lever.max(gyration));
            mass += f64::from(body.spec.mass.mass);
        }
        self.are_touched.clear();
        self.are_touched.resize(count as usize, false);
        let contacts = island.links().iter().filter(|link| link.payload.kind.is_contact());
        let touched = contacts.flat_map(|link| link.payload.bodies).filter_map(in_island);
        for node in touched.filter_map(|at| self.nodes[at]) {
            self.are_touched[place(node) as usize] = true;
        }
        let lever = self.levers.iter().copied().fold(0.0, f32::max);
        self.has_contacts = self.links.len() < island.links().len();
        let mass = DIRECT_STIFFNESS * mass;
        self.masses = [mass, mass * f64::from(count) * f64::from(lever * lever)];
        self.forget_factors();
        true
    }

    /// For when the bodies have moved.
    pub fn forget_factors(&mut self) {
        self.factored_gains.clear();
    }

    /// Gives its bodies the masses for a position correction. The cheapest way to shorten a taut
    /// chain would be to spin its light links, far past where their arms are taken to stay. So
    /// there turning a body costs what moving the whole mechanism does. So does moving one that has
    /// a contact, or the joints would drag it through.
    pub fn begin_correction(&mut self, tables: &SharedTables<'_>) {
        self.forget_factors();
        let inverse_mass = (DIRECT_STIFFNESS / self.masses[0]) as f32;
        for ((&slot, &lever), &is_touched) in
            self.slots.iter().zip(&self.levers).zip(&self.are_touched)
        {
            tables.responses.update(slot as usize, |response| {
                let [x, y, z, about_x, about_y, about_z] =
                    free_axes(response).map(|is_free| if is_free { inverse_mass } else { 0.0 });
                let turning = Vec3::new(about_x, about_y, about_z) / (lever * lever);
                response.inverse_inertia = [turning.into(), Row::ZERO];
                if is_touched {
                    response.inverse_mass.0[..3].copy_from_slice(&[x, y, z]);
                }
            });
        }
    }

    /// Changes the bodies' velocities and the equations' impulses until they agree.
    pub fn solve(&mut self, tables: &SharedTables<'_>) {
        for link in &self.links {
            let velocities = link.slots.map(|slot| {
                let [linear, angular] = tables.velocities.get(slot as usize).map(|row| row.0);
                [linear[0], linear[1], linear[2], angular[0], angular[1], angular[2]].map(f64::from)
            });
            for equation in &mut self.equations[link.equations.clone()] {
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
            // The guess only finds a point to start from.
            let share =
                if is_solved || iteration == 0 { 1.0 } else { line_search(&self.equations) };
            self.changes
                .iter_mut()
                .zip(&self.steps)
                .for_each(|(sum, step)| add_scaled(sum, step, share));
            for equation in &mut self.equations {
                equation.impulse += share * (equation.proposed_impulse() - equation.impulse);
                equation.speed += share * equation.change;
            }
            if is_solved {
                break;
            }
            self.equations.iter_mut().for_each(|it| it.tangent = it.tangent_at(it.speed));
        }
        for (&slot, change) in self.slots.iter().zip(&self.changes) {
            let is_free = free_axes(tables.responses.get(slot as usize));
            tables.velocities.update(slot as usize, |rows| {
                for axis in (0..6).filter(|&axis| is_free[axis]) {
                    rows[axis / 3].0[axis % 3] += change[axis] as f32;
                }
            });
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
        for link in &self.links {
            for (side, place) in link.dynamic_sides() {
                for equation in &self.equations[link.equations.clone()] {
                    let lacking = equation.tangent.impulse - equation.impulse;
                    add_scaled(&mut self.steps[place], &equation.jacobians[side], lacking);
                }
            }
        }
        self.matrix.solve(&self.pattern, &mut self.steps);
        for link in &self.links {
            for equation in &mut self.equations[link.equations.clone()] {
                let sides = link.dynamic_sides();
                equation.change = sides
                    .map(|(side, place)| dot(&equation.jacobians[side], &self.steps[place]))
                    .sum();
            }
        }
    }

    /// `M + Jᵀ G J`
    fn assemble(&mut self, tables: &SharedTables<'_>) {
        let Matrix { diagonal, couplings } = &mut self.matrix;
        diagonal.clear();
        diagonal.extend(
            self.slots.iter().map(|&slot| mass(tables.responses.get(slot as usize), self.masses)),
        );
        couplings.clear();
        couplings.resize(self.pattern.couplings.len(), [[0.0; 6]; 6]);
        for link in &self.links {
            let active =
                self.equations[link.equations.clone()].iter().filter(|it| it.tangent.gain > 0.0);
            for (side, place) in link.dynamic_sides() {
                for equation in active.clone() {
                    equation.add_to(&mut diagonal[place], [side; 2]);
                }
            }
            let [Some(first), Some(second)] = link.places else { continue };
            let block = &mut couplings[self.pattern.block(first.min(second), first.max(second))];
            let earlier = usize::from(second < first);
            active.for_each(|equation| equation.add_to(block, [earlier, 1 - earlier]));
        }
    }
}

impl Link {
    /// Each with its body's place.
    fn dynamic_sides(&self) -> impl Iterator<Item = (usize, usize)> {
        self.places
            .into_iter()
            .enumerate()
            .filter_map(|(side, place)| Some((side, place? as usize)))
    }
}

/// The share of the proposed step at which the function is least. Its slope is straight in pieces
/// and rises, so Newton's method inside a bracket ends after a few tries.
fn line_search(equations: &[Equation]) -> f64 {
    // An equation that holds all along the step adds a straight line.
    let steady = equations
        .iter()
        .filter(|it| !it.is_bounded)
        .fold(0.0, |sum, it| sum + it.change * (it.tangent.impulse - it.impulse));
    let slope_at = |share: f64| {
        let (mut slope, mut curvature) = ((share - 1.0) * steady, steady);
        for it in equations.iter().filter(|it| it.is_bounded) {
            let (actual, step) =
                (it.tangent_at(it.speed + share * it.change), it.proposed_impulse() - it.impulse);
            slope += it.change * (it.impulse + share * step - actual.impulse);
            curvature += it.change * (step + actual.gain * it.change);
        }
        (slope, curvature)
    };
    let enough = 1e-6 * slope_at(0.0).0.abs();
    let (mut bracket, mut share) = ([0.0, 1.0], 1.0);
    for _ in 0..40 {
        let (slope, curvature) = slope_at(share);
        bracket[usize::from(slope > 0.0)] = share;
        if slope.abs() <= enough || bracket[0] == bracket[1] {
            break;
        }
        share -= slope / curvature;
        if !(bracket[0] < share && share < bracket[1]) {
            share = 0.5 * (bracket[0] + bracket[1]);
        }
    }
    share
}

fn free_axes(response: &Response) -> [bool; 6] {
    let (linear, angular) = (response.inverse_mass.xyz(), response.inverse_inertia[0].xyz());
    let least = 1e-6 * angular.max_element();
    [
        linear.x > 0.0,
        linear.y > 0.0,
        linear.z > 0.0,
        angular.x > least,
        angular.y > least,
        angular.z > least,
    ]
}

/// A body's block of `M`, in a mechanism whose springs are tuned to `masses`.
fn mass(response: &Response, masses: [f64; 2]) -> Block {
    let (is_free, mut block) = (free_axes(response), [[0.0; 6]; 6]);
    let [diagonal, across] = response.inverse_inertia.map(|row| row.xyz().as_dvec3());
    let inverse_inertia = DMat3::from_cols_array_2d(&std::array::from_fn(|row| {
        std::array::from_fn(|column| {
            match (is_free[3 + row] && is_free[3 + column], row == column) {
                (true, true) => diagonal[row],
                (true, false) => across[3 - row - column],
                (false, true) => 1.0 / (LOCKED * masses[1]),
                (false, false) => 0.0,
            }
        })
    }));
    let inertia = inverse_inertia.inverse();
    for axis in 0..3 {
        block[axis][axis] = if is_free[axis] {
            1.0 / f64::from(response.inverse_mass.0[axis])
        } else {
            LOCKED * masses[0]
        };
        block[3 + axis][3..].copy_from_slice(&DVec3::to_array(&inertia.col(axis)));
    }
    block
}
