//! The solver's rows for a contact point: its parting speed, its friction cone and its rolling
//! resistance.

use physics_core::contact::impact_speed;
use physics_core::fallback::soft_contact::SoftContact;
use physics_core::glam::{DVec2, DVec3, Vec3};
use physics_core::{EffectiveMass, Wrench};

use crate::contacts::Contact;
use crate::engine::ContactRow;
use crate::scene::Scene;
use crate::solve::{Goal, Span};
use crate::tuning::{
    CONTACT_RECOVERY, MAX_PUSH_OUT, MIN_RESISTANCE, MIN_ROLLING_FRACTION, NOISE_SPEED,
    STICKING_SPEED, STICKING_SPIN,
};
use crate::workarounds::speculative::Point;

/// What all the points of a contact share.
#[derive(Clone, Copy)]
pub struct ContactModel {
    bounce_threshold: f64,
    /// Of the second body relative to the first, by gravity and the game's forces.
    acceleration: DVec3,
    /// The approach speed that the last solve took away in order to land.
    withheld_speed: f64,
    last_force: DVec3,
    /// Of the second body relative to the first.
    spin: DVec3,
    /// The fraction of the usual speed at which an overlap is undone.
    normal_freedom: f64,
    is_embedded: bool,
}

pub fn contact_model(scene: &Scene, contact: &Contact) -> ContactModel {
    let [one, other] = contact.bodies.map(|body| scene.bodies[body].twist.angular);
    let [first, second] =
        contact.bodies.map(|body| scene.bodies[body].acceleration(scene.clock.gravity));
    let fastest = contact.points.iter().map(Point::approach_speed).fold(0.0, f64::max);
    ContactModel {
        bounce_threshold: f64::from(scene.settings.bounce_threshold).max(NOISE_SPEED),
        acceleration: second - first,
        withheld_speed: (contact.landing_speed - fastest).max(0.0),
        last_force: contact.last_force,
        spin: other - one,
        normal_freedom: normal_freedom(scene, contact).into(),
        is_embedded: contact.is_embedded,
    }
}

/// The fraction of a pair's inverse mass that locked axes leave. Pushed out at the usual speed, a body
/// that can hardly move along the normal would shoot away sideways.
fn normal_freedom(scene: &Scene, contact: &Contact) -> f32 {
    let bodies = contact.bodies.map(|body| Some(&scene.bodies[body]).filter(|it| it.is_dynamic()));
    let is_confined = bodies.iter().flatten().any(|body| !body.spec.locked_axes.is_empty());
    let Some(point) = contact.points.first().filter(|_| is_confined) else { return 1.0 };
    let sides = bodies
        .map(|body| body.map(|body| (&body.spec, body.state().pose.seen_from(point.position))));
    let push = Wrench { force: point.normal.as_vec3(), ..Wrench::ZERO };
    let mass = EffectiveMass::new(sides, Vec3::ZERO).mass(push);
    let free: f32 = bodies.iter().flatten().map(|body| 1.0 / body.spec.mass.mass).sum();
    1.0 / (mass * free).max(1.0)
}

/// The parting speed at which a spring has no force, and the speed that each newton takes from it.
fn spring_terms(spring: &SoftContact, separation: f64, duration: f64) -> (f64, f64) {
    let resistance =
        f64::from(spring.resistance(duration as f32)).max(MIN_RESISTANCE * f64::from(spring.mass));
    let rate =
        if separation < 0.0 { f64::from(spring.stiffness) / resistance } else { 1.0 / duration };
    (-separation * rate, (1.0 / resistance).min(f32::MAX.sqrt().into()))
}

impl ContactModel {
    /// The speed at which `point` hits.
    pub fn impact_speed(&self, point: &Point) -> f64 {
        if point.arrived {
            return point.approach_speed() + self.withheld_speed;
        }
        let gain = -self.acceleration.dot(point.normal);
        impact_speed(point.approach_speed() as f32, gain as f32, point.to_rest as f32).into()
    }

    /// The length of the solve that brings `point` to its resting depth: `(v + a h) h = to_rest`.
    pub fn time_to_impact(&self, point: &Point) -> f64 {
        let (speed, gain) = (point.approach_speed(), -self.acceleration.dot(point.normal));
        2.0 * point.to_rest / (speed + (speed * speed + 4.0 * gain * point.to_rest).max(0.0).sqrt())
    }

