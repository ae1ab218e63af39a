//! ODE's shapes, and the points at which two of them overlap.

use std::f64::consts::FRAC_1_SQRT_2;
use std::ptr::null_mut;

use ode_sys::*;
use physics_core::glam::{DQuat, DVec3};
use physics_core::{Error, Geometry};

use super::{check, quaternion, reals, vector};
use crate::NAME;
use crate::convert::Frame;

/// Two boxes overlap in at most an octagon.
const MAX_OVERLAPS: usize = 8;

/// ODE's capsules run along Z, and ours along Y.
const Z_TO_Y: DQuat = DQuat::from_xyzw(-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2);

/// A point at which two shapes overlap.
#[derive(Clone, Copy, Debug)]
pub struct Overlap {
    pub position: DVec3,
    /// From the first shape to the second.
    pub normal: DVec3,
    pub depth: f64,
}

/// A shape in ODE. It is in no space and on no body, so it costs nothing until it is collided.
pub struct Geom {
    id: dGeomID,
    /// From ODE's axes for the shape to ours.
    axes: DQuat,
}

// SAFETY: it owns its geom, which ODE does not tie to a thread.
unsafe impl Send for Geom {}
// SAFETY: no method takes `&self`.
unsafe impl Sync for Geom {}

impl Geom {
    pub fn new(geometry: &Geometry) -> Result<Self, Error> {
        initialize().map_err(|message| Error::engine(NAME, message))?;
        // SAFETY: ODE is initialised, and a geom needs no space.
        let (id, axes) = unsafe {
            match *geometry {
                Geometry::Sphere { radius, .. } => {
                    (dCreateSphere(null_mut(), radius as dReal), DQuat::IDENTITY)
                }
                Geometry::Cuboid { half_size, .. } => {
                    let [x, y, z] = reals(2.0 * half_size.as_dvec3());
                    (dCreateBox(null_mut(), x, y, z), DQuat::IDENTITY)
                }
                Geometry::Capsule { radius, half_length, .. } => (
                    dCreateCapsule(null_mut(), radius as dReal, 2.0 * half_length as dReal),
                    Z_TO_Y,
                ),
                _ => return Err(Error::unsupported(NAME, geometry.ability())),
            }
        };
        check().map(|()| Self { id, axes })
    }

    /// Where two geoms overlap when they are at `frames`.
    pub fn collide(
        geoms: [&mut Self; 2],
        frames: [Frame; 2],
    ) -> Result<impl Iterator<Item = Overlap> + use<>, Error> {
        let mut found = [dContactGeom::default(); MAX_OVERLAPS];
        // SAFETY: both geoms are live and borrowed exclusively. ODE copies the quaternions, and
        // writes no more contacts than `found` has room for.
        let count = unsafe {
            for (geom, frame) in geoms.iter().zip(frames) {
                let [x, y, z] = reals(frame.position);
                dGeomSetPosition(geom.id, x, y, z);
                dGeomSetQuaternion(geom.id, quaternion(frame.rotation * geom.axes).as_ptr());
            }
            let stride = size_of::<dContactGeom>() as i32;
            dCollide(geoms[0].id, geoms[1].id, MAX_OVERLAPS as i32, found.as_mut_ptr(), stride)
        };
        check()?;
        let overlaps = found.into_iter().take(count as usize).map(|contact| Overlap {
            position: vector(contact.pos),
            normal: -vector(contact.normal),
            depth: contact.depth as f64,
        });
        Ok(overlaps.filter(is_sound))
    }
}

impl Drop for Geom {
    fn drop(&mut self) {
        // SAFETY: the geom is live and never used again.
        unsafe { dGeomDestroy(self.id) };
    }
}

/// Some of ODE's colliders return NaN or a zero normal, on which its solver aborts.
fn is_sound(overlap: &Overlap) -> bool {
    overlap.position.is_finite() && overlap.depth.is_finite() && overlap.normal.is_normalized()
}
