//! Shapes that are made from meshes.

use std::collections::hash_map::{Entry, HashMap};

use super::accessors::Data;
use super::document::Geometry;
use super::hierarchy::PhysicsNode;
use super::triangles::{self, Gathered, Piece};
use super::{Diagnostics, ImportErrorKind, Result};
use crate::import::hull::hull;
use crate::import::soup::Soup;
use crate::{Error, Shape};

/// The kind of shape to make of a mesh.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    Surface,
    Hull { volume: bool },
    Parts,
}

#[derive(Clone)]
struct Built {
    shapes: Vec<Shape>,
    warnings: Vec<String>,
    missing: Option<&'static str>,
}

/// A cache of shapes, so that the copies of a prop share one, which is decomposed once.
#[derive(Default)]
pub struct Meshes(HashMap<(Form, Vec<Vec<i64>>), Built>);

impl Meshes {
    /// The shapes of `geometry` on `node`. They are convex if they must have a `volume`.
    pub fn shapes(
        &mut self,
        data: &Data<'_>,
        geometry: &Geometry,
        node: &PhysicsNode<'_>,
        volume: bool,
        diagnostics: &mut Diagnostics,
    ) -> Result<Vec<Shape>> {
        let form = match (geometry.convex_hull, volume) {
            (true, _) => Form::Hull { volume },
            (false, true) => Form::Parts,
            (false, false) => Form::Surface,
        };
        let pieces = triangles::pieces(data.document, geometry, node, diagnostics)?;
        let key = (form, pieces.iter().map(cache_key).collect());
        let Built { shapes, warnings, missing } = match self.0.entry(key) {
            Entry::Occupied(cached) => cached.get().clone(),
            Entry::Vacant(place) => place.insert(build(data, &pieces, form, node)?).clone(),
        };
        warnings.into_iter().for_each(|warning| diagnostics.warn(&node.label, warning));
        missing.into_iter().for_each(|what| diagnostics.unsupported(&node.label, what));
        Ok(shapes)
    }
}

/// A piece's cache key. It is rounded, so that copies with different rotations agree.
fn cache_key(piece: &Piece<'_>) -> Vec<i64> {
    let numbers = piece.placement.to_cols_array().into_iter().chain(piece.weights.iter().copied());
    let instances = piece.instances.accessors().map(|it| it.map_or(-1, |it| it.get() as i64));
    let rounded = numbers.map(|number| (number * 1e9).round() as i64);
    rounded.chain([piece.mesh as i64]).chain(instances).collect()
}

fn build(
    data: &Data<'_>,
    pieces: &[Piece<'_>],
    form: Form,
    node: &PhysicsNode<'_>,
) -> Result<Built> {
    let mut built = Built { shapes: Vec::new(), warnings: Vec::new(), missing: None };
    built.missing = pieces.iter().find_map(|it| triangles::missing_decoder(data.document, it));
    if built.missing.is_some() {
        return Ok(built);
    }
    let Gathered { soup, had_lines } =
        Gathered::new(data, pieces).map_err(|error| ImportErrorKind::at(&node.label, error))?;
    if soup.triangles.is_empty() {
        return Err(ImportErrorKind::at(&node.label, "its geometry has no triangles"));
    }
    if had_lines {
        built.warnings.push(triangles::LINES_IGNORED.into());
    }
    built.add(soup, form).map_err(|error| ImportErrorKind::refused(&node.label, error))?;
    Ok(built)
}

impl Built {
    fn add(&mut self, soup: Soup, form: Form) -> Result<(), Error> {
        let shape = match form {
            Form::Surface => Shape::mesh(soup.vertices, soup.triangles)?,
            Form::Hull { volume } => {
                hull(&soup.used_vertices(), volume, |warning| self.warnings.push(warning))?
            }
            Form::Parts => return self.add_parts(&Shape::mesh(soup.vertices, soup.triangles)?),
        };
        self.shapes.push(shape);
        Ok(())
    }

    #[cfg(feature = "decompose")]
    fn add_parts(&mut self, mesh: &Shape) -> Result<(), Error> {
        self.shapes = crate::decompose(mesh, crate::Decomposition::default())?;
        let stand_in = match self.shapes.len() {
            1 => "its convex hull".into(),
            count => format!("{count} convex hulls"),
        };
        self.warnings.push(format!("its mesh needs a volume, and is decomposed into {stand_in}"));
        Ok(())
    }

    #[cfg(not(feature = "decompose"))]
    fn add_parts(&mut self, _: &Shape) -> Result<(), Error> {
        self.missing =
            Some("meshes on dynamic bodies or triggers, without the feature `decompose`");
        Ok(())
    }
}
