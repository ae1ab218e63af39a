//! A comparison, for a person to read.

use super::gap::Gap;
use super::{Comparison, Pair};
use crate::table::{Table, heading, paragraph};

/// The most bodies that are listed for a pair of backends. The JSON has them all.
const LISTED: usize = 20;

pub fn render(comparison: &Comparison) -> String {
    let Comparison { file, steps, dt, threshold, pairs, .. } = comparison;
    let (seconds, distance, angle) = (*steps as f32 * dt, threshold.distance, threshold.angle);
    let rule = format!(
        "{steps} steps, {seconds:.2} s. A body parts ways when two backends have it more than \
         {distance} m or {:.0}° apart.",
        angle.to_degrees()
    );
    format!("{file}\n") + &paragraph(&rule, 0) + &pairs.iter().map(pair).collect::<String>()
}

fn pair(Pair { backends: [one, other], bodies, .. }: &Pair) -> String {
    let mut parted: Vec<_> = bodies.iter().filter_map(|body| Some((body.parted?, body))).collect();
    parted.sort_by_key(|(moment, _)| moment.step);
    let (count, total) = (parted.len(), bodies.len());
    if parted.is_empty() {
        let greatest = bodies.iter().fold(Gap::default(), |gap, body| gap.max(body.greatest));
        return heading(&format!("{one} and {other}: no body parts ways"))
            + &format!("  The greatest gap is {}.\n", gap(greatest));
    }

    let mut table = Table::default();
    table.header("  name", ["body", "from step", "time", "greatest gap", "last gap"]);
    for (moment, body) in parted.iter().take(LISTED) {
        let (step, time) = (moment.step.to_string(), format!("{:.2} s", moment.time));
        // A name must not steer the terminal.
        let name = body.name.replace(char::is_control, "\u{FFFD}");
        let cells = [body.body.to_string(), step, time, gap(body.greatest), gap(body.last)];
        table.row(&format!("  {}", name.trim()), cells);
    }
    let mut text =
        heading(&format!("{one} and {other}: {count} of {total} moving bodies part ways"));
    text += &table.render();
    if count > LISTED {
        text += &format!("  and {} more, which --json lists\n", count - LISTED);
    }
    text
}

fn gap(Gap { distance, angle }: Gap) -> String {
    format!("{distance:.3} m, {:.1}°", angle.to_degrees())
}
