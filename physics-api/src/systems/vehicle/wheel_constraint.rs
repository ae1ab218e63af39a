//! One wheel in the solver: its suspension, its tyre and its brake.
//!
//! Vectors of three are along the wheel's forward, rightward and normal directions. The tyre is a
//! spring between the rim and the road, whose stretch `s` leaks away as it rolls:
//!
//! ```text
//! ds/dt = slip velocity − s · |road speed| / relaxation length,    force = −k (s + τ · ds/dt)
//! ```
//!
//! On the move, the force settles in proportion to the slip. At rest nothing leaks, so a parked
//! vehicle cannot creep.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::solver::{Chassis, Row};
use super::tuning::*;
use super::wheel::Wheel;
use super::{Controls, VehicleMode, WheelDef};

pub(super) struct WheelConstraint {
    contact: Option<TyreContact>,
    radius: f32,
    inverse_inertia: f32,
    /// Its spin after the step, leaving out the tyre and the brake.
    pub driven_spin: f32,
    /// The brake holds the spin at `target`, with an angular impulse within `range`.
    target: f32,
    range: [f32; 2],
    /// Its spin after the step.
    pub spin: f32,
    /// How much that spin grows with a unit angular impulse from the drivetrain.
    pub inverse_effective_inertia: f32,
    /// The road's impulse on it.
    impulse: Vec3,
    /// Its rise in the middle of the step.
    pub rise: f32,
}

/// Where a wheel meets the road.
pub(super) struct WheelContact {
    pub axes: [Row; 3],
    /// The cosine between the road's normal and the suspension.
    pub cosine: f32,
    pub friction: f32,
    pub rolling_resistance: f32,
}

struct TyreContact {
    axes: [Row; 3],
    cosine: f32,
    rise: f32,
    /// The most force along the road, for each unit of load.
    grip: f32,
    /// The slip velocity, beyond `relaxed`, that gives one unit of impulse.
    compliance: f32,
    /// The slip velocity at which the tyre has no force.
    relaxed: Vec2,
}

impl WheelConstraint {
    /// Prepares a wheel for the solver, and brings the tyre's stretch up to date with how the
    /// chassis really moved. With `assistance`, the wheel is kept to that share of the usual slip.
    pub fn new(
        wheel: &mut Wheel,
        def: &WheelDef,
        contact: Option<WheelContact>,
        chassis: &Chassis,
        (controls, mode, assistance): (&Controls, VehicleMode, Option<f32>),
    ) -> Self {
        let (dt, spin) = (chassis.dt, wheel.state.spin);
        let resistance = contact.as_ref().map_or(0.0, |road| road.rolling_resistance);
        let drag = wheel.state.load * resistance.max(def.tyre.rolling_resistance) * def.radius;
        let idle = if contact.is_none() { BEARING_DRAG * def.inertia } else { drag };
        let handbrake = controls.handbrake * def.handbrake_torque;
        let brake = (controls.brake * def.brake_torque + handbrake + idle) * dt;
        let road_friction = contact.as_ref().map(|road| road.friction);
        let contact = contact.map(|contact| TyreContact::new(wheel, def, contact, chassis, mode));
        if contact.is_none() {
            (wheel.shear, wheel.force) = Default::default();
            (wheel.state.slip_ratio, wheel.state.slip_angle) = (0.0, 0.0);
        }
        let mut rolling = Self {
            contact,
            radius: def.radius,
            inverse_inertia: 1.0 / def.inertia,
            driven_spin: spin,
            target: 0.0,
            range: [-brake, brake],
            spin,
            inverse_effective_inertia: 1.0 / def.inertia,
            impulse: wheel.force * dt,
            rise: wheel.state.rise,
        };
        if let Some(share) = assistance
            && handbrake == 0.0
        {
            let slip = share * ARCADE_SLIP * def.tyre.peak_slip * road_friction.unwrap_or(1.0);
            rolling.assist(wheel.road_speed, slip.min(0.5), controls);
        }
        rolling
    }

    /// Anti-lock brakes and traction control are both a brake that aims at a slip and not at rest.
    fn assist(&mut self, road_speed: f32, slip: f32, controls: &Controls) {
        let against =
            |direction: f32, most: f32| if direction > 0.0 { [-most, 0.0] } else { [0.0, most] };
        if controls.brake > 0.0 && road_speed.abs() > ANTI_LOCK_SPEED {
            self.target = road_speed * (1.0 - slip) / self.radius;
            self.range = against(road_speed, self.range[1]);
        } else if controls.brake == 0.0 && controls.throttle > 0.0 {
            let lead = slip * road_speed.abs().max(4.0 * LEAST_ROAD_SPEED);
            let direction = self.spin * self.radius - road_speed;
            if direction.abs() > 0.5 * lead {
                self.target = (road_speed + lead.copysign(direction)) / self.radius;
                self.range = against(direction, f32::MAX);
            }
        }
    }

