//! The calls of a recording: each change that a game can make to a world, as data.

#![allow(clippy::enum_variant_names, reason = "files hold these names")]
#![cfg_attr(not(feature = "save"), allow(dead_code, reason = "only a recording reads them"))]

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
use physics_core::{
    BodyKind, Filter, Freedom, Freedoms, JointAxis, LockedAxes, Material, Pose, Shape, TerrainEdit,
    Wrench,
};

use super::World;
use crate::{
    Action, ActionId, BodyDef, BodyId, Buoyancy, CharacterDef, CharacterId, ColliderDef,
    ColliderId, ContactOverride, ContactPair, Controls, Explosion, Gear, Ignore, JointDef, JointId,
    MassDef, VehicleDef, VehicleId,
};

super::stored! {
    /// What a recording is a list of.
    pub(crate) enum Entry {
        /// The name of the engine. It is the first entry.
        Backend(String),
        Call(Call),
        /// A snapshot was restored, which was taken after this many entries.
        Rewind(u64),
    }

    pub(crate) enum Call {
        Load(Arc<World>),
        Step(f32),
        SetGravity(Vec3),
        /// The forces that are left when a custom action has failed.
        SetLoads(Vec<(BodyId, Wrench)>),
        Explode(Explosion),
        AddBody(Box<BodyDef>),
        RemoveBody(BodyId),
        AddCollider(BodyId, Box<ColliderDef>),
        RemoveCollider(ColliderId),
        /// With the handle that it got, which depends on the joints that have broken.
        AddJoint(JointId, Box<JointDef>),
        RemoveJoint(JointId),
        AddVehicle(BodyId, Box<VehicleDef>),
        RemoveVehicle(VehicleId),
        AddCharacter(Box<CharacterDef>),
        RemoveCharacter(CharacterId),
        AddAction(BodyId, Action),
        SetAction(ActionId, Action),
        RemoveAction(ActionId),
        Body(BodyId, BodyCall),
        Collider(ColliderId, ColliderCall),
        Joint(JointId, JointCall),
        Vehicle(VehicleId, VehicleCall),
        Character(CharacterId, CharacterCall),
        #[cfg(feature = "save")]
        LoadExact(Arc<World>, Arc<super::ExactState>),
        SetOrigin(DVec3),
        AddChunk(Vec<BodyDef>, DVec3),
        RemoveBodies(Vec<BodyId>),
        SetIgnore(ContactPair, Ignore),
        SetContactOverride(ContactPair, Option<ContactOverride>),
        SplitBody(BodyId, Vec<Vec<ColliderId>>),
    }

    pub(crate) enum BodyCall {
        SetPose(Pose),
        SetLinearVelocity(Vec3),
        SetAngularVelocity(Vec3),
        MoveTo(Pose),
        Wake,
        Force(Vec3, Option<Vec3>, Waking),
        Torque(Vec3, Waking),
        Impulse(Vec3, Option<Vec3>),
        AngularImpulse(Vec3),
        SetEnabled(bool),
        SetMass(MassDef),
        SetKind(BodyKind),
        SetLinearDamping(f32),
        SetAngularDamping(f32),
        SetGravityScale(f32),
        SetLockedAxes(LockedAxes),
        SetCanSleep(bool),
        SetBullet(bool),
        SetUserData(u64),
        SetExactPose(DVec3, Quat),
        MoveToExact(DVec3, Quat),
        Sleep,
        SetDominance(i8),
        SetMaxSpeeds([Option<f32>; 2]),
    }

    /// Whether a force wakes its body.
    pub(crate) enum Waking {
        Wake,
        Leave,
    }

    pub(crate) enum ColliderCall {
        SetShape(Shape),
        SetDensity(f32),
        SetMaterial(Material),
        SetPalette(Arc<[Material]>),
        SetOneWay(Option<Vec3>),
        SetFilter(Filter),
        SetSensor(bool),
        SetHitThreshold(Option<f32>),
        SetPose(Pose),
        SetUserData(u64),
        EditTerrain(TerrainEdit),
        SetGivesWayAbove(Option<f32>),
    }

    pub(crate) enum JointCall {
        SetFreedoms(Box<Freedoms>),
        SetFreedom(JointAxis, Freedom),
        SetStrength([Option<f32>; 2]),
        SetUserData(u64),
        SetFrames([Pose; 2]),
    }

    pub(crate) enum VehicleCall {
        SetControls(Controls),
        SetGear(Gear),
        SetDef(Box<VehicleDef>),
        Reset(Pose),
    }

    pub(crate) enum CharacterCall {
        SetWalk(Vec3),
        Jump(f32),
        Launch(Vec3),
        SetCrouch(bool),
        SetRotation(Quat),
        KnockBack(Vec3),
        SetClimb(bool),
        SetWater(Option<Buoyancy>),
        SetDef(Box<CharacterDef>),
    }
}
