use physics_core::glam::{DQuat, DVec3};
use physics_core::{Error, Shape};

use super::{Engine, overlaps};
use crate::convert::{Frame, Twist, Wrench};
use crate::tuning::RUNAWAY_SPEED;

/// The speed that 6 N give 2 kg in half a second.
fn accelerate(engine: &mut Engine) -> Result<f64, Error> {
    engine.reset(0.0);
    let in_ode = engine.add_dynamic(Frame::default(), Twist::default(), 2.0, DVec3::ONE);
    engine.push(in_ode, Wrench { force: DVec3::X * 6.0, torque: DVec3::ZERO });
    engine.solve(0.5, 1, 0)?;
    Ok(engine.state(in_ode).1.linear.x)
}

/// Builds of ODE without assertions check nothing, and so have no aborts to catch.
fn ode_has_assertions() -> bool {
    ode_sys::initialize().unwrap();
    // SAFETY: ODE returns a static string.
    let configuration = unsafe { std::ffi::CStr::from_ptr(ode_sys::dGetConfiguration()) };
    !configuration.to_string_lossy().contains("ODE_EXT_no_debug")
}

#[test]
fn an_abort_inside_a_step_loses_its_bodies_and_harms_nothing_else() {
    let mut bystander = Engine::new().unwrap();
    let mut victim = Engine::new().unwrap();
    let spin = Twist { linear: DVec3::ZERO, angular: DVec3::NAN };
    let lost = victim.add_dynamic(Frame::default(), spin, 1.0, DVec3::ONE);
    assert_eq!(victim.solve(0.5, 1, 0), Ok(()));

    let (_, twist) = victim.state(lost);
    assert!(twist.linear.x > RUNAWAY_SPEED || twist.angular.is_nan());
    assert_eq!(accelerate(&mut victim), Ok(1.5));
    assert_eq!(accelerate(&mut bystander), Ok(1.5));
    drop(victim);
    assert_eq!(accelerate(&mut bystander), Ok(1.5));
    assert_eq!(accelerate(&mut Engine::new().unwrap()), Ok(1.5));
}

#[test]
fn an_abort_while_filling_the_world_is_the_error_of_the_solve() {
    let mut engine = Engine::new().unwrap();
    let frame = Frame { position: DVec3::ZERO, rotation: DQuat::from_xyzw(0.0, 0.0, 0.0, 0.0) };
    engine.add_dynamic(frame, Twist::default(), 1.0, DVec3::ONE);
    assert_eq!(engine.solve(0.5, 1, 0).is_err(), ode_has_assertions());
}

#[test]
fn a_capsule_runs_along_y_and_normals_point_at_the_second_shape() {
    let shapes = [Shape::capsule(0.5, 2.0), Shape::sphere(0.5)];
    let above = Frame { position: DVec3::Y * 1.75, ..Frame::default() };
    let overlaps: Vec<_> =
        overlaps(shapes.each_ref().map(Shape::geometry), [Frame::default(), above])
            .unwrap()
            .collect();
    assert_eq!(overlaps.len(), 1);
    assert!(overlaps[0].normal.abs_diff_eq(DVec3::Y, 1e-6));
    assert!((overlaps[0].depth - 0.25).abs() < 1e-6);
}
