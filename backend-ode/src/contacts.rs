//! Pairs of colliders that are near each other, and what a step did to them.

use educe::Educe;
use physics_core::contact::{RELEASE_DISTANCE, touches};
use physics_core::fallback::warm_start::nearest_point;
use physics_core::glam::DVec3;
use physics_core::{BodyIndex, ContactPoint, LinkId, Pair, Report, dense_index};

use crate::scene::Scene;
use crate::workarounds::speculative::Point;

dense_index!(pub ContactIndex);

/// Two colliders whose boxes overlap.
#[derive(Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Contact {
    pub pair: Pair,
    pub bodies: [BodyIndex; 2],
    /// Where they touch or are about to, as of the last update.
    pub points: Vec<Point>,
    /// The number of the substep in which it was last updated.
    pub substep: u64,
    /// The mean force on a point in the last solve.
    pub last_force: DVec3,
    /// The greatest error that the last solve left in the parting speed of a point that pushed, in m/s.
    pub residual: f64,
    /// How many times the usual iterations its residuals have earned its island.
    pub iteration_factor: f32,
    /// The speed of a *landing*, or zero: an impact that the last solve slowed to end at the surface.
    pub landing_speed: f64,
    /// The energy that the landing took, in J.
    pub landing_energy: f64,
    /// The points that the game reads, with the forces of the step so far.
    record: Vec<ContactPoint>,
    /// Where their positions are measured from.
    origin: DVec3,
    pub touching: bool,
    /// Whether it had points at the last update. That is what a one-way collider remembers.
    pub blocked: bool,
    /// Whether it overlaps deeply, and is parted by a [split impulse](crate::workarounds::split_impulses).
    pub is_embedded: bool,
    /// The least separation in the last solve.
    pub separation: f64,
    /// Whether it has pushed in this step.
    pushed: bool,
    /// Holds two dynamic bodies in one island while it has points.
    link: Option<LinkId>,
}

impl Contact {
    pub fn new(pair: Pair, bodies: [BodyIndex; 2]) -> Self {
        Self {
            pair,
            bodies,
            points: Vec::new(),
            substep: 0,
            last_force: DVec3::ZERO,
            residual: 0.0,
            iteration_factor: 1.0,
            landing_speed: 0.0,
            landing_energy: 0.0,
            record: Vec::new(),
            origin: DVec3::ZERO,
            touching: false,
            blocked: false,
            is_embedded: false,
            separation: f64::INFINITY,
            pushed: false,
            link: None,
        }
    }

    /// The whole force between the two in the last solve, in N.
    pub fn last_load(&self) -> f32 {
        self.last_force.length() as f32 * self.points.len() as f32
    }

    /// Starts the record of a step of which a `fraction` has passed. If any has, the pair has just
    /// been woken, and bore its old forces until now.
    pub fn open_record(&mut self, fraction: f32) {
        self.pushed = false;
        if self.touching && fraction > 0.0 {
            self.record.iter_mut().for_each(|point| point.force *= fraction);
        } else {
            self.record.clear();
        }
    }

    /// The record, as seen from `origin`.
    pub fn recorded_points(&self, origin: DVec3) -> impl Iterator<Item = ContactPoint> {
        let offset = (self.origin - origin).as_vec3();
        self.record.iter().copied().map(move |mut point| {
            point.position += offset;
            point
        })
    }

    /// Adds a solve's `points`, which are seen from `origin`, to the record. ODE's points have no
    /// identity from solve to solve, so each older point's force is added to the nearest new point.
    pub fn add_to_record(&mut self, points: &[ContactPoint], origin: DVec3) {
        let pushes = points.iter().any(|point| point.force.dot(point.normal) > 0.0);
        // An impact that has bounced off is remembered where it happened.
        if self.pushed && !pushes {
            return;
        }
        self.pushed |= pushes;
        let offset = (std::mem::replace(&mut self.origin, origin) - origin).as_vec3();
        let older = self.record.len();
        let is_near = |point: &&ContactPoint| {
            point.separation < RELEASE_DISTANCE || point.force.dot(point.normal) > 0.0
        };
        self.record.extend(points.iter().filter(is_near));
        let (old, new) = self.record.split_at_mut(older);
        for old in old {
            let distance =
                |point: &&mut ContactPoint| point.position.distance_squared(old.position + offset);
            if let Some((_, nearest)) = nearest_point(new.iter_mut(), distance) {
                nearest.force += old.force;
                nearest.approach_speed = nearest.approach_speed.max(old.approach_speed);
            }
        }
        self.record.drain(..older);
    }
}

/// Joins the islands of a contact that has points, which wakes what an awake body runs into.
pub fn update_link(scene: &mut Scene, index: ContactIndex) {
    let contact = &mut scene.contacts[index];
    if contact.points.is_empty() {
        if let Some(link) = contact.link.take() {
            scene.islands.unlink(link);
        }
    } else if contact.bodies.iter().all(|&body| scene.bodies[body].is_dynamic()) {
        contact.link.get_or_insert_with(|| scene.islands.link(contact.bodies.map(Some), ()));
    } else {
        for body in contact.bodies {
            if !scene.islands.is_awake(body) {
                scene.islands.wake(body);
            }
        }
    }
}

/// Reports what began and ceased to touch, and forgets the pairs whose boxes have parted.
pub fn report(scene: &mut Scene, report: &mut Report) {
    while let Some(index) = scene.updated_contacts.pop() {
        let contact = &mut scene.contacts[index];
        let touching = touches(contact.touching, contact.separation as f32, contact.pushed);
        report.note(contact.pair, std::mem::replace(&mut contact.touching, touching), touching);
        let [first, second] = [contact.pair.first(), contact.pair.second()]
            .map(|collider| scene.colliders[collider].bounds);
        if !touching && !first.overlaps(&second) {
            remove(scene, index);
        }
    }
}

pub fn remove(scene: &mut Scene, index: ContactIndex) {
    let Contact { pair, link, .. } = scene.contacts.release(index);
    scene.colliders[pair.first()].contacts.remove(&pair.second());
    scene.colliders[pair.second()].contacts.remove(&pair.first());
    if let Some(link) = link {
        scene.islands.unlink(link);
    }
}
