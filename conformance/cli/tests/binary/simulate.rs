//! `conformance simulate`.

use physics_api::glam::{Quat, Vec3};
use serde_json::json;

use crate::scenes::*;
use crate::{BACKENDS, Folder, Run};

fn drop_scene() -> serde_json::Value {
    scene([floor(), body(json!({"name": "Ball", "translation": [0, 2, 0]}), BALL, json!({}))])
}

#[test]
fn a_ball_falls_and_rests_on_a_scaled_floor() {
    let folder = Folder::with(&drop_scene());
    for backend in BACKENDS {
        let csv =
            folder.output(&["simulate", "scene.gltf", "--backend", backend, "--steps", "120"]);
        assert!(
            csv.starts_with(
                "step,body,name,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz\n0,1,Ball,0.0,2.0,"
            )
        );
        let rows = rows(&csv);
        assert!(rows.iter().map(|row| row.step).eq(0..=120));
        assert!((rows[30].linear.y + 9.81 / 2.0).abs() < 0.01, "{backend}: {:?}", rows[30]);
        assert!((rows[120].position.y - 0.5).abs() < 0.01, "{backend}: {:?}", rows[120]);
    }
}

#[test]
fn rows_have_the_origin_and_the_velocity_of_the_centre_of_mass() {
    let quarter_turn = std::f32::consts::FRAC_PI_2;
    let motion = json!({
        "gravityFactor": 0, "centerOfMass": [1, 0, 0],
        "linearVelocity": [0, 3, 0], "angularVelocity": [0, quarter_turn, 0],
    });
    let folder = Folder::with(&scene([body(json!({}), BALL, motion)]));
    for backend in BACKENDS {
        let arguments =
            ["simulate", "scene.gltf", "--backend", backend, "--dt", "1/100", "--steps", "100"];
        let last = rows(&folder.output(&arguments)).pop().unwrap();
        assert_eq!((last.body, last.name.as_str()), (0, "node0"));
        assert!(last.position.distance(Vec3::new(1.0, 3.0, 1.0)) < 0.01, "{backend}: {last:?}");
        assert!(
            last.rotation.angle_between(Quat::from_rotation_y(quarter_turn)) < 0.01,
            "{last:?}"
        );
        assert!(last.linear.distance(Vec3::Y * 3.0) < 1e-3, "{backend}: {last:?}");
        assert!(last.angular.distance(Vec3::Y * quarter_turn) < 1e-3, "{backend}: {last:?}");
    }
}

#[test]
fn names_stay_text() {
    let cases = [
        ("Fût 2", "Fût 2"),
        ("a,b", "\"a,b\""),
        ("6\" nail\nbent", "\"6\"\" nail\nbent\""),
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("-1,+1", "\"'-1,+1\""),
        ("a;=1+1", "\"a;=1+1\""),
    ];
    let nodes = cases.map(|(name, _)| body(json!({"name": name}), BALL, json!({})));
    let csv = Folder::with(&scene(nodes)).output(&["simulate", "scene.gltf", "--steps", "0"]);
    for (place, (_, cell)) in cases.iter().enumerate() {
        assert!(csv.contains(&format!("\n0,{place},{cell},0.0,")), "no {cell} in {csv}");
    }
}

#[test]
fn neither_the_files_form_nor_threads_change_the_output() {
    let folder = Folder::with(&drop_scene());
    let name = "Scène à moi.GLTF";
    folder.write(name, &format!("\u{FEFF}{:#}\n", drop_scene()).replace('\n', "\r\n"));
    let plain = folder.output(&["simulate", "scene.gltf"]);
    assert_eq!(folder.output(&["simulate", name, "--threads", "2"]), plain);
    assert_eq!(plain.lines().count(), 302);
}

#[test]
fn warnings_go_to_standard_error() {
    let folder = Folder::with(&scene([
        body(json!({"name": "Sheet", "scale": [1, 0, 1]}), CUBE, json!(null)),
        body(
            json!({"name": "Rocket", "translation": [49_990, 0, 0]}),
            BALL,
            json!({"linearVelocity": [90, 0, 0]}),
        ),
    ]));
    let run = folder.run(&["simulate", "scene.gltf", "--steps", "10"]);
    assert_eq!((run.status, rows(&run.out).len()), (Some(0), 11));
    assert!(run.err.starts_with("warning: scene.gltf: node 0 \"Sheet\": "), "{run:?}");
    assert!(run.err.contains("\"Rocket\" left the world's bounds in step 7"), "{run:?}");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::with(&drop_scene());
    let run =
        Run::unread(&mut folder.command(&["simulate", "scene.gltf", "--steps", "4000000000"]));
    assert_eq!((run.status, run.err.as_str()), (Some(0), ""));
}

#[test]
fn the_environment_names_the_backend_unless_the_command_does() {
    let folder = Folder::with(&drop_scene());
    let run = |arguments| Run::of(folder.command(arguments).env("PHYSICS_BACKEND", "bullet"));
    assert!(run(&["simulate", "scene.gltf"][..]).err.contains("named by PHYSICS_BACKEND"));
    assert_eq!(run(&["simulate", "scene.gltf", "--backend", BACKENDS[0]][..]).status, Some(0));
}

#[test]
fn bad_usage_and_input_give_status_2() {
    let folder = Folder::with(&drop_scene());
    for (option, value, words) in [
        ("--dt", "0", "--dt"),
        ("--dt", "-0.01", "must be from"),
        ("--dt", "NaN", "--dt"),
        ("--dt", "0,01", "such as 0.01"),
        ("--steps", "-1", "--steps"),
        ("--threads", "0", "threads is 0"),
        ("--backend", "bullet", "choose native, rapier or ode"),
    ] {
        folder.assert_refused(&["simulate", "scene.gltf", option, value], words);
    }
    folder.write("cut.gltf", &drop_scene().to_string()[..100]);
    for command in ["simulate", "compare"] {
        folder.assert_refused(&[command, "cut.gltf"], "cut.gltf: it is cut short");
        folder.assert_refused(&[command, "absent.glb"], "absent.glb: cannot be read");
        folder.assert_refused(&[command, "."], ".: cannot be read");
    }
}
