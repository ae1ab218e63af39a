//! What constraints read and write of the bodies of a batch. There is a table for each use, so
//! that a pass loads nothing that it does not need.

use super::loads::Support;
use super::softness::Timing;
use crate::lanes::Row;
use crate::shared::Shared;

/// How a body answers an impulse, in world axes.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Response {
    /// With the body's [tolerance](physics_core::fallback::substeps::tolerance).
    pub inverse_mass: Row,
    /// The diagonal, and the elements yz, zx and xy. It turns with the body.
    pub inverse_inertia: [Row; 2],
    /// From gravity and the game's forces. It comes with the inverse mass, whatever is locked.
    pub acceleration: Row,
}

#[derive(Default)]
pub struct Tables {
    velocities: Vec<[Row; 2]>,
    displacements: Vec<[Row; 2]>,
    turns: Vec<Row>,
    spins: Vec<[Row; 2]>,
    responses: Vec<Response>,
    supports: Vec<Support>,
}

pub struct SharedTables<'a> {
    pub timing: Timing,
    /// Turns and spins are kept up only for joints.
    pub has_joints: bool,
    /// The place of each slot's island among those of the batch.
    pub islands: &'a [u32],
    /// For each island, whether it has joints.
    pub jointed_islands: &'a [bool],
    pub velocities: Shared<'a, [Row; 2]>,
    /// The integral of the velocity since the step began. Its angular part comes with the square
    /// of the share by which that may have changed the inverse inertia.
    pub displacements: Shared<'a, [Row; 2]>,
    /// The rotation since the step began.
    pub turns: Shared<'a, Row>,
    /// The angular velocity with which the body last moved, and the precession that goes with it.
    pub spins: Shared<'a, [Row; 2]>,
    pub responses: Shared<'a, Response>,
    pub supports: Shared<'a, Support>,
}

impl Tables {
    /// With a slot for each of `islands`. The slots are yet to be filled.
    pub fn share<'a>(
        &'a mut self,
        islands: &'a [u32],
        jointed_islands: &'a [bool],
        timing: Timing,
    ) -> SharedTables<'a> {
        fn grown<T: Clone + Default>(table: &mut Vec<T>, count: usize) -> Shared<'_, T> {
            table.resize(table.len().max(count), T::default());
            Shared::new(table)
        }
        let count = islands.len();
        SharedTables {
            timing,
            has_joints: jointed_islands.contains(&true),
            islands,
            jointed_islands,
            velocities: grown(&mut self.velocities, count),
            displacements: grown(&mut self.displacements, count),
            turns: grown(&mut self.turns, count),
            spins: grown(&mut self.spins, count),
            responses: grown(&mut self.responses, count),
            supports: grown(&mut self.supports, count),
        }
    }
}
