//! Making a body of triangles that came without physics data.

use glam::Vec3;

use super::diagnostics::Diagnostics;
use super::hull::hull;
use super::soup::Soup;
use super::{ImportErrorKind, ImportOptions, ModelKind, Node, Result, Scene, SceneBody, UpAxis};
use crate::limits::MAX_DISTANCE;
use crate::{BodyDef, Error, Shape};

/// The node that stands for a whole model, in its scene and in warnings.
pub fn node() -> Node {
    Node::new(0, Some("model"))
}

/// A scene of one body. As one mesh, a level has no seams between its objects to catch on.
pub fn scene(
    file: &str,
    mut soup: Soup,
    options: ImportOptions,
    mut diagnostics: Diagnostics,
) -> Result<Scene> {
    diagnostics.check_complete()?;
    if soup.triangles.is_empty() {
        return Err(ImportErrorKind::invalid("it has no bodies and no triangles"));
    }
    convert(&mut soup.vertices, options)?;
    let def = body(soup, options.kind, &mut diagnostics).map_err(ImportErrorKind::invalid)?;
    let collider_nodes = vec![node(); def.colliders.len()];
    Ok(Scene {
        file: file.to_owned(),
        bodies: vec![SceneBody { node: node(), def, collider_nodes }],
        joints: Vec::new(),
        warnings: diagnostics.finish()?,
        systems: Vec::new(),
    })
}

/// Converts from the file's unit and axes to the world's.
fn convert(vertices: &mut [Vec3], ImportOptions { scale, up, .. }: ImportOptions) -> Result<()> {
    if !(scale > 0.0 && scale.is_finite()) {
        let error = Error::invalid("scale", scale, "positive and finite");
        return Err(ImportErrorKind::invalid(error));
    }
    for vertex in vertices {
        let upright = match up {
            UpAxis::Y => *vertex,
            UpAxis::Z => Vec3::new(vertex.x, vertex.z, -vertex.y),
        };
        *vertex = scale * upright;
        if vertex.abs().max_element() > MAX_DISTANCE {
            return Err(ImportErrorKind::invalid(format_args!(
                "it has a vertex at {vertex}, past the limit of {MAX_DISTANCE} m: \
                 if its unit is not the metre, give a scale"
            )));
        }
    }
    Ok(())
}

fn body(soup: Soup, kind: ModelKind, diagnostics: &mut Diagnostics) -> Result<BodyDef, Error> {
    Ok(match kind {
        ModelKind::Level => BodyDef::fixed().collider(Shape::mesh(soup.vertices, soup.triangles)?),
        ModelKind::Hull => {
            let warn = |warning| diagnostics.warn(&node(), warning);
            BodyDef::dynamic().collider(hull(&soup.used_vertices(), true, warn)?)
        }
        #[cfg(feature = "decompose")]
        ModelKind::Decomposed(settings) => {
            let mesh = Shape::mesh(soup.vertices, soup.triangles)?;
            BodyDef::dynamic().colliders(crate::decompose(&mesh, settings)?)
        }
    })
}
