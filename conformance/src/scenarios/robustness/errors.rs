//! Calls that are refused.

use physics_api::{Error, MassDef};

use crate::scenarios::helpers::*;

scenarios! { "errors" in "errors.rs":
    Contract world "A bad world, gravity or dt is refused by field and value.",
    Contract bodies "A bad body is refused by field and value, and the world is unchanged.",
    Contract colliders "A bad collider is refused by field and value, new or changed.",
    Contract changes "A bad change or push is refused by field and value, and the world is unchanged.",
    Contract joints "A bad joint is refused by field and value, new or changed.",
    Contract rays "A bad ray is refused by field and value.",
    Contract handles "Every call refuses a stale handle, and one from another world.",
}

const NAN: f32 = f32::NAN;
const INFINITY: f32 = f32::INFINITY;
const ZERO_QUATERNION: Quat = Quat::from_xyzw(0.0, 0.0, 0.0, 0.0);

fn world(trial: &Trial) -> Fallible {
    let mut calls = Refusals::new(trial)?;
    let def = WorldDef::default;
    let defs = [
        ("gravity is [0, NaN, 0]", def().gravity(Vec3::new(0.0, NAN, 0.0))),
        ("threads is 0", def().threads(0)),
        ("threads is 257", def().threads(257)),
        ("max_substeps is 0", def().max_substeps(0)),
        ("bounce_threshold is -1", def().bounce_threshold(-1.0)),
        ("bounds.max is [0, 0, 0]", def().bounds(Aabb::new(Vec3::ONE, Vec3::ZERO))),
        (
            "bounds.min is [-inf, -inf, -inf]",
            def().bounds(Aabb::new(Vec3::NEG_INFINITY, Vec3::ONE)),
        ),
    ];
    for (message, def) in defs {
        calls.refuses(message, |_| trial.scene(def));
    }
    calls.refuses("gravity is [0, 200000, 0]", |scene| scene.set_gravity(up(2e5)));
    for dt in [0.0, -0.01, 1.5, NAN, INFINITY] {
        calls.refuses(&format!("dt is {dt}"), |scene| scene.step(dt));
    }
    calls.finish()
}

fn bodies(trial: &Trial) -> Fallible {
    let mut calls = Refusals::new(trial)?;
    let def = || dynamic(cube(1.0), Vec3::ZERO);
    let defs = [
        ("position is [NaN, NaN, NaN]", def().position(Vec3::NAN)),
        ("position is [0, 1000000, 0]", def().position(up(1e6))),
        ("rotation is [0, 0, 0, 0]", def().rotation(ZERO_QUATERNION)),
        ("rotation is [NaN, NaN, NaN, NaN]", def().rotation(Quat::NAN)),
        ("linear_velocity is [inf, inf, inf]", def().linear_velocity(Vec3::INFINITY)),
        ("linear_velocity is [0, 1, 0]", floor().linear_velocity(Vec3::Y)),
        ("angular_velocity is [0, 200000, 0]", def().angular_velocity(up(2e5))),
        ("mass is 0", def().mass(0.0)),
        ("mass is -1", def().mass(-1.0)),
        ("mass is 1e13", def().mass(1e13)),
        ("mass is 1e15", dynamic(cube(1e4), Vec3::ZERO)),
        ("center_of_mass is [NaN, NaN, NaN]", def().center_of_mass(Vec3::NAN)),
        ("inertia is [0, 1, 0]", def().inertia(Vec3::Y)),
        ("inertia_axes is [0, 0, 0, 0]", def().inertia_axes(ZERO_QUATERNION)),
        ("linear_damping is -1", def().linear_damping(-1.0)),
        ("angular_damping is NaN", def().angular_damping(NAN)),
        ("gravity_scale is inf", def().gravity_scale(INFINITY)),
        ("radius is -1", def().collider(sphere(-1.0))),
    ];
    for (message, def) in defs {
        calls.refuses(message, |scene| scene.add_body(def));
    }
    calls.finish()
}

