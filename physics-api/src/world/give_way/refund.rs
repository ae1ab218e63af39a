//! Takes back a part of what a step did to an island.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, Quat, Vec3};
use physics_core::fallback::energy::{BodyStep, Boundary, IslandStep};
use physics_core::fallback::totals::Totals;
use physics_core::{BodyIndex, BodyKind, ColliderIndex, DBodyState, DPose, Velocity, math};

use super::{Start, restitution};
use crate::types::Handle;
use crate::world::{FrontEnd, Region, Store, motion, sweep};

/// How bodies are to be moved, each as a velocity that is kept for one step.
type Moves = BTreeMap<BodyIndex, Vec3>;

/// The bodies of an island, each with the velocity that it would have had if nothing was in its way
/// but the level.
pub(super) struct Refund {
    starts: Vec<Start>,
    free_velocities: Vec<Vec3>,
    boundary: Boundary,
    /// The island's, if it has no boundary.
    angular_momentum: Option<DVec3>,
}

impl Refund {
    /// Call it while the contacts still have the engine's forces. The `breached` colliders do not count
    /// as the level.
    pub fn new(front: &FrontEnd, island: &BTreeSet<BodyIndex>, breached: &[ColliderIndex]) -> Self {
        let starts = Vec::from_iter(island.iter().filter_map(|&it| front.yielding.start_of(it)));
        let free_velocities = starts.iter().map(|it| free_velocity(front, it, breached)).collect();
        let mut boundary = Boundary::default();
        starts.iter().flat_map(|it| holders(front, it.body)).for_each(|it| boundary.add(it));
        let is_free = boundary.velocity.is_none();
        let angular_momentum = is_free.then(|| totals(&front.store, &starts).0.angular_momentum);
        Self { starts, free_velocities, boundary, angular_momentum }
    }

    /// Leaves the island only a `share` of what the step's other contacts and joints did to it. Each
    /// result lies between two velocities that the body's joints allowed, so it tears nothing.
    pub fn apply(self, front: &mut FrontEnd, share: f32) {
        let max_gain = self.step(&front.store).balance().gain.max(0.0);
        for (start, free) in self.starts.iter().zip(&self.free_velocities) {
            // It is refused only for a body that falls past the speed limit.
            let _ = motion::set_velocity(front, start.body, |end| Velocity {
                linear: free.lerp(end.linear, share),
                ..end
            });
        }
        refund_travel(front, &self.starts, share);
        self.starts.iter().for_each(|start| refund_spin(front, start, share));
        if let Some(angular_momentum) = self.angular_momentum {
            restore_spin(front, &self.starts, angular_momentum);
            // The island's turning as a whole must stay, so the rest of its motion pays for a gain.
            let (totals, _) = totals(&front.store, &self.starts);
            let spin = totals.rigid_inertia().inverse() * angular_momentum;
            let rest = 1.0 - 0.5 * spin.dot(angular_momentum) / totals.energy;
            self.limit_gain(front, max_gain, (rest as f32).max(f32::EPSILON));
            restore_spin(front, &self.starts, angular_momentum);
        } else if !self.boundary.does_work {
            self.limit_gain(front, max_gain, 1.0);
        }
    }

    /// What the step has done to the island so far.
    fn step(&self, store: &Store) -> IslandStep<impl Iterator<Item = BodyStep> + Clone + use<>> {
        let bodies = Vec::from_iter(self.starts.iter().map(|start| {
            let body = &store.bodies[start.body];
            let offset = math::rotate(start.rotation, body.spec.mass.center).as_dvec3();
            let pose = DPose::new(start.center - offset, start.rotation);
            let states = [DBodyState { pose, velocity: start.velocity }, body.state];
            BodyStep::new(&body.spec, states, store.gravity * body.spec.gravity_scale)
        }));
        IslandStep { bodies: bodies.into_iter(), boundary: self.boundary.velocity, dt: store.dt }
    }

    /// A body that could not be put on its path has velocities from another place, which can be more
    /// energy. This slows the island until a `fraction` of its kinetic energy has paid that back.
    fn limit_gain(&self, front: &mut FrontEnd, max_gain: f32, fraction: f32) {
        let step = self.step(&front.store);
        let excess = step.balance().gain - max_gain;
        if excess > 0.0 {
            let slowdown = step.slowdown(excess / fraction);
            for start in &self.starts {
                let _ = motion::set_velocity(front, start.body, |old| slowdown.apply(old));
            }
        }
    }
}

