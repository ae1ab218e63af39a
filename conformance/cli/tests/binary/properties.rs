//! Checking properties on generated scenes.

use physics_conformance::properties::{Family, Property, SceneDef};

use crate::{BACKENDS, Folder};

#[test]
fn filters_families_and_seeds_choose_what_is_checked() {
    let folder = Folder::new();
    let choice = ["properties", "momentum", "stands", "--family", "cloud", "--scenes", "3"];
    let run = folder.run(&[&choice[..], &["--seed", "40", "--json", "rates.json"]].concat());
    assert!(run.out.contains("angular_momentum") && !run.out.contains("finite"), "{run:?}");

    let json = folder.json("rates.json");
    let found = json["properties"].as_array().unwrap().iter().map(|rate| {
        let [property, backend] = ["property", "backend"].map(|key| rate[key].as_str().unwrap());
        (property, backend, rate["checked"].as_u64().unwrap())
    });
    let expected = [("momentum", 3), ("angular_momentum", 3), ("stands", 0)]
        .into_iter()
        .flat_map(|(property, count)| BACKENDS.iter().map(move |&it| (property, it, count)));
    assert_eq!(Vec::from_iter(found), Vec::from_iter(expected));
}

#[test]
fn a_scene_of_too_many_bodies_is_skipped() {
    let folder = Folder::new();
    let is_large = |&seed: &u64| SceneDef::generate(seed).body_count() > 12;
    // Only a structure is checked for standing, and the next seed is of another family.
    let structures = (0..).filter(|&seed| Family::of(seed) == Family::Structure);
    let seed = structures.filter(|seed| !is_large(&(seed + 1))).find(is_large).unwrap().to_string();
    let checked = ["12", "1000"].map(|most| {
        let choice = ["--seed", &seed, "--scenes", "1", "--max-bodies", most, "--json", most];
        folder.run(&[&["properties", "stands", "--backend", "native"], &choice[..]].concat());
        folder.json(most)["properties"][0]["checked"].as_u64()
    });
    assert_eq!(checked, [Some(0), Some(1)]);
}

#[test]
fn the_number_of_jobs_changes_no_result() {
    let folder = Folder::new();
    let [one, three] = ["1", "3"].map(|jobs| {
        folder.run(&["properties", "gain", "--scenes", "5", "--jobs", jobs, "--json", jobs]);
        folder.json(jobs)
    });
    assert_eq!(one, three);
}

#[test]
fn the_suite_has_the_rates_in_each_of_its_outputs() {
    let folder = Folder::new();
    let outputs = ["--json", "all.json", "--junit", "all.xml", "--report", "."];
    let run = folder.run(&[&["flight/projectile", "--scenes", "1"], &outputs[..]].concat());
    assert!(Property::ALL.iter().all(|it| run.out.contains(it.name())), "{run:?}");

    let rates = Property::ALL.len() * BACKENDS.len();
    assert_eq!(folder.json("all.json")["properties"].as_array().unwrap().len(), rates);
    assert_eq!(folder.read("all.xml").unwrap().matches(".property\"").count(), rates);
    let page = folder.page(".");
    assert!(page["generated"] == 1 && page["properties"][0]["rates"][0]["shown"] == "0/1");
}

#[test]
fn shrink_judges_one_scene() {
    let out = Folder::new().output(&["shrink", "0", "finite"]);
    assert_eq!(out.matches("finite holds").count(), BACKENDS.len(), "{out}");
    assert!(out.contains(Family::of(0).name()), "{out}");
}

/// Rapier is known to lose the energy of free mechanisms.
#[cfg(feature = "rapier")]
#[test]
fn shrink_saves_a_failure_that_simulate_opens() {
    let folder = Folder::new();
    let choice = ["energy_kept", "--backend", "rapier"];
    let survey = ["--family", "tumbling", "--scenes", "20", "--json", "rates.json"];
    folder.run(&[&["properties"], &choice[..], &survey].concat());
    let seed = folder.json("rates.json")["properties"][0]["failures"][0]["seed"].to_string();

    let run = folder.run(&[&["shrink", &seed], &choice[..], &["--saves", "new"]].concat());
    assert!(run.status == Some(1) && run.out.contains("body 0: "), "{run:?}");
    let save = format!("new/energy_kept-rapier-{seed}.save");
    let rows = folder.output(&["simulate", &save, "--steps", "0"]).lines().count() - 1;
    assert_eq!(rows, run.out.lines().filter(|line| line.starts_with("body ")).count());
}

#[test]
fn bad_usage_is_refused() {
    let folder = Folder::new();
    folder.assert_refused(&["properties", "gravity"], "try finite, no_explosion");
    folder.assert_refused(&["properties", "--family", "cars"], "one of heap, cloud");
    folder.assert_refused(&["properties", "--scenes", "0"], "--scenes");
    folder.assert_refused(&["properties", "--jobs", "0"], "--jobs");
    folder.assert_refused(&["shrink", "x"], "<SEED>");
}
