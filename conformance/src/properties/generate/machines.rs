//! Gear trains, racks, carts on paths and weights on pulleys.

use std::f32::consts::TAU;

use physics_api::JointPlacement;
use physics_api::prelude::*;

use super::mechanisms::{LINKS, Mounting};
use super::props::{Prop, Style};
use super::{speed, spin};
use crate::properties::mechanics::center_of_mass;
use crate::properties::random::Random;
use crate::properties::scene::{SceneJoint, pose_of};

/// The most gears in a train.
const MAX_GEARS: usize = 5;
/// The least distance between the axes of two gears, in m. The API refuses gears on one line.
const MIN_LEVER: f32 = 0.0011;

/// One machine of up to `count` parts. A free one is carried by its first body.
pub fn machine(
    random: &mut Random,
    style: &Style,
    count: usize,
    mounting: Mounting,
) -> (Vec<BodyDef>, Vec<SceneJoint>) {
    let mut builder =
        Builder { random, style, parts: Vec::new(), joints: Vec::new(), carrier: None };
    if mounting == Mounting::Free {
        builder.carrier = Some(builder.add_part());
    }
    match builder.random.integer(0, if mounting == Mounting::Free { 2 } else { 3 }) {
        0 => builder.gears(count.clamp(2, MAX_GEARS)),
        1 => builder.rack_and_pinion(),
        2 => builder.path(),
        _ => builder.pulley(),
    }
    if mounting == Mounting::Free {
        builder.throw();
    }
    (builder.parts.into_iter().map(|part| part.body).collect(), builder.joints)
}

struct Builder<'a> {
    random: &'a mut Random,
    style: &'a Style,
    parts: Vec<Prop>,
    joints: Vec<SceneJoint>,
    /// `None` is the ground.
    carrier: Option<usize>,
}

/// Stands for either side of a definition, since a scene names bodies by their places.
const SIDE: Attachment = Attachment::World;

