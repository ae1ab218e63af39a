//! glTF and GLB, with the extensions `KHR_physics_rigid_bodies` and `KHR_implicit_shapes`.

mod accessors;
mod bodies;
mod buffers;
mod container;
mod document;
mod filters;
mod hierarchy;
mod joints;
mod materials;
mod mesh_data;
mod meshes;
mod motion;
mod shapes;
#[cfg(test)]
mod tests;
mod transform;
mod triangles;
mod visible;

use accessors::Data;
use buffers::Buffers;
pub use buffers::Fetch;

use super::findings::Findings;
use super::{ImportErrorKind, ImportOptions, Result, Scene, model};

pub fn read(file: &str, bytes: &[u8], options: ImportOptions, fetch: Fetch<'_>) -> Result<Scene> {
    let document = document::parse(&container::json(bytes)?)?;
    let buffers = Buffers::new(&document.buffers, container::binary_chunk(bytes), fetch);
    let data = Data { document: &document, buffers };
    let mut findings = Findings::default();
    warn_of_other_physics(&document, &mut findings);
    if document.nodes.iter().any(|node| node.extensions.physics.is_some()) {
        physical_scene(file, &data, options, findings)
    } else {
        model::scene(file, visible::gather(&data, &mut findings)?, options, findings)
    }
}

fn warn_of_other_physics(document: &document::Document, findings: &mut Findings) {
    for (index, node) in document.nodes.iter().enumerate() {
        if let Some(extension) = node.extensions.other_physics() {
            findings.warn(&document.label(index), format!("the extension {extension} is ignored"));
        }
    }
}

fn physical_scene(
    file: &str,
    data: &Data<'_>,
    options: ImportOptions,
    mut findings: Findings,
) -> Result<Scene> {
    let nodes = hierarchy::place(data.document, &mut findings)?;
    let systems = filters::systems(data.document)?;
    let bodies = bodies::build(data, &nodes, &systems, &mut findings)?;
    let joints = joints::build(data.document, &nodes, &bodies, &mut findings)?;
    if let Some(first) = bodies.first().filter(|_| options != ImportOptions::default()) {
        findings.warn(&first.node, "the file has physics data, so the import options are ignored");
    }
    let warnings = findings.finish()?;
    if bodies.is_empty() {
        let reason = warnings.first().map(|warning| format!(" ({warning})")).unwrap_or_default();
        return Err(ImportErrorKind::invalid(format_args!("its scene has no bodies{reason}")));
    }
    Ok(Scene { file: file.to_owned(), bodies, joints, warnings, systems })
}
