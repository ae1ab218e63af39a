//! Implicit shapes, scaled by their nodes.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, Vec3};

use super::document::{self, Plane, Round};
use super::hierarchy::PhysicsNode;
use super::transform::ROUNDING;
use super::{Diagnostics, ImportErrorKind, Result};
use crate::import::hull::hull;
use crate::limits::MIN_SIZE;
use crate::{ColliderDef, Shape};

/// The number of sides of a hull that approximates a squashed cylinder, and of one for a rounded
/// shape, whose many rings must fit in a hull's vertex limit.
const SIDES: [u8; 2] = [32, 20];
/// The bands of such a hull from one pole of a ball to the other.
const BANDS: u8 = 12;
/// The side of a plane that is endless but not solid below, in m. Its corners are exact to 1 mm.
const ENDLESS: f64 = 1e4;

/// A collider of `shape` on `node`, whose body may be `dynamic`.
pub fn collider(
    shape: &document::Shape,
    node: &PhysicsNode<'_>,
    dynamic: bool,
    diagnostics: &mut Diagnostics,
) -> Result<ColliderDef> {
    let mut reader = Reader { node, diagnostics };
    // The defaults are those of the extension's schemas.
    let shape = match shape.kind.as_str() {
        "sphere" => reader.sphere(shape.sphere.radius.unwrap_or(0.5)),
        "box" => reader.cuboid(shape.cuboid.size.map_or(DVec3::ONE, DVec3::from)),
        "capsule" => reader.capsule(&shape.capsule),
        "cylinder" => reader.cylinder(&shape.cylinder),
        "plane" => return reader.plane(&shape.plane, dynamic),
        other => reader.refuse(format_args!(
            "its shape's type is {other:?}, not sphere, box, capsule, cylinder or plane"
        )),
    };
    shape.map(ColliderDef::new)
}

struct Reader<'a> {
    node: &'a PhysicsNode<'a>,
    diagnostics: &'a mut Diagnostics,
}

