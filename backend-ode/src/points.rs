//! The points of a contact: ODE's where the shapes overlap, and core's where they are about to.

use physics_core::collide::{Manifold, Placed, Region, meet};
use physics_core::contact::{RELEASE_GAP, blocks, facing};
use physics_core::glam::DVec3;
use physics_core::{DenseIndex, Error, Face, Geometry, MixedSurface, Pair};
use smallvec::SmallVec;

use crate::OdeBackend;
use crate::contacts::ContactIndex;
use crate::engine::Geom;
use crate::tuning::{ARRIVAL_GAP, CONTACT_RECOVERY, EMBEDDED_DEPTH, MAX_PUSH_OUT};

/// Where two colliders touch, or are about to.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub position: DVec3,
    /// From the first collider to the second.
    pub normal: DVec3,
    /// Negative where they overlap.
    pub separation: f64,
    /// How much further they may close before they rest.
    pub gap: f64,
    /// Whether the gap is as good as closed.
    pub arrived: bool,
    /// Of the second collider relative to the first.
    pub velocity: DVec3,
    pub mixed: MixedSurface,
}

impl Point {
    pub fn approach_speed(&self) -> f64 {
        -self.velocity.dot(self.normal)
    }
}

impl OdeBackend {
    /// Finds the points of a contact for the next `duration`, from `time` into the substep.
    pub(crate) fn look_at(
        &mut self,
        index: ContactIndex,
        time: f64,
        duration: f64,
    ) -> Result<(), Error> {
        let contact = &mut self.contacts[index];
        if contact.substep < self.clock.first_substep {
            contact.open_record(self.clock.share_passed());
            self.seen.push(index);
        }
        contact.substep = self.clock.substep;
        contact.separation = f64::INFINITY;
        let normal = contact.points.first().map_or(DVec3::ZERO, |point| point.normal);
        contact.points.clear();
        let bodies = contact.bodies;
        if !(bodies.iter().any(|&body| self.bodies[body].has_run_away())
            || self.joint_forbids(bodies))
        {
            self.find_points(index, time, duration, normal)?;
        }
        let contact = &mut self.contacts[index];
        let depth = contact.points.iter().map(|point| -point.gap).fold(0.0, f64::max);
        let is_inherited = contact.is_embedded || !contact.blocked;
        contact.is_embedded =
            depth > if is_inherited { EMBEDDED_DEPTH } else { MAX_PUSH_OUT / CONTACT_RECOVERY };
        contact.blocked = !contact.points.is_empty();
        if contact.points.is_empty() {
            contact.last_force = DVec3::ZERO;
            (contact.landing_speed, contact.landing_energy) = (0.0, 0.0);
        }
        Ok(())
    }

    /// The pair had this `normal` at the last look, or zero if it had no points.
    fn find_points(
        &mut self,
        index: ContactIndex,
        time: f64,
        duration: f64,
        normal: DVec3,
    ) -> Result<(), Error> {
        let (pair, blocked) = (self.contacts[index].pair, self.contacts[index].blocked);
        let encounter = self.encounter(index, time, duration);
        let specs = [pair.first(), pair.second()].map(|collider| &self.colliders[collider].spec);
        let [first, second] = [0, 1].map(|side| Placed {
            shape: &specs[side].shape,
            pose: encounter.frames[side].pose_from(encounter.origin),
        });
        let sides = [(specs[0], first.pose.rotation), (specs[1], second.pose.rotation)];
        let travel = encounter.travel.as_vec3();
        // While one end is held, the other comes down by the whole travel.
        let closing = (-encounter.travel.dot(normal)).max(0.0) as f32;
        let mut regions = meet(&first, &second, travel, RELEASE_GAP + encounter.swing + closing);
        regions.retain(|region| {
            let Manifold { normal, gap, .. } = region.manifold;
            facing(sides.map(|(spec, rotation)| (spec.one_way, rotation)), normal)
                .is_none_or(|facing| blocks(blocked, facing, gap))
                && !encounter.only_grazes(&first, second, region, duration)
        });
        let mix = |&Region { material_index, .. }: &Region| {
            MixedSurface::between(
                sides.map(|(spec, rotation)| Face::new(spec, rotation, material_index)),
            )
        };
        let surfaces: SmallVec<[_; 2]> = regions.iter().map(mix).collect();
        let max_depth = trusted_depth(specs.map(|spec| spec.shape.geometry()));

        for (region, mixed) in regions.iter().zip(surfaces) {
            let is_near = region.share == 0.0 && f64::from(region.manifold.gap) < ARRIVAL_GAP;
            let geoms = self.geoms(pair).filter(|_| is_near && max_depth > 0.0);
            let overlaps = geoms.map(|geoms| Geom::collide(geoms, encounter.frames)).transpose()?;
            let overlaps = overlaps.into_iter().flatten().filter(|found| found.depth < max_depth);
            encounter.add_points(region, overlaps, mixed, &mut self.contacts[index].points);
        }
        Ok(())
    }

    fn geoms(&mut self, pair: Pair) -> Option<[&mut Geom; 2]> {
        let slots = [pair.first().slot(), pair.second().slot()];
        let [first, second] = self.colliders.places_mut().get_disjoint_mut(slots).ok()?;
        Some([first.as_mut()?.geom.as_mut()?, second.as_mut()?.geom.as_mut()?])
    }
}

/// The depth up to which ODE's contacts between two shapes are used.
fn trusted_depth(geometries: [&Geometry; 2]) -> f64 {
    use Geometry::{Capsule, Cuboid, Cylinder};
    match geometries {
        // Once a capsule's axis is inside the box, ODE's normal is rounding noise.
        [Capsule { radius, .. }, Cuboid { .. }] | [Cuboid { .. }, Capsule { radius, .. }] => {
            0.99 * f64::from(*radius)
        }
        // It has these only if it was built with libccd, and then they are a single point.
        [Cylinder { .. }, Cylinder { .. } | Capsule { .. }] | [Capsule { .. }, Cylinder { .. }] => {
            0.0
        }
        _ => f64::INFINITY,
    }
}
