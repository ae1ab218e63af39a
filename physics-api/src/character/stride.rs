//! A character's way through one step.

use glam::Vec3;
use physics_core::limits::MAX_SPEED;
use physics_core::{Aabb, BodyKind, Pose, Ray, SLEEP_SPEED, math};

use super::CharacterRecord;
use super::surroundings::Surroundings;
use crate::QueryHit;
use crate::front::FrontEnd;
use crate::handle::Handle;

/// The most surfaces that one move slides along.
const MAX_SLIDES: usize = 5;
/// The most pushes out of overlaps in a step.
const MAX_ESCAPES: usize = 6;
/// A move shorter than this is over, in m.
const STILL: f32 = 1e-5;
/// A slope this close to the limit is within it, as a cosine.
const SLOPE_TOLERANCE: f32 = 1e-4;
/// Below this cosine, a contact with an edge is too sheer to stand on.
const LEAST_PERCH: f32 = 0.05;
/// Kinematic bodies are looked for this much farther off, as they may come nearer, in m.
const APPROACH: f32 = 0.25;

pub(super) struct Stride<'a> {
    around: Surroundings<'a>,
    pose: Pose,
    up: Vec3,
    /// Of the steepest slope that it stands on.
    least_cosine: f32,
    step_height: f32,
    skin: f32,
    hits: Vec<QueryHit>,
}

impl<'a> Stride<'a> {
    /// Returns where the character gets to, and notes in it what it met.
    pub fn take(character: &mut CharacterRecord, front: &'a FrontEnd) -> Pose {
        let (body, dt) = (&front.bodies[character.body.dense()], front.dt);
        let turned = character.wish.rotation.take().filter(|it| *it != body.state.pose.rotation);
        let pose = Pose { rotation: turned.unwrap_or(body.state.pose.rotation), ..body.state.pose };
        let up = pose.transform_vector(Vec3::Y);
        let walk = character.wish.walk.reject_from_normalized(up) * dt;
        let gravity = front.gravity * body.spec.gravity_scale;
        let launch = character.wish.launch.take();
        let mut flight = launch.unwrap_or(character.flight);

        let ground = character.footing(pose.position).filter(|it| {
            front.colliders.get(it.collider).is_some() && front.bodies[it.body.dense()].enabled
        });
        let (carry, spin) = ground.map_or_else(Default::default, |it| carriage(front, &it, &pose));
        let cosine = libm::cosf(character.def.max_slope);
        let drop =
            character.def.step_height.max(walk.length() * (1.0 - cosine * cosine).sqrt() / cosine);
        let reach = walk.length() + carry.length() + (flight.length() + gravity.length() * dt) * dt;
        let margin = Vec3::splat(reach + 2.0 * character.def.skin + APPROACH) + up.abs() * drop;
        let parts = front.collider_defs(body).map(|part| part.shape.bounds(&(pose * part.pose())));
        let bounds = Aabb::of(
            parts.flat_map(|it| [it.min - margin, it.max + margin]).chain([pose.position]),
        );

        character.hits.clear();
        let mut stride = Self {
            around: Surroundings::gather(front, body, &bounds),
            pose,
            up,
            least_cosine: cosine - SLOPE_TOLERANCE,
            step_height: character.def.step_height,
            skin: character.def.skin,
            hits: std::mem::take(&mut character.hits),
        };
        if let Some(ground) = &ground {
            stride.ride(front, ground, carry, spin);
        }
        let was_clear =
            character.clear && !front.is_edited(body) && turned.is_none() && spin == Vec3::ZERO;
        let escapes = stride.escape(was_clear);
        (character.clear, character.crushed) = (escapes == 0, escapes == MAX_ESCAPES);

        let footing = ground.filter(|_| launch.is_none());
        stride.walk(walk, footing.as_ref());
        character.ground = match footing {
            Some(_) => stride.keep_to_ground(drop),
            None => stride.fly(&mut flight, gravity, dt),
        };
        character.flight = match character.ground {
            Some(_) => Vec3::ZERO,
            None => (flight + carry / dt).clamp_length_max(0.5 * MAX_SPEED),
        };
        // Standing on the same thing is no hit.
        let is_news = |hit: &QueryHit| {
            hit.normal.dot(up) < stride.least_cosine
                || footing.is_none_or(|it| it.collider != hit.collider)
        };
        stride
            .hits
            .extend(character.ground.filter(|it| footing.is_none_or(|old| old.body != it.body)));
        stride.hits.retain(is_news);
        stride.hits.dedup_by(|one, other| {
            one.collider == other.collider && one.normal.dot(other.normal) > 0.99
        });
        character.hits = stride.hits;
        stride.pose
    }

