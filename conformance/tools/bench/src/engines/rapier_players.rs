//! Rapier's own character controller and vehicle.

use physics_bench_scenes::{DT, GRAVITY, Player};
use rapier3d::control::{
    CharacterAutostep, CharacterLength, DynamicRayCastVehicleController,
    KinematicCharacterController, WheelTuning,
};
use rapier3d::prelude::*;

#[derive(Default)]
pub struct Players {
    /// Each character's body, and the velocity of its fall.
    characters: Vec<(RigidBodyHandle, Vector)>,
    cars: Vec<DynamicRayCastVehicleController>,
    steps: usize,
}

impl Players {
    pub fn add(&mut self, player: Player, body: RigidBodyHandle, world: &mut PhysicsWorld) {
        if player == Player::Character {
            world.bodies[body].set_body_type(RigidBodyType::KinematicPositionBased, true);
            return self.characters.push((body, Vector::ZERO));
        }
        let mut car = DynamicRayCastVehicleController::new(body);
        car.index_forward_axis = 2;
        // Near 1.5 Hz and a damping ratio of 0.4, as ours.
        let tuning = WheelTuning {
            suspension_stiffness: 22.0,
            suspension_compression: 1.9,
            suspension_damping: 1.9,
            max_suspension_force: 1e5,
            friction_slip: 0.5,
            ..Default::default()
        };
        for center in Player::WHEELS {
            let (mount, radius) = (center + Vector::Y * 0.15, Player::WHEEL_RADIUS);
            let wheel = car.add_wheel(mount, Vector::NEG_Y, Vector::X, 0.26, radius, &tuning);
            wheel.steering = if center.z < 0.0 { -Player::STEERING } else { 0.0 };
            wheel.engine_force = 400.0;
        }
        self.cars.push(car);
    }

    pub fn control(&mut self, world: &mut PhysicsWorld) {
        let step = CharacterLength::Absolute(0.35);
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(0.01),
            autostep: Some(CharacterAutostep { max_height: step, ..Default::default() }),
            snap_to_ground: Some(step),
            ..Default::default()
        };
        for (number, (handle, fall)) in self.characters.iter_mut().enumerate() {
            let body = &world.bodies[*handle];
            let queries = world
                .query_pipeline_with_filter(QueryFilter::default().exclude_rigid_body(*handle));
            let (shape, pose) = (world.colliders[body.colliders()[0]].shape(), *body.position());
            *fall += GRAVITY * DT;
            let wish = (Player::walk(number, self.steps) + *fall) * DT;
            let moved = controller.move_shape(DT, &queries, shape, &pose, wish, |_| {});
            if moved.grounded {
                *fall = Vector::ZERO;
            }
            world.bodies[*handle]
                .set_next_kinematic_translation(pose.translation + moved.translation);
        }
        for car in &mut self.cars {
            let queries = world.broad_phase.as_query_pipeline_mut(
                world.narrow_phase.query_dispatcher(),
                &mut world.bodies,
                &mut world.colliders,
                QueryFilter::default().exclude_rigid_body(car.chassis),
            );
            car.update_vehicle(DT, queries);
        }
        self.steps += 1;
    }
}
