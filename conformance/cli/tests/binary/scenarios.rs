//! Running and listing the suite.

use physics_conformance::Suite;

use crate::{BACKENDS, Folder, Run};

fn names() -> Vec<&'static str> {
    Suite::standard().scenarios().map(|scenario| scenario.name()).collect()
}

/// The first scenario's name.
fn one() -> &'static str {
    names()[0]
}

#[test]
fn list_has_a_line_for_each_scenario() {
    let list = Folder::new().output(&["list"]);
    assert_eq!(Vec::from_iter(list.lines().filter_map(|line| line.split(' ').next())), names());
}

#[test]
fn the_table_the_json_and_the_xml_cover_what_the_filters_select() {
    let folder = Folder::new();
    folder.write("all.json", &"longer than what replaces it ".repeat(10_000));
    let filters = [&one()[1..], names()[1]];
    let text = folder.output(&[filters[0], "--json", "all.json", filters[1], "--junit", "all.xml"]);
    assert!(
        text.lines().all(|line| line.chars().count() <= 80) && !text.contains('\u{1B}'),
        "{text}"
    );
    for words in ["expected", "Summary"].iter().chain(BACKENDS).chain(&filters) {
        assert!(text.contains(words), "no {words} in {text}");
    }
    assert!(!text.contains("Who supplies what"), "{text}");

    let selected =
        names().into_iter().filter(|name| filters.iter().any(|filter| name.contains(filter)));
    let runs: Vec<_> =
        selected.flat_map(|name| BACKENDS.iter().map(move |&backend| [name, backend])).collect();
    let json = folder.json("all.json");
    let results = json["results"].as_array().unwrap();
    let found = results
        .iter()
        .map(|result| ["scenario", "backend"].map(|key| result[key].as_str().unwrap()));
    assert_eq!(Vec::from_iter(found), runs);
    assert_eq!(json["abilities"][0]["support"], "engine");
    for result in results {
        assert!(result["tier"] == "contract" || result["tier"] == "fidelity");
        assert!(result["outcome"] == "pass" || result["outcome"] == "deviation");
        let check = &result["checks"][0];
        assert!(["name", "unit"].iter().all(|key| check[key].is_string()), "{check}");
        assert!(
            ["measured", "expected", "tolerance"].iter().all(|key| check[key].is_number()),
            "{check}"
        );
    }

    let xml = folder.read("all.xml").unwrap();
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let count = |tag| xml.descendants().filter(|node| node.has_tag_name(tag)).count();
    assert_eq!(["testsuite", "testcase", "failure"].map(count), [BACKENDS.len(), runs.len(), 0]);
}

#[test]
fn a_named_backend_runs_alone_and_once() {
    let (folder, backend) = (Folder::new(), BACKENDS[BACKENDS.len() - 1]);
    let shouted = backend.to_uppercase();
    folder.output(&[one(), "--backend", backend, "--backend", &shouted, "--json", "one.json"]);
    let json = folder.json("one.json");
    let own =
        json["results"].as_array().unwrap().iter().filter(|result| result["scenario"] == one());
    assert_eq!(Vec::from_iter(own.map(|result| &result["backend"])), [backend]);
}

#[test]
fn a_closed_pipe_costs_no_file() {
    let folder = Folder::new();
    let run = Run::unread(&mut folder.command(&[one(), "--json", "one.json"]));
    assert_eq!((run.status, run.err.as_str()), (Some(0), ""));
    assert_eq!(folder.json("one.json")["results"][0]["scenario"], one());
}

#[test]
fn bad_usage_is_found_before_the_run_and_costs_no_file() {
    let folder = Folder::new();
    folder.write("old.json", "old");
    folder.assert_refused(&[one(), "no such thing"], "\"no such thing\": `conformance list`");
    folder.assert_refused(&["--backend", "bullet"], "choose native, rapier or ode");
    folder.assert_refused(&["--colour"], "--colour");
    folder.assert_refused(&["--json", "."], "cannot write .");
    folder.assert_refused(
        &["--json", "old.json", "--junit", "absent/a.xml"],
        "cannot write absent/a.xml",
    );
    folder.assert_refused(&["--json", "./new", "--junit", "new"], "it is also the JSON file");
    assert_eq!((folder.read("old.json").as_deref(), folder.read("new")), (Some("old"), None));
}

#[test]
#[cfg(not(feature = "ode"))]
fn a_backend_that_is_not_built_in_names_its_feature() {
    Folder::new().assert_refused(&["--backend", "ode"], "--features ode");
}
