//! Shapes and surfaces.

use physics_api::Error;
use physics_api::limits::*;
use physics_api::prelude::*;

use crate::rng::{COEFFICIENT, CallRng, FORCE, SIZE};

/// A palette has this many materials.
const PALETTE_SIZE: usize = 2;

pub fn convex(rng: &mut CallRng) -> Result<Shape, Error> {
    let size = |rng: &mut CallRng| rng.number(0.2..=1.0, SIZE);
    Ok(match rng.below(8) {
        0 => Shape::sphere(size(rng)),
        1 => Shape::capsule(size(rng), size(rng)),
        2 => Shape::cylinder(size(rng), size(rng)),
        3 => {
            let corners = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::splat(-0.5)].map(|it| it * 0.6);
            let mut points = Vec::from_iter((0..rng.below(12)).map(|_| rng.offset(0.6)));
            points.extend(corners);
            rng.allow_refusal_if_extreme();
            Shape::convex_hull(points)?
                .scaled(rng.choose(&[Vec3::ONE, Vec3::new(-1.0, 2.0, 1.0)]))?
        }
        4 if rng.one_in(2) => Shape::cone(size(rng), size(rng)),
        4 => {
            let (wide, narrow) = (size(rng), rng.number(0.0..=1.0, 0.0..=MAX_SIZE));
            // A radius that is too small for the wide end would do for the narrow one.
            let narrow =
                if wide < MIN_SIZE && narrow <= MAX_SIZE { narrow.min(wide) } else { narrow };
            Shape::tapered_cylinder(wide, narrow, size(rng))
        }
        5 => Shape::tapered_capsule(size(rng), size(rng), size(rng)),
        _ => Shape::cuboid(Vec3::new(size(rng), size(rng), size(rng))),
    })
}

/// A plane, a mesh or a heightfield.
fn hollow(rng: &mut CallRng) -> Result<Shape, Error> {
    rng.allow_refusal_if_extreme();
    Ok(match rng.below(3) {
        0 => Shape::plane(),
        1 => {
            let mut vertices = vec![Vec3::ZERO, Vec3::Z, Vec3::X];
            vertices.extend([(); 4].map(|()| rng.offset(2.0)));
            // Some triangles are degenerate, and some are duplicates.
            let mut triangles = vec![[0, 1, 2], [2, 3, 4], [4, 5, 6]];
            triangles.extend([(); 5].map(|()| [(); 3].map(|()| rng.below(7) as u32)));
            let is_broken = rng.one_in(16);
            rng.expect_invalid_if(is_broken);
            triangles.extend(is_broken.then_some([0, 1, 7]));
            Shape::mesh(vertices, triangles)?
        }
        _ => {
            let [rows, columns] = [(); 2].map(|()| 2 + rng.below(3));
            let heights =
                Vec::from_iter((0..rows * columns).map(|_| rng.signed(0.5, MAX_DISTANCE)));
            let [x, z] = [(); 2].map(|()| rng.number(1.0..=6.0, SIZE));
            Shape::heightfield(rows, columns, heights, Vec3::new(x, 1.0, z))?
        }
    })
}

/// A shape for a body of this `kind`. A dynamic body seldom gets one without volume, since that is
/// refused.
pub fn shape(rng: &mut CallRng, kind: BodyKind) -> Result<Shape, Error> {
    let is_dynamic = kind == BodyKind::Dynamic;
    if !rng.one_in(if is_dynamic { 30 } else { 3 }) {
        return convex(rng);
    }
    rng.expect_invalid_if(is_dynamic);
    hollow(rng)
}

pub fn material(rng: &mut CallRng) -> Material {
    let rules = [MixRule::Average, MixRule::Minimum, MixRule::Maximum, MixRule::Multiply];
    let mut material = Material::default().friction(rng.number(0.0..=1.2, COEFFICIENT));
    material.restitution = rng.maybe(3, CallRng::fraction).unwrap_or(0.0);
    material.friction_rule = rng.maybe(4, |rng| rng.choose(&rules));
    material.restitution_rule = rng.maybe(4, |rng| rng.choose(&rules));
    if rng.one_in(8) {
        material.rolling_resistance = rng.number(0.0..=0.2, COEFFICIENT);
    }
    if rng.one_in(10) {
        material.surface_velocity = rng.vector(2.0, MAX_SPEED);
    }
    material.static_friction = rng.maybe(8, |rng| rng.number(1.2..=2.0, COEFFICIENT));
    rng.expect_invalid_if(material.static_friction.is_some_and(|it| it < material.friction));
    if rng.one_in(10) {
        material = material.axial_friction(rng.direction(), rng.number(0.0..=1.2, COEFFICIENT));
    }
    if rng.one_in(10) {
        let [stiffness, damping] = [1e5, 1e3].map(|most| rng.number(0.0..=most, FORCE));
        let spring = rng.choose(&[Spring::new, Spring::per_mass]);
        material = material.softness(spring(stiffness, damping));
    }
    material.id(rng.below(3) as u16)
}

pub fn palette(rng: &mut CallRng) -> [Material; PALETTE_SIZE] {
    [(); PALETTE_SIZE].map(|()| material(rng))
}

pub fn filter(rng: &mut CallRng) -> Filter {
    Filter::new(rng.choose(&[0, 1, 1, 2, 3]), rng.choose(&[0, 1, 2, 3, u32::MAX]))
}

pub fn density(rng: &mut CallRng) -> f32 {
    rng.number(200.0..=3000.0, MIN_DENSITY..=MAX_DENSITY)
}

pub fn collider(rng: &mut CallRng, kind: BodyKind) -> Result<ColliderDef, Error> {
    let mut def = ColliderDef::new(shape(rng, kind)?).density(density(rng));
    if let physics_api::Geometry::Mesh(mesh) = def.shape.geometry()
        && rng.one_in(2)
    {
        let indices =
            Vec::from_iter(mesh.triangles().iter().map(|_| rng.below(PALETTE_SIZE) as u8));
        def.shape = def.shape.with_material_indices(indices)?;
        def = def.palette(palette(rng));
    }
    if rng.one_in(3) {
        Pose { position: def.position, rotation: def.rotation } = rng.local_pose(0.5);
    }
    def.material = material(rng);
    def.filter = rng.maybe(8, filter).unwrap_or_default();
    def.one_way = rng.maybe(16, CallRng::direction);
    def.hit_threshold = rng.maybe(2, |rng| rng.number(0.0..=100.0, FORCE));
    def.gives_way_above = rng.maybe(10, |rng| rng.number(0.0..=1000.0, FORCE));
    Ok(def.sensor(rng.one_in(7)).user_data(rng.bits()))
}
