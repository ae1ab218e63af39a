//! Reading a ragdoll's handles from a game's own files.

use serde::{Deserialize, Deserializer, de};

use crate::{BodyId, JointId, Ragdoll};

#[derive(Deserialize)]
#[serde(rename = "Ragdoll")]
struct Stored {
    bodies: Vec<BodyId>,
    links: Vec<Option<(usize, JointId)>>,
}

impl<'de> Deserialize<'de> for Ragdoll {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored { bodies, links } = Stored::deserialize(deserializer)?;
        // Any other parent would be out of range, or its own ancestor.
        let mut hung = links.iter().enumerate();
        let in_order = hung.all(|(bone, link)| link.is_none_or(|(parent, _)| parent < bone));
        if links.len() != bodies.len() || !in_order {
            return Err(de::Error::custom("each bone needs one link, to an earlier bone or none"));
        }
        Ok(Self { bodies, links })
    }
}
