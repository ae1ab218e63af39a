//! Move and slide: a character's path through one step, over slopes and stairs and along walls.

use glam::Vec3;
use physics_core::limits::MAX_SPEED;
use physics_core::{Aabb, BodyKind, Pose, Ray, SLEEP_SPEED, math};

use super::CharacterRecord;
use super::nearby::NearbyColliders;
use crate::QueryHit;
use crate::types::Handle;
use crate::world::Store;

/// The most surfaces that one move slides along.
const MAX_SLIDES: usize = 5;
/// The most rounds of depenetration in a step.
const MAX_DEPENETRATIONS: usize = 6;
/// A move shorter than this is over, in m.
const MIN_MOVE: f32 = 1e-5;
/// A slope this close to the limit is within it, as a cosine.
const SLOPE_TOLERANCE: f32 = 1e-4;
/// Below this cosine, a contact with an edge is too sheer to stand on.
const MIN_EDGE_COSINE: f32 = 0.05;
/// Kinematic bodies are looked for this much farther off, as they may come nearer, in m.
const APPROACH: f32 = 0.25;

/// Returns where the character gets to, and notes in its record what it met.
pub(super) fn step(character: &mut CharacterRecord, store: &Store) -> Pose {
    let (body, dt) = (&store.bodies[character.body.dense()], store.dt);
    let turned = character.input.rotation.take().filter(|it| *it != body.state.pose.rotation);
    let pose = Pose { rotation: turned.unwrap_or(body.state.pose.rotation), ..body.state.pose };
    let up = pose.transform_vector(Vec3::Y);
    let walk = character.input.walk.reject_from_normalized(up) * dt;
    let gravity = store.gravity * body.spec.gravity_scale;
    let launch = character.input.launch.take();
    let mut air_velocity = launch.unwrap_or(character.air_velocity);

    let ground = character.ground(store).filter(|it| {
        store.colliders.get(it.collider).is_some() && store.bodies[it.body.dense()].enabled
    });
    let (carry, spin) = ground.map_or_else(Default::default, |it| ground_motion(store, &it, &pose));
    let cosine = libm::cosf(character.def.max_slope);
    let drop =
        character.def.step_height.max(walk.length() * (1.0 - cosine * cosine).sqrt() / cosine);
    let reach =
        walk.length() + carry.length() + (air_velocity.length() + gravity.length() * dt) * dt;
    let margin = Vec3::splat(reach + 2.0 * character.def.skin + APPROACH) + up.abs() * drop;
    let parts = store.collider_defs(body).map(|part| part.shape.bounds(&(pose * part.pose())));
    let bounds =
        Aabb::of(parts.flat_map(|it| [it.min - margin, it.max + margin]).chain([pose.position]));

    character.hits.clear();
    let mut mover = Mover {
        nearby: NearbyColliders::gather(store, body, &bounds),
        pose,
        up,
        min_cosine: cosine - SLOPE_TOLERANCE,
        step_height: character.def.step_height,
        skin: character.def.skin,
        hits: std::mem::take(&mut character.hits),
    };
    if let Some(ground) = &ground {
        mover.ride(store, ground, carry, spin);
    }
    let was_clear =
        character.is_clear && !store.is_edited(body.id) && turned.is_none() && spin == Vec3::ZERO;
    let rounds = mover.depenetrate(was_clear);
    (character.is_clear, character.crushed) = (rounds == 0, rounds == MAX_DEPENETRATIONS);

    let support = ground.filter(|_| launch.is_none());
    mover.walk(walk, support.as_ref());
    character.ground = match support {
        Some(_) => mover.snap_to_ground(drop),
        None => mover.fly(&mut air_velocity, gravity, dt),
    };
    character.air_velocity = match character.ground {
        Some(_) => Vec3::ZERO,
        None => (air_velocity + carry / dt).clamp_length_max(0.5 * MAX_SPEED),
    };
    // Standing on the same thing is no hit.
    let is_new = |hit: &QueryHit| {
        hit.normal.dot(up) < mover.min_cosine
            || support.is_none_or(|it| it.collider != hit.collider)
    };
    mover.hits.extend(character.ground.filter(|it| support.is_none_or(|old| old.body != it.body)));
    mover.hits.retain(is_new);
    mover.hits.dedup_by(|one, other| {
        one.collider == other.collider && one.normal.dot(other.normal) > 0.99
    });
    character.hits = mover.hits;
    mover.pose
}

struct Mover<'a> {
    nearby: NearbyColliders<'a>,
    pose: Pose,
    up: Vec3,
    /// The cosine of the steepest slope that it stands on.
    min_cosine: f32,
    step_height: f32,
    skin: f32,
    hits: Vec<QueryHit>,
}

