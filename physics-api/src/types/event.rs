//! What happened in a step, as plain data.

use educe::Educe;
use glam::Vec3;

use crate::{Attachment, BodyId, ColliderId, JointId, Wrench};

/// A collider and its body. In an event, either may have been removed since.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct Party {
    /// The body.
    pub body: BodyId,
    /// The collider.
    pub collider: ColliderId,
    /// The body's user data.
    pub body_data: u64,
    /// The collider's user data.
    pub collider_data: u64,
}

impl Party {
    /// What parties are sorted by.
    fn order(&self) -> (BodyId, ColliderId) {
        (self.body, self.collider)
    }
}

/// Two solid colliders began or ceased to touch, or were struck together.
#[doc(alias = "CollisionEvent")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct ContactEvent {
    /// What happened.
    pub kind: ContactEventKind,
    /// The side whose body has the lesser handle.
    pub first: Party,
    /// The other side.
    pub second: Party,
}

impl ContactEvent {
    /// The side that `body` met, if the event is about `body`.
    pub fn other(&self, body: BodyId) -> Option<Party> {
        [(self.first, self.second), (self.second, self.first)]
            .into_iter()
            .find_map(|(own, other)| (own.body == body).then_some(other))
    }

    /// The impact, unless the contact ended.
    pub fn impact(&self) -> Option<Impact> {
        match self.kind {
            ContactEventKind::Began(impact)
            | ContactEventKind::Hit(impact)
            | ContactEventKind::GaveWay(impact, _) => Some(impact),
            ContactEventKind::Ended => None,
        }
    }
}

/// What a [`ContactEvent`] tells.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub enum ContactEventKind {
    /// They began to touch. Exactly one `Ended` follows, in a later step.
    Began(Impact),
    /// They already touched, and the impulse between them rose by more than one collider's
    /// [`hit_threshold`](crate::ColliderDef::hit_threshold).
    Hit(Impact),
    /// They parted, or one was removed, disabled or filtered out.
    Ended,
    /// This collider of the two [gave way](crate::ColliderDef::gives_way_above), and ignores the other
    /// body until they have parted. The impact has the impulse that it bore.
    GaveWay(Impact, ColliderId),
}

/// How two colliders met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct Impact {
    /// Where, in world coordinates.
    pub point: Vec3,
    /// The unit normal, from the first collider to the second.
    pub normal: Vec3,
    /// How fast they were closing along the normal, in m/s.
    pub approach_speed: f32,
    /// The impulse along the normal in this step, in N·s.
    pub impulse: f32,
    /// On a mesh or a heightfield, the triangle that took the most of it.
    #[cfg_attr(feature = "save", serde(default))]
    pub triangle: Option<u32>,
    /// The place of that triangle's material in its collider's [palette](crate::ColliderDef::palette),
    /// if it came from there.
    #[cfg_attr(feature = "save", serde(default))]
    pub material_index: Option<u8>,
    /// The [ids](crate::Material::id) of the first and the second side's materials there.
    #[cfg_attr(feature = "save", serde(default))]
    pub material_ids: [u16; 2],
}

/// A solid collider entered or left a sensor.
#[doc(alias = "trigger")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct SensorEvent {
    /// What happened.
    pub kind: SensorEventKind,
    /// The sensor.
    pub sensor: Party,
    /// What entered or left.
    pub visitor: Party,
}

/// What a [`SensorEvent`] tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub enum SensorEventKind {
    /// They began to overlap. Exactly one `Left` follows, in a later step.
    Entered,
    /// They parted, or one was removed, disabled or filtered out.
    Left,
}

/// Something happened to one body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct BodyEvent {
    /// What happened.
    pub kind: BodyEventKind,
    /// The body.
    pub body: BodyId,
    /// Its user data.
    pub user_data: u64,
}

/// What a [`BodyEvent`] tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub enum BodyEventKind {
    /// It fell asleep.
    FellAsleep,
    /// It woke.
    Woke,
    /// It left the world's [bounds](crate::WorldDef::bounds), and is now disabled.
    LeftBounds,
    /// It went non-finite or past the [speed limit](crate::limits::MAX_SPEED). It is now disabled,
    /// at rest where it last made sense.
    Diverged,
}

/// Something happened to one joint.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct JointEvent {
    /// What happened.
    pub kind: JointEventKind,
    /// The joint.
    pub joint: JointId,
    /// What its two sides held on to.
    pub attachments: [Attachment; 2],
    /// Its user data.
    pub user_data: u64,
    /// Its [reaction](crate::Joint::reaction) in that step.
    pub reaction: Wrench,
}

/// What a [`JointEvent`] tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub enum JointEventKind {
    /// It bore more than its breaking force or torque, and has been removed.
    Broke,
}

/// A list for each kind of event.
#[derive(Debug, Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Events {
    pub contacts: Vec<ContactEvent>,
    pub sensors: Vec<SensorEvent>,
    pub bodies: Vec<BodyEvent>,
    pub joints: Vec<JointEvent>,
}

impl Events {
    /// Moves the points of its impacts by `offset`.
    pub fn shift(&mut self, offset: glam::DVec3) {
        for event in &mut self.contacts {
            if let ContactEventKind::Began(impact)
            | ContactEventKind::Hit(impact)
            | ContactEventKind::GaveWay(impact, _) = &mut event.kind
            {
                impact.point = (impact.point.as_dvec3() + offset).as_vec3();
            }
        }
    }

    pub fn clear(&mut self) {
        self.contacts.clear();
        self.sensors.clear();
        self.bodies.clear();
        self.joints.clear();
    }
}

#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct EventQueue {
    /// The events of the last step, which the game can read.
    #[cfg_attr(feature = "save", serde(skip))]
    pub published: Events,
    /// The events since then.
    pub pending: Events,
    #[cfg_attr(feature = "save", serde(skip))]
    sort_buffer: Vec<u32>,
}

impl EventQueue {
    /// Replaces the published events with the pending ones, sorted by handles.
    pub fn publish(&mut self) {
        let Self { published: to, pending: from, sort_buffer: order } = self;
        move_sorted(&mut from.contacts, &mut to.contacts, order, |it| {
            (it.first.order(), it.second.order())
        });
        move_sorted(&mut from.sensors, &mut to.sensors, order, |it| {
            (it.sensor.order(), it.visitor.order())
        });
        move_sorted(&mut from.bodies, &mut to.bodies, order, |it| it.body);
        move_sorted(&mut from.joints, &mut to.joints, order, |it| it.joint);
    }
}

/// Events about the same thing stay in the order in which they happened. A stable sort would do
/// that too, but allocates.
fn move_sorted<T: Copy, K: Ord>(
    from: &mut Vec<T>,
    to: &mut Vec<T>,
    order: &mut Vec<u32>,
    key: impl Fn(&T) -> K,
) {
    order.extend(0..from.len() as u32);
    order.sort_unstable_by_key(|&at| (key(&from[at as usize]), at));
    to.clear();
    to.extend(order.drain(..).map(|at| from[at as usize]));
    from.clear();
}
