//! Move and slide: a character's path over slopes and stairs, along walls and through the air.

use glam::{DVec3, Vec3};
use physics_core::{BodyKind, Pose, Ray};
use smallvec::SmallVec;

use super::CharacterDef;
use super::nearby::{Impact, MIN_MOVE, NearbyColliders, Path};
use super::projection::{self, Row};
use crate::BodyId;
use crate::types::Hit;

/// The most surfaces that one move slides along.
const MAX_SLIDES: usize = 6;
/// The most rounds of depenetration in a step.
pub const MAX_DEPENETRATIONS: usize = 6;
/// A slope this close to the limit is within it, as a cosine.
const SLOPE_TOLERANCE: f32 = 1e-4;
/// Below this cosine, a contact with an edge is too sheer to stand on.
const MIN_EDGE_COSINE: f32 = 0.05;
/// A move leaves a surface at this angle, in rad, so that rounding does not bring it back.
const LEAVING_ANGLE: f32 = 2e-4;
/// Stairs that are steeper than the slope limit need treads of this share of the step height.
const MIN_TREAD: f32 = 0.4;
/// A wedge that would squirt a character out at over this many times its speed crushes it instead.
const MAX_WEDGE_GAIN: f32 = 4.0;
/// Characters that overlap part at this speed, in m/s.
const PARTING_SPEED: f32 = 3.0;

pub struct Mover<'a> {
    pub nearby: NearbyColliders<'a>,
    /// It is seen from where the move began, as all that is `nearby`.
    pub pose: Pose,
    pub up: Vec3,
    pub def: &'a CharacterDef,
    /// How far its ground, or the last that it had, goes in this step.
    pub frame_travel: Vec3,
    /// The cosine of the steepest slope that it stands on.
    min_cosine: f32,
    pub hits: SmallVec<[Hit; 4]>,
    /// The surfaces that the last slide met.
    pub planes: SmallVec<[Plane; MAX_SLIDES]>,
}

#[derive(Clone, Copy)]
pub struct Plane {
    pub normal: Vec3,
    /// How far it advances along its normal in the whole step.
    pub advance: f32,
    pub body: BodyId,
    /// Of two that squeeze the character, the one with the greater value passes through it.
    yielding: f32,
}

impl<'a> Mover<'a> {
    pub fn new(nearby: NearbyColliders<'a>, def: &'a CharacterDef, pose: Pose) -> Self {
        Self {
            nearby,
            pose,
            up: pose.transform_vector(Vec3::Y),
            def,
            frame_travel: Vec3::ZERO,
            min_cosine: libm::cosf(def.max_slope) - SLOPE_TOLERANCE,
            hits: SmallVec::new(),
            planes: SmallVec::new(),
        }
    }

    pub fn is_floor(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.min_cosine
    }

    pub fn path(&self, motion: Vec3, time: f32) -> Path {
        Path { start: self.pose, motion, time, skin: self.def.skin }
    }

    /// Moves out of what it overlaps as far as it can, and returns how many rounds that took.
    pub fn depenetrate(&mut self, clear: bool, ground: Option<BodyId>) -> usize {
        for rounds in 0..MAX_DEPENETRATIONS {
            let deepest = self.nearby.deepest_penetration(&self.pose, clear && rounds == 0, ground);
            let Some((normal, depth, body)) = deepest else { return rounds };
            let push = normal * (depth + 0.5 * self.def.skin);
            if body.spec.kind == BodyKind::Fixed {
                self.pose.position += self.nearby.within_walls(&self.pose, push);
            } else {
                // What moves must not squeeze it through a wall.
                self.nearby.ignore(body.id, true);
                self.slide(push, 0.0, false);
                self.nearby.ignore(body.id, false);
            }
        }
        MAX_DEPENETRATIONS
    }

