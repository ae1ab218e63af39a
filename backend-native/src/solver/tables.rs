//! What constraints read and write of the bodies of a batch. There is a table for each use, so
//! that a pass loads nothing that it does not need.

use super::crush::CrushLimit;
use super::softness::Timing;
use super::view::SolverBody;
use crate::parallel::DisjointSlice;
use crate::simd::Float4;
use crate::tuning::{LOOSE_FRACTION, LOOSE_TOLERANCE, MAX_LOOSE_DEFLECTION, MAX_SAG};
use crate::world::bodies::Body;

/// A body's inverse mass and inertia, in world axes.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct MassData {
    /// The fourth float is the body's [tolerance](physics_core::fallback::substeps::tolerance).
    pub inverse_mass: Float4,
    /// The diagonal, and the elements yz, zx and xy. It is updated as the body rotates.
    pub inverse_inertia: [Float4; 2],
    /// From gravity and the game's forces. The fourth float is the inverse mass with no axis
    /// locked.
    pub acceleration: Float4,
}

/// What the substep requests need to know of a body.
#[derive(Clone, Copy, Default)]
pub struct Capacity {
    /// The most that the deflections of all its island's contacts may add up to, in m.
    pub sag: f32,
    /// How far one of its [loose](super::loads) constraints may deflect, in m.
    pub loose_deflection: f32,
    /// Whether a contact pushed the body in the step. This is found only where there are joints.
    pub is_pressed: bool,
    /// Only a kinematic or dominant body has one.
    pub crush_limit: CrushLimit,
}

impl Capacity {
    /// `body` is `None` unless it is dynamic.
    #[inline]
    pub fn of(body: Option<&Body>) -> Self {
        let sag = body.map_or(f32::MAX, |body| {
            let [length, of_radius, of_critical] = MAX_SAG;
            // A post of half width `a` and height `H` topples on a spring that deflects by `a² / H`.
            let critical = body.half_thickness * body.half_thickness / body.spec.bounding_radius;
            length.min(of_radius * body.spec.bounding_radius).min(of_critical * critical)
        });
        let loose_deflection = body.map_or(f32::MAX, |body| {
            let [usual, most] = MAX_LOOSE_DEFLECTION;
            let for_size = (LOOSE_FRACTION * body.half_thickness).min(most);
            (LOOSE_TOLERANCE * body.tolerance()).min(usual).max(for_size)
        });
        Self { sag, loose_deflection, ..Self::default() }
    }

    /// Combines those of a constraint's two bodies, of which only the first may be kinematic or dominant.
    #[inline]
    pub fn with(self, other: Self) -> Self {
        Self {
            sag: self.sag.min(other.sag),
            loose_deflection: self.loose_deflection.min(other.loose_deflection),
            is_pressed: self.is_pressed | other.is_pressed,
            ..self
        }
    }
}

#[derive(Default)]
pub struct Tables {
    velocities: Vec<[Float4; 2]>,
    displacements: Vec<[Float4; 2]>,
    rotations: Vec<Float4>,
    spins: Vec<[Float4; 2]>,
    masses: Vec<MassData>,
    capacities: Vec<Capacity>,
}

/// A linear and an angular part for each slot.
pub type SpatialTable<'a> = DisjointSlice<'a, [Float4; 2]>;

pub struct SharedTables<'a> {
    pub timing: Timing,
    /// `rotations` and `spins` are kept up to date only if there are joints.
    pub has_joints: bool,
    /// What is in each slot.
    pub members: &'a [SolverBody],
    /// For each slot, the index of its island in the batch.
    pub islands: &'a [u32],
    /// For each island, whether it has joints.
    pub jointed_islands: &'a [bool],
    pub velocities: SpatialTable<'a>,
    /// The integral of the velocity since the step began. The fourth float of its angular part is
    /// the square of the fraction by which that rotation may have changed the inverse inertia.
    pub displacements: SpatialTable<'a>,
    /// The rotation since the step began.
    pub rotations: DisjointSlice<'a, Float4>,
    /// The angular velocity with which the body last moved, and the precession that goes with it.
    pub spins: SpatialTable<'a>,
    pub masses: DisjointSlice<'a, MassData>,
    pub capacities: DisjointSlice<'a, Capacity>,
}

impl Tables {
    /// Gives each table a slot for each of the `members`. The body bundles fill them.
    pub fn share<'a>(
        &'a mut self,
        members: &'a [SolverBody],
        islands: &'a [u32],
        jointed_islands: &'a [bool],
        timing: Timing,
    ) -> SharedTables<'a> {
        fn grown<T: Clone + Default>(table: &mut Vec<T>, count: usize) -> DisjointSlice<'_, T> {
            table.resize(table.len().max(count), T::default());
            DisjointSlice::new(table)
        }
        let count = members.len();
        SharedTables {
            timing,
            has_joints: jointed_islands.contains(&true),
            members,
            islands,
            jointed_islands,
            velocities: grown(&mut self.velocities, count),
            displacements: grown(&mut self.displacements, count),
            rotations: grown(&mut self.rotations, count),
            spins: grown(&mut self.spins, count),
            masses: grown(&mut self.masses, count),
            capacities: grown(&mut self.capacities, count),
        }
    }
}
