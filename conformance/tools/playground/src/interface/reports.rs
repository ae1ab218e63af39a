//! A scenario's checks, as rows of a panel.

use std::cmp::Reverse;

use physics_conformance::{Check, Outcome};

use super::canvas::{BAD, BRIGHT, Color, FAINT, GOOD, NOTABLE, PLAIN, Row, fitted, row, wrapped};
use crate::session::Verdict;

/// The worst checks come first, so that those that do not fit in `most_rows` matter least.
pub fn verdict(verdict: &Verdict, columns: usize, most_rows: usize) -> Vec<Row> {
    let result = &verdict.result;
    let heading = (format!("  on {}", result.backend), BRIGHT);
    let mut rows = vec![vec![(result.outcome.to_string(), color(result.outcome)), heading]];
    if verdict.disturbed {
        let caveat = "You touched it or switched engine, so this proves nothing.";
        rows.extend(wrapped(caveat, columns, NOTABLE));
    }
    rows.extend(result.error.iter().flat_map(|error| wrapped(error, columns, BAD)));

    let mut checks: Vec<_> = result.checks.iter().collect();
    checks.sort_by_key(|check| Reverse(check.outcome()));
    let longest = checks.iter().map(|check| check.name.chars().count()).max().unwrap_or(0);
    for (place, check) in checks.iter().enumerate() {
        if rows.len() + 2 >= most_rows {
            rows.push(row(format!("and {} more", checks.len() - place), FAINT));
            break;
        }
        let name = fitted(&check.name, longest.min(columns / 2));
        let [measured, expected] = figures(check);
        let measured = (format!(" {measured:>10}"), color(check.outcome()));
        rows.push(vec![(name, PLAIN), measured, (expected, FAINT)]);
        let causes = check.note.iter().chain(check.deviation.iter().map(|it| &it.cause));
        rows.extend(causes.flat_map(|cause| wrapped(cause, columns, FAINT).into_iter().take(3)));
    }
    rows.push(row("R again, PgDn next, P play on, Esc close", FAINT));
    rows
}

fn color(outcome: Outcome) -> Color {
    match outcome {
        Outcome::Pass => GOOD,
        Outcome::Deviation => NOTABLE,
        _ => BAD,
    }
}

/// What was measured, and what was expected.
fn figures(check: &Check) -> [String; 2] {
    let [measured, expected, tolerance] =
        [check.measured, check.expected, check.tolerance].map(number);
    match check.unit {
        "bool" => [check.is_within_tolerance().to_string(), String::new()],
        "count" => [measured, format!("  expected {expected}")],
        unit => [measured, format!("  expected {expected} ±{tolerance} {unit}")],
    }
}

/// To four decimals, without the zeros at the end.
fn number(value: f32) -> String {
    if value != 0.0 && !(1e-3..1e6).contains(&value.abs()) {
        return format!("{value:.1e}");
    }
    format!("{value:.4}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[test]
fn numbers_are_short_and_keep_their_size() {
    let numbers = [0.0, 100.0, -4.905, 0.000_012_3, f32::NAN].map(number);
    assert_eq!(numbers, ["0", "100", "-4.905", "1.2e-5", "NaN"]);
}
