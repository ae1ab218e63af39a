//! Keeping the inertia that Rapier is given.
//!
//! After a change to a body, Rapier's next step adds the mass of each offset collider, even though
//! that is zero, and diagonalises the sum anew. Below about 10⁻⁵ kg·m² it then takes the body's X for
//! the lightest axis. So for such a body a step of no length comes first, and is put right.

use physics_core::{BodyKind, Error};
use rapier3d::prelude::{ColliderSet, RigidBodyHandle};

use crate::RapierBackend;
use crate::locks::mass_properties;
use crate::tuning::INERTIA_TOLERANCE;

impl RapierBackend {
    pub(crate) fn keep_inertias(&mut self) -> Result<(), Error> {
        let mut spoiled = std::mem::take(&mut self.reweighed);
        spoiled.retain(|&body| self.world.bodies.contains(body) && self.loses_inertia(body));
        if spoiled.is_empty() {
            return Ok(());
        }
        let mut world = std::mem::take(&mut self.world);
        self.world = self.threads.run(move || {
            let dt = std::mem::take(&mut world.integration_parameters.dt);
            world.step();
            world.integration_parameters.dt = dt;
            world
        })?;
        for body in spoiled {
            self.world.bodies[body].recompute_mass_properties_from_colliders(&ColliderSet::new());
        }
        // That step has made new bodies active, and swept no bounds.
        self.awake.clear();
        self.world.islands.active_bodies().for_each(|body| self.bodies[body].redirected = true);
        Ok(())
    }

    fn loses_inertia(&mut self, handle: RigidBodyHandle) -> bool {
        let record = &self.bodies[handle];
        if record.spec.kind != BodyKind::Dynamic {
            return false;
        }
        let body = &mut self.world.bodies[handle];
        body.recompute_mass_properties_from_colliders(&self.world.colliders);
        let given = mass_properties(&record.spec, record.placed_rotation);
        let [given, kept] = [given, body.mass_properties().local_mprops]
            .map(|mass| mass.reconstruct_inverse_inertia_matrix());
        let trace = given.x_axis.x + given.y_axis.y + given.z_axis.z;
        !kept.abs_diff_eq(given, INERTIA_TOLERANCE * trace)
    }
}
