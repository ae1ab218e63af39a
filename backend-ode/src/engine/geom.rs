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

/// ODE's capsules and cylinders run along Z, and ours along Y.
const Z_TO_Y: DQuat = DQuat::from_xyzw(-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2);

/// A point at which two shapes overlap.
#[derive(Clone, Copy, Debug)]
pub struct Overlap {
    pub position: DVec3,
    /// From the first shape to the second.
    pub normal: DVec3,
    pub depth: f64,
}

/// Where two shapes overlap when they are at `frames`. There are no points for those that
/// [ODE is not given](Geom::new).
pub fn overlaps(
    geometries: [&Geometry; 2],
    frames: [Frame; 2],
) -> Result<impl Iterator<Item = Overlap> + use<>, Error> {
    let (mut found, mut count) = ([dContactGeom::default(); MAX_OVERLAPS], 0);
    if let (Some(mut one), Some(mut other)) = (Geom::new(geometries[0])?, Geom::new(geometries[1])?)
    {
        one.place(frames[0]);
        other.place(frames[1]);
        let stride = size_of::<dContactGeom>() as i32;
        // SAFETY: both geoms are live. ODE writes no more contacts than `found` has room for.
        count =
            unsafe { dCollide(one.id, other.id, MAX_OVERLAPS as i32, found.as_mut_ptr(), stride) };
        check()?;
    }
    let overlaps = found.into_iter().take(count as usize).map(|contact| Overlap {
        position: vector(contact.pos),
        normal: -vector(contact.normal),
        depth: contact.depth as f64,
    });
    Ok(overlaps.filter(is_sound))
}

/// A shape in ODE. It is made for one test, in no space and on no body, so a world keeps none.
struct Geom {
    id: dGeomID,
    /// From ODE's axes for the shape to ours. A plane has none, and ODE aborts if it is given a pose.
    axes: Option<DQuat>,
}

impl Geom {
    /// `None` for a shape that ODE lacks, or whose contacts there are of no use: a hull gets a single
    /// point and jitters, and on triangles a lying capsule or cylinder creeps.
    #[warn(clippy::wildcard_enum_match_arm)]
    fn new(geometry: &Geometry) -> Result<Option<Self>, Error> {
        initialize().map_err(|message| Error::engine(NAME, message))?;
        let (same, space) = (Some(DQuat::IDENTITY), null_mut());
        // SAFETY: ODE is initialised, and a geom needs no space.
        let (id, axes) = unsafe {
            match *geometry {
                Geometry::Sphere { radius, .. } => (dCreateSphere(space, radius as dReal), same),
                Geometry::Cuboid { half_size, .. } => {
                    let [x, y, z] = reals(2.0 * half_size.as_dvec3());
                    (dCreateBox(space, x, y, z), same)
                }
                Geometry::Capsule { radius, half_length, .. } => (
                    dCreateCapsule(space, radius as dReal, 2.0 * half_length as dReal),
                    Some(Z_TO_Y),
                ),
                Geometry::Cylinder { radius, half_length, .. } => (
                    dCreateCylinder(space, radius as dReal, 2.0 * half_length as dReal),
                    Some(Z_TO_Y),
                ),
                Geometry::Plane => (dCreatePlane(space, 0.0, 1.0, 0.0, 0.0), None),
                Geometry::Hull(_) | Geometry::Mesh(_) | Geometry::Heightfield(_) => {
                    return Ok(None);
                }
                Geometry::Cone { .. } | Geometry::TaperedCapsule { .. } => return Ok(None),
                _ => unreachable!("the front end refuses shapes whose ability is missing"),
            }
        };
        check().map(|()| Some(Self { id, axes }))
    }

    fn place(&mut self, frame: Frame) {
        // SAFETY: the geom is live, it is a plane just if it has no axes, and ODE copies the values.
        unsafe {
            if let Some(axes) = self.axes {
                let [x, y, z] = reals(frame.position);
                dGeomSetPosition(self.id, x, y, z);
                dGeomSetQuaternion(self.id, quaternion(frame.rotation * axes).as_ptr());
            } else {
                let normal = frame.rotation * DVec3::Y;
                let [x, y, z] = reals(normal);
                dGeomPlaneSetParams(self.id, x, y, z, normal.dot(frame.position) as dReal);
            }
        }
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
