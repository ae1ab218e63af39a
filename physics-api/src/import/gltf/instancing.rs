//! `EXT_mesh_gpu_instancing`: a node that shows its mesh many times.

use glam::{DAffine3, DQuat, DVec3, DVec4};
use serde::Deserialize;

use super::Result;
use super::accessors::{Data, refuse};
use super::document::{Document, Index};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Instancing {
    pub attributes: Instances,
}

/// The accessors of the instances' transforms. Without any, the mesh is shown once.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub struct Instances {
    translation: Option<Index>,
    rotation: Option<Index>,
    scale: Option<Index>,
}

impl Instances {
    pub fn accessors(self) -> [Option<Index>; 3] {
        [self.translation, self.rotation, self.scale]
    }

    /// How many there are, by the greatest count that an accessor states.
    pub fn count(self, document: &Document) -> usize {
        let accessors = self.accessors().into_iter().flatten();
        let counts = accessors.filter_map(|it| Some(document.accessors.get(it.get())?.count.get()));
        counts.max().unwrap_or(1)
    }

    /// From the mesh's space to the node's, for each instance that is not scaled to zero.
    pub fn transforms(self, data: &Data<'_>) -> Result<Vec<DAffine3>> {
        let count = self.count(data.document);
        let translations = attribute::<3>(data, self.translation, "TRANSLATION", count)?;
        let rotations = attribute::<4>(data, self.rotation, "ROTATION", count)?;
        let scales = attribute::<3>(data, self.scale, "SCALE", count)?;
        let mut transforms = Vec::new();
        for index in 0..count {
            let scale = scales.get(index).copied().map_or(DVec3::ONE, DVec3::from);
            if scale == DVec3::ZERO {
                continue;
            }
            let rotation = rotations.get(index).copied().map_or(DVec4::W, DVec4::from);
            let Some(unit) = rotation.try_normalize().map(DQuat::from_vec4) else {
                return refuse(&format!("instance {index}"), "has a ROTATION that is no rotation");
            };
            let translation = translations.get(index).copied().map_or(DVec3::ZERO, DVec3::from);
            transforms.push(DAffine3::from_scale_rotation_translation(scale, unit, translation));
        }
        Ok(transforms)
    }
}

/// The values of an attribute for `count` instances, or none if it has no `accessor`.
fn attribute<const N: usize>(
    data: &Data<'_>,
    accessor: Option<Index>,
    name: &str,
    count: usize,
) -> Result<Vec<[f64; N]>> {
    let Some(accessor) = accessor else { return Ok(Vec::new()) };
    let name = &format!("the {name} of its instances");
    let values = data.accessor(accessor, 0, name)?;
    if values.len() != count {
        return refuse(name, format_args!("has {} elements, not {count}", values.len()));
    }
    Ok(values)
}