    /// Eases out of the other characters that it overlaps. That may take it into the next in a
    /// queue, which then does the same.
    pub fn make_way(&mut self) {
        let others = self.nearby.obstacles.iter().filter(|it| it.body.is_pushable());
        let gaps = others.flat_map(|other| self.nearby.gaps(&self.pose, other, 0.0));
        let push: Vec3 = gaps
            .filter(|it| it.1 < 0.0)
            .map(|(normal, gap)| normal * (0.5 * self.def.skin - gap))
            .sum();
        if push != Vec3::ZERO {
            self.nearby.ignore_characters(true);
            self.slide(push.clamp_length_max(PARTING_SPEED * self.nearby.store.dt), 0.0, false);
            self.nearby.ignore_characters(false);
        }
    }

    /// Covers the horizontal displacement `wanted`, over slopes and steps and along walls. At
    /// what it cannot step onto it calls `push`, which returns whether anything gave way.
    pub fn walk(
        &mut self,
        wanted: Vec3,
        support: Option<&Hit>,
        mut push: impl FnMut(&mut Self, Vec3) -> bool,
    ) {
        let normal = support.map(|ground| ground.normal);
        let mut floor = normal.filter(|&it| self.is_floor(it)).unwrap_or(self.up);
        let (mut left, mut unclipped, mut last_wall) = (wanted, wanted, Vec3::ZERO);
        for _ in 0..MAX_SLIDES {
            let Some(Impact { hit, fraction, .. }) = self.advance(self.on(floor, left), 0.0) else {
                return;
            };
            (left, unclipped) = (left * (1.0 - fraction), unclipped * (1.0 - fraction));
            if self.is_floor(hit.normal) && hit.normal.dot(floor) < 1.0 - 1e-7 {
                floor = hit.normal;
                self.hits.push(hit);
                continue;
            }
            // A short move may not reach across the skin to the edge.
            let least = 2.0 * self.def.skin;
            let longer = (left.length() < least).then(|| left.normalize_or_zero() * least);
            let mut tries = std::iter::once(left).chain(longer);
            if support.is_some_and(|ground| tries.any(|way| self.step_up(way, ground, hit.normal)))
            {
                return;
            }
            self.hits.push(hit);
            if push(self, self.on(floor, left)) {
                continue;
            }
            // The wall's normal for a character that keeps to the floor.
            let wall = hit.normal - floor * (hit.normal.dot(self.up) / floor.dot(self.up));
            let wall = wall.normalize_or_zero();
            let clear_of_wall = |along: Vec3| along + wall * (LEAVING_ANGLE * along.length());
            left -= wall * left.dot(wall).min(0.0);
            let is_stopped = left.dot(last_wall) < -MIN_MOVE || left.dot(wanted) <= 0.0;
            if is_stopped || left.length() < 1e-3 * unclipped.length() {
                // The wall before may have been the hidden side of a piece, at a seam in this one.
                let along = clear_of_wall(unclipped - wall * unclipped.dot(wall).min(0.0));
                self.advance(self.on(floor, along), 0.0);
                return;
            }
            (left, last_wall) = (clear_of_wall(left), wall);
        }
    }

    /// Moves down to a skin's width above ground that is at most `drop` below, if there is any.
    pub fn snap_to_ground(&mut self, drop: f32) -> Option<Hit> {
        let skin = self.def.skin;
        let hit = self.nearby.cast(self.pose, -self.up, drop + 2.0 * skin)?;
        if let Some(ground) = self.as_ground(&hit) {
            let height = hit.distance - skin / hit.normal.dot(self.up).max(0.5);
            // Rounding alone must not move a character that stands still.
            if height > 0.02 * skin {
                self.pose.position -= self.up * height;
            } else if height < -0.02 * skin {
                self.advance(self.up * -height, 0.0);
            }
            return Some(ground);
        }
        let (start, hits) = (self.pose.position, self.hits.len());
        let ground = self.slide(-self.up * (drop + skin), 0.0, true);
        self.hits.truncate(hits);
        if ground.is_none() {
            self.pose.position = start;
        }
        ground
    }

