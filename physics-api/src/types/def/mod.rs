//! Definitions: plain descriptions of what to add to a world, with builders. A world checks them
//! when it gets them.

mod body;
mod collider;
mod joint;
mod joint_kind;
mod machine;
mod mass;
mod world;

use physics_core::Ability;

pub use body::BodyDef;
pub(crate) use body::PreparedBody;
pub use collider::ColliderDef;
pub(crate) use joint::axes_along;
pub use joint::{Attachment, JointDef, JointPlacement};
pub use joint_kind::JointKind;
pub(crate) use machine::{lever, moved};
pub use mass::MassDef;
pub use world::WorldDef;

/// Builder methods that each set the field of their name.
macro_rules! builders {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        pub fn $field(mut self, $field: $type) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}
pub(crate) use builders;

/// The abilities whose conditions hold.
fn needed<const N: usize>(all: [(bool, Ability); N]) -> impl Iterator<Item = Ability> {
    all.into_iter().filter_map(|(is_needed, ability)| is_needed.then_some(ability))
}
