//! Shapes and surfaces.

use physics_api::Error;
use physics_api::limits::*;
use physics_api::prelude::*;

use crate::dice::{COEFFICIENT, Dice, EFFORT, SIZE};

/// A palette has this many materials.
const PAINTS: usize = 2;

pub fn convex(dice: &mut Dice) -> Result<Shape, Error> {
    let size = |dice: &mut Dice| dice.number(0.2..=1.0, SIZE);
    Ok(match dice.below(6) {
        0 => Shape::sphere(size(dice)),
        1 => Shape::capsule(size(dice), size(dice)),
        2 => Shape::cylinder(size(dice), size(dice)),
        3 => {
            let corners = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::splat(-0.5)].map(|it| it * 0.6);
            let mut points = Vec::from_iter((0..dice.below(12)).map(|_| dice.point(0.6)));
            points.extend(corners);
            dice.doubt_if_wild();
            Shape::convex_hull(points)?
                .scaled(dice.choose(&[Vec3::ONE, Vec3::new(-1.0, 2.0, 1.0)]))?
        }
        _ => Shape::cuboid(Vec3::new(size(dice), size(dice), size(dice))),
    })
}

/// A plane, a mesh or a heightfield.
fn hollow(dice: &mut Dice) -> Result<Shape, Error> {
    dice.doubt_if_wild();
    Ok(match dice.below(3) {
        0 => Shape::plane(),
        1 => {
            let mut vertices = vec![Vec3::ZERO, Vec3::Z, Vec3::X];
            vertices.extend([(); 4].map(|()| dice.point(2.0)));
            // Some have no area, and some come twice.
            let mut triangles = vec![[0, 1, 2], [2, 3, 4], [4, 5, 6]];
            triangles.extend([(); 5].map(|()| [(); 3].map(|()| dice.below(7) as u32)));
            let is_broken = dice.one_in(16);
            dice.forbid(is_broken);
            triangles.extend(is_broken.then_some([0, 1, 7]));
            Shape::mesh(vertices, triangles)?
        }
        _ => {
            let [rows, columns] = [(); 2].map(|()| 2 + dice.below(3));
            let heights =
                Vec::from_iter((0..rows * columns).map(|_| dice.signed(0.5, MAX_DISTANCE)));
            let [x, z] = [(); 2].map(|()| dice.number(1.0..=6.0, SIZE));
            Shape::heightfield(rows, columns, heights, Vec3::new(x, 1.0, z))?
        }
    })
}

/// On a dynamic body it is seldom hollow, since that is refused.
pub fn shape(dice: &mut Dice, kind: BodyKind) -> Result<Shape, Error> {
    let is_dynamic = kind == BodyKind::Dynamic;
    if !dice.one_in(if is_dynamic { 30 } else { 3 }) {
        return convex(dice);
    }
    dice.forbid(is_dynamic);
    hollow(dice)
}

pub fn material(dice: &mut Dice) -> Material {
    let rules = [MixRule::Average, MixRule::Minimum, MixRule::Maximum, MixRule::Multiply];
    let mut material = Material::default().friction(dice.number(0.0..=1.2, COEFFICIENT));
    material.restitution = dice.maybe(3, Dice::share).unwrap_or(0.0);
    material.friction_rule = dice.maybe(4, |dice| dice.choose(&rules));
    material.restitution_rule = dice.maybe(4, |dice| dice.choose(&rules));
    if dice.one_in(8) {
        material.rolling_resistance = dice.number(0.0..=0.2, COEFFICIENT);
    }
    if dice.one_in(10) {
        material.surface_velocity = dice.vector(2.0, MAX_SPEED);
    }
    material
}

pub fn palette(dice: &mut Dice) -> [Material; PAINTS] {
    [(); PAINTS].map(|()| material(dice))
}

pub fn filter(dice: &mut Dice) -> Filter {
    Filter::new(dice.choose(&[0, 1, 1, 2, 3]), dice.choose(&[0, 1, 2, 3, u32::MAX]))
}

pub fn density(dice: &mut Dice) -> f32 {
    dice.number(200.0..=3000.0, MIN_DENSITY..=MAX_DENSITY)
}

pub fn collider(dice: &mut Dice, kind: BodyKind) -> Result<ColliderDef, Error> {
    let mut def = ColliderDef::new(shape(dice, kind)?).density(density(dice));
    if let physics_api::Geometry::Mesh(mesh) = def.shape.geometry()
        && dice.one_in(2)
    {
        let paints = Vec::from_iter(mesh.triangles().iter().map(|_| dice.below(PAINTS) as u8));
        def.shape = def.shape.with_material_indices(paints)?;
        def = def.palette(palette(dice));
    }
    if dice.one_in(3) {
        Pose { position: def.position, rotation: def.rotation } = dice.pose(0.5);
    }
    def.material = material(dice);
    def.filter = dice.maybe(8, filter).unwrap_or_default();
    def.one_way = dice.maybe(16, Dice::direction);
    def.hit_threshold = dice.maybe(2, |dice| dice.number(0.0..=100.0, EFFORT));
    Ok(def.sensor(dice.one_in(7)).user_data(dice.bits()))
}
