//! Checks on single values. Each returns the value, made ready for use.

use std::f32::consts::PI;
use std::fmt::{self, Display};

use glam::{DVec3, Quat, Vec3};
use physics_core::limits::*;
use physics_core::{
    Aabb, BodyKind, BodySpec, ContactOverride, Error, Freedom, Geometry, JointAxis, Limits,
    Material, Pose, Ray, Shape, Spring, Velocity, math,
};

/// Prints very large and very small numbers with an exponent.
struct Number(f32);

impl Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0.0 || (1e-4..1e8).contains(&self.0.abs()) {
            write!(formatter, "{}", self.0)
        } else {
            write!(formatter, "{:e}", self.0)
        }
    }
}

fn list(numbers: &[f32]) -> String {
    let numbers: Vec<_> = numbers.iter().map(|&number| Number(number).to_string()).collect();
    format!("[{}]", numbers.join(", "))
}

pub fn range(field: &'static str, value: f32, least: f32, most: f32) -> Result<f32, Error> {
    if (least..=most).contains(&value) {
        return Ok(value);
    }
    Err(Error::invalid(
        field,
        Number(value),
        format_args!("from {} to {}", Number(least), Number(most)),
    ))
}

pub fn components(field: &'static str, value: Vec3, least: f32, most: f32) -> Result<Vec3, Error> {
    if (value.cmpge(Vec3::splat(least)) & value.cmple(Vec3::splat(most))).all() {
        return Ok(value);
    }
    let expected = format!("from {} to {} in each component", Number(least), Number(most));
    Err(Error::invalid(field, list(&value.to_array()), expected))
}

pub fn vector(field: &'static str, value: Vec3, most: f32) -> Result<Vec3, Error> {
    components(field, value, -most, most)
}

/// A point in the world, from the game's origin.
pub fn point(field: &'static str, value: Vec3) -> Result<Vec3, Error> {
    vector(field, value, MAX_WORLD_DISTANCE)
}

/// A point from the world's centre, in a world whose positions go as far as `reach`.
#[inline]
pub fn exact_position(field: &'static str, value: DVec3, reach: f32) -> Result<DVec3, Error> {
    if value.abs().cmple(DVec3::splat(reach.into())).all() {
        return Ok(value);
    }
    let hint =
        if reach < MAX_WORLD_DISTANCE { ", unless the world's bounds reach farther" } else { "" };
    let expected = format!("from -{reach} to {reach} in each component{hint}");
    Err(Error::invalid(field, list(&value.as_vec3().to_array()), expected))
}

/// A point from the centre of a world of any size.
pub fn anywhere(field: &'static str, value: DVec3) -> Result<DVec3, Error> {
    exact_position(field, value, MAX_WORLD_DISTANCE)
}

/// A point within a body.
pub fn offset(field: &'static str, value: Vec3) -> Result<Vec3, Error> {
    vector(field, value, MAX_DISTANCE)
}

pub fn coefficient(field: &'static str, value: f32) -> Result<f32, Error> {
    range(field, value, 0.0, MAX_COEFFICIENT)
}

pub fn fraction(field: &'static str, value: f32) -> Result<f32, Error> {
    range(field, value, 0.0, 1.0)
}

pub fn area(field: &'static str, value: f32) -> Result<f32, Error> {
    range(field, value, 0.0, 1e6)
}

/// A torque or a stiffness of a vehicle's part.
pub fn rating(field: &'static str, value: f32) -> Result<f32, Error> {
    range(field, value, 0.0, 1e10)
}

/// The moment of inertia of a vehicle's part.
pub fn rotor(field: &'static str, value: f32) -> Result<f32, Error> {
    range(field, value, 1e-7, 1e7)
}

pub fn whole(field: &'static str, value: usize, least: usize, most: usize) -> Result<(), Error> {
    if (least..=most).contains(&value) {
        return Ok(());
    }
    Err(Error::invalid(field, value, format_args!("from {least} to {most}")))
}

/// The length of a list.
pub fn count(field: &'static str, count: usize, least: usize, most: usize) -> Result<(), Error> {
    if (least..=most).contains(&count) {
        return Ok(());
    }
    let expected = if least == most { format!("{least}") } else { format!("{least} to {most}") };
    Err(Error::invalid(
        field,
        format_args!("a list of {count}"),
        format_args!("a list of {expected}"),
    ))
}

/// An index into a list of `count`.
pub fn index(field: &'static str, index: usize, count: usize) -> Result<(), Error> {
    if index < count {
        return Ok(());
    }
    Err(Error::invalid(field, index, format_args!("less than {count}")))
}

