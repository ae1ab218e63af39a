//! Actions: what acts on a body before each step.

mod air;
mod buoyancy;
mod custom;
mod explosion;
mod gravity;
mod silhouette;
mod submerged;
mod thruster;

use glam::{DVec3, Vec3};
use physics_core::{Error, Pose, Wrench};

pub(crate) use air::AIR_DENSITY;
pub use air::{Drag, Wing};
pub use buoyancy::Buoyancy;
pub use custom::CustomAction;
pub use explosion::Explosion;
pub use gravity::PointGravity;
pub use thruster::Thruster;

use super::{Attached, System};
use crate::types::Handle;
use crate::world::{BodyRecord, FrontEnd, Store};
use crate::{ActionId, BodyId};

macro_rules! actions {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// Something that acts on a body before each step. Each ready-made one converts with `into`.
        ///
        /// They act on enabled dynamic bodies. All but a thruster let a body fall asleep, and wake it
        /// when they are added, changed or removed.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        #[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
        pub enum Action {
            $($(#[$doc])* $name($name),)*
            /// The game's own code: see [`Action::custom`].
            Custom(#[cfg_attr(feature = "save", serde(skip, default = "CustomAction::absent"))] CustomAction),
        }

        $(impl From<$name> for Action {
            fn from(action: $name) -> Self {
                Self::$name(action)
            }
        })*

        impl Action {
            pub(crate) fn checked(self) -> Result<Self, Error> {
                match self {
                    $(Self::$name(action) => action.checked().map(Self::$name),)*
                    Self::Custom(_) => Ok(self),
                }
            }

            fn load(&self, subject: &Subject<'_>) -> Wrench {
                match self {
                    $(Self::$name(action) => action.load(subject),)*
                    Self::Custom(_) => Wrench::ZERO,
                }
            }
        }
    };
}

actions! {
    /// A force that turns with the body.
    Thruster,
    /// The pull of a planet.
    PointGravity,
    /// The resistance of the air, and the wind.
    Drag,
    /// Lift.
    Wing,
    /// Floating.
    Buoyancy,
}

#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ActionRecord {
    pub id: ActionId,
    pub body: BodyId,
    pub action: Action,
    /// The game's origin when it set the action, from which the action's points are measured.
    pub origin: DVec3,
    /// The action as seen from the game's origin now, if that differs.
    shown: Option<Action>,
}

impl ActionRecord {
    /// The action as the game reads it.
    pub fn shown(&self) -> &Action {
        self.shown.as_ref().unwrap_or(&self.action)
    }

    /// The action as seen from `origin`, if it has any points in the world.
    fn seen_from(&self, store: &Store, origin: DVec3) -> Option<Action> {
        match self.action {
            Action::PointGravity(it) => Some(it.moved(self.origin - origin).into()),
            Action::Buoyancy(it) => Some(it.moved(self.origin - origin, store.gravity).into()),
            _ => None,
        }
    }
}

/// A body that is acted on.
struct Subject<'a> {
    store: &'a Store,
    body: &'a BodyRecord,
    /// Its pose in the middle of the step. A force that is taken there and held all through the
    /// step neither gains nor loses energy in an orbit or a wave. It and the action are seen from its
    /// own position.
    pose: Pose,
}

impl Subject<'_> {
    fn center(&self) -> Vec3 {
        self.pose.transform_point(self.body.spec.mass.center)
    }
}

pub(crate) type Actions = Attached<ActionId, ActionRecord>;

impl Actions {
    pub fn add(
        &mut self,
        store: &mut Store,
        body: BodyId,
        action: Action,
    ) -> Result<ActionId, Error> {
        let index = store.bodies.resolve(body)?;
        self.records.check_room(1)?;
        let action = action.checked()?;
        store.wake(index);
        Ok(self.attach(body, |id| ActionRecord {
            id,
            body,
            action,
            origin: store.origin,
            shown: None,
        }))
    }

    pub fn set(&mut self, store: &mut Store, id: ActionId, action: Action) -> Result<(), Error> {
        let (index, action) = (self.records.resolve(id)?, action.checked()?);
        let record = &mut self.records[index];
        if *record.shown() != action {
            // The game's own code wakes what it likes, and is set again after every load.
            if !matches!((&record.action, &action), (Action::Custom(_), Action::Custom(_))) {
                store.wake(record.body.dense());
            }
            (record.action, record.origin, record.shown) = (action, store.origin, None);
        }
        Ok(())
    }

    pub fn remove(&mut self, store: &mut Store, id: ActionId) -> Result<(), Error> {
        let body = self.records.lookup(id)?.body;
        self.detach(body, id);
        store.wake(body.dense());
        Ok(())
    }

    /// Works out how the game sees each action from its origin.
    pub fn show_from(&mut self, store: &Store) {
        for record in self.records.iter_mut() {
            let shown = record.seen_from(store, store.origin);
            record.shown = shown.filter(|_| record.origin != store.origin);
        }
    }

    /// Where the code of a custom action is kept, if `id` is still one.
    pub fn custom_code(&mut self, id: ActionId) -> Option<&mut Option<Box<dyn custom::Code>>> {
        self.records.get(id)?;
        match &mut self.records[id.dense()].action {
            Action::Custom(CustomAction(code)) => Some(code),
            _ => None,
        }
    }
}

impl System for Actions {
    fn name(&self) -> &'static str {
        "actions"
    }

    fn before_step(&mut self, FrontEnd { store, forces, .. }: &mut FrontEnd) {
        for record @ ActionRecord { body, action, .. } in self.records.iter() {
            let (index, body) = (body.dense(), &store.bodies[body.dense()]);
            if body.is_simulated() {
                let pose = body.pose_after(0.5 * store.dt);
                let subject = Subject { store, body, pose: pose.centered() };
                let nearby = record.seen_from(store, pose.position);
                let Wrench { force, torque, .. } = nearby.as_ref().unwrap_or(action).load(&subject);
                forces.add(store, index, force, torque);
                if matches!(action, Action::Thruster(_)) && force != Vec3::ZERO {
                    store.wake(index);
                }
            }
        }
    }

    fn shift(&mut self, store: &Store, _: DVec3) {
        self.show_from(store);
    }

    fn remove_body(&mut self, body: BodyId) {
        self.detach_all(body);
    }
}
