//! Driving a ragdoll towards a pose, and letting it go.

use physics_core::{Error, Freedoms, JointAxis, JointCoordinates, Motor, Pose, Spring};

use super::Ragdoll;
use crate::{Body, Joint, JointId, World, check};

impl Ragdoll {
    /// Sets motors that turn each bone to where `poses` has it against its parent, with up to
    /// `max_torque` about each axis. The poses may be in any one space. Call it for each new frame
    /// of an animation.
    ///
    /// A `spring` by frequency is tuned for each joint to the bone and all that hangs from it. Roots
    /// are not driven, so it does not keep its balance. A joint that is gone is passed over.
    ///
    /// # Errors
    ///
    /// If a bone has been removed, a value is invalid, or the poses are not one for each bone.
    pub fn drive(
        &self,
        world: &mut (impl World + ?Sized),
        poses: &[Pose],
        spring: Spring,
        max_torque: f32,
    ) -> Result<(), Error> {
        self.drive_bones(world, poses, spring, &vec![max_torque; self.bodies.len()])
    }

    /// As [`drive`](Self::drive), with a strength for each bone: the most torque with which it turns
    /// against its parent, in N·m. A bone with none is limp, as a wounded arm is.
    ///
    /// # Errors
    ///
    /// As [`drive`](Self::drive), or if the torques are not one for each bone.
    #[doc(alias = "strength")]
    pub fn drive_bones(
        &self,
        world: &mut (impl World + ?Sized),
        poses: &[Pose],
        spring: Spring,
        max_torques: &[f32],
    ) -> Result<(), Error> {
        let poses = self.check_poses(world, poses)?;
        check::spring(Some(spring))?;
        self.check_count("max_torque count", max_torques.len())?;
        max_torques.iter().try_for_each(|&it| check::force("max_torque", it).map(drop))?;
        let moments = self.moments(world, &poses)?;
        for (bone, link) in self.links.iter().enumerate() {
            let Some((parent, id)) = *link else { continue };
            let Ok(joint) = world.joint(id) else { continue };
            let [on_parent, on_bone] = joint.local_frames();
            let twist_near = joint.freedom(JointAxis::AboutX).limits.map_or(0.0, |it| it.middle());
            let coordinates = JointCoordinates::new(
                [poses[parent] * on_parent, poses[bone] * on_bone],
                twist_near,
            );
            let (spring, max_torque) = (spring.on_mass(moments[bone]), max_torques[bone]);
            set_motors(world, id, |axis| {
                (max_torque > 0.0)
                    .then(|| Motor::position(coordinates.position(axis), spring, max_torque))
            })?;
        }
        Ok(())
    }

    /// Removes the motors, so that it is limp again.
    ///
    /// # Errors
    ///
    /// If it is another world's, or the engine has failed.
    pub fn relax(&self, world: &mut (impl World + ?Sized)) -> Result<(), Error> {
        self.links.iter().flatten().try_for_each(|&(_, id)| match set_motors(world, id, |_| None) {
            Err(Error::StaleHandle { .. }) => Ok(()),
            outcome => outcome,
        })
    }

    /// About each bone's origin, the greatest moment of inertia that the bone and all that hangs
    /// from it can have in these `poses`.
    fn moments(&self, world: &(impl World + ?Sized), poses: &[Pose]) -> Result<Vec<f32>, Error> {
        let mut moments = vec![0.0; poses.len()];
        for (bone, &body) in self.bodies.iter().enumerate() {
            let mass = world.body(body)?.mass_properties();
            let center = poses[bone].transform_point(mass.center);
            let parent = |&bone: &usize| self.links[bone].map(|(parent, _)| parent);
            for carrier in std::iter::successors(Some(bone), parent) {
                moments[carrier] += mass.principal_inertia.max_element()
                    + mass.mass * center.distance_squared(poses[carrier].position);
            }
        }
        Ok(moments)
    }
}

/// Sets a motor on each axis about which the joint can turn.
fn set_motors(
    world: &mut (impl World + ?Sized),
    joint: JointId,
    motor: impl Fn(JointAxis) -> Option<Motor>,
) -> Result<(), Error> {
    let mut joint = world.joint_mut(joint)?;
    let mut freedoms: Freedoms = joint.freedoms();
    for axis in JointAxis::ANGULAR {
        if !freedoms[axis].is_locked() && joint.kind().adjustable_axes().contains(&axis) {
            freedoms[axis].motor = motor(axis);
        }
    }
    joint.set_freedoms(freedoms)
}