    pub fn apply_drive_impulse(&mut self, angular_impulse: f32) {
        self.driven_spin += angular_impulse * self.inverse_inertia;
    }

    pub fn warm_start(&self, chassis: &mut Chassis) {
        for (row, axis) in self.contact.iter().flat_map(|contact| contact.axes.iter().enumerate()) {
            chassis.apply_impulse(axis, self.impulse[row]);
        }
    }

    /// The spring is integrated by the implicit midpoint rule, which neither gains nor loses
    /// energy. `bars` is the force of the anti-roll bars at a rise of zero, and their stiffness.
    pub fn solve_suspension(&mut self, def: &WheelDef, bars: (f32, f32), chassis: &mut Chassis) {
        let Some(TyreContact { axes: [.., axis], cosine, rise, .. }) = &self.contact else {
            return;
        };
        let (suspension, dt) = (&def.suspension, chassis.dt);
        let parting = chassis.speed(axis, self.impulse.z) - self.impulse.z * axis.inverse_mass;

        let stiffness = suspension.spring.stiffness + bars.1;
        let still = (suspension.preload.unwrap_or(0.0) + bars.0 + stiffness * rise) * dt / cosine;
        let resistance =
            (0.5 * dt * stiffness + suspension.spring.damping) * dt / (cosine * cosine);
        let sprung = (still - resistance * parting) / (1.0 + resistance * axis.inverse_mass);

        let past = (rise - suspension.bump) * cosine / dt;
        let least_parting = past.min(STOP_RECOVERY * past).min(MAX_STOP_SPEED);
        let stopped = if axis.inverse_mass > 0.0 {
            (least_parting - parting) / axis.inverse_mass
        } else {
            0.0
        };

        let impulse = sprung.max(stopped).max(0.0);
        chassis.apply_impulse(axis, impulse - self.impulse.z);
        self.impulse.z = impulse;
        self.rise = rise - 0.5 * dt * (parting + impulse * axis.inverse_mass) / cosine;
    }

    /// Solves the tyre and the brake together: the wheel is so much lighter than the chassis that
    /// one after the other would take hundreds of passes.
    pub fn solve_tyre(&mut self, chassis: &mut Chassis) {
        let (mut slip, mut compliance, mut limit) = (Vec2::ZERO, Vec2::ONE, 0.0);
        if let Some(contact) = &self.contact {
            let inverse_mass =
                Vec2::new(contact.axes[0].inverse_mass, contact.axes[1].inverse_mass);
            let [along, across] = [0, 1].map(|i| chassis.speed(&contact.axes[i], self.impulse[i]));
            slip = Vec2::new(along, across) - inverse_mass * self.impulse.xy() - contact.relaxed;
            (compliance, limit) =
                (inverse_mass + contact.compliance, contact.grip * self.impulse.z);
        }
        let reaction = self.radius * self.inverse_inertia;
        let grip = |spin: f32, compliance| {
            friction(slip - Vec2::X * (spin * self.radius), compliance, limit)
        };

        // Each gives the tyre's impulse, and the wheel's spin and inverse effective inertia.
        let roll = |braking: f32| {
            let spin = self.driven_spin + braking * self.inverse_inertia;
            let (impulse, slides) = grip(spin, compliance + Vec2::X * (self.radius * reaction));
            let held = if slides { 0.0 } else { self.radius * reaction / compliance.x };
            (impulse, spin - impulse.x * reaction, self.inverse_inertia / (1.0 + held))
        };
        let hold = || {
            let (impulse, _) = grip(self.target, compliance);
            let needed =
                (self.target - self.driven_spin + impulse.x * reaction) / self.inverse_inertia;
            let braking = needed.clamp(self.range[0], self.range[1]);
            if braking == needed { (impulse, self.target, 0.0) } else { roll(braking) }
        };
        // Most wheels go on turning under all that their brake can do, so that is tried first.
        let lead = self.spin - self.target;
        let most = self.range[usize::from(lead < 0.0)];
        let rolling = (lead != 0.0 && most.abs() < f32::MAX).then(|| roll(most));
        let (impulse, spin, inverse) =
            rolling.filter(|&(_, spin, _)| (spin - self.target) * lead > 0.0).unwrap_or_else(hold);
        (self.spin, self.inverse_effective_inertia) = (spin, inverse);
        if let Some(contact) = &self.contact {
            (0..2).for_each(|i| {
                chassis.apply_impulse(&contact.axes[i], impulse[i] - self.impulse[i])
            });
            self.impulse = impulse.extend(self.impulse.z);
        }
    }

