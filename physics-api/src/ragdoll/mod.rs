//! Ragdolls. They are made of ordinary bodies and joints, by ordinary calls on a [`World`].

mod humanoid;
mod motors;
mod skeleton;
#[cfg(feature = "save")]
mod stored;

use glam::{DVec3, Vec3};
use physics_core::collide::{Placed, collide};
use physics_core::{Error, Filter, Pose, Velocity, math};

use crate::{
    Body, BodyDef, BodyId, ColliderDef, Joint, JointDef, JointId, JointKind, World, check,
};
pub use skeleton::{Bone, BoneJoint, Skeleton};

/// The handles of one copy of a [`Skeleton`] in a world. It has no other state, so it is good for
/// as long as they are. Lists of poses have one for each bone, in the skeleton's order.
///
/// ```no_run
/// # use physics_api::prelude::*;
/// # fn play(world: &mut AnyWorld) -> Result<(), physics_api::Error> {
/// let person = Skeleton::humanoid(1.8, 75.0);
/// let ragdoll = Ragdoll::new(world, &person, Pose::IDENTITY)?;
/// ragdoll.drive(world, &person.rest_poses(), Spring::frequency(3.0, 1.0), 200.0)?;
/// world.step(1.0 / 60.0)?;
/// let for_skinning = ragdoll.poses(world)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "save", derive(serde::Serialize))]
pub struct Ragdoll {
    bodies: Vec<BodyId>,
    /// For each bone, its parent's index and the joint to it.
    links: Vec<Option<(usize, JointId)>>,
}

impl Ragdoll {
    /// Adds a limp ragdoll in its rest pose, with the skeleton's origin at `placement`. A bone does
    /// not collide with its parent, nor with a bone that it overlaps at rest.
    ///
    /// # Errors
    ///
    /// If the skeleton has no bones, a bone comes before its parent, or the world would refuse a
    /// body or joint. Then nothing is added.
    pub fn new(
        world: &mut (impl World + ?Sized),
        skeleton: &Skeleton,
        placement: Pose,
    ) -> Result<Self, Error> {
        let placement = check::pose(["placement.position", "placement.rotation"], placement)?;
        // The bones are placed around zero and then moved, so that they are as exact far out.
        let mut parts = parts(skeleton, Pose::new(Vec3::ZERO, placement.rotation))?;
        let root = world.origin() + placement.position.as_dvec3();
        for Part { body, .. } in &mut parts {
            let position = root + body.position.as_dvec3();
            body.exact_position =
                Some(world.state().front.store.check_position("position", position)?);
        }
        let mut ragdoll = Self { bodies: Vec::new(), links: Vec::new() };
        if let Err(error) = parts.iter().try_for_each(|part| ragdoll.add(world, part, &parts)) {
            // Removal fails only in a world whose engine has failed, which `error` then says.
            let _ = ragdoll.remove(world);
            return Err(error);
        }
        Ok(ragdoll)
    }

    /// Finds a ragdoll again from the [`bodies`](Self::bodies) that it had.
    ///
    /// # Errors
    ///
    /// If a handle is stale or foreign.
    pub fn from_bodies(world: &(impl World + ?Sized), bodies: &[BodyId]) -> Result<Self, Error> {
        let mut links = vec![None; bodies.len()];
        for (bone, &body) in bodies.iter().enumerate() {
            for &id in world.body(body)?.joints() {
                let joint = world.joint(id)?;
                let sides = joint.attachments();
                let parent =
                    bodies[..bone].iter().position(|&it| sides == [it.into(), body.into()]);
                if joint.kind() != JointKind::Distance {
                    links[bone] = links[bone].or(parent.map(|parent| (parent, id)));
                }
            }
        }
        Ok(Self { bodies: bodies.to_vec(), links })
    }

    /// The body of each bone.
    pub fn bodies(&self) -> &[BodyId] {
        &self.bodies
    }

    /// The joint between a bone and its parent.
    pub fn joint(&self, bone: usize) -> Option<JointId> {
        self.links.get(bone).copied().flatten().map(|(_, joint)| joint)
    }

    /// Where each bone is in the world.
    ///
    /// # Errors
    ///
    /// If a bone has been removed.
    pub fn poses(&self, world: &(impl World + ?Sized)) -> Result<Vec<Pose>, Error> {
        self.bodies.iter().map(|&body| Ok(world.body(body)?.pose())).collect()
    }

    /// Where each bone is as seen from its parent, and each root in the world.
    ///
    /// # Errors
    ///
    /// If a bone has been removed.
    pub fn local_poses(&self, world: &(impl World + ?Sized)) -> Result<Vec<Pose>, Error> {
        let poses = self.poses(world)?;
        let local = |(pose, link): (&Pose, &Option<(usize, _)>)| {
            link.map_or(*pose, |(parent, _)| pose.relative_to(&poses[parent]))
        };
        Ok(poses.iter().zip(&self.links).map(local).collect())
    }

    /// Teleports the bones to `poses` in the world, as when it takes over from an animation.
    ///
    /// # Errors
    ///
    /// If a bone has been removed, or the poses are invalid or not one for each bone.
    pub fn set_poses(
        &self,
        world: &mut (impl World + ?Sized),
        poses: &[Pose],
    ) -> Result<(), Error> {
        let mut moves = self.bodies.iter().zip(self.check_poses(world, poses)?);
        moves.try_for_each(|(&body, pose)| world.body_mut(body)?.set_pose(pose))
    }