fn colliders(trial: &Trial) -> Fallible {
    let mut calls = Refusals::new(trial)?;
    let body = calls.cube;
    let defs = [
        ("radius is 0", sphere(0.0)),
        ("radius is NaN", capsule(NAN, 1.0)),
        ("radius is 200000", sphere(2e5)),
        ("straight_length is -1", capsule(1.0, -1.0)),
        ("size is [1, 0, 1]", cuboid(1.0, 0.0, 1.0)),
        ("size is [1, inf, 1]", cuboid(1.0, INFINITY, 1.0)),
        ("collider.position is [NaN, NaN, NaN]", cube(1.0).position(Vec3::NAN)),
        ("collider.rotation is [0, 0, 0, 0]", cube(1.0).rotation(ZERO_QUATERNION)),
        ("density is 0", cube(1.0).density(0.0)),
        ("friction is -0.5", cube(1.0).friction(-0.5)),
        ("restitution is 1.5", cube(1.0).restitution(1.5)),
        ("hit_threshold is -1", cube(1.0).hit_threshold(-1.0)),
    ];
    for (message, def) in defs {
        calls.refuses(message, |scene| scene.add_collider(body, def));
    }
    let changes: [(&str, Change); 5] = [
        ("radius is -2", |scene, body| scene.surface(body)?.set_shape(Shape::sphere(-2.0))),
        ("collider.position is [0, 1e10, 0]", |scene, body| {
            scene.surface(body)?.set_local_pose(up(1e10).into())
        }),
        ("density is NaN", |scene, body| scene.surface(body)?.set_density(NAN)),
        ("friction is inf", |scene, body| scene.surface(body)?.set_material(friction(INFINITY))),
        ("hit_threshold is NaN", |scene, body| scene.surface(body)?.set_hit_threshold(Some(NAN))),
    ];
    for (message, change) in changes {
        calls.refuses(message, |scene| change(scene, body));
    }
    calls.finish()
}

