//! Ready-made vehicles. Each has its chassis's origin on the road, midway between its wheels.

use glam::Vec3;
use physics_core::limits::MAX_VEHICLE_PARTS;

use super::{Differential, Drive, Gearbox, Tyre, VehicleDef, WheelDef};

impl VehicleDef {
    /// A car with front-wheel drive, whose chassis has its origin on the road midway between the
    /// wheels. These are front left, front right, rear left and rear right.
    pub fn car(wheelbase: f32, track: f32, wheel_radius: f32) -> Self {
        let wheel =
            |side: f32, end: f32| standing(0.5 * side * track, 0.5 * end * wheelbase, wheel_radius);
        // Stiffer tyres and weaker brakes at the rear keep it from spinning.
        let rear =
            |side| wheel(side, 1.0).tyre(firm()).brake_torque(700.0).handbrake_torque(2500.0);
        let [left, right] = [-1.0, 1.0].map(|side| wheel(side, -1.0).steers(true));
        Self { wheels: vec![left, right, rear(-1.0), rear(1.0)], ..Self::default() }
            .drive(Drive::Front)
    }

    /// A motorcycle that balances by itself and leans by up to 40°, with parts that are
    /// [sized for](Self::sized_for) a `mass` that includes its rider. Its wheels are the front and
    /// the rear, and its chassis has its origin on the road midway between them.
    #[doc(alias("bike", "motorbike"))]
    pub fn motorcycle(wheelbase: f32, wheel_radius: f32, mass: f32) -> Self {
        let wheel =
            |end: f32| standing(0.0, 0.5 * end * wheelbase, wheel_radius).width(0.12).inertia(2.5);
        let front = wheel(-1.0).steers(true).brake_torque(2200.0);
        let rear = wheel(1.0).tyre(firm()).brake_torque(500.0).handbrake_torque(3000.0);
        Self { wheels: vec![front, rear], drag_area: 0.4, ..Self::default() }
            .differential(Differential::new(1, 1))
            .max_lean(40_f32.to_radians())
            .sized_for(mass)
    }

    /// A vehicle on two tracks that are `length` long on the ground and `track` apart, with parts
    /// that are [sized for](Self::sized_for) its `mass`. Its wheels are listed in pairs from the
    /// front, as many as fit, and its chassis has its origin on the road midway between them.
    #[doc(alias("tank", "caterpillar"))]
    pub fn tracked(length: f32, track: f32, wheel_radius: f32, mass: f32) -> Self {
        let pairs = ((length / (2.5 * wheel_radius)) as usize).clamp(1, MAX_VEHICLE_PARTS / 16) + 1;
        let share = 2.0 / pairs as f32;
        let wheel = |index: usize| {
            let (side, along) =
                ((index % 2) as f32 - 0.5, (index / 2) as f32 / (pairs - 1) as f32 - 0.5);
            let wheel = standing(side * track, along * length, wheel_radius).inertia(4.0 * share);
            wheel.brake_torque(1500.0 * share).handbrake_torque(1500.0 * share)
        };
        // It takes low gears to skid the tracks round.
        let gearbox = Gearbox::default().final_drive(15.0);
        Self {
            wheels: (0..2 * pairs).map(wheel).collect(),
            gearbox,
            has_tracks: true,
            ..Self::default()
        }
        .sized_for(mass)
    }
}

fn standing(x: f32, z: f32, radius: f32) -> WheelDef {
    WheelDef::new(Vec3::new(x, radius, z), radius)
}

fn firm() -> Tyre {
    Tyre::default().peak_slip(0.09)
}
