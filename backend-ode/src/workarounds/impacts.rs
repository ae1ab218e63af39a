//! Impacts, solved at their own instant.
//!
//! ODE finds an impact only after it, and then also pushes the bodies apart. So a fast or bouncing
//! impact gets a solve of no duration, which changes velocities and nothing else.

use physics_core::Error;

use crate::contacts::ContactIndex;
use crate::island::{self, Island};
use crate::scene::Scene;
use crate::solve::{self, Span};
use crate::tuning::SHARP_SPEED;
use crate::workarounds::contact_rows;

/// Solves the fast or bouncing impacts that have arrived. Solved together, a row of touching elastic
/// bodies would recoil as one, so a small island propagates the impact from pair to pair.
pub fn solve_arrived(
    scene: &mut Scene,
    island: &mut Island,
    start: f64,
    duration: f64,
) -> Result<(), Error> {
    let passes = if island.is_small() { island.bodies.len() } else { 1 };
    for remaining in (0..passes).rev() {
        let is_hit = |contact| time_to_impact(scene, contact, true).is_some();
        if !island.contacts.iter().any(|&contact| is_hit(contact)) {
            break;
        }
        if remaining > 0 {
            island.contacts.retain(|&contact| is_hit(contact) || !propagates(scene, contact));
        }
        solve::solve(scene, island, Span { start, duration: 0.0 })?;
        island::update_contacts(scene, island, start, duration)?;
    }
    Ok(())
}

fn propagates(scene: &Scene, index: ContactIndex) -> bool {
    let contact = &scene.contacts[index];
    contact.bodies.iter().all(|&body| scene.bodies[body].is_dynamic())
        && contact.points.iter().any(|point| point.mixed.restitution > 0.0)
}

/// The time until a contact's first impact that is fast or bounces, among the points that have
/// `arrived` or among those that have not.
pub fn time_to_impact(scene: &Scene, index: ContactIndex, arrived: bool) -> Option<f64> {
    let contact = &scene.contacts[index];
    let model = contact_rows::contact_model(scene, contact);
    let sharp =
        contact.points.iter().filter(|it| it.arrived == arrived && it.spring.is_none()).filter(
            |point| {
                let speed = model.impact_speed(point);
                speed > SHARP_SPEED || model.bounce(point, speed) > 0.0
            },
        );
    sharp.map(|point| model.time_to_impact(point)).reduce(f64::min)
}

/// A body that the step's last solve brought to a surface still has some of its speed. Taking
/// that now gives the beginning of the contact the whole impulse of the impact.
pub fn finish_landings(scene: &mut Scene, island: &mut Island, start: f64) -> Result<(), Error> {
    let mut contacts = island.contacts.iter().map(|&contact| &scene.contacts[contact]);
    if contacts
        .any(|contact| contact.landing_speed > if contact.touching { SHARP_SPEED } else { 0.0 })
    {
        island::update_contacts(scene, island, start, 0.0)?;
        solve::solve(scene, island, Span { start, duration: 0.0 })?;
    }
    Ok(())
}
