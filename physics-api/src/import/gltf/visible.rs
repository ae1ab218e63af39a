//! The triangles that a document without physics data shows.

use super::accessors::Data;
use super::hierarchy::{self, MeshNode};
use super::triangles::{self, Gathered, Piece};
use super::{Diagnostics, ImportErrorKind, Result};
use crate::import::soup::Soup;

/// The meshes of all nodes of the default scene, placed in the world.
pub fn gather(data: &Data<'_>, diagnostics: &mut Diagnostics) -> Result<Soup> {
    let document = data.document;
    let mut whole = Soup::default();
    let shown = hierarchy::mesh_nodes(document, diagnostics)?;
    let meshes = shown.iter().map(|it| (it.mesh.get(), document.nodes[it.label.index].instances()));
    triangles::check_size(document, meshes.filter(|&(mesh, _)| mesh < document.meshes.len()))?;
    for MeshNode { label, mesh, transform } in shown {
        let node = &document.nodes[label.index];
        let piece = Piece::new(document, mesh, transform.affine(), Some(node), &label)?;
        if let Some(decoder) = triangles::missing_decoder(document, &piece) {
            diagnostics.unsupported(&label, decoder);
            continue;
        }
        let Gathered { soup, had_lines } =
            Gathered::new(data, &[piece]).map_err(|error| ImportErrorKind::at(&label, error))?;
        if had_lines {
            diagnostics.warn(&label, triangles::LINES_IGNORED);
        }
        triangles::warn_of_ignored(node, &label, diagnostics);
        whole.append(soup)?;
    }
    Ok(whole)
}
