//! A camera that orbits a point.

use std::f32::consts::{PI, TAU};

use physics_api::glam::camera::rh::{proj, view};
use physics_api::glam::{Mat4, Vec2};
use physics_api::prelude::*;
use physics_api::{Geometry, LineKind};

use crate::session::{Frame, Item, Role};
use crate::tools::{Avatar, AvatarStatus};

/// The vertical field of view, in radians.
const FIELD_OF_VIEW: f32 = 0.8;
/// The least and the greatest distance from the target, in m.
const DISTANCES: (f32, f32) = (0.01, 2e5);
/// How fast it catches up with what it tracks, in 1/s.
const EASING_RATE: f32 = 3.0;

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub target: Vec3,
    pub distance: f32,
    /// Its rotation about Y. At 0 it looks along −Z.
    pub yaw: f32,
    /// How far it looks down.
    pub pitch: f32,
    /// The size of the window, in points.
    pub size: Vec2,
}

impl Camera {
    pub fn new(size: Vec2) -> Self {
        Self { target: Vec3::ZERO, distance: 10.0, yaw: 0.45, pitch: 0.38, size }
    }

    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.rotation() * Vec3::Z * self.distance
    }

    /// The transform to clip space from positions relative to the eye, which keep their precision
    /// far from the origin.
    pub fn projection(&self) -> Mat4 {
        let (aspect, near) = (self.size.x / self.size.y, 0.02 * self.distance);
        proj::opengl::perspective(FIELD_OF_VIEW, aspect, near, 500.0 * self.distance)
            * view::look_to_mat4(Vec3::ZERO, self.rotation() * Vec3::NEG_Z, Vec3::Y)
    }

    /// The ray through a point of the window, measured from its top left.
    pub fn ray(&self, pointer: Vec2) -> Ray {
        let offset = (pointer - 0.5 * self.size) * self.slope_per_point();
        Ray::new(self.eye(), self.rotation() * Vec3::new(offset.x, -offset.y, -1.0).normalize())
    }

    pub fn orbit(&mut self, motion: Vec2) {
        self.yaw -= 0.006 * motion.x;
        self.pitch = (self.pitch + 0.006 * motion.y).clamp(-1.5, 1.5);
    }

    /// Keeps what is at the target's depth under the pointer.
    pub fn pan(&mut self, motion: Vec2) {
        let shift = Vec3::new(-motion.x, motion.y, 0.0) * self.slope_per_point() * self.distance;
        self.target += self.rotation() * shift;
    }

    pub fn zoom(&mut self, notches: f32) {
        self.distance = (self.distance * 0.87_f32.powf(notches)).clamp(DISTANCES.0, DISTANCES.1);
    }

    /// Looks at the middle of `region`, from just far enough to see all of it.
    pub fn frame(&mut self, region: Aabb) {
        self.target = region.center();
        self.distance = self.distance_to_see(region);
    }

    /// Eases towards framing `region`, but never lags so far as to lose any of it.
    pub fn track(&mut self, region: Aabb, seconds: f32) {
        let fraction = easing_fraction(seconds);
        self.target = self.target.lerp(region.center(), fraction);
        // With room to spare, as panels cover the corners.
        let needed = 1.5 * self.distance_to_see(region);
        self.distance = (self.distance + fraction * (needed - self.distance)).max(needed);
    }

    /// Jumps to behind the avatar that the player has just taken over.
    pub fn join(&mut self, avatar_status: &AvatarStatus) {
        self.distance = if matches!(avatar_status.avatar, Avatar::Vehicle(_)) { 11.0 } else { 8.0 };
        (self.yaw, self.pitch) = (heading(avatar_status.pose), 0.3);
    }

    /// Stays on what the player controls. It swings in behind a vehicle, for `seconds`.
    pub fn follow(&mut self, avatar_status: &AvatarStatus, seconds: f32) {
        self.target = avatar_status.pose.position + Vec3::Y * 1.3;
        if let Avatar::Vehicle(_) = avatar_status.avatar {
            let lag = (heading(avatar_status.pose) - self.yaw + PI).rem_euclid(TAU) - PI;
            self.yaw += lag * easing_fraction(seconds);
        }
    }

    fn slope_per_point(&self) -> f32 {
        2.0 * (0.5 * FIELD_OF_VIEW).tan() / self.size.y
    }

    fn distance_to_see(&self, region: Aabb) -> f32 {
        let slopes = 0.5 * self.size * self.slope_per_point();
        let needs = (0..8).map(|bits| {
            let sides =
                Vec3::from_array([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
            let corner = region.center() + sides * region.half_size();
            let seen = self.rotation().inverse() * (corner - self.target);
            seen.z + (seen.truncate().abs() / slopes).max_element()
        });
        needs.fold(DISTANCES.0, f32::max).min(DISTANCES.1)
    }
}

fn easing_fraction(seconds: f32) -> f32 {
    1.0 - (-EASING_RATE * seconds).exp()
}

fn heading(pose: Pose) -> f32 {
    let backwards = pose.transform_vector(Vec3::Z);
    backwards.x.atan2(backwards.z)
}

/// What is worth looking at: all that moves, with its joints and trails, and the fixed things of
/// like size near it.
pub fn region_of_interest(frame: &Frame) -> Aabb {
    let bounds_of = |moving: bool| {
        let wanted = move |item: &&Item| {
            let is_scenery = matches!(item.role, Role::Fixed | Role::Sensor);
            let is_endless = matches!(item.shape.geometry(), Geometry::Plane);
            is_scenery != moving && item.role != Role::Shot && !is_endless
        };
        frame.items.iter().filter(wanted).map(|item| item.shape.bounds(&item.pose))
    };
    let union = |one: Aabb, other: Aabb| Aabb::new(one.min.min(other.min), one.max.max(other.max));
    let Some(moving) = bounds_of(true).reduce(union) else {
        return bounds_of(false).reduce(union).unwrap_or(Aabb::around(Vec3::ZERO, Vec3::ONE));
    };
    let size = |bounds: Aabb| bounds.half_size().max_element();
    let body = bounds_of(true).map(size).fold(0.0, f32::max);
    let surroundings = moving.grown((0.5 * size(moving)).max(8.0 * body));
    let region = bounds_of(false).filter(|it| surroundings.contains(it)).fold(moving, union);
    let joints = frame.lines.iter().filter(|line| line.kind == LineKind::Joint);
    let ends = joints.map(|line| [line.from, line.to]).chain(frame.trails.iter().copied());
    // Framing all of a long trail would make the body too small to see.
    let limit = moving.grown(100.0 * body);
    let ends = ends.flatten().filter(|&end| limit.contains_point(end));
    let region = ends.map(|end| Aabb::new(end, end)).fold(region, union);
    // A lone body should not fill the window.
    region.grown((3.0 * body - size(region)).max(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: Vec2 = Vec2::new(1200.0, 700.0);

    fn on_screen(camera: &Camera, point: Vec3) -> Vec2 {
        let clip = camera.projection().project_point3(point - camera.eye());
        0.5 * SIZE * Vec2::new(1.0 + clip.x, 1.0 - clip.y)
    }

    #[test]
    fn a_point_stays_under_the_pointer_that_picks_and_pans_it() {
        let (mut camera, pointer) = (Camera::new(SIZE), Vec2::new(900.0, 120.0));
        let ray = camera.ray(pointer);
        assert!(on_screen(&camera, ray.origin + 7.0 * ray.direction).distance(pointer) < 0.1);
        camera.pan(pointer - 0.5 * SIZE);
        assert!(on_screen(&camera, Vec3::ZERO).distance(pointer) < 0.1);
    }

    #[test]
    fn framing_shows_the_bodies_and_not_all_the_ground() {
        let item = |shape, position: Vec3, role| Item {
            shape,
            pose: position.into(),
            role,
            body: 0,
            asleep: false,
        };
        let places = [Vec3::new(20.0, 1.0, 0.0), Vec3::new(30.0, 8.0, 3.0)];
        let mut items = Vec::from(places.map(|at| item(Shape::sphere(0.5), at, Role::Dynamic)));
        items.push(item(Shape::cuboid(Vec3::new(900.0, 1.0, 900.0)), Vec3::ZERO, Role::Fixed));
        items.push(item(Shape::sphere(0.1), Vec3::X * 400.0, Role::Shot));
        let mut camera = Camera::new(SIZE);
        camera.frame(region_of_interest(&Frame { items, ..Frame::default() }));
        let [one, other] = places.map(|place| on_screen(&camera, place));
        assert!(one.min(other).min_element() > 0.0 && one.max(other).cmplt(SIZE).all());
        assert!(one.distance(other) > 300.0);
    }
}
