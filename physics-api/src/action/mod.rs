//! Actions: what acts on a body before each step.

mod air;
mod buoyancy;
mod custom;
mod explosion;
mod gravity;
mod thruster;

use glam::Vec3;
use physics_core::{Error, Pose, Wrench};

pub(crate) use air::AIR_DENSITY;
pub use air::{Drag, Wing};
pub use buoyancy::Buoyancy;
pub use custom::CustomAction;
pub(crate) use custom::run_custom_actions;
pub use explosion::Explosion;
pub use gravity::PointGravity;
pub use thruster::Thruster;

use crate::front::{BodyRecord, Fitting, FrontEnd};
use crate::handle::Handle;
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
}

/// A body that is acted on.
struct Subject<'a> {
    front: &'a FrontEnd,
    body: &'a BodyRecord,
    /// Its pose in the middle of the step. A force that is taken there and held all through the
    /// step neither gains nor loses energy in an orbit or a wave.
    pose: Pose,
}

impl Subject<'_> {
    fn center(&self) -> Vec3 {
        self.pose.transform_point(self.body.spec.mass.center)
    }

    fn push_at(&self, force: Vec3, point: Vec3) -> Wrench {
        Wrench::new(force, (point - self.center()).cross(force))
    }
}

impl FrontEnd {
    pub fn add_action(&mut self, body: BodyId, action: Action) -> Result<ActionId, Error> {
        let index = self.bodies.resolve(body)?;
        self.actions.check_room(1)?;
        let action = action.checked()?;
        let id = self.actions.add(|id| ActionRecord { id, body, action });
        self.fittings.add(body, Fitting::Action(id));
        self.wake(index);
        Ok(id)
    }

    pub fn set_action(&mut self, id: ActionId, action: Action) -> Result<(), Error> {
        let (index, action) = (self.actions.resolve(id)?, action.checked()?);
        if self.actions[index].action != action {
            let old = std::mem::replace(&mut self.actions[index].action, action);
            // The game's own code wakes what it likes, and is put back after every load.
            if !matches!((old, &self.actions[index].action), (Action::Custom(_), Action::Custom(_)))
            {
                self.wake(self.actions[index].body.dense());
            }
        }
        Ok(())
    }

    pub fn remove_action(&mut self, id: ActionId) -> Result<(), Error> {
        let body = self.actions.remove(self.actions.resolve(id)?).body;
        self.fittings.remove(body, Fitting::Action(id));
        self.wake(body.dense());
        Ok(())
    }

    pub(crate) fn run_actions(&mut self) {
        let actions = self.actions.take();
        for ActionRecord { body, action, .. } in actions.iter() {
            let (index, body) = (body.dense(), &self.bodies[body.dense()]);
            if body.is_simulated() {
                let pose = body.pose_after(0.5 * self.dt);
                let Wrench { force, torque, .. } =
                    action.load(&Subject { front: self, body, pose });
                self.add_passive_load(index, force, torque);
                if matches!(action, Action::Thruster(_)) && force != Vec3::ZERO {
                    self.wake(index);
                }
            }
        }
        self.actions = actions;
    }
}
