//! Shapes, scaled as their nodes are.

use glam::{DVec3, Vec3};

use super::document::{Capsule, Document, Geometry};
use super::hierarchy::Placed;
use super::transform::ROUNDING;
use super::{Findings, ImportErrorKind, Result};
use crate::Shape;
use crate::limits::MIN_SIZE;

/// The shape of `geometry` on `node`, or none if it is of a kind that is missing.
pub fn shape(
    document: &Document,
    geometry: &Geometry,
    node: &Placed<'_>,
    findings: &mut Findings,
) -> Result<Option<Shape>> {
    let mut reader = Reader { node, findings };
    let label = &node.label;
    let shape = match (geometry.shape, geometry.node, geometry.mesh) {
        (Some(shape), None, None) => {
            shape.of(&document.extensions.implicit.shapes, "shape", label)?
        }
        (None, Some(source), None) => {
            source.within(&document.nodes, "node", label)?;
            return reader.mesh(geometry);
        }
        (None, None, Some(mesh)) => {
            mesh.within(&document.meshes, "mesh", label)?;
            return reader.mesh(geometry);
        }
        _ => return reader.refuse("its geometry must name exactly one shape, node or mesh"),
    };
    // The defaults are those of the extension's schemas.
    match shape.kind.as_str() {
        "sphere" => reader.sphere(shape.sphere.radius.unwrap_or(0.5)),
        "box" => reader.cuboid(shape.cuboid.size.map_or(DVec3::ONE, DVec3::from)),
        "capsule" => reader.capsule(&shape.capsule),
        "cylinder" => reader.lack("cylinders"),
        "plane" => reader.lack("planes"),
        other => reader.refuse(format_args!(
            "its shape's type is {other:?}, not sphere, box, capsule, cylinder or plane"
        )),
    }
}

struct Reader<'a> {
    node: &'a Placed<'a>,
    findings: &'a mut Findings,
}

impl Reader<'_> {
    fn sphere(&mut self, radius: f64) -> Result<Option<Shape>> {
        if radius <= 0.0 {
            return self
                .refuse(format_args!("its sphere's radius is {radius}, but must be positive"));
        }
        match self.even_scale() {
            Some(scale) => Ok(Some(Shape::sphere(self.length(radius * scale)))),
            None => self.lack("unevenly scaled spheres"),
        }
    }

    fn cuboid(&mut self, size: DVec3) -> Result<Option<Shape>> {
        if size.min_element() <= 0.0 {
            return self.refuse(format_args!("its box's size is {size}, but must be positive"));
        }
        if self.node.transform.is_sheared() {
            let message = "its box is sheared, and is replaced by a square one of the same volume";
            self.findings.warn(&self.node.label, message);
        }
        let size = (size * self.node.transform.scale()).to_array();
        Ok(Some(Shape::cuboid(Vec3::from(size.map(|side| self.length(side))))))
    }

    fn capsule(&mut self, capsule: &Capsule) -> Result<Option<Shape>> {
        let height = capsule.height.unwrap_or(0.5);
        let [bottom, top] = [capsule.radius_bottom, capsule.radius_top].map(|r| r.unwrap_or(0.25));
        let (least, radius) = (bottom.min(top), bottom.max(top));
        if height < 0.0 || least < 0.0 || radius == 0.0 {
            return self.refuse(format_args!(
                "its capsule's height is {height} and its radii {bottom} and {top}, \
                 but they must be positive"
            ));
        }
        if radius - least > ROUNDING * radius {
            return self.lack("tapered capsules");
        }
        let Some(scale) = self.even_scale() else { return self.lack("unevenly scaled capsules") };
        let radius = self.length(radius * scale);
        // Exporters write no height for a capsule that is as wide as it is tall.
        Ok(Some(if height == 0.0 {
            Shape::sphere(radius)
        } else {
            Shape::capsule(radius, self.length(height * scale))
        }))
    }

    fn mesh(&mut self, geometry: &Geometry) -> Result<Option<Shape>> {
        self.lack(if geometry.convex_hull { "convex hulls" } else { "triangle meshes" })
    }

    /// The node's scale, if it keeps round things round.
    fn even_scale(&self) -> Option<f64> {
        let scale = self.node.transform.scale();
        let even = scale.max_element() - scale.min_element() <= ROUNDING * scale.max_element();
        (even && !self.node.transform.is_sheared()).then_some(scale.element_sum() / 3.0)
    }

    /// `length`, made one that a world takes: artists flatten boxes into walls and floors.
    fn length(&mut self, length: f64) -> f32 {
        if (length as f32) < MIN_SIZE {
            let message = format!("its shape is thickened to the least size, {MIN_SIZE} m");
            self.findings.warn(&self.node.label, message);
        }
        (length as f32).max(MIN_SIZE)
    }

    fn lack(&mut self, what: &'static str) -> Result<Option<Shape>> {
        self.findings.lack(&self.node.label, what);
        Ok(None)
    }

    fn refuse(&self, problem: impl std::fmt::Display) -> Result<Option<Shape>> {
        Err(ImportErrorKind::at(&self.node.label, problem))
    }
}
