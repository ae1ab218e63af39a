//! Speculative contacts: a pair's manifold is taken where its colliders will meet in this step, so
//! that the solver can stop them there.

use std::mem::{replace, take};

use glam::{DVec3, Vec3};
use physics_core::collide::{Manifold, Neighbour, Placed, SatCache, patch_fraction, predict_among};
use physics_core::contact::is_crushed;
use physics_core::fallback::rocking::{self, Rocking};
use physics_core::fallback::soft_contact::{self, SoftContact};
use physics_core::fallback::{
    one_way, precession, prediction::path_in_frame, substeps::Rate, turntable::chord_velocity,
};
use physics_core::limits::MAX_SUBSTEPS;
use physics_core::{BodyKind, ContactRules, DenseIndex, Geometry, MixedSurface, math};

use crate::tuning::{
    MANIFOLD_REUSE, MAX_REUSE, MAX_SPIN_MARGIN, MIN_CHORD_SPEED, ROCKING_REUSE, THICK_REUSE,
};
use crate::world::bodies::Bodies;
use crate::world::colliders::Collider;
use crate::world::manifold::{ContactManifold, TimeOfImpact};

/// Two colliders, with their predicted motion in this step.
pub struct SpeculativePair<'a> {
    pub colliders: [&'a Collider; 2],
    bodies: &'a Bodies,
    rules: &'a ContactRules,
    /// The position of the second collider. All geometry is seen from there.
    pub origin: DVec3,
    /// The centres of mass.
    centers: [Vec3; 2],
    /// The translation of the second collider relative to the first.
    pub translation: Vec3,
    /// The speculative distance: the contact margin, widened for spin. Points within it are solved.
    pub distance: f32,
    margin: f32,
    first_translation: Vec3,
    /// How far the first collider turns, if it is kinematic. `translation` is then in its frame.
    first_turn: Vec3,
    /// What friction adds so that neither creeps, if the two turn together.
    chord_velocity: Vec3,
}

impl<'a> SpeculativePair<'a> {
    #[inline]
    pub fn new(colliders: [&'a Collider; 2], bodies: &'a Bodies, rules: &'a ContactRules) -> Self {
        let ([first, second], dt) = (colliders, bodies.predicted_for.1);
        let of_body = |collider: &Collider| &bodies.motions[collider.spec.body.slot()].next;
        let motions = [first.motion(of_body(first), dt), second.motion(of_body(second), dt)];
        let margin = first.margin.min(second.margin);
        let is_kinematic = first.kind == BodyKind::Kinematic;
        let first_turn = if is_kinematic { first.spin * dt } else { Vec3::ZERO };
        let relative = motions[1].translation - motions[0].translation;
        let origin = second.pose.position;
        let centers = colliders.map(|collider| (collider.center - origin).as_vec3());
        let translation = path_in_frame(-centers[0], relative, first_turn);
        let mut chord = chord_velocity([first.spin, second.spin], centers[1] - centers[0], dt);
        if chord != Vec3::ZERO && !is_kinematic {
            // The solver rejoins the arms of two dynamic bodies in each substep. Joints hold the
            // parts of a mechanism to their arcs by themselves.
            let is_free = bodies.all[second.spec.body].joint_count == 0;
            chord *= f32::from(is_free) / likely_substeps(bodies, second);
        }
        if chord.length_squared() < MIN_CHORD_SPEED * MIN_CHORD_SPEED {
            chord = Vec3::ZERO;
        }
        let mut swings = motions.map(|it| it.angular_bound);
        if is_kinematic {
            // In its frame, its turn only bends the path of the second, and turns that.
            let angle = first_turn.length();
            let bend = 0.125 * angle * centers[0].length() + 0.25 * relative.length();
            let radius = second.turn_radius + centers[1].length();
            swings[0] = swings[0].min(angle * (radius + bend));
        }
        Self {
            colliders,
            bodies,
            rules,
            origin,
            centers,
            translation,
            first_turn,
            chord_velocity: chord,
            distance: margin + (swings[0] + swings[1]).min(MAX_SPIN_MARGIN),
            margin,
            first_translation: motions[0].translation,
        }
    }

    /// For a shape with this contact `margin` that stands for the first collider.
    pub fn set_first_margin(&mut self, margin: f32) {
        let margin = margin.min(self.colliders[1].margin);
        self.distance += margin - replace(&mut self.margin, margin);
    }

    #[inline(always)]
    pub fn placed(&self) -> [Placed<'a>; 2] {
        [self.colliders[0].seen_from(self.origin), self.colliders[1].seen_from(self.origin)]
    }

    /// The manifold of two convex `shapes` that move as the pair does, and its time of impact.
    #[inline]
    pub fn predict<'s>(
        &self,
        shapes: [&Placed<'s>; 2],
        neighbours: impl Fn() -> &'s [Neighbour<'s>],
        cache: &mut SatCache,
    ) -> (Manifold, f32) {
        let (mut distance, mut may_widen) = (self.distance, true);
        loop {
            let hit = predict_among(shapes, &neighbours, (self.translation, distance), cache);
            match self.distance_for_hit(&hit.0, hit.1).filter(|_| take(&mut may_widen)) {
                Some(wider) => distance = wider,
                None => return hit,
            }
        }
    }

