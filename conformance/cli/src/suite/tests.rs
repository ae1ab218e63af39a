//! How deviations and failures are reported. The standard suite has no failures to show.

use physics_api::AnyWorld;
use physics_conformance::{Fallible, Scenario, Tier, Trial};

use super::*;

const AWKWARD: &str = "<b> & \"quotes\" ]]> \u{1}";

fn passes(trial: &Trial) -> Fallible {
    trial.near("speed", 9.8123, 9.81, 0.01, "m/s");
    trial.near("drift", -1e-9, 0.0, 0.001, "m");
    trial.near("tiny", 6.742e-4, 6.738e-4, 1.38e-6, "kg");
    trial.near("large", 12345.678, 12345.0, 12.345, "N");
    trial.count("events", 20, 20);
    trial.holds(
        "a fact whose name is far too long for the room that its column has in a narrow terminal",
        true,
    );
    Ok(())
}

fn deviates(trial: &Trial) -> Fallible {
    trial.near("energy", 0.64, 1.0, 0.05, "");
    Ok(())
}

fn fails(trial: &Trial) -> Fallible {
    trial.near("height", 3.0, 2.0, 0.1, "m");
    Err(AWKWARD.into())
}

fn suite() -> Suite {
    let scenarios = [
        Scenario::new("made/passes", Tier::Contract, "", passes),
        Scenario::new("made/deviates", Tier::Fidelity, "", deviates),
        Scenario::new("made/fails", Tier::Contract, "", fails),
    ];
    scenarios.into_iter().try_fold(Suite::default(), Suite::with).unwrap()
}

fn engines() -> impl Iterator<Item = Engine> {
    let known = r#"[{"scenario": "made/deviates", "check": "energy", "cause": "It leaks."}]"#;
    let built_in = AnyWorld::BACKENDS.iter().map(|backend| Engine::built_in(backend).unwrap());
    built_in.map(|engine| engine.with_deviations(known).unwrap())
}

/// Those of each backend that is built in.
fn findings() -> impl Iterator<Item = Findings> {
    engines().map(|engine| measure(&suite(), &[engine], |_| {}).unwrap())
}

#[test]
fn the_text_has_values_marks_causes_and_counts() {
    for findings in findings() {
        let text = console::strip_ansi_codes(&text::render(&findings)).into_owned();
        assert!(text.lines().all(|line| line.chars().count() <= crate::table::width()), "{text}");
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let backend = findings.backends[0];
        for expected in [
            "made/passes (contract) pass speed 9.81 ±0.01 m/s 9.812 drift 0 ±0.001 m 0.0000",
            "tiny 6.738e-4 ±1.4e-6 kg 6.742e-4 large 12345 ±12 N 12346 events 20 20",
            "made/deviates (fidelity) deviates* energy 1 ±0.05 0.640*",
            "made/fails (contract) FAIL! height 2 ±0.1 m 3.00!",
            "known deviation: It leaks.",
            &format!("made/fails on {backend} height: 3 m, expected 2 ± 0.1 {AWKWARD}"),
            &format!("scenarios pass deviation fail {backend} 3 1 1 1"),
        ] {
            assert!(words.contains(expected), "no {expected:?} in {text}");
        }
    }
}

#[test]
fn the_text_puts_each_value_beside_its_own_expected_one() {
    for engine in engines() {
        let mut findings = measure(&suite(), &[engine.clone(), engine], |_| {}).unwrap();
        let events = &mut findings.report.results[1].checks[4];
        (events.measured, events.expected) = (31.0, 31.0);
        let text = console::strip_ansi_codes(&text::render(&findings)).into_owned();
        let rows = Vec::from_iter(text.lines().filter(|line| line.starts_with("  events")));
        let words = Vec::from_iter(rows.iter().flat_map(|row| row.split_whitespace()));
        assert_eq!(words, ["events", "20", "20", "events", "31", "31"], "{text}");
        assert!(rows[0].len() < rows[1].len(), "{text}");
    }
}

#[test]
#[cfg(any(feature = "native", feature = "rapier", feature = "ode"))]
fn sample_page_of_a_failing_scenario() {
    let mut engines = Vec::from_iter(engines());
    let mut replays = ReplayCollector::new(&mut engines);
    let findings = measure(&suite(), &engines, |result| replays.end_run(result)).unwrap();
    let page = crate::report::sample("failing", &replays.page(&suite(), &findings));
    let run = &page["scenarios"][2]["runs"][0];
    assert!(run["outcome"] == "fail" && run["error"] == AWKWARD, "{run}");
    assert_eq!(run["checks"][0]["message"], "height: 3 m, expected 2 ± 0.1");
}

#[test]
fn the_text_has_the_abilities_only_after_the_whole_suite() {
    for mut findings in findings() {
        assert!(!text::render(&findings).contains("Who supplies what"));
        findings.whole = true;
        let text = text::render(&findings);
        assert!(text.contains("Who supplies what") && text.contains("convex hulls"), "{text}");
    }
}

#[test]
fn junit_counts_only_failures_and_keeps_messages_text() {
    for findings in findings() {
        let xml = String::from_utf8(junit::render(&findings).unwrap()).unwrap();
        let xml = roxmltree::Document::parse(&xml).unwrap();
        let root = xml.root_element();
        assert_eq!((root.attribute("tests"), root.attribute("failures")), (Some("3"), Some("1")));
        let failures: Vec<_> =
            xml.descendants().filter(|node| node.has_tag_name("failure")).collect();
        let [failure] = failures[..] else { panic!("{failures:?}") };
        assert_eq!(failure.parent().unwrap().attribute("name"), Some("made/fails"));
        assert!(failure.text().unwrap().ends_with("<b> & \"quotes\" ]]> \u{FFFD}"));
    }
}

#[test]
fn a_failure_gives_status_1_and_a_deviation_does_not() {
    for Findings { mut report, .. } in findings() {
        assert_eq!(verdict(&report).unwrap_err().status(), 1);
        report.results.pop();
        assert!(verdict(&report).is_ok());
    }
}
