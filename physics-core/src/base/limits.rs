//! The limits past which input is refused. They keep every engine's arithmetic finite.

/// The least radius, length or side of a shape, in m.
pub const MIN_SIZE: f32 = 1e-3;
/// The greatest radius, length or side of a shape, in m.
pub const MAX_SIZE: f32 = 1e5;
/// The greatest coordinate within a body or a shape, in m. It is also that of a position, unless the
/// world's bounds reach farther.
pub const MAX_DISTANCE: f32 = 1e5;
/// The greatest coordinate of the world's bounds, and of a position in such a large world, in m.
pub const MAX_WORLD_DISTANCE: f32 = 1e7;
/// The least mass of a dynamic body, in kg.
pub const MIN_MASS: f32 = 1e-7;
/// The greatest mass of a dynamic body, in kg.
pub const MAX_MASS: f32 = 1e12;
/// The least moment of inertia, in kg·m².
pub const MIN_INERTIA: f32 = 1e-15;
/// The greatest moment of inertia, in kg·m².
pub const MAX_INERTIA: f32 = 1e22;
/// The least density, in kg/m³.
pub const MIN_DENSITY: f32 = 1e-6;
/// The greatest density, in kg/m³.
pub const MAX_DENSITY: f32 = 1e12;
/// The greatest component of a velocity, in m/s or rad/s.
pub const MAX_SPEED: f32 = 1e5;
/// The greatest component of gravity, in m/s².
pub const MAX_GRAVITY: f32 = 1e5;
/// The greatest component of a force, torque or impulse, in N, N·m or N·s; likewise a spring's
/// stiffness or damping.
pub const MAX_FORCE: f32 = 1e18;
/// The greatest angle of a joint's limit or target, in radians.
pub const MAX_ANGLE: f32 = 1e5;
/// The greatest friction, damping or gravity scale.
pub const MAX_COEFFICIENT: f32 = 1e4;
/// The greatest ratio of a gear or a pulley, either way.
pub const MAX_RATIO: f32 = 1e3;
/// The shortest step, in s.
pub const MIN_DT: f32 = 1e-6;
/// The longest step, in s.
pub const MAX_DT: f32 = 1.0;
/// The most bodies in a world; likewise colliders, joints, vehicles, characters and actions.
pub const MAX_COUNT: usize = 1 << 24;
/// The most threads that a world may ask for.
pub const MAX_THREADS: usize = 256;
/// The most substeps that a world may allow an island in a step.
pub const MAX_SUBSTEPS: usize = 4096;
/// The most vertices that a convex hull keeps.
pub const MAX_HULL_VERTICES: usize = 256;
/// The most triangles in a mesh; likewise points given for a hull, and heights in a heightfield.
pub const MAX_ELEMENTS: usize = 1 << 25;
/// The most wheels on a vehicle; likewise gears, bars, differentials and points of a torque curve.
pub const MAX_VEHICLE_PARTS: usize = 255;