    /// The speculative distance that a hit needs, if that is more than the pair has. A body that is
    /// stopped at one end swings the other down, at up to twice the speed that it had.
    #[inline]
    pub fn distance_for_hit(&self, found: &Manifold, fraction: f32) -> Option<f32> {
        let swing = -2.0 * (1.0 - fraction) * self.translation.dot(found.normal);
        let may_swing = || {
            let mut sides = self.colliders.iter().filter(|it| it.kind == BodyKind::Dynamic);
            sides.all(|it| !matches!(it.spec.shape.geometry(), Geometry::Sphere { .. }))
        };
        // A face that lands flat has all its points already.
        let is_slanted = || {
            (1..3).contains(&found.points.len())
                || found.points.iter().any(|point| point.separation > 0.25 * self.distance)
        };
        let is_hit = swing > self.distance && found.separation < self.margin;
        (is_hit && is_slanted() && may_swing()).then_some(self.distance + swing)
    }

    /// How far the colliders may move relative to each other before they are collided again.
    #[inline]
    pub fn reuse_distance(&self, manifolds: &[ContactManifold], separation: f32) -> f32 {
        match manifolds {
            [] => separation - 0.5 * self.margin,
            _ if manifolds.iter().any(|it| it.has_static_friction) => f32::MIN,
            _ if manifolds.iter().any(|it| it.may_rock) => ROCKING_REUSE * self.margin,
            _ if manifolds.iter().any(|it| it.is_soft()) => MANIFOLD_REUSE * self.margin,
            _ => {
                let [one, other] = self.colliders.map(Collider::half_thickness);
                (THICK_REUSE * one.min(other)).min(MAX_REUSE).max(MANIFOLD_REUSE * self.margin)
            }
        }
    }

    /// Whether `manifold` is to be solved, which on a one-way or a crushed collider it may not be.
    #[inline]
    pub fn is_solid(&self, manifold: &Manifold, was_solid: bool) -> bool {
        let sides = self.colliders.map(Collider::one_way_side);
        one_way::is_solid(sides, manifold.normal, manifold.separation, was_solid)
            && !(self.is_dominated()
                && is_crushed(self.colliders[1].spec.shape.geometry(), manifold.separation))
    }

    #[inline]
    fn is_dominated(&self) -> bool {
        let [first, second] = self.colliders;
        first.dominance > second.dominance && first.kind == BodyKind::Dynamic
    }

    /// The solver's form of a manifold that was `found` at a `fraction` of the translation.
    #[inline(always)]
    pub fn manifold(&self, found: &Manifold, fraction: f32, material_index: u8) -> ContactManifold {
        let mut surface = self.rules.mix(self.colliders.map(|it| it.face(material_index)));
        if surface.static_friction.is_some() {
            surface.friction = self.friction_now(found, fraction, &surface);
        }
        surface.belt_velocity += self.chord_velocity;
        let precessed = self.precessed(found, fraction);
        let found = precessed.as_ref().unwrap_or(found);
        let rocked = self.rocked(found, fraction);
        let mut manifold = self.at_impact(rocked.as_ref().unwrap_or(found), fraction, &surface);
        manifold.may_rock = rocked.is_some();
        if surface.is_soft() {
            self.soften(&mut manifold, &surface);
        }
        if self.is_dominated() {
            (manifold.has_extras, manifold.is_dominated) = (true, true);
        }
        manifold
    }

