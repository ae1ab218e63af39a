//! Simple scenes that engines get wrong at their default settings.
//!
//! Each takes a [`Variant`], so that the tests can also run it on native at other sizes and step
//! rates.

mod elastic;
#[cfg(test)]
mod families;
#[cfg(test)]
mod large;
mod loads;
mod motion;

use crate::scenarios::helpers::*;

scenarios! { "ordeals" in "mod.rs":
    Fidelity tower "A tower of 20 cubes stands for 20 s, and its top sinks by under 2 cm.",
    Fidelity heavy_load "A cube bears one that is 100 times heavier, and gives by under 5 mm.",
    Fidelity crushing_load "A cube bears one that is 1000 times heavier, and they go to sleep.",
    Fidelity off_centre_load "A heavy crate near a corner of a light deck comes to rest.",
    Fidelity chain "A chain of 20 links, whose last is 100 times heavier, keeps its length.",
    Fidelity cradle "In Newton's cradle, the last ball leaves as the first came.",
    Fidelity pendulum "A pendulum that is let go from level keeps its energy for 20 s.",
    Fidelity tumbling "A tumbling box keeps its energy and its angular momentum for 20 s.",
    Fidelity elastic_ball "A perfectly elastic ball keeps its height for 30 s, and does not sink in.",
    Fidelity elastic_cube "A perfectly elastic cube that lands flat gains no spin.",
    Fidelity slide_and_spin "A box that slides and spins stops doing both at once.",
    Fidelity free_fall "A body falls by g t² / 2.",
}

/// What may differ within a family of scenes.
#[derive(Clone, Copy, Debug)]
struct Variant {
    /// Multiplies every length.
    size: f32,
    /// Steps in a second.
    rate: f32,
    /// The scene's rotation about the vertical, in radians.
    heading: f32,
}

impl Variant {
    const PLAIN: Self = Self { size: 1.0, rate: 60.0, heading: 0.0 };

    /// A dynamic body, given its position in the unscaled, unrotated scene.
    fn body(self, collider: ColliderDef, position: Vec3) -> BodyDef {
        dynamic(collider, self.place(position)).rotation(self.turn())
    }

    fn place(self, position: Vec3) -> Vec3 {
        self.turn() * position * self.size
    }

    fn turn(self) -> Quat {
        Quat::from_rotation_y(self.heading)
    }

    /// What `sample` finds after each step of this many `seconds`.
    fn trace<T>(
        self,
        scene: &mut Scene,
        seconds: f32,
        sample: impl Fn(&Scene) -> Fallible<T>,
    ) -> Fallible<Vec<T>> {
        let step = |_| {
            scene.step(1.0 / self.rate)?;
            sample(scene)
        };
        (0..(seconds * self.rate).round() as usize).map(step).collect()
    }
}

/// Rigid cubes do not compress: the top stays where it starts.
fn tower(trial: &Trial) -> Fallible {
    loads::tower(trial, Variant::PLAIN, 20)
}

/// A rigid cube does not compress, whatever it bears.
fn heavy_load(trial: &Trial) -> Fallible {
    loads::pair(trial, Variant::PLAIN, 100.0, 0.005)
}

/// A rigid cube does not compress, whatever it bears.
fn crushing_load(trial: &Trial) -> Fallible {
    loads::pair(trial, Variant::PLAIN, 1000.0, 0.01)
}

/// Nothing drives it.
fn off_centre_load(trial: &Trial) -> Fallible {
    loads::deck(trial, Variant::PLAIN, 10.0, [-1.5, -1.5])
}

/// The gaps in its joints add up to 0.
fn chain(trial: &Trial) -> Fallible {
    loads::chain(trial, Variant::PLAIN, 20, 100.0)
}

/// Equal balls with e = 1 swap velocities at each hit.
fn cradle(trial: &Trial) -> Fallible {
    elastic::cradle(trial, Variant::PLAIN, 5, 2.0)
}

/// m v² / 2 + I ω² / 2 + m g y is constant.
fn pendulum(trial: &Trial) -> Fallible {
    motion::pendulum(trial, Variant::PLAIN)
}

/// Without torque, L = I ω and ω · L / 2 are constant.
fn tumbling(trial: &Trial) -> Fallible {
    motion::tumbling(trial, Variant::PLAIN, Vec3::new(0.1, 5.0, 0.1))
}

/// With e = 1, every peak is at h.
fn elastic_ball(trial: &Trial) -> Fallible {
    elastic::ball(trial, Variant::PLAIN, 2.0)
}

/// The impulse passes through its centre, so ω stays 0.
fn elastic_cube(trial: &Trial) -> Fallible {
    elastic::flat_cube(trial, Variant::PLAIN, 2.0)
}

/// Friction at each point of the base opposes that point's own slip, which drives v / ω to a fixed
/// ratio.
fn slide_and_spin(trial: &Trial) -> Fallible {
    motion::slide_and_spin(trial, Variant::PLAIN, 4.0, 8.0)
}

/// y = −g t² / 2
fn free_fall(trial: &Trial) -> Fallible {
    motion::free_fall(trial, Variant::PLAIN)
}
