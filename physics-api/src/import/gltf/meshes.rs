//! Shapes that are made from meshes.

use std::collections::HashMap;

use glam::Vec3;

use super::accessors::Data;
use super::document::Geometry;
use super::hierarchy::Placed;
use super::triangles::{self, Piece, Soup};
use super::{Findings, ImportErrorKind, Result};
use crate::thicken::thickened_hull;
use crate::{Error, Shape};

/// What is made of a mesh.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    Surface,
    Hull,
    Parts,
}

#[derive(Clone)]
struct Made {
    shapes: Vec<Shape>,
    warnings: Vec<String>,
    missing: Option<&'static str>,
}

/// The shapes made so far. The copies of a prop share one, and it is decomposed once.
#[derive(Default)]
pub struct Meshes(HashMap<(Form, Vec<Vec<i64>>), Made>);

impl Meshes {
    /// The shapes of `geometry` on `node`. They are convex if they must have a `volume`.
    pub fn shapes(
        &mut self,
        data: &Data<'_>,
        geometry: &Geometry,
        node: &Placed<'_>,
        volume: bool,
        findings: &mut Findings,
    ) -> Result<Vec<Shape>> {
        let form = match (geometry.convex_hull, volume) {
            (true, _) => Form::Hull,
            (false, true) => Form::Parts,
            (false, false) => Form::Surface,
        };
        let pieces = triangles::pieces(data.document, geometry, node, findings)?;
        let key = (form, pieces.iter().map(fingerprint).collect());
        if !self.0.contains_key(&key) {
            let made = make(data, &pieces, form, node)?;
            self.0.insert(key.clone(), made);
        }
        let Made { shapes, warnings, missing } = self.0[&key].clone();
        warnings.into_iter().for_each(|warning| findings.warn(&node.label, warning));
        missing.into_iter().for_each(|what| findings.lack(&node.label, what));
        Ok(shapes)
    }
}

/// Rounded, so that copies which are turned differently agree.
fn fingerprint(piece: &Piece<'_>) -> Vec<i64> {
    let numbers = piece.placement.to_cols_array().into_iter().chain(piece.weights.iter().copied());
    numbers.map(|number| (number * 1e9).round() as i64).chain([piece.mesh as i64]).collect()
}

fn make(data: &Data<'_>, pieces: &[Piece<'_>], form: Form, node: &Placed<'_>) -> Result<Made> {
    let mut made = Made { shapes: Vec::new(), warnings: Vec::new(), missing: None };
    let soup =
        Soup::gather(data, pieces).map_err(|error| ImportErrorKind::at(&node.label, error))?;
    let Some(Soup { vertices, triangles, had_lines }) = soup else {
        made.missing = Some("meshes compressed with Draco or meshopt");
        return Ok(made);
    };
    if triangles.is_empty() {
        return Err(ImportErrorKind::at(&node.label, "its geometry has no triangles"));
    }
    if had_lines {
        made.warnings.push("the points and lines of its mesh are ignored".into());
    }
    let added = match form {
        Form::Surface => Shape::mesh(vertices, triangles).map(|mesh| made.shapes.push(mesh)),
        Form::Parts => Shape::mesh(vertices, triangles).and_then(|mesh| made.add_parts(&mesh)),
        Form::Hull => {
            let mut used = triangles.into_flattened();
            used.sort_unstable();
            used.dedup();
            let points = Vec::from_iter(used.into_iter().map(|at| vertices[at as usize]));
            hull(&points, |warning| made.warnings.push(warning)).map(|hull| made.shapes.push(hull))
        }
    };
    added.map_err(|error| ImportErrorKind::refused(&node.label, error))?;
    Ok(made)
}

impl Made {
    #[cfg(feature = "decompose")]
    fn add_parts(&mut self, mesh: &Shape) -> std::result::Result<(), Error> {
        self.shapes = crate::decompose(mesh, crate::Decomposition::default())?;
        let stand_in = match self.shapes.len() {
            1 => "its convex hull".into(),
            count => format!("{count} convex hulls"),
        };
        self.warnings.push(format!("its mesh needs a volume, and is decomposed into {stand_in}"));
        Ok(())
    }

    #[cfg(not(feature = "decompose"))]
    fn add_parts(&mut self, _: &Shape) -> std::result::Result<(), Error> {
        self.missing =
            Some("meshes on dynamic bodies or triggers, without the feature `decompose`");
        Ok(())
    }
}

/// Artists make hulls of flat things too.
pub fn hull(points: &[Vec3], warn: impl FnOnce(String)) -> std::result::Result<Shape, Error> {
    Shape::convex_hull(points).or_else(|flat| {
        warn("its hull is flat, and is thickened to about 2 mm".into());
        thickened_hull(points).map_err(|_| flat)
    })
}