/// The velocity of each thing that touches or holds a body, and is not dynamic. Locked axes hold it to the world.
fn holders(front: &FrontEnd, index: BodyIndex) -> impl Iterator<Item = Velocity> {
    let (store, body) = (&front.store, &front.store.bodies[index]);
    let touched = body.colliders.iter().flat_map(|id| front.contacts.touching.partners(id.dense()));
    let jointed = body.joints.iter().flat_map(|joint| store.joints[joint.dense()].bodies);
    let jointed = jointed.map(|side| side.map(|other| &store.bodies[other]));
    let others = touched.map(|other| Some(store.body_of(other))).chain(jointed);
    let holding = others.filter(|other| other.is_none_or(|it| !it.is_dynamic()));
    let locks = (!body.spec.locked_axes.is_empty()).then_some(Velocity::ZERO);
    holding.map(|other| other.map_or(Velocity::ZERO, |it| it.state.velocity)).chain(locks)
}

/// The sums over these bodies about their centre of mass, and that centre.
fn totals(store: &Store, starts: &[Start]) -> (Totals, DVec3) {
    let (mut totals, near) =
        (Totals::default(), starts.first().map_or(DVec3::ZERO, |it| it.center));
    for body in starts.iter().map(|start| &store.bodies[start.body]) {
        let mass = (&body.spec.mass, body.spec.mass.principal_inertia);
        totals.add(mass, (body.center() - near, body.state.pose.rotation), body.state.velocity);
    }
    let [center, _] = totals.center();
    (totals, near + center)
}

/// Bodies that could not be put on their paths have changed the `angular_momentum` of the island. It
/// gets that back by turning as a whole, which no contact or joint resists.
fn restore_spin(front: &mut FrontEnd, starts: &[Start], angular_momentum: DVec3) {
    let (totals, center) = totals(&front.store, starts);
    let spin = totals.missing_spin(angular_momentum).as_vec3();
    for start in starts {
        let arm = -front.store.bodies[start.body].arm_to(center);
        let _ = motion::set_velocity(front, start.body, |old| Velocity {
            linear: old.linear + spin.cross(arm),
            angular: old.angular + spin,
        });
    }
}

/// A body keeps its ricochets off the level, as far as its own speed explains them. Any more came from
/// being pinched.
fn free_velocity(front: &FrontEnd, start: &Start, breached: &[ColliderIndex]) -> Vec3 {
    let (store, body) = (&front.store, &front.store.bodies[start.body]);
    let mut velocity = start.velocity.linear + store.gravity * (body.spec.gravity_scale * store.dt);
    for contact in front.contacts.on(store, body).filter(|_| body.joints.is_empty()) {
        let sides = [contact.first, contact.second].map(|party| party.collider.dense());
        let (obstacle, normal) = (store.body_of(sides[0]), contact.normal());
        let surface = obstacle.velocity_at(store.origin + contact.point().as_dvec3());
        let approach = (surface - velocity).dot(normal);
        let change = contact.force() * (store.dt / body.spec.mass.mass);
        let is_level = !obstacle.is_dynamic() && !sides.iter().any(|it| breached.contains(it));
        if is_level && approach > 0.0 && change.dot(normal) > 0.0 {
            let most = approach * (1.0 + restitution(store, sides, approach, None));
            velocity += change * (most / change.dot(normal)).min(1.0);
        }
    }
    velocity
}

/// Call it once the body has its last rotation.
fn refund_spin(front: &mut FrontEnd, start: &Start, share: f32) {
    let body = &front.store.bodies[start.body];
    let momentum_of = |rotation: Quat, spin| {
        math::rotate(rotation, body.spec.mass.inertia() * math::rotate(rotation.conjugate(), spin))
    };
    let (rotation, initial) = (body.state.pose.rotation, start.velocity.angular);
    let momentum = momentum_of(start.rotation, initial);
    // Left alone it would have kept its angular momentum, or the spin that its joints allowed.
    let spin = if body.joints.is_empty() {
        body.spec.inverse_inertia(rotation) * momentum
    } else {
        initial
    };
    // At the rotation that it has now, that could be more energy than it had.
    let (before, after) = (initial.dot(momentum), spin.dot(momentum_of(rotation, spin)));
    let free = if after > before { spin * (before / after).max(0.0).sqrt() } else { spin };
    let _ = motion::set_velocity(front, start.body, |end| Velocity {
        angular: free.lerp(end.angular, share),
        ..end
    });
}