    /// Slides along whatever is in the way of a move that takes this fraction of the step. What
    /// comes at the character in that time shoves it. If it `lands`, it keeps to the first ground
    /// that it comes down on, and returns that.
    pub fn slide(&mut self, mut left: Vec3, mut time: f32, lands: bool) -> Option<Hit> {
        let (mut ground, mut passed) = (None, SmallVec::<[BodyId; 2]>::new());
        self.planes.clear();
        for _ in 0..MAX_SLIDES {
            let Some(impact) = self.advance(left, time) else { break };
            (left, time) = (left * (1.0 - impact.fraction), time * (1.0 - impact.fraction));
            let obstacle = &self.nearby.obstacles[impact.obstacle];
            let (travel, is_dynamic) = (obstacle.travel * time, obstacle.body.is_dynamic());
            let may_land = lands && ground.is_none() && (left - travel).dot(self.up) <= 0.0;
            if may_land && let Some(found) = self.as_ground(&impact.hit) {
                (ground, left) = (Some(found), travel);
                continue;
            }
            self.hits.push(impact.hit);
            self.planes.push(self.plane(&impact));
            if may_land && let Some(normal) = self.wedge() {
                (ground, left) = (Some(Hit { normal, ..impact.hit }), travel);
                continue;
            }
            let stopped = (self.def.immovable && is_dynamic).then_some(impact.hit.body);
            for body in stopped.into_iter().chain(self.clip_or_pass(&mut left, time)) {
                self.nearby.ignore(body, true);
                passed.push(body);
            }
        }
        passed.into_iter().for_each(|body| self.nearby.ignore(body, false));
        ground
    }

    /// The nearest motion to `left` that stays clear of the planes, as they advance for `time`.
    pub fn clipped(&self, left: Vec3, time: f32) -> Vec3 {
        let row = |plane: &Plane| {
            let closing = plane.advance * time - left.dot(plane.normal);
            Row::rigid(plane.normal, closing + LEAVING_ANGLE * closing.max(0.0))
        };
        let rows = SmallVec::<[Row; MAX_SLIDES]>::from_iter(self.planes.iter().map(row));
        left + projection::solve(&rows).as_vec3()
    }

    /// Returns `hit` as ground, if it can be stood on. On an edge, it is the surface beyond that counts.
    pub fn as_ground(&self, hit: &Hit) -> Option<Hit> {
        if self.is_floor(hit.normal) {
            return Some(*hit);
        }
        let (skin, inward) = (self.def.skin, self.inward(hit.normal));
        let probe =
            Ray::new(self.nearby.local(hit.point) + (inward + 2.0 * self.up) * skin, -self.up);
        let normal = (hit.normal.dot(self.up) > MIN_EDGE_COSINE)
            .then(|| self.nearby.normal_along(hit, &probe.max_distance(4.0 * skin)))??;
        (self.is_floor(normal) && self.has_tread(hit.point, inward))
            .then_some(Hit { normal, ..*hit })
    }

    /// The level direction into a surface.
    pub fn inward(&self, normal: Vec3) -> Vec3 {
        -normal.reject_from_normalized(self.up).normalize_or_zero()
    }