impl Reader<'_> {
    fn sphere(&mut self, radius: f64) -> Result<Shape> {
        if radius <= 0.0 {
            return self
                .refuse(format_args!("its sphere's radius is {radius}, but must be positive"));
        }
        match self.uniform_scale(DVec3::ONE) {
            Some(scale) => Ok(Shape::sphere(self.length(radius * scale))),
            None => self.lathe("unevenly scaled sphere", ball(radius, 0.0), SIDES[1]),
        }
    }

    fn cuboid(&mut self, size: DVec3) -> Result<Shape> {
        if size.min_element() < 0.0 {
            return self.refuse(format_args!("its box's size is {size}, but cannot be negative"));
        }
        if self.node.transform.is_sheared() {
            self.warn("its box is sheared, and is replaced by a square one of the same volume");
        }
        let size = (size * self.node.transform.scale()).to_array();
        Ok(Shape::cuboid(Vec3::from(size.map(|side| self.length(side)))))
    }

    fn capsule(&mut self, capsule: &Round) -> Result<Shape> {
        let (height, [bottom, top], radius) = self.round("capsule", capsule)?;
        let Some(scale) = self.uniform_scale(DVec3::ONE) else {
            let profile = ball(bottom, -0.5 * height).chain(ball(top, 0.5 * height));
            return self.lathe("unevenly scaled capsule", profile, SIDES[1]);
        };
        // Exporters write no height for a capsule that is as wide as it is tall.
        if height == 0.0 {
            return Ok(Shape::sphere(self.length(bottom.max(top) * scale)));
        }
        let length = self.length(height * scale);
        Ok(match radius {
            Some(radius) => Shape::capsule(self.length(radius * scale), length),
            None => {
                let [bottom, top] = self.upright([bottom, top]).map(|it| self.length(it * scale));
                Shape::tapered_capsule(bottom, top, length)
            }
        })
    }

    fn cylinder(&mut self, cylinder: &Round) -> Result<Shape> {
        let (height, [bottom, top], radius) = self.round("cylinder", cylinder)?;
        let Some(scale) = self.uniform_scale(DVec3::new(1.0, 0.0, 1.0)) else {
            let profile = [(bottom, -0.5 * height), (top, 0.5 * height)];
            return self.lathe("unevenly scaled cylinder", profile, SIDES[0]);
        };
        let length = self.length(height * self.node.transform.scale().y);
        if let Some(radius) = radius {
            return Ok(Shape::cylinder(self.length(radius * scale), length));
        }
        // The narrow end may come to a point.
        let [bottom, top] = self.upright([bottom, top]).map(|radius| {
            if radius < bottom.max(top) {
                (radius * scale) as f32
            } else {
                self.length(radius * scale)
            }
        });
        Ok(Shape::tapered_cylinder(bottom, top, length))
    }

    /// The radii of the bottom and the top, which change places on a node that is mirrored in Y.
    fn upright(&self, [bottom, top]: [f64; 2]) -> [f64; 2] {
        if self.node.transform.vector(DVec3::Y).y > 0.0 { [bottom, top] } else { [top, bottom] }
    }

    /// The height, the bottom and top radii, and the one radius of a shape that does not taper.
    fn round(&self, kind: &str, shape: &Round) -> Result<(f64, [f64; 2], Option<f64>)> {
        let height = shape.height.unwrap_or(0.5);
        let [bottom, top] = [shape.radius_bottom, shape.radius_top].map(|r| r.unwrap_or(0.25));
        let (least, radius) = (bottom.min(top), bottom.max(top));
        if height < 0.0 || least < 0.0 || radius == 0.0 {
            return self.refuse(format_args!(
                "its {kind}'s height is {height} and its radii {bottom} and {top}, \
                 but they must be positive"
            ));
        }
        Ok((height, [bottom, top], (radius - least <= ROUNDING * radius).then_some(radius)))
    }

    fn plane(&mut self, plane: &Plane, dynamic: bool) -> Result<ColliderDef> {
        let sides = [plane.size_x, plane.size_z];
        if let Some(side) = sides.into_iter().flatten().find(|&side| side <= 0.0) {
            return self.refuse(format_args!("its plane's size is {side}, but must be positive"));
        }
        if dynamic {
            let [Some(x), Some(z)] = sides else {
                return self.refuse("its plane is endless, so its body cannot be dynamic");
            };
            return self.cuboid(DVec3::new(x, 0.0, z)).map(ColliderDef::new);
        }
        if sides == [None; 2] && !plane.double_sided {
            if self.node.transform.is_sheared() {
                self.warn("the shear of its plane is ignored");
            }
            return Ok(Shape::plane().into());
        }
        if sides.contains(&None) {
            self.warn(format!("its endless plane is cut to {ENDLESS} m"));
        }
        let scale = self.node.transform.scale();
        let [x, z] = [0, 1].map(|side| 0.5 * sides[side].unwrap_or(ENDLESS / scale[2 * side]));
        let corners = [(-x, -z), (-x, z), (x, -z), (x, z)]
            .map(|(x, z)| self.node.transform.point(DVec3::new(x, 0.0, z)).as_vec3());
        let mesh = Shape::mesh(corners, [[0, 1, 2], [3, 2, 1]]);
        let def = ColliderDef::new(mesh.map_err(|error| self.refused(error))?);
        Ok(if plane.double_sided { def } else { def.one_way(Vec3::Y) })
    }

    /// The hull of the solid of revolution about Y of a `profile` of radii and heights.
    fn lathe(
        &mut self,
        what: &str,
        profile: impl IntoIterator<Item = (f64, f64)>,
        sides: u8,
    ) -> Result<Shape> {
        self.warn(format!("its {what} is approximated by a convex hull"));
        let ring = |(radius, height): (f64, f64)| {
            (0..sides).map(move |side| {
                let (sine, cosine) = libm::sincos(TAU * f64::from(side) / f64::from(sides));
                DVec3::new(radius * cosine, height, radius * sine)
            })
        };
        let points = profile.into_iter().flat_map(ring);
        let points = Vec::from_iter(points.map(|point| self.node.transform.point(point).as_vec3()));
        hull(&points, true, |warning| self.warn(warning)).map_err(|error| self.refused(error))
    }

    /// The node's scale, if it is the same along the `axes` that are 1.
    fn uniform_scale(&self, axes: DVec3) -> Option<f64> {
        let scale = self.node.transform.scale();
        let mean = scale.dot(axes) / axes.element_sum();
        let even = ((scale - mean) * axes).abs().max_element() <= 0.5 * ROUNDING * mean;
        (even && !self.node.transform.is_sheared()).then_some(mean)
    }

    /// `length`, raised to the least size: artists flatten boxes into walls and floors.
    fn length(&mut self, length: f64) -> f32 {
        if (length as f32) < MIN_SIZE {
            self.warn(format!("its shape is thickened to the least size, {MIN_SIZE} m"));
        }
        (length as f32).max(MIN_SIZE)
    }

    fn warn(&mut self, message: impl Into<String>) {
        self.diagnostics.warn(&self.node.label, message);
    }

    fn refuse<T>(&self, problem: impl std::fmt::Display) -> Result<T> {
        Err(ImportErrorKind::at(&self.node.label, problem))
    }

    fn refused(&self, error: crate::Error) -> ImportErrorKind {
        ImportErrorKind::refused(&self.node.label, error)
    }
}

/// The profile of a ball whose centre is at `height`.
fn ball(radius: f64, height: f64) -> impl Iterator<Item = (f64, f64)> {
    (0..=BANDS).map(move |band| {
        let (sine, cosine) = libm::sincos(PI * f64::from(band) / f64::from(BANDS));
        (radius * sine, height + radius * cosine)
    })
}