    /// Sets it moving as one rigid body, as when it takes over from a character. Its centre of mass
    /// gets the `linear` velocity, and it spins about that. Bones that are not dynamic are left out.
    ///
    /// # Errors
    ///
    /// If a bone has been removed, or a bone's velocity would be invalid.
    pub fn set_velocity(
        &self,
        world: &mut (impl World + ?Sized),
        linear: Vec3,
        angular: Vec3,
    ) -> Result<(), Error> {
        let (velocity, store) =
            (check::velocity(Velocity { linear, angular })?, &world.state().front.store);
        let mut bones =
            self.bodies.iter().map(|&it| store.bodies.lookup(it)).collect::<Result<Vec<_>, _>>()?;
        bones.retain(|bone| bone.is_dynamic());
        let masses = || bones.iter().map(|bone| (f64::from(bone.spec.mass.mass), bone.center()));
        let center = masses().map(|(mass, center)| center * mass).sum::<DVec3>()
            / masses().map(|(mass, _)| mass).sum::<f64>();
        let moves = bones.iter().map(|bone| {
            let linear = velocity.at(-bone.arm_to(center));
            check::velocity(Velocity { linear, angular }).map(|_| (bone.id, linear))
        });
        for (body, linear) in moves.collect::<Result<Vec<_>, _>>()? {
            let mut body = world.body_mut(body)?;
            body.set_linear_velocity(linear)?;
            body.set_angular_velocity(angular)?;
        }
        Ok(())
    }

    /// Sets what the colliders of all its bones meet. Bones meet each other only if `filter` accepts
    /// its own groups.
    ///
    /// # Errors
    ///
    /// If a bone has been removed.
    pub fn set_filter(
        &self,
        world: &mut (impl World + ?Sized),
        filter: Filter,
    ) -> Result<(), Error> {
        let mut colliders = Vec::new();
        for &body in &self.bodies {
            colliders.extend_from_slice(world.body(body)?.colliders());
        }
        colliders.into_iter().try_for_each(|it| world.collider_mut(it)?.set_filter(filter))
    }

    /// Removes the bones that are left, and so their joints.
    ///
    /// # Errors
    ///
    /// If it is another world's, or the engine has failed.
    pub fn remove(self, world: &mut (impl World + ?Sized)) -> Result<(), Error> {
        self.bodies.iter().rev().try_for_each(|&body| match world.remove_body(body) {
            Err(Error::StaleHandle { .. }) => Ok(()),
            outcome => outcome,
        })
    }

    fn add(
        &mut self,
        world: &mut (impl World + ?Sized),
        part: &Part,
        parts: &[Part],
    ) -> Result<(), Error> {
        let body = world.add_body(part.body.clone())?;
        self.bodies.push(body);
        self.links.push(None);
        let bone = self.bodies.len() - 1;
        for (other, &first) in self.bodies[..bone].iter().enumerate() {
            if let Some((_, def)) = part.joint.as_ref().filter(|(parent, _)| *parent == other) {
                let def = JointDef { attachments: [first.into(), body.into()], ..def.clone() };
                self.links[bone] = Some((other, world.add_joint(def)?));
            } else if overlap(&parts[other].body, &part.body) {
                // A joint that holds nothing still keeps its bodies from colliding.
                world.add_joint(JointDef::new(
                    JointKind::Distance,
                    first,
                    body,
                    [Pose::IDENTITY; 2],
                ))?;
            }
        }
        Ok(())
    }

    fn check_count(&self, field: &'static str, count: usize) -> Result<(), Error> {
        if count == self.bodies.len() {
            return Ok(());
        }
        Err(Error::invalid(field, count, format_args!("{}, one for each bone", self.bodies.len())))
    }

    fn check_poses(
        &self,
        world: &(impl World + ?Sized),
        poses: &[Pose],
    ) -> Result<Vec<Pose>, Error> {
        self.bodies.iter().try_for_each(|&body| world.body(body).map(drop))?;
        self.check_count("pose count", poses.len())?;
        let check = |&pose: &Pose| {
            world.state().front.store.locate("pose.position", pose.position)?;
            check::pose(["pose.position", "pose.rotation"], pose)
        };
        poses.iter().map(check).collect()
    }
}

/// A bone that is checked, and placed in the world.
struct Part {
    body: BodyDef,
    joint: Option<(usize, JointDef)>,
}

fn parts(skeleton: &Skeleton, placement: Pose) -> Result<Vec<Part>, Error> {
    if skeleton.bones.is_empty() {
        return Err(Error::invalid("bone count", 0, "at least 1"));
    }
    let (mut parts, mut poses) = (Vec::new(), Vec::new());
    for (index, bone) in skeleton.bones.iter().enumerate() {
        poses.push(bone.body.state()?.pose);
        let turned = |vector: Vec3| math::rotate(placement.rotation, vector);
        let mut body = bone.body.clone().pose(placement * poses[index]);
        body.linear_velocity = turned(body.linear_velocity);
        body.angular_velocity = turned(body.angular_velocity);
        body.colliders =
            body.colliders.into_iter().map(ColliderDef::checked).collect::<Result<_, _>>()?;
        body.check()?;
        let joint = bone.joint.as_ref().map(|joint| {
            if joint.parent >= index {
                let expected = format_args!("a bone before {index}, {:?}", bone.name);
                return Err(Error::invalid("parent", joint.parent, expected));
            }
            Ok((joint.parent, joint.def([poses[joint.parent], poses[index]])?))
        });
        parts.push(Part { body, joint: joint.transpose()? });
    }
    Ok(parts)
}

fn overlap(one: &BodyDef, other: &BodyDef) -> bool {
    fn solids(body: &BodyDef) -> impl Iterator<Item = Placed<'_>> {
        let pose = Pose::new(body.position, body.rotation);
        let solids = body.colliders.iter().filter(|collider| !collider.sensor);
        solids.map(move |solid| Placed { shape: &solid.shape, pose: pose * solid.pose() })
    }
    solids(one).any(|one| solids(other).any(|other| collide(&one, &other, 0.0).separation < 0.0))
}