    pub fn finish(&self, wheel: &mut Wheel, dt: f32) {
        wheel.force = self.impulse / dt;
        let axes = self.contact.iter().flat_map(|contact| &contact.axes);
        let state = &mut wheel.state;
        state.force = axes.zip(wheel.force.to_array()).map(|(axis, it)| axis.direction * it).sum();
        state.load = wheel.force.z;
        state.spin = self.spin;
        state.angle = (state.angle + self.spin * dt).rem_euclid(TAU);
        // What is drawn with the chassis's next pose should stand on the road.
        state.rise += 2.0 * (self.rise - state.rise);
    }
}

impl TyreContact {
    fn new(
        wheel: &mut Wheel,
        def: &WheelDef,
        WheelContact { axes, cosine, friction, .. }: WheelContact,
        chassis: &Chassis,
        mode: VehicleMode,
    ) -> Self {
        let (dt, state) = (chassis.dt, &mut wheel.state);
        wheel.road_speed = axes[0].start;
        let slipping = Vec2::new(axes[0].start - state.spin * def.radius, axes[1].start);
        let slip = slipping / wheel.road_speed.abs().max(LEAST_ROAD_SPEED);
        (state.slip_ratio, state.slip_angle) = (-slip.x, libm::atanf(slip.y));

        let preload = def.suspension.preload.unwrap_or(0.0);
        let load = if state.load > 0.0 { state.load } else { preload }.max(1e-6);
        let overload = if preload > 0.0 { load / preload } else { 1.0 };
        let boost = if mode == VehicleMode::Arcade { ARCADE_GRIP } else { 1.0 };
        let (grip, slope) = def.tyre.grip_and_slope(slip.length(), friction, overload);
        let stiffness = (boost * slope * load / RELAXATION_LENGTH).max(1e-6);

        // Velocities are only sampled, and on a deck that speeds up their error would add up to a
        // creep. So a wheel that does not roll goes by how far it has really moved.
        let error = wheel.mean_velocity.map_or(Vec2::ZERO, |mean| {
            Vec2::from([0, 1].map(|row| mean.dot(axes[row].direction) - axes[row].start))
        });
        let rolling = wheel.road_speed / STANDING_SPEED;
        let slipping = slipping + error / (1.0 + rolling * rolling);
        let kept = 1.0 / (1.0 + wheel.road_speed.abs() * dt / RELAXATION_LENGTH);
        let shear = ((Vec2::from(wheel.shear) + slipping * dt) * kept)
            .clamp_length_max(boost * grip * load / stiffness);
        wheel.shear = shear.into();
        // With s' = kept · (s + v dt), the force is −k · lead · (v − relaxed).
        let lead = kept * (dt + TYRE_DAMPING_TIME);
        let relaxed = shear * ((TYRE_DAMPING_TIME / lead - 1.0) / dt);
        let compliance = 1.0 / (stiffness * lead * dt);
        Self { axes, cosine, rise: state.rise, grip: boost * grip, compliance, relaxed }
    }
}

/// The friction impulse that cancels `slip`, which changes by `compliance` for each unit of
/// impulse, and whether it is at its `limit`. At the limit, the impulse opposes the slip that is
/// left: `−slip / (compliance + λ)`, for the λ that Newton's method finds.
fn friction(slip: Vec2, compliance: Vec2, limit: f32) -> (Vec2, bool) {
    let mut impulse = -slip / compliance;
    if impulse.length_squared() < limit * limit {
        return (impulse, false);
    }
    if limit < 1e-12 {
        return (Vec2::ZERO, true);
    }
    let mut lambda = 0.0;
    for _ in 0..2 {
        let (direction, length) = impulse.normalize_and_length();
        lambda += (length / limit - 1.0) / direction.dot(direction / (compliance + lambda));
        impulse = -slip / (compliance + lambda);
    }
    (impulse.normalize_or_zero() * limit, true)
}