    fn ride(&mut self, front: &FrontEnd, ground: &QueryHit, carry: Vec3, spin: Vec3) {
        let platform = &front.bodies[ground.body.dense()];
        if platform.is_dynamic() {
            self.around.anticipate(platform);
        }
        // A belt runs within its collider, whose other parts are still in the way.
        self.around.ignored = (platform.spec.kind != BodyKind::Fixed).then_some(ground.body);
        self.slide(carry, &mut Vec3::default(), false);
        self.around.ignored = None;
        if spin != Vec3::ZERO {
            let turn = math::rotation(spin.project_onto_normalized(self.up));
            self.pose.rotation = math::normalize(math::multiply(turn, self.pose.rotation));
        }
    }

    /// Gets out of what it overlaps as far as it can, and returns how many pushes that took.
    fn escape(&mut self, clear: bool) -> usize {
        for escapes in 0..MAX_ESCAPES {
            let way_out = self.around.way_out(&self.pose, clear && escapes == 0);
            let Some((normal, depth, body)) = way_out else { return escapes };
            let push = normal * (depth + 0.5 * self.skin);
            if body.spec.kind == BodyKind::Fixed {
                self.pose.position += push;
            } else {
                // What moves must not squeeze it through a wall.
                self.around.ignored = Some(body.id);
                self.slide(push, &mut Vec3::default(), false);
                self.around.ignored = None;
            }
        }
        MAX_ESCAPES
    }

    /// Moves by `motion`, or until something is a skin away. Returns that, and the share left.
    fn advance(&mut self, motion: Vec3) -> Option<(QueryHit, f32)> {
        let (direction, length) = motion.normalize_and_length();
        if length < STILL {
            return None;
        }
        let hit = self.around.cast(&self.pose, direction, length + 2.0 * self.skin);
        let free = hit.map_or(length, |hit| {
            let closing = (-hit.normal.dot(direction)).max(1e-3);
            (hit.distance - self.skin / closing).clamp(0.0, length)
        });
        self.pose.position += direction * free;
        hit.filter(|_| free < length).map(|hit| (hit, 1.0 - free / length))
    }

