//! An arbitrary call, as plain data.

use physics_api::prelude::*;
use physics_api::{BodyMut, ColliderMut, Error, JointMut};

#[derive(Clone, Copy, Debug)]
pub enum Verb {
    Step,
    AddBody,
    RemoveBody,
    SetKind,
    SetEnabled,
    Move,
    Push,
    Tune,
    AddCollider,
    RemoveCollider,
    EditCollider,
    AddJoint,
    RemoveJoint,
    EditJoint,
    SetGravity,
    CastRay,
}

/// Each verb, with how often it comes.
pub const VERBS: &[(Verb, usize)] = &[
    (Verb::Step, 8),
    (Verb::AddBody, 4),
    (Verb::RemoveBody, 1),
    (Verb::SetKind, 2),
    (Verb::SetEnabled, 2),
    (Verb::Move, 2),
    (Verb::Push, 2),
    (Verb::Tune, 1),
    (Verb::AddCollider, 1),
    (Verb::RemoveCollider, 1),
    (Verb::EditCollider, 3),
    (Verb::AddJoint, 3),
    (Verb::RemoveJoint, 1),
    (Verb::EditJoint, 4),
    (Verb::SetGravity, 1),
    (Verb::CastRay, 1),
];

/// One call. `picks` choose its handles and its form; `poison` spoils its numbers.
#[derive(Clone, Debug)]
pub struct Call {
    pub verb: Verb,
    pub picks: [u8; 3],
    pub vector: Vec3,
    pub share: f32,
    pub poison: Option<f32>,
}

impl Call {
    pub fn choose<T: Clone>(&self, pick: usize, options: &[T]) -> T {
        options[usize::from(self.picks[pick]) % options.len()].clone()
    }

    pub fn number(&self, least: f32, most: f32) -> f32 {
        self.poison.unwrap_or(least + (most - least) * self.share)
    }

    pub fn vector(&self, scale: f32) -> Vec3 {
        self.poison.map_or(self.vector * scale, |poison| self.vector.with_y(poison))
    }

    pub fn pose(&self) -> Pose {
        Pose::new(self.vector(2.0), Quat::from_scaled_axis(self.vector * 4.0 * self.share))
    }

    pub fn kind(&self) -> BodyKind {
        use BodyKind::{Dynamic, Fixed, Kinematic};
        self.choose(2, &[Dynamic, Dynamic, Dynamic, Fixed, Kinematic])
    }

    pub fn shape(&self) -> Shape {
        let size = self.number(0.2, 0.8);
        let sides = self.vector.abs() + size;
        let points = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::splat(-0.5), Vec3::NEG_Y];
        let hull = Shape::convex_hull(points.map(|point| point * sides));
        let shapes = [
            Shape::sphere(size),
            Shape::cuboid(sides),
            Shape::capsule(size, 1.0),
            Shape::cylinder(size, sides.y),
            hull.unwrap_or(Shape::sphere(size)),
        ];
        self.choose(1, &shapes)
    }

    pub fn joint(&self, first: Attachment, second: BodyId) -> JointDef {
        let (point, axis) = (self.vector(2.0), self.vector + 2.0);
        let defs = [
            JointDef::fixed(first, second),
            JointDef::ball(first, second, point),
            JointDef::cone(first, second, point, axis, 0.1 + self.share),
            JointDef::hinge(first, second, point, axis),
            JointDef::slider(first, second, point, axis),
            JointDef::rod(first, second, [point, point + axis]),
            JointDef::rope(first, second, [point, Vec3::ZERO], 2.0),
            JointDef::wheel(first, second, point, axis, Vec3::Y),
            JointDef::six_axis(first, second, self.pose()),
        ];
        self.choose(2, &defs).collide(self.share > 0.8)
    }

    pub fn axis(&self) -> JointAxis {
        self.choose(2, JointAxis::ALL)
    }

    /// What any axis can take.
    fn freedom(&self) -> Freedom {
        let (number, spring) = (self.number(0.1, 3.0), Spring::frequency(2.0, self.share));
        let limited = Freedom::between(0.0, number);
        let soft = Freedom::FREE.limits(Limits::new(0.05, number).soft(spring));
        let driven = [
            limited.motor(Motor::velocity(self.vector.x, 500.0)),
            Freedom::FREE.spring(number, spring),
            Freedom::FREE.friction(100.0 * number),
        ];
        let drives = self.axis() != JointAxis::Swing && self.vector.y > 0.0;
        self.choose(
            1,
            &if drives { driven } else { [limited, soft, Freedom::between(number, number)] },
        )
    }

    pub fn collider(&self) -> ColliderDef {
        let mut def = ColliderDef::new(self.shape()).hit_threshold(10.0);
        match self.picks[0] % 16 {
            1 => def.one_way = Some(Vec3::Y),
            2 => def.material.rolling_resistance = 0.1,
            3 => def.material.surface_velocity = self.vector,
            _ => {}
        }
        def.sensor(self.picks[0] < 40).restitution(self.choose(0, &[0.0, 0.0, 0.7]))
    }
}

pub fn push(mut body: BodyMut<'_>, call: &Call) -> Result<(), Error> {
    let push = call.vector(body.mass());
    match call.picks[1] % 5 {
        0 => body.apply_force(push),
        1 => body.apply_passive_force(push),
        2 => body.apply_torque(push),
        3 => body.apply_impulse(push),
        _ => body.apply_impulse_at(push, body.center_of_mass() + 0.2),
    }
}

pub fn tune(mut body: BodyMut<'_>, call: &Call) -> Result<(), Error> {
    match call.picks[1] % 5 {
        3 => call
            .poison
            .map_or(Ok(()), |poison| body.set_mass(poison))
            .and_then(|()| body.set_bullet(true)),
        0 => body.set_mass(call.number(20.0, 2000.0)),
        1 => body.set_linear_damping(call.number(0.0, 3.0)),
        2 => body.set_mass_def(body.mass_def().center(call.vector(0.3))),
        _ => {
            body.set_gravity_scale(call.number(0.0, 2.0))?;
            body.set_locked_axes(LockedAxes::from_bits_truncate(call.picks[2]))
        }
    }
}

pub fn edit(mut collider: ColliderMut<'_>, call: &Call) -> Result<(), Error> {
    collider.set_material(collider.material().friction(call.number(0.0, 1.0)))?;
    match call.picks[2] % 5 {
        0 => collider.set_shape(call.shape()),
        1 => collider.set_local_pose(call.vector(0.5).into()),
        2 => collider.set_filter(Filter::new(1 << (call.picks[1] % 2), call.choose(1, &[1, 2, 3]))),
        3 => collider.set_sensor(!collider.is_sensor()),
        _ => Ok(()),
    }
}

pub fn adjust(mut joint: JointMut<'_>, call: &Call) -> Result<(), Error> {
    match call.picks[1] % 8 {
        // It is watched but holds, since engines may differ on the step in which one breaks.
        0 => joint.set_break_force(Some(call.number(1e17, 1e18))),
        _ => joint.set_freedom(call.axis(), call.freedom()),
    }
}