    /// Moves by `motion`, or until something is a skin's width away.
    fn advance(&mut self, motion: Vec3, time: f32) -> Option<Impact<'a>> {
        if time == 0.0 && motion.length_squared() < MIN_MOVE * MIN_MOVE {
            return None;
        }
        let impact = self.nearby.first_impact(&self.path(motion, time));
        let impact = impact.filter(|it| it.fraction < 1.0);
        self.pose.position += motion * impact.map_or(1.0, |it| it.fraction);
        impact
    }

    /// The move that covers a `level` displacement, up or down a `floor` with this normal.
    fn on(&self, floor: Vec3, level: Vec3) -> Vec3 {
        level - self.up * (level.dot(floor) / floor.dot(self.up))
    }

    /// Tries to get over a `riser` with this normal: up, along and down onto something low enough.
    fn step_up(&mut self, left: Vec3, ground: &Hit, riser: Vec3) -> bool {
        let (start, CharacterDef { step_height, skin, .. }) = (self.pose.position, self.def);
        self.advance(self.up * (step_height + skin), 0.0);
        let raised = self.pose.position;
        self.advance(left, 0.0);
        let base =
            start.dot(self.up).max(self.nearby.local(ground.point).dot(self.up) + skin) - skin;
        let landing = (self.pose.position.distance(raised) > 0.1 * left.length())
            .then(|| self.advance(start - raised - self.up * skin, 0.0))
            .flatten();
        let landed = landing.is_some_and(|Impact { hit, .. }| {
            let height = self.nearby.local(hit.point).dot(self.up) - base;
            height <= step_height + 0.1 * skin
                && self.as_ground(&hit).is_some()
                && (height < *skin || self.has_tread(hit.point, self.inward(riser)))
        });
        if !landed {
            self.pose.position = start;
        }
        landed
    }

    /// Whether there is room for a foot beyond `edge`, under the steepest slope that it walks up.
    fn has_tread(&self, edge: DVec3, inward: Vec3) -> bool {
        let (sine, cosine) = libm::sincosf(self.def.max_slope);
        let start = self.nearby.local(edge) + (2.0 * self.up - inward) * self.def.skin;
        let ray = Ray::new(start, inward * cosine + self.up * sine);
        inward == Vec3::ZERO
            || !self.nearby.is_blocked(&ray.max_distance(MIN_TREAD * self.def.step_height / cosine))
    }

    fn plane(&self, impact: &Impact<'_>) -> Plane {
        let (obstacle, normal) = (&self.nearby.obstacles[impact.obstacle], impact.hit.normal);
        let mut advance = obstacle.travel.dot(normal);
        if self.def.immovable && obstacle.body.is_dynamic() {
            advance = advance.min(self.frame_travel.dot(normal));
        }
        let yielding = match obstacle.body.spec.kind {
            BodyKind::Fixed => 0.0,
            // Another character is shoved on in its own turn.
            _ if obstacle.body.is_pushable() => f32::MAX,
            _ => 1.0 + obstacle.travel.distance(self.frame_travel),
        };
        Plane { normal, advance, body: obstacle.body.id, yielding }
    }

    /// The normal of the ground that the planes make together, if they hold it up as a gully does.
    fn wedge(&self) -> Option<Vec3> {
        let rows = self.planes.iter().map(|it| Row::rigid(it.normal, it.normal.dot(self.up)));
        let support = projection::solve(&SmallVec::<[Row; MAX_SLIDES]>::from_iter(rows));
        support.as_vec3().try_normalize().filter(|&normal| self.is_floor(normal))
    }

    /// Clips `left` to the planes. If they squeeze the character, returns the body that it lets pass.
    fn clip_or_pass(&mut self, left: &mut Vec3, time: f32) -> Option<BodyId> {
        let (clipped, frame) = (self.clipped(*left, time), self.frame_travel * time);
        let shoves = self.planes.iter().map(|it| it.advance * time - frame.dot(it.normal));
        let fastest = shoves.fold(left.distance(frame), f32::max);
        let is_clear = |it: &Plane| clipped.dot(it.normal) > it.advance * time - 0.01 * fastest;
        let is_crowded = self.planes.iter().any(|plane| plane.yielding == f32::MAX);
        let gain = if is_crowded { 1.01 } else { MAX_WEDGE_GAIN };
        let is_squeezed = time > 0.0
            && (clipped.distance(frame) > gain * fastest || !self.planes.iter().all(is_clear));
        let weakest = self.planes.iter().max_by(|a, b| a.yielding.total_cmp(&b.yielding));
        let Some(passed) = weakest.filter(|it| is_squeezed && it.yielding > 0.0).map(|it| it.body)
        else {
            *left = clipped;
            return None;
        };
        self.planes.retain(|plane| plane.body != passed);
        *left = self.clipped(frame, time);
        Some(passed)
    }
}