impl Mover<'_> {
    /// Moves and turns with its ground.
    fn ride(&mut self, store: &Store, ground: &QueryHit, carry: Vec3, spin: Vec3) {
        let platform = &store.bodies[ground.body.dense()];
        if platform.is_dynamic() {
            self.nearby.predict(platform);
        }
        // A belt runs within its collider, whose other parts are still in the way.
        self.nearby.ignored = (platform.spec.kind != BodyKind::Fixed).then_some(ground.body);
        self.slide(carry, &mut Vec3::default(), false);
        self.nearby.ignored = None;
        if spin != Vec3::ZERO {
            let turn = math::rotation(spin.project_onto_normalized(self.up));
            self.pose.rotation = math::normalize(math::multiply(turn, self.pose.rotation));
        }
    }

    /// Moves out of what it overlaps as far as it can, and returns how many rounds that took.
    fn depenetrate(&mut self, clear: bool) -> usize {
        for rounds in 0..MAX_DEPENETRATIONS {
            let deepest = self.nearby.deepest_penetration(&self.pose, clear && rounds == 0);
            let Some((normal, depth, body)) = deepest else { return rounds };
            let push = normal * (depth + 0.5 * self.skin);
            if body.spec.kind == BodyKind::Fixed {
                self.pose.position += push;
            } else {
                // What moves must not squeeze it through a wall.
                self.nearby.ignored = Some(body.id);
                self.slide(push, &mut Vec3::default(), false);
                self.nearby.ignored = None;
            }
        }
        MAX_DEPENETRATIONS
    }

    /// Moves by `motion`, or until something is a skin's width away. Returns that hit, and the
    /// fraction of the motion that is left.
    fn advance(&mut self, motion: Vec3) -> Option<(QueryHit, f32)> {
        let (direction, length) = motion.normalize_and_length();
        if length < MIN_MOVE {
            return None;
        }
        let hit = self.nearby.cast(&self.pose, direction, length + 2.0 * self.skin);
        let free = hit.map_or(length, |hit| {
            let closing = (-hit.normal.dot(direction)).max(1e-3);
            (hit.distance - self.skin / closing).clamp(0.0, length)
        });
        self.pose.position += direction * free;
        hit.filter(|_| free < length).map(|hit| (hit, 1.0 - free / length))
    }

    /// Covers the horizontal displacement `wanted`, over slopes and steps and along walls.
    fn walk(&mut self, wanted: Vec3, support: Option<&QueryHit>) {
        let is_floor = |normal: &Vec3| normal.dot(self.up) >= self.min_cosine;
        let mut floor = support.map(|ground| ground.normal).filter(is_floor).unwrap_or(self.up);
        let (mut left, mut unclipped, mut last_wall) = (wanted, wanted, Vec3::ZERO);
        for _ in 0..MAX_SLIDES {
            let Some((hit, fraction)) = self.advance_on(floor, left) else { return };
            (left, unclipped) = (left * fraction, unclipped * fraction);
            if hit.normal.dot(self.up) >= self.min_cosine && hit.normal.dot(floor) < 1.0 - 1e-7 {
                floor = hit.normal;
                self.hits.push(hit);
                continue;
            }
            // A short move may not reach across the skin to the edge.
            let longer = (left.length() < 2.0 * self.skin)
                .then(|| left.normalize_or_zero() * 2.0 * self.skin);
            let mut tries = std::iter::once(left).chain(longer);
            if support.is_some_and(|ground| tries.any(|way| self.step_up(way, ground))) {
                return;
            }
            self.hits.push(hit);
            // The wall's normal for a character that keeps to the floor.
            let wall = hit.normal - floor * (hit.normal.dot(self.up) / floor.dot(self.up));
            let wall = wall.normalize_or_zero();
            // Slightly outwards, so that rounding does not bring it up against the same wall.
            let clear_of_wall = |along: Vec3| along + wall * (2e-4 * along.length());
            left -= wall * left.dot(wall).min(0.0);
            let is_stopped = left.dot(last_wall) < -MIN_MOVE || left.dot(wanted) <= 0.0;
            if is_stopped || left.length() < 1e-3 * unclipped.length() {
                // The wall before may have been the hidden side of a piece, at a seam in this one.
                self.advance_on(
                    floor,
                    clear_of_wall(unclipped - wall * unclipped.dot(wall).min(0.0)),
                );
                return;
            }
            (left, last_wall) = (clear_of_wall(left), wall);
        }
    }

    /// Advances by a `level` displacement, up or down a `floor` with this normal.
    fn advance_on(&mut self, floor: Vec3, level: Vec3) -> Option<(QueryHit, f32)> {
        self.advance(level - self.up * (level.dot(floor) / floor.dot(self.up)))
    }

    /// Tries to get over what is in the way: up, along and down onto something low enough.
    fn step_up(&mut self, left: Vec3, ground: &QueryHit) -> bool {
        let start = self.pose.position;
        self.advance(self.up * (self.step_height + self.skin));
        let raised = self.pose.position;
        self.advance(left);
        let base = start.dot(self.up).max(ground.point.dot(self.up) + self.skin) - self.skin;
        let landing = (self.pose.position.distance(raised) > 0.1 * left.length())
            .then(|| self.advance(start - raised - self.up * self.skin))
            .flatten();
        let landed = landing.is_some_and(|(hit, _)| {
            hit.point.dot(self.up) - base <= self.step_height + 0.1 * self.skin
                && self.as_ground(&hit).is_some()
        });
        if !landed {
            self.pose.position = start;
        }
        landed
    }

    /// Returns `hit` as ground, if it can be stood on. On an edge, it is the surface beyond that counts.
    fn as_ground(&self, hit: &QueryHit) -> Option<QueryHit> {
        let cosine = hit.normal.dot(self.up);
        if cosine >= self.min_cosine {
            return Some(*hit);
        }
        let inward = -hit.normal.reject_from_normalized(self.up).normalize_or_zero();
        let probe = Ray::new(hit.point + (inward + 2.0 * self.up) * self.skin, -self.up);
        let normal = (cosine > MIN_EDGE_COSINE)
            .then(|| self.nearby.normal_along(hit, &probe.max_distance(4.0 * self.skin)))??;
        (normal.dot(self.up) >= self.min_cosine).then_some(QueryHit { normal, ..*hit })
    }

    /// Moves down to a skin's width above ground that is at most `drop` below, if there is any.
    fn snap_to_ground(&mut self, drop: f32) -> Option<QueryHit> {
        let hit = self.nearby.cast(&self.pose, -self.up, drop + 2.0 * self.skin)?;
        if let Some(ground) = self.as_ground(&hit) {
            let height = hit.distance - self.skin / hit.normal.dot(self.up).max(0.5);
            // Rounding alone must not move a character that stands still.
            if height.abs() > 0.02 * self.skin {
                self.pose.position -= self.up * height;
            }
            return Some(ground);
        }
        let (start, hits) = (self.pose.position, self.hits.len());
        let ground = self.slide(-self.up * (drop + self.skin), &mut Vec3::default(), true);
        self.hits.truncate(hits);
        if ground.is_none() {
            self.pose.position = start;
        }
        ground
    }

    /// Falls for a step, and returns the ground if it lands.
    fn fly(&mut self, air_velocity: &mut Vec3, gravity: Vec3, dt: f32) -> Option<QueryHit> {
        let motion = (*air_velocity + gravity * (0.5 * dt)) * dt;
        *air_velocity += gravity * dt;
        self.slide(motion, air_velocity, motion.dot(self.up) <= 0.0)
    }

    /// Slides along whatever is in the way, and clips `velocity` likewise. If it `lands`, it stops at
    /// ground and returns that. A gully between two steep sides is ground too.
    fn slide(&mut self, mut left: Vec3, velocity: &mut Vec3, lands: bool) -> Option<QueryHit> {
        let mut met = smallvec::SmallVec::<[Vec3; MAX_SLIDES]>::new();
        for _ in 0..MAX_SLIDES {
            let (hit, fraction) = self.advance(left)?;
            if lands && let Some(ground) = self.as_ground(&hit) {
                return Some(ground);
            }
            self.hits.push(hit);
            let clip =
                |vector: Vec3| vector - hit.normal * (1.0002 * vector.dot(hit.normal).min(0.0));
            (left, *velocity) = (clip(left * fraction), clip(*velocity));
            if let Some(other) = met.iter().find(|other| left.dot(**other) < 0.0) {
                let crease = other.cross(hit.normal).normalize_or_zero();
                (left, *velocity) = (crease * left.dot(crease), crease * velocity.dot(crease));
                let normal = self.up.reject_from_normalized(crease).normalize_or_zero();
                let cornered = met.iter().any(|third| left.dot(*third) < -MIN_MOVE);
                if lands && (cornered || normal.dot(self.up) >= self.min_cosine) {
                    return Some(QueryHit {
                        normal: if cornered { self.up } else { normal },
                        ..hit
                    });
                }
            }
            met.push(hit.normal);
        }
        None
    }
}

/// How far the ground takes a character at `pose` in this step, and how far it turns.
fn ground_motion(store: &Store, ground: &QueryHit, pose: &Pose) -> (Vec3, Vec3) {
    let platform = &store.bodies[ground.body.dense()];
    let (from, to) = (platform.state.pose, platform.predicted_pose(store.dt));
    let belt = store.conveyor_velocity(ground) * store.dt;
    // Following the tremor of a body that is settling would keep it awake.
    let is_settling = platform.is_dynamic()
        && platform.spec.fastest_speed(&platform.state.velocity) < 0.1 * SLEEP_SPEED;
    if from == to || is_settling {
        return (belt, Vec3::ZERO);
    }
    let arrival = to.transform_point(from.inverse_transform_point(pose.position));
    (
        arrival - pose.position + belt,
        math::turn(math::multiply(to.rotation, from.rotation.conjugate())),
    )
}
