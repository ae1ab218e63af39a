//! What the adapter integrates around ODE's solve: forces, damping, gyroscopic motion, locked axes
//! and the parabola of free flight.

use physics_core::LockedAxes;
use physics_core::fallback::gyroscopic::midpoint_spin;
use physics_core::glam::{BVec3, DVec3};

use crate::bodies::Body;
use crate::convert::{Frame, Twist, Wrench};
use crate::engine::{Engine, EngineBody, RowAxis};
use crate::tuning::LOCKED_WEIGHT;

impl Body {
    /// What gravity and the game's force would do to it alone.
    pub fn acceleration(&self, gravity: DVec3) -> DVec3 {
        if !self.is_dynamic() {
            return DVec3::ZERO;
        }
        let free = gravity * f64::from(self.spec.gravity_scale)
            + self.load.force / f64::from(self.spec.mass.mass);
        without(self.spec.locked_axes.translation(), free)
    }

    /// Puts it into ODE, with its locks and this `twist`.
    pub fn add_to(&self, engine: &mut Engine, twist: Twist) -> EngineBody {
        let locked = self.spec.locked_axes;
        // The solver converges slowly on locks, so a body that is locked all round is also heavy.
        let weight = |axes| if locked.contains(axes) { LOCKED_WEIGHT } else { 1.0 };
        let mass = f64::from(self.spec.mass.mass) * weight(LockedAxes::TRANSLATION);
        let inertia = self.spec.mass.principal_inertia.as_dvec3() * weight(LockedAxes::ROTATION);
        let in_ode = engine.add_dynamic(self.frame, twist, mass, inertia);
        for (index, axis) in DVec3::AXES.into_iter().enumerate() {
            if locked.translation().test(index) {
                engine.add_linear_lock(in_ode, axis);
            }
            if locked.rotation().test(index) {
                engine.add_motor((None, in_ode), RowAxis::About(axis), 0.0, 0.0, f64::INFINITY);
            }
        }
        in_ode
    }

    /// Gravity and the game's forces. ODE's own gravity cannot be scaled per body.
    pub fn wrench(&self, gravity: DVec3) -> Wrench {
        Wrench {
            force: self.acceleration(gravity) * f64::from(self.spec.mass.mass),
            torque: without(self.spec.locked_axes.rotation(), self.load.torque),
        }
    }

    /// ODE's damping is linear in the step, and stops below a threshold.
    pub fn damp(&mut self, duration: f64) {
        let decay = |rate: f32| libm::exp(-f64::from(rate) * duration);
        self.twist.linear *= decay(self.spec.linear_damping);
        self.twist.angular *= decay(self.spec.angular_damping);
    }

    /// ODE's gyroscopic term is a backward Euler step, which drains a tumbling body.
    pub fn precess(&mut self, duration: f64) {
        let inertia = self.spec.mass.principal_inertia.as_dvec3();
        // About a single free axis there is nothing to precess.
        let locks = self.spec.locked_axes.rotation().bitmask().count_ones();
        if inertia.min_element() == inertia.max_element() || locks >= 2 {
            return;
        }
        let spin = self.frame.rotation.conjugate() * self.twist.angular;
        // The midpoint includes the torques to come, or a gyroscope would droop.
        let start = spin + self.spin_up * (0.5 * duration);
        let midway = midpoint_spin(inertia, start, 0.5 * duration);
        self.twist.angular = self.frame.rotation * (spin + 2.0 * (midway - start));
    }

    /// `twist` without its parts on the locked axes.
    pub fn unlocked(&self, twist: Twist) -> Twist {
        let locked = self.spec.locked_axes;
        Twist {
            linear: without(locked.translation(), twist.linear),
            angular: without(locked.rotation(), twist.angular),
        }
    }

    /// Takes the outcome of a solve, less what the solver left over on the locked axes.
    pub fn accept(&mut self, (frame, twist): (Frame, Twist), duration: f64) {
        let locked = self.spec.locked_axes;
        let gained = self.frame.rotation.conjugate() * (twist.angular - self.twist.angular);
        self.twist = self.unlocked(twist);
        if duration == 0.0 {
            return;
        }
        self.spin_up = gained / duration;
        if locked.rotation().any() {
            self.frame.rotation = self.frame.advanced(self.twist, duration).rotation;
        } else {
            self.frame.rotation = frame.rotation;
        }
        self.frame.position =
            DVec3::select(locked.translation(), self.frame.position, frame.position);
    }

    /// ODE moves a body all through a solve at the velocity that it has at the end. In free flight
    /// that overshoots the parabola by `a h² / 2`, and would take height from every bounce.
    pub fn follow_parabola(&mut self, gravity: DVec3, duration: f64) {
        if !self.pushed && self.joints.is_empty() {
            self.frame.position -= self.acceleration(gravity) * (0.5 * duration * duration);
        }
    }
}

fn without(locked: BVec3, vector: DVec3) -> DVec3 {
    DVec3::select(locked, DVec3::ZERO, vector)
}