    /// The speed at which an impact at `speed` comes off. ODE's own bounce takes whatever speed is
    /// left when a solve starts, which after a landing is not that of the impact.
    ///
    /// A point that is parting, at a negative `speed`, may likewise be turned back. Held, it would
    /// be a wall that moves, and give the impact energy.
    pub fn bounce(&self, point: &Point, speed: f64) -> f64 {
        if speed >= self.bounce_threshold || speed < 0.0 {
            f64::from(point.mixed.restitution) * speed
        } else {
            0.0
        }
    }

    /// The least speed at which a rigid `point` must part.
    pub fn parting_speed(&self, point: &Point, span: Span, goal: Goal) -> f64 {
        match goal {
            Goal::Impacts { restitution } => {
                restitution * self.bounce(point, self.impact_speed(point))
            }
            _ if point.to_rest > 0.0 => -point.to_rest / span.duration,
            _ if self.is_embedded != (goal == Goal::Correction) => 0.0,
            _ => (-point.to_rest * CONTACT_RECOVERY).min(MAX_PUSH_OUT) * self.normal_freedom,
        }
    }

    pub fn row(&self, point: &Point, span: Span, goal: Goal) -> ContactRow {
        let parting_speed = self.parting_speed(point, span, goal);
        if goal == Goal::Correction {
            return ContactRow::frictionless(point.position, point.normal, parting_speed);
        }
        let (parting_speed, compliance) = match point.spring {
            Some(spring) => spring_terms(&spring, point.separation, span.duration),
            None => (parting_speed, 0.0),
        };
        let normal = point.normal.as_vec3();
        let friction = point.mixed.friction_at(point.velocity.as_vec3(), normal).into();
        let axial = point.mixed.axial_friction_on(normal);
        let (tangent, side_slip) = match axial {
            Some(axial) => (axial.axis.as_dvec3(), 0.0),
            None => self.friction_cone(point, span),
        };
        ContactRow {
            position: point.position,
            normal: point.normal,
            parting_speed,
            compliance,
            friction: [axial.map_or(friction, |it| it.friction.into()), friction],
            tangent,
            side_slip,
            belt_velocity: point.mixed.belt_velocity.as_dvec3(),
            rolling_arms: self.rolling_arms(point, tangent),
        }
    }

    /// ODE limits the torque about three axes apart, so each gets a fraction of the arm.
    fn rolling_arms(&self, point: &Point, tangent: DVec3) -> Option<DVec3> {
        let arm = Some(f64::from(point.mixed.rolling_arm)).filter(|&arm| arm > 0.0)?;
        let axes = [tangent, point.normal.cross(tangent), point.normal];
        let spin = DVec3::from(axes.map(|axis| self.spin.dot(axis).abs()));
        let fractions = if spin.length() < STICKING_SPIN { DVec3::ONE } else { spin.normalize() };
        Some(fractions.max(DVec3::splat(MIN_ROLLING_FRACTION)) * arm)
    }

    /// ODE limits friction in two directions apart, so a diagonal slide would meet √2 times too
    /// much. The first direction is therefore that of the slip, or of the force that holds the
    /// point. Across it, Coulomb's force is `μ N v / |slip|`, which ODE's force-dependent slip gives.
    fn friction_cone(&self, point: &Point, span: Span) -> (DVec3, f64) {
        let (x, y) = point.normal.any_orthonormal_pair();
        let flat = |vector: DVec3| DVec2::new(vector.dot(x), vector.dot(y));
        let velocity = point.velocity - point.mixed.belt_velocity.as_dvec3();
        let slip = flat(velocity + self.acceleration * span.duration);
        let sticks = slip.length() < STICKING_SPEED;
        let direction = if sticks { flat(self.last_force) } else { slip }.normalize_or(DVec2::X);
        let tangent = x * direction.x + y * direction.y;

        let speed = flat(velocity).length();
        let grip = f64::from(point.mixed.friction) * self.last_force.dot(point.normal);
        let slides = speed > NOISE_SPEED && grip > 0.0 && !span.is_instant();
        (tangent, if slides { (speed / grip).min(f32::MAX.sqrt().into()) } else { 0.0 })
    }
}