/// Puts the bodies on the paths that their refunded velocities imply, which keeps the angular momentum.
/// Free flight says nothing of where a jointed body should be, so that stays.
fn refund_travel(front: &mut FrontEnd, starts: &[Start], share: f32) {
    let store = &front.store;
    let bodies = starts.iter().map(|start| (start, &store.bodies[start.body]));
    let free = bodies.filter(|(_, body)| body.joints.is_empty());
    let mut moves = Moves::from_iter(free.clone().map(|(start, body)| {
        let lost = start.velocity.linear + body.arm_to(start.center) / store.dt;
        (start.body, lost * (1.0 - share))
    }));
    if free.clone().any(|(start, _)| would_pass_through(store, start, moves[&start.body])) {
        return;
    }
    if is_clear(store, &moves, |_| true) {
        return shift(front, &moves);
    }

    // Other hits in the island have been taken back too, and block the paths. So its bodies start over
    // about their common centre, and meet again in the next step.
    let bodies = free.clone().map(|(_, body)| (body.spec.mass.mass, body.state.velocity.linear));
    let mass: f32 = bodies.clone().map(|(mass, _)| mass).sum();
    let mean: Vec3 = bodies.map(|(own, velocity)| velocity * (own / mass)).sum();
    for (&index, velocity) in &mut moves {
        let body = &store.bodies[index];
        *velocity -= body.spec.unlocked(body.state.velocity.linear - mean);
    }
    let is_outside = |other| !moves.contains_key(&store.colliders[other].body.dense());
    if is_clear(store, &moves, is_outside) {
        let turned = free.filter(|(start, body)| {
            let ball = Region::cube(body.center(), body.spec.bounding_radius);
            !store.any_in(ball.swept(moves[&start.body] * store.dt), is_outside)
        });
        Vec::from_iter(turned.map(|it| *it.0)).iter().for_each(|it| turn_back(front, it));
        shift(front, &moves);
    }
}

/// Whether a wall lies between a body's `start` and where this `velocity` would put it. The way there from
/// where it is now can be clear, if it has bounced off that wall.
fn would_pass_through(store: &Store, start: &Start, velocity: Vec3) -> bool {
    let body = &store.bodies[start.body];
    let back = body.arm_to(start.center);
    let velocity = velocity - back / store.dt;
    body.colliders.iter().map(|id| id.dense()).any(|own| {
        store.any_in(sweep::path(store, own, velocity).moved(back), |other| {
            store.body_of(other).spec.kind == BodyKind::Fixed
                && sweep::forecast_from(store, [other, own], back, velocity).is_some()
        })
    })
}

fn turn_back(front: &mut FrontEnd, start: &Start) {
    let body = &front.store.bodies[start.body];
    let offset = math::rotate(start.rotation, body.spec.mass.center);
    motion::place(front, start.body, DPose::new(body.center() - offset.as_dvec3(), start.rotation));
}

fn shift(front: &mut FrontEnd, moves: &Moves) {
    for (&index, &velocity) in moves {
        let pose = front.store.bodies[index].state.pose.moved(velocity * front.store.dt);
        motion::place(front, index, pose);
    }
}

/// Whether the `moves` take no body into a collider that is an obstacle.
fn is_clear(store: &Store, moves: &Moves, is_obstacle: impl Fn(ColliderIndex) -> bool) -> bool {
    let velocity_of = |collider: ColliderIndex| {
        moves.get(&store.colliders[collider].body.dense()).copied().unwrap_or_default()
    };
    let farthest = moves.values().map(|it| it.length()).fold(0.0, f32::max) * store.dt;
    let colliders = moves.keys().flat_map(|&body| &store.bodies[body].colliders);
    !colliders.map(|id| id.dense()).any(|own| {
        let bounds = sweep::path(store, own, velocity_of(own)).grown(farthest);
        store.any_in(bounds, |other| {
            let velocity = velocity_of(own) - velocity_of(other);
            is_obstacle(other) && sweep::forecast(store, [other, own], velocity).is_some()
        })
    })
}
