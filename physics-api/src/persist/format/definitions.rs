//! Reading the definitions that have fields without a default. The others derive `Deserialize`.

use glam::Vec3;
use physics_core::{Shape, deserialize_with_defaults};

use crate::{
    Attachment, Buoyancy, CharacterDef, ColliderDef, Differential, Drag, Explosion, JointDef,
    JointKind, JointPlacement, Thruster, WheelDef, Wing,
};

deserialize_with_defaults! {
    ColliderDef {
        shape, position, rotation, density, material, palette, filter, one_way, sensor,
        hit_threshold, user_data, gives_way_above
    } needs (shape: Shape) for Self::new(shape);

    JointDef {
        kind, attachments, placement, freedoms, collide, break_force, break_torque, user_data,
        machine, angle_near, travel_near, exact_position
    } needs (kind: JointKind, attachments: [Attachment; 2])
    for Self::placed(kind, attachments, JointPlacement::AtBody);

    CharacterDef {
        colliders, crouched, position, rotation, max_slope, step_height, skin, mass, push_force,
        user_data, braking, immovable
    } needs (colliders: Vec<ColliderDef>) for Self::new(colliders);

    WheelDef {
        position, radius, width, inertia, steers, brake_torque, handbrake_torque, suspension, tyre
    } needs (position: Vec3, radius: f32) for Self::new(position, radius);

    Differential { wheels, share, locking_torque }
    needs (wheels: [usize; 2]) for Self::new(wheels[0], wheels[1]);

    Thruster { force, position } needs (force: Vec3) for Self::new(force);

    Drag { area, position, wind, density } needs (area: f32) for Self::new(area);

    Wing {
        area, position, forward, up, lift_slope, stall_angle, drag, induced_drag, wind, density
    } needs (area: f32, position: Vec3) for Self::new(area, position);

    Buoyancy { level, density, drag, current, bounds, slope, origin, drag_by_axis }
    needs (level: f32) for Self::new(level);

    Explosion { center, radius, impulse, filter, sheltering }
    needs (center: Vec3, radius: f32, impulse: f32) for Self::new(center, radius, impulse);
}
