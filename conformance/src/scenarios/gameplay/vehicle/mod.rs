//! Vehicles, and the cars that they are tried with.

pub mod driving;
pub mod kinds;
pub mod real_cars;
pub mod roads;

use physics_api::{Gearbox, Tyre, WheelState};

use crate::scenarios::helpers::*;

const RADIUS: f32 = 0.3;

/// A real car's figures in SI units, from CommonRoad's vehicle models (Althoff et al., TU Munich),
/// which take them from the US Department of Transportation.
#[derive(Clone, Copy)]
struct Model {
    name: &'static str,
    mass: f32,
    wheelbase: f32,
    /// From the front axle back to the centre of mass.
    setback: f32,
    /// The height of the centre of mass.
    height: f32,
    track: f32,
    yaw_inertia: f32,
    /// The stiffness of each wheel's spring, at the front and at the rear.
    springs: [f32; 2],
}

const fn model(name: &'static str, figures: [f32; 6], springs: [f32; 2]) -> Model {
    let [mass, wheelbase, setback, height, track, yaw_inertia] = figures;
    Model { name, mass, wheelbase, setback, height, track, yaw_inertia, springs }
}

const ESCORT: Model =
    model("Escort", [1226.0, 2.393, 0.884, 0.558, 1.390, 1539.0], [21.9e3, 21.9e3]);
const BMW: Model = model("320i", [1093.0, 2.579, 1.156, 0.575, 1.387, 1792.0], [24.4e3, 19.6e3]);
const VAN: Model = model("Vanagon", [1479.0, 2.472, 1.151, 0.748, 1.574, 2473.0], [33.6e3, 39.1e3]);
const MODELS: [Model; 3] = [ESCORT, BMW, VAN];

impl Model {
    /// The mass that each axle carries at rest.
    fn axle_masses(&self) -> [f32; 2] {
        [self.wheelbase - self.setback, self.setback].map(|arm| self.mass * arm / self.wheelbase)
    }

    /// The data give no inertia in pitch. With `m a b`, the two axles bounce independently.
    fn chassis(&self) -> BodyDef {
        let pitch = self.mass * self.setback * (self.wheelbase - self.setback);
        dynamic(cuboid(self.track, 0.6, self.wheelbase + 1.0).position(up(0.7)), Vec3::ZERO)
            .mass(self.mass)
            .center_of_mass(Vec3::new(0.0, self.height, self.setback - 0.5 * self.wheelbase))
            .inertia(Vec3::new(pitch, self.yaw_inertia, 0.3 * self.yaw_inertia))
    }

    /// With a manual gearbox, and without the losses that the closed forms leave out.
    fn def(&self) -> VehicleDef {
        let def = VehicleDef::car(self.wheelbase, self.track, RADIUS).each_wheel(|wheel| {
            let stiffness = self.springs[usize::from(wheel.position.z > 0.0)];
            wheel.suspension.spring = Spring::new(stiffness, 0.08 * stiffness);
            wheel.tyre = Tyre::load_sensitivity(wheel.tyre, 0.0).rolling_resistance(0.0);
        });
        def.drag_area(0.0).gearbox(Gearbox::default().automatic(false))
    }
}

/// Endless level ground.
fn road(grip: f32) -> BodyDef {
    fixed(ColliderDef::new(Shape::plane()).friction(grip), Vec3::ZERO)
}

fn onward(speed: f32) -> Vec3 {
    Vec3::NEG_Z * speed
}

/// A vehicle in its scene.
struct Run {
    scene: Scene,
    chassis: BodyId,
    car: VehicleId,
}

impl Run {
    /// On a road whose friction is 1.
    fn new(trial: &Trial, chassis: BodyDef, def: VehicleDef) -> Fallible<Self> {
        Self::on(sleepless(trial)?, [road(1.0)], chassis, def)
    }

    fn on(
        mut scene: Scene,
        ground: impl IntoIterator<Item = BodyDef>,
        chassis: BodyDef,
        def: VehicleDef,
    ) -> Fallible<Self> {
        ground.into_iter().try_for_each(|body| scene.add_body(body).map(drop))?;
        let chassis = scene.add_body(chassis)?;
        let car = scene.add_vehicle(chassis, def)?;
        Ok(Self { scene, chassis, car })
    }

    fn drive(&mut self, controls: Controls, seconds: f32) -> Fallible {
        self.scene.vehicle_mut(self.car)?.set_controls(controls)?;
        self.scene.run(seconds)
    }

    fn shift(&mut self, gear: Gear) -> Fallible {
        Ok(self.scene.vehicle_mut(self.car)?.set_gear(gear)?)
    }

    fn speed(&self) -> Fallible<f32> {
        Ok(self.scene.vehicle(self.car)?.speed())
    }

    fn position(&self) -> Fallible<Vec3> {
        self.scene.position(self.chassis)
    }

    fn wheel(&self, wheel: usize) -> Fallible<WheelState> {
        Ok(self.scene.vehicle(self.car)?.wheel(wheel)?)
    }

    fn load(&self, wheels: &[usize]) -> Fallible<f32> {
        wheels.iter().map(|&wheel| Ok(self.wheel(wheel)?.load)).sum()
    }

    /// The mean acceleration over one more second with the same controls.
    fn acceleration(&mut self) -> Fallible<f32> {
        let before = self.speed()?;
        self.scene.run(1.0)?;
        Ok(self.speed()? - before)
    }
}

fn pedals() -> Controls {
    Controls::default()
}
