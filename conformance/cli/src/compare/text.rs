//! A comparison, for a person to read.

use physics_conformance::chaos::Gap;

use super::{Comparison, Event, Pair, Refusal};
use crate::table::{Table, heading, paragraph};

/// The most bodies that are listed for a pair of backends. The JSON has them all.
const LISTED: usize = 20;
/// Likewise for events and for refused calls.
const FIRST: usize = 5;

pub fn render(comparison: &Comparison) -> String {
    let Comparison { file, steps, dt, threshold, travel_allowance, pairs, .. } = comparison;
    let (seconds, distance, angle) = (*steps as f32 * dt, threshold.distance, threshold.angle);
    let rule = format!(
        "{steps} steps, {seconds:.2} s. A body parts ways when two backends have it more than \
         {:.0}° apart, or {distance} m plus {:.0}% of its travel. That is put down to chaos if a \
         minute nudge parts it about as far on one backend, unless two or more others are steady \
         and agree.",
        angle.to_degrees(),
        100.0 * travel_allowance
    );
    if pairs.iter().all(|pair| pair.bodies.is_empty() && !pair.differs()) {
        let hint = "It has no moving bodies, so there is nothing to compare. A model without \
                    physics data is a fixed level, unless --model says otherwise.";
        return format!("{file}\n") + &paragraph(hint, 0);
    }
    format!("{file}\n") + &paragraph(&rule, 0) + &pairs.iter().map(pair).collect::<String>()
}

fn pair(pair: &Pair) -> String {
    let mut text = bodies(pair);
    for event in pair.events.iter().filter(|event| event.beyond_spread).take(FIRST) {
        let Event { step, backend, event, bodies, .. } = event;
        text +=
            &format!("  Step {step}, only on {backend}: {event}: {}\n", plain(&bodies.join(", ")));
    }
    for Refusal { step, backend, error } in pair.refusals.iter().take(FIRST) {
        text += &format!("  Step {step}, only on {backend}: a call is refused: {error}\n");
    }
    text + if pair.differs() {
        "  These engines differ here.\n"
    } else {
        "  Nothing differs beyond chaos.\n"
    }
}

/// Replaces control characters, so that a name cannot send escape sequences to the terminal.
fn plain(name: &str) -> String {
    name.replace(char::is_control, "\u{FFFD}")
}

fn bodies(Pair { backends: [one, other], bodies, .. }: &Pair) -> String {
    let mut parted: Vec<_> = bodies.iter().filter_map(|body| Some((body.parted?, body))).collect();
    parted.sort_by_key(|(moment, body)| (!body.beyond_spread, moment.step));
    let (count, total) = (parted.len(), bodies.len());
    if parted.is_empty() {
        let greatest = bodies.iter().fold(Gap::default(), |gap, body| gap.max(body.greatest));
        return heading(&format!("{one} and {other}: no body parts ways"))
            + &format!("  The greatest gap is {}.\n", gap(greatest));
    }

    let mut table = Table::default();
    table.header("  name", ["body", "from step", "time", "greatest gap", "last gap", "cause"]);
    for (moment, body) in parted.iter().take(LISTED) {
        let (step, time) = (moment.step.to_string(), format!("{:.2} s", moment.time));
        let (name, cause) =
            (plain(&body.name), if body.beyond_spread { "engine" } else { "chaos" });
        let cells =
            [body.body.to_string(), step, time, gap(body.greatest), gap(body.last), cause.into()];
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
