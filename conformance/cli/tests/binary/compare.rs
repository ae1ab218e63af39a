//! `conformance compare`.

use serde_json::{Value, json};

use crate::scenes::*;
use crate::{BACKENDS, FIXTURES, Folder};

/// A cube that rests, and a leaning column of spinning cubes that falls into a heap.
fn heap() -> Value {
    let resting = body(json!({"name": "Resting", "translation": [15, 0.5, 15]}), CUBE, json!({}));
    let falling = (0..8).map(|level| {
        let level = f64::from(level);
        let place = json!({"translation": [0.2 * level, 1.0 + 1.8 * level, 0.1 * level]});
        body(place, CUBE, json!({"angularVelocity": [3, level, 1]}))
    });
    scene([floor(), resting].into_iter().chain(falling))
}

/// A cube of 1 kg under one of this `mass`.
#[cfg(all(feature = "native", feature = "rapier"))]
fn crushed(mass: f32) -> Value {
    let cube = |y, mass| body(json!({"translation": [0, y, 0]}), CUBE, json!({"mass": mass}));
    scene([floor(), cube(0.5, 1.0), cube(1.5, mass)])
}

#[test]
fn a_backend_does_not_part_from_itself() {
    let folder = Folder::with(&heap());
    for backend in BACKENDS {
        let text =
            folder.output(&["compare", "scene.gltf", "--backend", backend, "--backend", backend]);
        assert!(text.contains(&format!("{backend} and {backend}: no body parts ways")), "{text}");
        assert!(text.contains("0.000 m, 0.0°"), "{text}");
    }
}

#[test]
#[cfg(all(feature = "native", feature = "rapier"))]
fn what_it_reports_is_what_simulate_shows() {
    let folder = Folder::with(&heap());
    let text = folder.output(&["compare", "scene.gltf", "--json", "gaps.json"]);
    let report = folder.json("gaps.json");
    let pairs = report["pairs"].as_array().unwrap();
    assert_eq!(pairs.len(), BACKENDS.len() * (BACKENDS.len() - 1) / 2);
    assert_eq!(pairs[0]["backends"], json!(["native", "rapier"]));

    let [one, other] = ["native", "rapier"]
        .map(|backend| rows(&folder.output(&["simulate", "scene.gltf", "--backend", backend])));
    let tracks = pairs[0]["bodies"].as_array().unwrap();
    for track in tracks {
        let own = || one.iter().zip(&other).filter(|(row, _)| row.body == track["body"]);
        let distance = |(one, other): (&Row, &Row)| one.position.distance(other.position);
        let (mut before, mut travel) = (own().next().unwrap(), 0.0);
        let parted = own().find(|&(one, other)| {
            travel += distance((one, before.0)).min(distance((other, before.1)));
            before = (one, other);
            distance((one, other)) > 0.05 + 0.01 * travel
                || one.rotation.angle_between(other.rotation) > 5_f32.to_radians()
        });
        assert_eq!(track["parted"]["step"].as_u64(), parted.map(|(row, _)| row.step), "{track}");
        let greatest = own().map(distance).fold(0.0, f32::max);
        assert_eq!(track["greatest"]["distance"].as_f64().unwrap() as f32, greatest, "{track}");
    }

    let parted: Vec<_> = tracks.iter().filter(|track| !track["parted"].is_null()).collect();
    assert!(text.contains(&format!("native and rapier: {} of 9 moving", parted.len())), "{text}");
    assert!(parted.iter().all(|track| text.contains(track["name"].as_str().unwrap())), "{text}");
    assert!(!text.contains("Resting"), "{text}");
}

#[test]
#[cfg(all(feature = "native", feature = "rapier"))]
fn a_flag_fails_on_a_difference_but_not_on_chaos() {
    let pair = ["compare", "scene.gltf", "--backend", "native", "--backend", "rapier"];
    let strict = [&pair[..], &["--fail-on-difference", "--json", "gaps.json"]].concat();
    let text = Folder::with(&heap()).output(&strict);
    assert!(text.contains("moving bodies part ways") && text.contains("Nothing differs"), "{text}");

    // In a fall of 120 m, Rapier's integrator gains 10 cm: see `ordeals/free_fall`.
    let text = Folder::with(&scene([body(json!({}), BALL, json!({}))])).output(&strict);
    assert!(text.contains("no body parts ways"), "{text}");

    // Rapier's contacts give under a load: see `ordeals/crushing_load`.
    let folder = Folder::with(&crushed(300.0));
    let run = folder.run(&strict);
    assert!(
        run.status == Some(1) && run.err.contains("beyond chaos: native and rapier"),
        "{run:?}"
    );
    assert_eq!(folder.json("gaps.json")["pairs"][0]["bodies"][1]["beyond_spread"], true);
    assert_eq!(run.out, folder.output(&pair));
}

#[test]
#[cfg(all(feature = "native", feature = "rapier", feature = "ode"))]
fn chaos_on_one_engine_is_no_excuse_if_the_others_are_steady_and_agree() {
    let folder = Folder::with(&crushed(1000.0));
    let run = folder.run(&["compare", "scene.gltf", "--fail-on-difference", "--json", "gaps.json"]);
    assert_eq!(run.status, Some(1), "{run:?}");
    for pair in folder.json("gaps.json")["pairs"].as_array().unwrap() {
        let has_rapier = pair["backends"].as_array().unwrap().contains(&json!("rapier"));
        assert_eq!(pair["bodies"][0]["beyond_spread"], has_rapier, "{pair}");
    }
}

#[test]
fn bad_usage_is_found_before_the_run_and_costs_no_file() {
    let folder = Folder::with(&heap());
    let endless = |json| ["compare", "scene.gltf", "--steps", "4000000000", "--json", json];
    folder.assert_refused(&endless("absent/gaps.json"), "cannot write absent/gaps.json");
    folder.assert_refused(&endless("./scene.gltf"), "it is also the scene");
    assert_eq!(folder.read("scene.gltf"), Some(heap().to_string()));

    let alone = ["compare", "scene.gltf", "--json", "gaps.json", "--backend", BACKENDS[0]];
    folder.assert_refused(&alone, "needs two backends");
    assert_eq!(folder.read("gaps.json"), None);
}

#[test]
fn save_files_and_recordings_run_too() {
    let folder = Folder::new();
    for (name, steps) in [("1.json", 70), ("1.save", 70), ("1.recording", 60)] {
        let file = format!("{FIXTURES}/{name}");
        let rows = rows(&folder.output(&["simulate", &file, "--steps", "70"]));
        assert_eq!(rows.last().unwrap().step, steps);
        let twice = ["--backend", BACKENDS[0]].repeat(2);
        let text = folder.output(&[&["compare", &file, "--steps", "70"], &twice[..]].concat());
        assert!(
            text.contains(&format!("{steps} steps")) && text.contains("Nothing differs"),
            "{text}"
        );
    }
    folder.write("cut.json", r#"{"format": "physics-api save", "vers"#);
    folder.assert_refused(&["simulate", "cut.json"], "cut.json: the file is cut short");
}
