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

use accessors::Data;
use buffers::{Buffers, Fetch};

use super::findings::Findings;
use super::{ImportErrorKind, Scene};

type Result<T> = std::result::Result<T, ImportErrorKind>;

pub fn read(file: &str, bytes: &[u8], fetch: Fetch<'_>) -> Result<Scene> {
    let document = document::parse(&container::json(bytes)?)?;
    let mut findings = Findings::default();
    let nodes = hierarchy::place(&document, &mut findings)?;
    let systems = filters::systems(&document)?;
    let buffers = Buffers::new(&document.buffers, container::binary_chunk(bytes), fetch);
    let data = Data { document: &document, buffers };
    let bodies = bodies::build(&data, &nodes, &systems, &mut findings)?;
    let joints = joints::build(&document, &nodes, &bodies, &mut findings)?;
    let warnings = findings.finish()?;
    if bodies.is_empty() {
        let reason = warnings.first().map(|warning| format!(" ({warning})")).unwrap_or_default();
        return Err(ImportErrorKind::invalid(format_args!(
            "its scene has no bodies{reason}: export it with the extension KHR_physics_rigid_bodies"
        )));
    }
    Ok(Scene { file: file.to_owned(), bodies, joints, warnings, systems })
}
