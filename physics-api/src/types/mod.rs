//! The plain data of the API: definitions, handles, events and hits, with the checks on their values.

pub(crate) mod check;
mod chunk;
mod contact;
mod def;
mod event;
mod handle;
mod hit;
mod iter;
mod pair;

pub use chunk::Chunk;
pub use contact::Contact;
pub use def::{
    Attachment, BodyDef, ColliderDef, JointDef, JointKind, JointPlacement, MassDef, WorldDef,
};
pub(crate) use def::{PreparedBody, axes_along, builders};
pub(crate) use def::{lever, moved};
pub use event::{
    BodyEvent, BodyEventKind, ContactEvent, ContactEventKind, Impact, JointEvent, JointEventKind,
    Party, SensorEvent, SensorEventKind,
};
pub(crate) use event::{EventQueue, Events};
pub use handle::{ActionId, BodyId, CharacterId, ColliderId, JointId, VehicleId};
pub(crate) use handle::{Handle, RawHandle, WorldTag};
pub(crate) use hit::Hit;
pub use hit::{QueryHit, RayCrossing};
pub use iter::Iter;
pub use pair::{ContactPair, Ignore, PairSide};
