//! Formats a check's numbers: short enough for a table, and precise enough to compare with the
//! tolerance.

use physics_conformance::Check;

/// The most characters of a number.
const WIDTH: usize = 8;

/// Such as `9.81 ±0.01 m/s`.
pub fn expected(check: &Check) -> String {
    let mut text = value(check.expected, check);
    if text.contains('.') && !text.contains('e') {
        text = text.trim_end_matches('0').trim_end_matches('.').to_owned();
    }
    if check.tolerance > 0.0 {
        let two_digits = format!("{:.1e}", check.tolerance).parse().unwrap_or(check.tolerance);
        text += &format!(" ±{}", shortest(two_digits));
    }
    match check.unit {
        "bool" | "count" | "" => text,
        unit => format!("{text} {unit}"),
    }
}

pub fn measured(check: &Check) -> String {
    value(check.measured, check)
}

/// `number`, to one decimal place more than the first digit of the check's tolerance.
fn value(number: f32, check: &Check) -> String {
    if check.unit == "bool" {
        return if number == 0.0 { "no" } else { "yes" }.to_owned();
    }
    let text = if check.tolerance > 0.0 {
        let decimals = (1.0 - check.tolerance.log10().floor()).max(0.0) as usize;
        format!("{number:.decimals$}")
    } else {
        number.to_string()
    };
    let is_zero = text.parse() == Ok(0.0);
    let text = if is_zero { text.replace('-', "") } else { text };
    match text.find('.') {
        _ if text.len() <= WIDTH => text,
        _ if is_zero => "0".to_owned(),
        Some(point) if point < WIDTH - 1 && number.abs() >= 0.01 => {
            format!("{number:.*}", WIDTH - 1 - point)
        }
        _ => {
            let mut texts = (0..=3).rev().map(|decimals| format!("{number:.decimals$e}"));
            texts.find(|text| text.len() <= WIDTH).unwrap_or(text)
        }
    }
}

fn shortest(number: f32) -> String {
    let (plain, scientific) = (number.to_string(), format!("{number:e}"));
    if plain.len() <= scientific.len() + 1 { plain } else { scientific }
}
