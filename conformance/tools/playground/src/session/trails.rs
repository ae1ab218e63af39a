//! The paths of bodies, where they are few. Without its path, a body that the camera tracks
//! through an empty world seems to stand still.

use std::collections::VecDeque;

use physics_api::prelude::*;

/// In a world with more bodies, trails would be a tangle.
const MAX_BODIES: usize = 8;
/// For all bodies together.
const MAX_SEGMENTS: usize = 2000;

#[derive(Default)]
pub struct Trails {
    /// Each dynamic body's centre of mass after the last step.
    heads: Vec<(BodyId, Vec3)>,
    pub segments: VecDeque<[Vec3; 2]>,
}

impl Trails {
    pub fn extend(&mut self, world: &AnyWorld) {
        if world.body_count() > MAX_BODIES {
            return *self = Self::default();
        }
        let bodies = world.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
        let heads = bodies.map(|body| (body.id(), body.center_of_mass())).collect();
        for (body, start) in std::mem::replace(&mut self.heads, heads) {
            let head = self.heads.iter().find(|&&(other, end)| other == body && end != start);
            self.segments.extend(head.map(|&(_, end)| [start, end]));
        }
        self.segments.drain(..self.segments.len().saturating_sub(MAX_SEGMENTS));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::testing::{DT, add_cube, grounds};

    #[test]
    fn a_trail_leads_to_its_body_until_there_is_a_crowd() {
        let (mut world, mut trails) = (grounds().next().unwrap(), Trails::default());
        let cube = add_cube(&mut world, 1.0, Vec3::Y * 9.0);
        for _ in 0..10 {
            world.step(DT).unwrap();
            trails.extend(&world);
        }
        assert_eq!(trails.segments.len(), 9);
        assert_eq!(trails.segments[8][1], world.body(cube).unwrap().position());
        (0..MAX_BODIES).for_each(|place| _ = add_cube(&mut world, 1.0, Vec3::X * place as f32));
        trails.extend(&world);
        assert!(trails.segments.is_empty());
    }
}
