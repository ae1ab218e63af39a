//! glTF and GLB, with the physics extensions of Khronos or of the OMI group.

mod accessors;
mod bodies;
mod buffers;
mod container;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod filters;
mod hierarchy;
mod instancing;
mod joint_data;
mod joints;
mod materials;
mod mesh_data;
mod meshes;
#[cfg(feature = "meshopt")]
mod meshopt;
mod motion;
mod omi;
mod shapes;
#[cfg(test)]
mod tests;
mod transform;
mod triangles;
mod unread;
mod visible;

use accessors::Data;
use buffers::Buffers;
pub use buffers::Fetch;
use unread::ExtensionNames;

use super::diagnostics::Diagnostics;
use super::{ImportErrorKind, ImportOptions, Result, Scene, model};

pub fn read(file: &str, bytes: &[u8], options: ImportOptions, fetch: Fetch<'_>) -> Result<Scene> {
    let json = container::json(bytes)?;
    let names = ExtensionNames::of(&json);
    let read = || {
        let mut document = document::parse(&json)?;
        let mut diagnostics = Diagnostics::default();
        let reads_omi = !document.has_physics();
        if reads_omi {
            omi::translate(&mut document, &mut diagnostics)?;
        }
        let buffers = Buffers::new(&document.buffers, container::binary_chunk(bytes), fetch);
        let data = Data::new(&document, buffers);
        let mut scene = if document.has_physics() {
            physical_scene(file, &data, options, diagnostics)
        } else {
            model::scene(file, visible::gather(&data, &mut diagnostics)?, options, diagnostics)
        }?;
        names.warn_of_unread(&document, reads_omi, &mut scene);
        Ok(scene)
    };
    read().map_err(|error| names.explain(error))
}

fn physical_scene(
    file: &str,
    data: &Data<'_>,
    options: ImportOptions,
    mut diagnostics: Diagnostics,
) -> Result<Scene> {
    let nodes = hierarchy::physics_nodes(data.document, &mut diagnostics)?;
    let systems = filters::systems(data.document)?;
    let bodies = bodies::build(data, &nodes, &systems, &mut diagnostics)?;
    let joints = joints::build(data.document, &nodes, &bodies, &mut diagnostics)?;
    if !bodies.is_empty() && options != ImportOptions::default() {
        diagnostics.warn_of_file("the file has physics data, so the import options are ignored");
    }
    let warnings = diagnostics.finish()?;
    if bodies.is_empty() {
        let reason = warnings.first().map(|warning| format!(" ({warning})")).unwrap_or_default();
        return Err(ImportErrorKind::invalid(format_args!("its scene has no bodies{reason}")));
    }
    Ok(Scene { file: file.to_owned(), bodies, joints, warnings, systems })
}