impl Builder<'_> {
    fn gears(&mut self, count: usize) {
        let (shared_axis, mut speed) =
            (self.random.direction(), spin(self.random, self.style.size));
        let mut last: Option<(usize, Vec3)> = None;
        for _ in 0..count {
            let axis = if self.random.chance(0.7) { shared_axis } else { self.random.direction() };
            let gear = self.add_part();
            if let Some((other, other_axis)) = last.replace((gear, axis)) {
                let ratio = self.random.log_uniform(0.25, 4.0) * self.random.pick(&[-1.0, 1.0]);
                let offset = self.parts[gear].body.position - self.parts[other].body.position;
                if axis == other_axis && offset.cross(axis).length() < MIN_LEVER {
                    self.parts[gear].body.position +=
                        axis.any_orthonormal_vector() * 2.0 * MIN_LEVER;
                }
                let centers = [other, gear].map(|part| self.parts[part].body.position);
                self.join(
                    Some(other),
                    gear,
                    JointDef::gear(SIDE, SIDE, centers, [other_axis, axis], ratio),
                );
                speed *= ratio;
            }
            self.hinge(gear, axis, speed);
        }
    }

    fn rack_and_pinion(&mut self) {
        let (pinion, rack) = (self.add_part(), self.add_part());
        let [axis, direction] = [(); 2].map(|()| self.random.direction());
        let (speed, size) = (spin(self.random, self.style.size), self.parts[pinion].length());
        let radius = size * self.random.uniform(0.1, 1.0);
        self.hinge(pinion, axis, speed);
        let [center, anchor] = [pinion, rack].map(|part| self.parts[part].body.position);
        let slider =
            JointDef::slider(SIDE, SIDE, anchor, direction).limits(-2.0 * size, 2.0 * size);
        self.join(self.carrier, rack, slider);
        self.join(
            Some(pinion),
            rack,
            JointDef::rack_and_pinion(SIDE, SIDE, center, axis, direction, radius),
        );
        self.parts[rack].body.linear_velocity = direction * speed * radius;
    }

    /// An uneven ring through the cart, or a part of one.
    fn path(&mut self) {
        let (cart, rotation) = (self.add_part(), self.random.rotation());
        let anchor = self.parts[cart].body.position;
        let radius = self.parts[cart].length() * self.random.uniform(1.0, 4.0);
        let mut points = Vec::from_iter((0..8_u8).map(|at| {
            let round = Quat::from_rotation_y(TAU * f32::from(at) / 8.0) * Vec3::X;
            rotation * (round + self.random.in_box(Vec3::splat(0.15))) * radius
        }));
        let offset = anchor - points[2];
        points.iter_mut().for_each(|point| *point += offset);
        let is_closed = self.random.chance(0.7);
        let spline = if is_closed { Spline::closed(points) } else { Spline::open(points) };
        let spline = spline.expect("a ring does not double back");
        let mut def = JointDef::path(SIDE, SIDE, &spline, anchor);
        if !is_closed {
            def = def.limits(0.0, spline.length());
        }
        // A cart that turns with the path starts at rest on it.
        if self.random.chance(0.5) {
            def = def.turning_freely();
            let along = spline.pose_at(spline.nearest(anchor)).rotation * Vec3::X;
            self.parts[cart].body.linear_velocity =
                along * radius * spin(self.random, radius).min(5.0);
        }
        self.join(self.carrier, cart, def);
    }

    fn pulley(&mut self) {
        let weights = [self.add_part(), self.add_part()];
        let anchors = weights.map(|part| self.parts[part].rim(Vec3::Y));
        let pulleys = [0, 1].map(|side| {
            let lean = self.random.in_box(Vec3::splat(0.5));
            anchors[side] + (Vec3::Y + lean) * 8.0 * self.parts[weights[side]].length()
        });
        let ratio = self.random.pick(&[1.0, 1.0, 2.0, 4.0]);
        self.join(
            Some(weights[0]),
            weights[1],
            JointDef::pulley(SIDE, SIDE, anchors, pulleys, ratio),
        );
    }

    /// Adds a rigid motion to all the parts.
    fn throw(&mut self) {
        let size = self.parts.iter().map(Prop::length).sum();
        let linear = self.random.direction() * speed(self.random);
        let angular = self.random.direction() * spin(self.random, size);
        for Prop { body, .. } in &mut self.parts {
            body.linear_velocity += linear + angular.cross(center_of_mass(body));
            body.angular_velocity += angular;
        }
    }

    /// A prop that is clear of the others, and passes through them.
    fn add_part(&mut self) -> usize {
        let (mut part, direction) = (self.style.prop(self.random), self.random.direction());
        part.body.rotation = self.random.rotation();
        part.move_clear(direction, &self.parts);
        part.body.colliders.iter_mut().for_each(|it| it.filter = Filter::new(LINKS, !LINKS));
        self.parts.push(part);
        self.parts.len() - 1
    }

    /// Hinges a part to the carrier at its origin, and sets it turning at `speed`.
    fn hinge(&mut self, part: usize, axis: Vec3, speed: f32) {
        let body = &mut self.parts[part].body;
        let (pivot, spin) = (body.position, axis * speed);
        (body.linear_velocity, body.angular_velocity) =
            (spin.cross(center_of_mass(body) - pivot), spin);
        self.join(self.carrier, part, JointDef::hinge(SIDE, SIDE, pivot, axis));
    }

    fn join(&mut self, first: Option<usize>, second: usize, def: JointDef) {
        let placed = match def.placement {
            JointPlacement::Poses(poses) => poses,
            JointPlacement::InWorld { pivot, axis, .. } => {
                [Pose::new(pivot, Quat::from_rotation_arc(Vec3::X, axis)); 2]
            }
            _ => unreachable!("the others are not used here"),
        };
        let pose =
            |part: Option<usize>| part.map_or(Pose::IDENTITY, |it| pose_of(&self.parts[it].body));
        let frames =
            [placed[0].relative_to(&pose(first)), placed[1].relative_to(&pose(Some(second)))];
        let JointDef { kind, freedoms, machine, .. } = def;
        self.joints.push(SceneJoint { kind, first, second, frames, freedoms, machine });
    }
}