    /// Covers the level distance `wish`, over slopes and steps and along walls.
    fn walk(&mut self, wish: Vec3, footing: Option<&QueryHit>) {
        let is_floor = |normal: &Vec3| normal.dot(self.up) >= self.least_cosine;
        let mut floor = footing.map(|ground| ground.normal).filter(is_floor).unwrap_or(self.up);
        let (mut left, mut last_wall) = (wish, Vec3::ZERO);
        for _ in 0..MAX_SLIDES {
            let climb = |level: Vec3| self.up * (level.dot(floor) / floor.dot(self.up));
            let Some((hit, share)) = self.advance(left - climb(left)) else { return };
            left *= share;
            if hit.normal.dot(self.up) >= self.least_cosine && hit.normal.dot(floor) < 1.0 - 1e-7 {
                floor = hit.normal;
                self.hits.push(hit);
                continue;
            }
            // A short move may not reach across the skin to the edge.
            let longer = (left.length() < 2.0 * self.skin)
                .then(|| left.normalize_or_zero() * 2.0 * self.skin);
            let mut tries = std::iter::once(left).chain(longer);
            if footing.is_some_and(|ground| tries.any(|way| self.step_up(way, ground))) {
                return;
            }
            self.hits.push(hit);
            // The wall as it stands in the way of one who keeps to the floor.
            let wall = hit.normal - floor * (hit.normal.dot(self.up) / floor.dot(self.up));
            let wall = wall.normalize_or_zero();
            left -= wall * left.dot(wall).min(0.0);
            if left.dot(last_wall) < -STILL || left.dot(wish) <= 0.0 {
                return;
            }
            // A hair outwards, so that rounding does not bring it up against the same wall.
            left += wall * (2e-4 * left.length());
            last_wall = wall;
        }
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
                && self.foothold(&hit).is_some()
        });
        if !landed {
            self.pose.position = start;
        }
        landed
    }

    /// `hit` as ground, if it can be stood on. On an edge, it is the surface beyond that counts.
    fn foothold(&self, hit: &QueryHit) -> Option<QueryHit> {
        let cosine = hit.normal.dot(self.up);
        if cosine >= self.least_cosine {
            return Some(*hit);
        }
        let inward = -hit.normal.reject_from_normalized(self.up).normalize_or_zero();
        let probe = Ray::new(hit.point + (inward + 2.0 * self.up) * self.skin, -self.up);
        let normal = (cosine > LEAST_PERCH)
            .then(|| self.around.normal_along(hit, &probe.max_distance(4.0 * self.skin)))??;
        (normal.dot(self.up) >= self.least_cosine).then_some(QueryHit { normal, ..*hit })
    }

    /// Comes to stand a skin above ground that is at most `drop` below, or stays where it is.
    fn keep_to_ground(&mut self, drop: f32) -> Option<QueryHit> {
        let hit = self.around.cast(&self.pose, -self.up, drop + 2.0 * self.skin)?;
        if let Some(ground) = self.foothold(&hit) {
            let height = hit.distance - self.skin / hit.normal.dot(self.up).max(0.5);
            // Rounding alone must not move one who stands still.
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
    fn fly(&mut self, flight: &mut Vec3, gravity: Vec3, dt: f32) -> Option<QueryHit> {
        let motion = (*flight + gravity * (0.5 * dt)) * dt;
        *flight += gravity * dt;
        self.slide(motion, flight, motion.dot(self.up) <= 0.0)
    }

    /// Moves along whatever is in the way, which also takes from `velocity`. If it `lands`, it stops
    /// at ground and returns that. A gully between two steep sides is ground too.
    fn slide(&mut self, mut left: Vec3, velocity: &mut Vec3, lands: bool) -> Option<QueryHit> {
        let mut met = smallvec::SmallVec::<[Vec3; MAX_SLIDES]>::new();
        for _ in 0..MAX_SLIDES {
            let (hit, share) = self.advance(left)?;
            if lands && let Some(ground) = self.foothold(&hit) {
                return Some(ground);
            }
            self.hits.push(hit);
            let clip =
                |vector: Vec3| vector - hit.normal * (1.0002 * vector.dot(hit.normal).min(0.0));
            (left, *velocity) = (clip(left * share), clip(*velocity));
            if let Some(other) = met.iter().find(|other| left.dot(**other) < 0.0) {
                let crease = other.cross(hit.normal).normalize_or_zero();
                (left, *velocity) = (crease * left.dot(crease), crease * velocity.dot(crease));
                let normal = self.up.reject_from_normalized(crease).normalize_or_zero();
                let cornered = met.iter().any(|third| left.dot(*third) < -STILL);
                if lands && (cornered || normal.dot(self.up) >= self.least_cosine) {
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
fn carriage(front: &FrontEnd, ground: &QueryHit, pose: &Pose) -> (Vec3, Vec3) {
    let platform = &front.bodies[ground.body.dense()];
    let (from, to) = (platform.state.pose, front.next_pose(platform));
    let belt = front.belt_velocity(ground) * front.dt;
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