    /// Leaves a soft `manifold` its part of a spring that the first collider shares with its `neighbours`.
    #[inline]
    pub fn divide_spring<'s>(
        &self,
        manifold: &mut ContactManifold,
        neighbours: impl Fn() -> &'s [Neighbour<'s>],
    ) {
        if manifold.is_soft() {
            let (placed, motion) = (self.placed(), (self.translation, self.distance));
            let normal = manifold.normal.xyz();
            manifold.scale_spring(patch_fraction(placed.each_ref(), neighbours(), normal, motion));
        }
    }

    /// The manifold in the middle of the step, if the second collider's [precession] moves it.
    #[inline]
    fn precessed(&self, found: &Manifold, fraction: f32) -> Option<Manifold> {
        let ([first, second], time) = (self.colliders, 0.5 * self.bodies.predicted_for.1);
        let placed = second.seen_from(self.origin);
        let turn = precession::contact_turn(&placed, second.spin - first.spin, found.normal, time)?;
        let (center, turn) = (self.centers[1] + self.translation * fraction, math::rotation(turn));
        let mut moved = found.clone();
        for point in &mut moved.points {
            point.position = center + math::rotate(turn, point.position - center);
        }
        Some(moved)
    }

    /// The manifold in the middle of the step, if a body may be [rocking] on it.
    #[inline]
    fn rocked(&self, found: &Manifold, fraction: f32) -> Option<Manifold> {
        let side = |at: usize| rocking::Side {
            placed: self.colliders[at].seen_from(self.origin),
            center: (self.colliders[at].kind == BodyKind::Dynamic).then_some(self.centers[at]),
            spin: self.colliders[at].spin,
        };
        let touches = fraction == 0.0 && found.separation < MANIFOLD_REUSE * self.margin;
        let point = found.points.first().filter(|_| touches)?.position;
        let sides = [side(0), side(1)];
        let contact = Rocking::find(&sides, point, found.normal)?;
        let dt = self.bodies.predicted_for.1;
        let shift = contact.shift(dt, dt / likely_substeps(self.bodies, self.colliders[1]));
        let mut moved = found.clone();
        moved.points.iter_mut().for_each(|point| point.position += shift);
        Some(moved)
    }

    /// The static friction if none of the points slips, and else the sliding one.
    #[cold]
    fn friction_now(&self, found: &Manifold, fraction: f32, surface: &MixedSurface) -> f32 {
        let [first, second] = self.colliders.map(|it| self.bodies.all[it.spec.body].state.velocity);
        let centers = [self.centers[0], self.centers[1] + self.translation * fraction];
        let frictions = found.points.iter().map(|point| {
            let [one, other] = centers.map(|center| point.position - center);
            surface.friction_at(second.at(other) - first.at(one), found.normal)
        });
        frictions.fold(f32::MAX, f32::min)
    }

    #[cold]
    fn soften(&self, manifold: &mut ContactManifold, surface: &MixedSurface) {
        let bodies = self.colliders.map(|it| &self.bodies.all[it.spec.body].spec);
        let sides =
            self.colliders.map(|it| (it.spec.shape.geometry(), it.kind == BodyKind::Dynamic));
        if let Some(spring) = SoftContact::new(surface, bodies) {
            manifold.soften(spring, soft_contact::max_depth(sides));
        }
    }

    #[inline(always)]
    fn at_impact(
        &self,
        found: &Manifold,
        fraction: f32,
        surface: &MixedSurface,
    ) -> ContactManifold {
        let (first, advance) = (self.centers[0], self.translation * fraction);
        let mut impact = TimeOfImpact {
            origin: self.origin,
            centers: [first, self.centers[1] + advance],
            translation: advance,
            first_translation: self.first_translation * fraction,
        };
        let turn = self.first_turn * fraction;
        let turned = (turn != Vec3::ZERO).then(|| turn_with_first(found, &mut impact, turn));
        ContactManifold::new(turned.as_ref().unwrap_or(found), &impact, surface)
    }
}

/// Carries a manifold and its `impact` round with the `turn` that the first collider has made by then.
fn turn_with_first(found: &Manifold, impact: &mut TimeOfImpact, turn: Vec3) -> Manifold {
    let (turn, mut turned, pivot) = (math::rotation(turn), found.clone(), impact.centers[0]);
    let carry = |point: &mut Vec3| *point = pivot + math::rotate(turn, *point - pivot);
    turned.points.iter_mut().for_each(|point| carry(&mut point.position));
    carry(&mut impact.centers[1]);
    turned.normal = math::rotate(turn, found.normal);
    impact.translation = math::rotate(turn, impact.translation);
    turned
}

/// How many substeps the island of a `collider` is likely to take in this step.
fn likely_substeps(bodies: &Bodies, collider: &Collider) -> f32 {
    let history = &bodies.substeps[collider.spec.body.slot()];
    let rate = Rate::at_least(history.general.max(history.joints), MAX_SUBSTEPS);
    rate.substeps(bodies.predicted_for.1) as f32
}
