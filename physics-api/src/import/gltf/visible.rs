//! The triangles that a document without physics data shows.

use super::accessors::Data;
use super::hierarchy::{self, Shown};
use super::triangles::{self, Gathered, Piece};
use super::{Findings, ImportErrorKind, Result};
use crate::import::soup::Soup;

/// The meshes of all nodes of the default scene, placed in the world.
pub fn gather(data: &Data<'_>, findings: &mut Findings) -> Result<Soup> {
    let document = data.document;
    let mut whole = Soup::default();
    let shown = hierarchy::shown(document, findings)?;
    let meshes = shown.iter().map(|it| it.mesh.get()).filter(|&it| it < document.meshes.len());
    triangles::check_size(document, meshes)?;
    for Shown { label, mesh, transform } in shown {
        let node = &document.nodes[label.index];
        let piece =
            Piece::new(document, mesh, transform.affine(), node.weights.as_deref(), &label)?;
        let gathered = Gathered::new(data, &[piece]);
        let Some(Gathered { soup, had_lines }) =
            gathered.map_err(|error| ImportErrorKind::at(&label, error))?
        else {
            findings.lack(&label, triangles::COMPRESSED);
            continue;
        };
        if had_lines {
            findings.warn(&label, triangles::LINES_IGNORED);
        }
        triangles::warn_of_ignored(node, &label, findings);
        whole.append(soup)?;
    }
    Ok(whole)
}
