//! The engines that are timed.

mod api;
mod box3d;
#[cfg(feature = "jolt")]
mod jolt;
mod rapier;
mod rapier_players;

use std::time::Duration;

use clap::ValueEnum;
use physics_api::Snapshot;
use physics_bench_scenes::{Benchmark, Cast, Scene, Staged, Work};
use physics_core::{Pose, Stage};
use serde::Serialize;

use crate::Result;

/// A scene that has been built in an engine.
pub trait Running {
    /// Takes one step.
    fn step(&mut self) -> Result<()>;

    /// The part of the last step that went into reaching a pool of threads. It is not counted, as a
    /// game could make its call from inside that pool.
    fn hand_off(&self) -> Duration {
        Duration::ZERO
    }

    /// Takes a snapshot and restores it.
    fn roll_back(&mut self) -> Result<()> {
        Err("this engine takes no snapshots".into())
    }

    /// Goes back to the oldest of the `frames`, takes them again, and goes one further.
    fn replay(&mut self, _frames: &mut Vec<Snapshot>) -> Result<()> {
        Err("this engine takes no snapshots".into())
    }

    /// Turns the timing of stages on or off. The peers have none.
    fn set_profiling(&mut self, _: bool) {}

    fn profile(&self) -> &[Stage] {
        &[]
    }

    /// The distance to the first hit, whose point and normal are found too.
    fn cast(&self, cast: &Cast) -> Result<Option<f32>>;

    /// The pose of each of the scene's bodies.
    fn poses(&self) -> Result<Vec<Pose>>;
}

/// An engine, and the way it is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Engine {
    /// The native backend, through the public API.
    Native,
    /// The Rapier backend, through the public API.
    RapierBackend,
    /// The ODE backend, likewise. It is slow, and runs only if named.
    #[cfg(feature = "ode")]
    OdeBackend,
    /// Rapier called directly with the backend's settings, reading poses and contacts.
    RapierMatched,
    /// Rapier called directly, at its defaults.
    Rapier,
    /// The same with eight lanes and AVX2, in a second build.
    RapierSimd8,
    /// Box3D called directly, at its defaults.
    Box3d,
    /// Jolt called directly, at its defaults, with AVX2. It is built only if named.
    #[cfg(feature = "jolt")]
    Jolt,
}

impl Engine {
    pub fn name(self) -> String {
        self.to_possible_value().map_or_else(String::new, |value| value.get_name().to_owned())
    }

    /// Whether it is a peer: an engine that native is compared with, called directly.
    pub fn is_peer(self) -> bool {
        match self {
            #[cfg(feature = "jolt")]
            Self::Jolt => true,
            _ => matches!(self, Self::Rapier | Self::RapierSimd8 | Self::Box3d),
        }
    }

    /// Whether its stages go into the Rapier backend's overhead.
    pub fn is_for_overhead(self) -> bool {
        matches!(self, Self::RapierBackend | Self::RapierMatched)
    }

    /// Whether this build can run it. The build with eight lanes runs nothing else.
    pub fn is_built_in(self) -> bool {
        (self == Self::RapierSimd8) == cfg!(feature = "simd8")
    }

    pub fn can_run(self, scene: &Scene) -> bool {
        match scene.work {
            #[cfg(feature = "jolt")]
            Work::Playing(_) if self == Self::Jolt => false,
            Work::Playing(_) => self != Self::Box3d,
            #[cfg(feature = "ode")]
            Work::Replaying if self == Self::OdeBackend => true,
            Work::RollingBack | Work::Replaying => {
                matches!(self, Self::Native | Self::RapierBackend)
            }
            _ => true,
        }
    }

    pub fn start(self, scene: &Scene, threads: usize) -> Result<Box<dyn Running>> {
        Ok(match self {
            Self::Native => Box::new(Staged::new("native", scene, threads)?),
            Self::RapierBackend => Box::new(Staged::new("rapier", scene, threads)?),
            #[cfg(feature = "ode")]
            Self::OdeBackend => Box::new(Staged::new("ode", scene, threads)?),
            Self::RapierMatched => Box::new(rapier::Matched::new(scene, threads)?),
            Self::Rapier | Self::RapierSimd8 => Box::new(rapier::Rapier::new(scene, threads)?),
            Self::Box3d => Box::new(box3d::Box3d::new(scene, threads)),
            #[cfg(feature = "jolt")]
            Self::Jolt => Box::new(jolt::Jolt::new(scene, threads)),
        })
    }
}

/// A benchmark's scene, with its bodies where one engine leaves them if it needs settling.
pub fn prepare(benchmark: &Benchmark) -> Result<Scene> {
    let mut scene = (benchmark.build)();
    if scene.settling > 0 {
        let mut running = Engine::Rapier.start(&scene, 1)?;
        (0..scene.settling).try_for_each(|_| running.step())?;
        for (body, pose) in scene.bodies.iter_mut().zip(running.poses()?) {
            (body.position, body.rotation) = (pose.position, pose.rotation);
        }
    }
    Ok(scene)
}

#[cfg(test)]
mod tests {
    use physics_bench_scenes::{Joint, Solid};
    use physics_core::Ray;
    use physics_core::glam::Vec3;

    use super::*;

    #[test]
    fn every_engine_builds_the_same_scene() {
        let mut scene = Scene::default();
        scene.add_fixed(Solid::Cuboid { size: Vec3::new(20.0, 1.0, 20.0) }, -0.5 * Vec3::Y);
        scene.add_dynamic(Solid::Sphere { radius: 0.3 }, Vec3::new(-2.0, 1.0, 0.0));
        scene.add_dynamic(Solid::Cuboid { size: Vec3::new(1.0, 0.4, 2.0) }, Vec3::Y);
        let capsule = Solid::Capsule { radius: 0.3, straight_length: 0.6 };
        scene.add_dynamic(capsule, Vec3::new(2.0, 0.6, 0.0));
        scene.add_dynamic(Solid::Sphere { radius: 0.3 }, Vec3::new(4.0, 3.0, 0.0));
        scene.joints.push(Joint::ball([0, 4], Vec3::new(4.0, 4.0, 0.0)));

        let corner = |bits: u32| Vec3::from_array([1, 2, 4].map(|bit| (bits & bit).min(1) as f32));
        let hull = Solid::Hull((0..8).map(|bits| corner(bits) - 0.5).collect());
        scene.add_dynamic(hull, Vec3::new(30.0, 1.0, 0.0));
        let vertices = [Vec3::NEG_X * 4.0, Vec3::new(4.0, 0.0, 4.0), Vec3::new(4.0, 0.0, -4.0)];
        let mesh = Solid::Mesh { vertices: vertices.into(), triangles: [[0, 1, 2]].into() };
        scene.add_fixed(mesh, Vec3::X * 30.0);
        let heights = [-0.5, 0.3, 0.2, 0.6, 3.0, 0.5, 0.0];

        for engine in Engine::value_variants() {
            let mut running = engine.start(&scene, 1).unwrap();
            (0..40).for_each(|_| running.step().unwrap());
            for (pose, height) in running.poses().unwrap().iter().zip(heights) {
                assert!((pose.position.y - height).abs() < 0.01, "{engine:?}: {pose:?}");
            }
            for (x, radius, distance) in [(30.0, None, 4.0), (32.0, Some(0.25), 4.75)] {
                let ray = Ray::new(Vec3::new(x, 5.0, 0.0), Vec3::NEG_Y).max_distance(9.0);
                let found = running.cast(&Cast { ray, radius }).unwrap().unwrap();
                assert!((found - distance).abs() < 0.01, "{engine:?}: {found}");
            }
        }
    }
}