/// Scales `value` to unit length. One that already has it keeps its bits.
pub fn direction(field: &'static str, value: Vec3) -> Result<Vec3, Error> {
    if (value.as_dvec3().length_squared() - 1.0).abs() < 2e-7 {
        return Ok(value);
    }
    let unit = value.as_dvec3().try_normalize().map(|unit| unit.as_vec3());
    unit.ok_or_else(|| Error::invalid(field, list(&value.to_array()), "finite and not zero"))
}

/// Scales `value` to unit length. One that already has it keeps its bits.
pub fn rotation(field: &'static str, value: Quat) -> Result<Quat, Error> {
    let squared_length = value.xyz().length_squared() + value.w * value.w;
    if (squared_length - 1.0).abs() < 1e-6 {
        Ok(value)
    } else if squared_length.is_normal() {
        Ok(math::normalize(value))
    } else {
        Err(Error::invalid(field, list(&value.to_array()), "a finite quaternion that is not zero"))
    }
}

/// `fields` name the position and the rotation.
pub fn pose(fields: [&'static str; 2], value: Pose) -> Result<Pose, Error> {
    Ok(Pose::new(point(fields[0], value.position)?, rotation(fields[1], value.rotation)?))
}

pub fn velocity(value: Velocity) -> Result<Velocity, Error> {
    vector("linear_velocity", value.linear, MAX_SPEED)?;
    vector("angular_velocity", value.angular, MAX_SPEED)?;
    Ok(value)
}

/// The part of `velocity` that a body of this `spec` keeps.
pub fn allowed_velocity(spec: &BodySpec, velocity: Velocity) -> Result<Velocity, Error> {
    match spec.kind {
        BodyKind::Dynamic => Ok(spec.capped(velocity.without(spec.locked_axes))),
        BodyKind::Fixed if velocity != Velocity::ZERO => {
            let fields =
                [("linear_velocity", velocity.linear), ("angular_velocity", velocity.angular)];
            let (field, value) = fields[usize::from(velocity.linear == Vec3::ZERO)];
            Err(Error::invalid(field, value, "zero on a fixed body"))
        }
        _ => Ok(velocity),
    }
}

#[warn(clippy::wildcard_enum_match_arm)]
pub fn shape(shape: &Shape) -> Result<(), Error> {
    let length = |field, value| range(field, value, MIN_SIZE, MAX_SIZE).map(drop);
    match *shape.geometry() {
        Geometry::Sphere { radius, .. } => length("radius", radius),
        Geometry::Cuboid { half_size, .. } => {
            components("size", 2.0 * half_size, MIN_SIZE, MAX_SIZE).map(drop)
        }
        Geometry::Capsule { radius, half_length, .. } => {
            length("radius", radius).and(length("straight_length", 2.0 * half_length))
        }
        Geometry::Cylinder { radius, half_length, .. } => {
            length("radius", radius).and(length("length", 2.0 * half_length))
        }
        Geometry::Cone { radii: [radius, 0.0], half_length, .. } => {
            length("radius", radius).and(length("height", 2.0 * half_length))
        }
        Geometry::Cone { radii: [bottom, top], half_length, .. } => {
            // The narrow end may come to a point.
            let least = if bottom >= MIN_SIZE { 0.0 } else { MIN_SIZE };
            range("bottom_radius", bottom, 0.0, MAX_SIZE)?;
            range("top_radius", top, least, MAX_SIZE)?;
            length("length", 2.0 * half_length)
        }
        Geometry::TaperedCapsule { radii: [bottom, top], half_length, .. } => {
            length("bottom_radius", bottom)?;
            length("top_radius", top).and(length("length", 2.0 * half_length))
        }
        // These were checked when they were built.
        Geometry::Hull(_) | Geometry::Mesh(_) | Geometry::Heightfield(_) | Geometry::Plane => {
            Ok(())
        }
        _ => Err(Error::invalid("shape", format_args!("{shape:?}"), "known to this version")),
    }
}

/// Refuses a shape that has no inside.
pub fn volume(shape: &Shape, expected: &str) -> Result<(), Error> {
    let kind = match shape.geometry() {
        geometry if geometry.has_volume() => return Ok(()),
        Geometry::Plane => "a plane",
        Geometry::Heightfield(_) => "a heightfield",
        _ => "a mesh",
    };
    Err(Error::invalid("shape", kind, expected))
}

pub fn bounds(value: Aabb) -> Result<Aabb, Error> {
    if point("bounds.min", value.min)?.cmple(point("bounds.max", value.max)?).all() {
        return Ok(value);
    }
    let expected = format!("at least bounds.min, {}", list(&value.min.to_array()));
    Err(Error::invalid("bounds.max", list(&value.max.to_array()), expected))
}

pub fn material(value: Material) -> Result<Material, Error> {
    coefficient("friction", value.friction)?;
    range("restitution", value.restitution, 0.0, 1.0)?;
    coefficient("rolling_resistance", value.rolling_resistance)?;
    vector("surface_velocity", value.surface_velocity, MAX_SPEED)?;
    if let Some(friction) = value.static_friction {
        range("static_friction", friction, value.friction, MAX_COEFFICIENT)?;
    }
    if let Some(axial) = value.axial_friction {
        direction("axial_friction.axis", axial.axis)?;
        coefficient("axial_friction.friction", axial.friction)?;
    }
    spring(value.softness).map(|()| value)
}

pub fn contact_override(value: &ContactOverride) -> Result<(), Error> {
    let friction = coefficient("friction", value.friction.unwrap_or(0.0))?;
    range("static_friction", value.static_friction.unwrap_or(friction), friction, MAX_COEFFICIENT)?;
    coefficient("axial_friction", value.axial_friction.unwrap_or(0.0))?;
    fraction("restitution", value.restitution.unwrap_or(0.0))?;
    vector("surface_velocity", value.surface_velocity.unwrap_or_default(), MAX_SPEED).map(drop)
}

/// The caps on a linear and an angular speed, as a backend takes them.
pub fn max_speeds(value: [Option<f32>; 2]) -> Result<[f32; 2], Error> {
    let cap = |field, value: Option<f32>| {
        value.map_or(Ok(f32::INFINITY), |it| range(field, it, 0.0, MAX_SPEED))
    };
    Ok([cap("max_linear_speed", value[0])?, cap("max_angular_speed", value[1])?])
}

/// The size of a force or a torque.
pub fn force(field: &'static str, value: f32) -> Result<f32, Error> {
    range(field, value, 0.0, MAX_FORCE)
}

/// The force and the torque above which a joint breaks.
pub fn strength(value: [Option<f32>; 2]) -> Result<(), Error> {
    let mut fields = ["break_force", "break_torque"].into_iter().zip(value);
    fields.try_for_each(|(field, most)| force(field, most.unwrap_or(0.0)).map(drop))
}

pub fn freedom(axis: JointAxis, value: &Freedom) -> Result<(), Error> {
    let most = match axis {
        JointAxis::AboutX | JointAxis::AboutY | JointAxis::AboutZ => MAX_ANGLE,
        JointAxis::Swing => PI,
        _ => MAX_DISTANCE,
    };
    let least = if axis.is_radial() { 0.0 } else { -most };
    if let Some(Limits { lower, upper, spring: softness, .. }) = value.limits {
        let refuse = |expected| Err(Error::invalid("limits", list(&[lower, upper]), expected));
        if ![lower, upper].iter().all(|limit| (least..=most).contains(limit)) {
            return refuse(format!("from {} to {}", Number(least), Number(most)));
        } else if lower > upper {
            return refuse("in order, the lower first".into());
        } else if axis.is_radial() && upper < MIN_SIZE {
            return refuse(format!(
                "a range whose upper end is at least {MIN_SIZE}, on the axis {axis:?}"
            ));
        }
        spring(softness)?;
    }
    if let Some(motor) = value.motor {
        range("motor.target", motor.target, least, most)?;
        range("motor.speed", motor.speed, -MAX_SPEED, MAX_SPEED)?;
        force("motor.max_effort", motor.max_effort)?;
        spring(motor.spring)?;
    }
    force("friction", value.friction)?;
    if axis == JointAxis::Swing && (value.motor.is_some() || value.friction > 0.0) {
        return Err(Error::invalid("axis", "Swing", "AboutY or AboutZ for a motor or friction"));
    }
    Ok(())
}

pub fn spring(value: Option<Spring>) -> Result<(), Error> {
    let Some(Spring { stiffness, damping, .. }) = value else { return Ok(()) };
    force("spring.stiffness", stiffness).and(force("spring.damping", damping)).map(drop)
}

/// Gives `value` a unit direction.
#[inline]
pub fn ray(value: Ray) -> Result<Ray, Error> {
    let ray =
        Ray::new(point("ray.origin", value.origin)?, direction("ray.direction", value.direction)?);
    Ok(ray.max_distance(range("ray.max_distance", value.max_distance, 0.0, f32::MAX)?))
}