fn changes(trial: &Trial) -> Fallible {
    type Edit = fn(&mut physics_api::BodyMut<'_>) -> Result<(), Error>;
    let mut calls = Refusals::new(trial)?;
    let (floor, cube) = (calls.floor, calls.cube);
    let edits: [(&str, Edit); 19] = [
        ("position is [0, 1000000, 0]", |body| body.set_position(up(1e6))),
        ("position is [0, 1e10, 0]", |body| body.set_position(up(1e10))),
        ("position is [0, 1e20, 0]", |body| body.set_position(up(1e20))),
        ("rotation is [0, 0, 0, 0]", |body| body.set_pose(Pose::new(up(9.0), ZERO_QUATERNION))),
        ("linear_velocity is [NaN, NaN, NaN]", |body| body.set_linear_velocity(Vec3::NAN)),
        ("angular_velocity is [inf, inf, inf]", |body| body.set_angular_velocity(Vec3::INFINITY)),
        ("kind is Dynamic", |body| body.move_to(Pose::IDENTITY)),
        ("target.position is [NaN, NaN, NaN]", |body| body.move_to(Vec3::NAN.into())),
        ("force is [NaN, NaN, NaN]", |body| body.apply_force(Vec3::NAN)),
        ("force is [0, 1e19, 0]", |body| body.apply_passive_force(up(1e19))),
        ("point is [NaN, NaN, NaN]", |body| body.apply_force_at(Vec3::X, Vec3::NAN)),
        ("torque is [inf, inf, inf]", |body| body.apply_torque(Vec3::INFINITY)),
        ("impulse is [NaN, NaN, NaN]", |body| body.apply_impulse(Vec3::NAN)),
        ("impulse is [0, 2000000, 0]", |body| body.apply_impulse(up(2e6))),
        ("angular_impulse is [0, 2000000, 0]", |body| body.apply_angular_impulse(up(2e6))),
        ("mass is NaN", |body| body.set_mass(NAN)),
        ("inertia is [0, 0, 0]", |body| {
            body.set_mass_def(MassDef::default().mass(5.0).inertia(Vec3::ZERO))
        }),
        ("angular_damping is -1", |body| body.set_angular_damping(-1.0)),
        ("gravity_scale is NaN", |body| body.set_gravity_scale(NAN)),
    ];
    for (message, edit) in edits {
        calls.refuses(message, |scene| edit(&mut scene.body_mut(cube)?));
    }
    calls.refuses("angular_velocity is [0, 1, 0]", |scene| {
        scene.body_mut(floor)?.set_angular_velocity(Vec3::Y)
    });
    calls.finish()
}

fn joints(trial: &Trial) -> Fallible {
    let mut calls = Refusals::new(trial)?;
    let (world, cube, hinge) = (Attachment::World, calls.cube, calls.hinge);
    let def = || JointDef::hinge(world, cube, Vec3::ZERO, Vec3::Y);
    let frames = [Pose::IDENTITY, Pose::new(Vec3::ZERO, ZERO_QUATERNION)];
    let defs = [
        (&*format!("second is {cube}"), JointDef::fixed(cube, cube)),
        ("second is the world", JointDef::fixed(world, world)),
        ("pivot is [NaN, NaN, NaN]", JointDef::ball(world, cube, Vec3::NAN)),
        ("axis is [0, 0, 0]", JointDef::hinge(world, cube, Vec3::ZERO, Vec3::ZERO)),
        ("frame.rotation is [0, 0, 0, 0]", JointDef::new(JointKind::Ball, world, cube, frames)),
        ("limits is [1, -1]", def().limits(1.0, -1.0)),
        ("limits is [0, 1000000]", def().limits(0.0, 1e6)),
        ("limits is [NaN, 1]", def().limits(NAN, 1.0)),
        ("motor.speed is inf", def().motor(Motor::velocity(INFINITY, 1.0))),
        ("motor.max_effort is -1", def().motor(Motor::velocity(1.0, -1.0))),
        ("motor.target is NaN", def().spring(NAN, Spring::new(1.0, 0.0))),
        ("spring.stiffness is -1", def().spring(0.0, Spring::new(-1.0, 0.0))),
        ("spring.damping is inf", def().spring(0.0, Spring::frequency(1.0, INFINITY))),
        ("friction is -1", def().friction(-1.0)),
        ("break_force is NaN", def().break_force(NAN)),
        ("break_torque is -1", def().break_torque(-1.0)),
        ("kind is Fixed", JointDef::fixed(world, cube).limits(0.0, 1.0)),
        ("kind is Hinge", def().axis(JointAxis::Y, Freedom::FREE)),
        ("limits is [0, 4]", JointDef::cone(world, cube, Vec3::ZERO, Vec3::X, 4.0)),
        ("limits is [0, -1]", JointDef::rope(world, cube, [Vec3::ZERO; 2], -1.0)),
        ("limits is [0, 0]", JointDef::rod(world, cube, [Vec3::ONE; 2])),
        ("anchor is [NaN, NaN, NaN]", JointDef::rope(world, cube, [Vec3::NAN; 2], 1.0)),
        ("up is [2, 0, 0]", JointDef::wheel(world, cube, Vec3::ZERO, Vec3::X, Vec3::X * 2.0)),
        (
            "axis is Swing",
            JointDef::ball(world, cube, Vec3::ZERO)
                .axis(JointAxis::Swing, Freedom::FREE.friction(1.0)),
        ),
    ];
    for (message, def) in defs {
        calls.refuses(message, |scene| scene.add_joint(def));
    }
    calls.refuses("limits is [2, 1]", |scene| {
        scene.joint_mut(hinge)?.set_limits(Some(Limits::new(2.0, 1.0)))
    });
    calls.refuses("friction is NaN", |scene| scene.joint_mut(hinge)?.set_friction(NAN));
    calls.refuses("break_force is -1", |scene| scene.joint_mut(hinge)?.set_break_force(Some(-1.0)));
    calls.refuses("axis is AboutX", |scene| {
        scene.joint_mut(hinge)?.set_target(JointAxis::AboutX, 1.0)
    });
    calls.refuses("motor.speed is NaN", |scene| {
        scene.joint_mut(hinge)?.set_motor(Some(Motor::velocity(NAN, 1.0)))
    });
    calls.finish()
}

fn rays(trial: &Trial) -> Fallible {
    let mut calls = Refusals::new(trial)?;
    let rays = [
        ("ray.origin is [NaN, NaN, NaN]", Ray::new(Vec3::NAN, Vec3::X)),
        ("ray.direction is [0, 0, 0]", Ray::new(Vec3::ZERO, Vec3::ZERO)),
        ("ray.direction is [inf, inf, inf]", Ray::new(Vec3::ZERO, Vec3::INFINITY)),
        ("ray.max_distance is -1", Ray::new(Vec3::ZERO, Vec3::X).max_distance(-1.0)),
        ("ray.max_distance is NaN", Ray::new(Vec3::ZERO, Vec3::X).max_distance(NAN)),
    ];
    for (message, ray) in rays {
        calls.refuses(message, |scene| scene.cast_ray(ray, QueryFilter::default()));
    }
    calls.finish()
}

/// The result of each call that takes one of these handles, beside the handle that it was given.
fn answers(
    scene: &mut Scene,
    body: BodyId,
    collider: ColliderId,
    joint: JointId,
) -> Vec<(&'static str, Option<Error>, String)> {
    let look = Ray::new(Vec3::ZERO, Vec3::X);
    let [b, c, j] = [body.to_string(), collider.to_string(), joint.to_string()];
    vec![
        ("body", scene.body(body).err(), b.clone()),
        ("body_mut", scene.body_mut(body).err(), b.clone()),
        ("add_collider", scene.add_collider(body, cube(1.0)).err(), b.clone()),
        ("add_joint", scene.add_joint(JointDef::fixed(Attachment::World, body)).err(), b.clone()),
        ("cast_ray", scene.cast_ray(look, QueryFilter::default().exclude(body)).err(), b.clone()),
        ("remove_body", scene.remove_body(body).err(), b),
        ("collider", scene.collider(collider).err(), c.clone()),
        ("collider_mut", scene.collider_mut(collider).err(), c.clone()),
        ("remove_collider", scene.remove_collider(collider).err(), c),
        ("joint", scene.joint(joint).err(), j.clone()),
        ("joint_mut", scene.joint_mut(joint).err(), j.clone()),
        ("remove_joint", scene.remove_joint(joint).err(), j),
    ]
}

fn handles(trial: &Trial) -> Fallible {
    let (mut calls, mut other) = (Refusals::new(trial)?, Refusals::new(trial)?.scene);
    let body = other.bodies().last().ok_or("the flap is gone")?.id();
    let (collider, joint) = (other.collider_of(body)?, other.body(body)?.joints()[0]);
    for (call, error, handle) in answers(&mut calls.scene, body, collider, joint) {
        trial.equal(
            format!("{call} refuses a foreign handle"),
            error,
            Some(Error::foreign_handle(handle)),
        );
    }

    // Their slots are reused at once, so that a stale handle could pass for a new one.
    other.remove_body(body)?;
    let heir = other.add_body(block(up(5.0)))?;
    other.add_joint(JointDef::fixed(Attachment::World, heir))?;
    for (call, error, handle) in answers(&mut other, body, collider, joint) {
        trial.equal(
            format!("{call} refuses a stale handle"),
            error,
            Some(Error::stale_handle(handle)),
        );
    }
    calls.finish()
}
