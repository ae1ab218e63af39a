//! A manifold as the solver wants it, with the forces that it bore.
//!
//! The points share a normal `n` and lie around one centre. With tangents
//! `t` and `b = n × t`, a push at offset `o` from the centre has the moment `o × n`, which lies in
//! their plane: its two coordinates there are the point's *lever*.

use glam::Vec3;
use physics_core::collide::{MAX_POINTS, Manifold};
use physics_core::{ContactPoint, MixedSurface, math};

use crate::lanes::Row;
use crate::tuning::{FRICTION_FALLOFF, INHERIT_COSINE};

/// The separation of a point that is not there: far enough never to close, near enough to stay
/// finite.
pub const ABSENT: f32 = 1e12;

/// In world axes. Rows of four are what lanes load and store.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Patch {
    pub center: Vec3,
    pub count: u16,
    /// Whether its surface runs or resists rolling. If not, the solver skips the last two rows.
    pub special: bool,
    /// How far the last step carried its place, by which `center` lags.
    pub lag: Row,
    /// With the coefficient of friction.
    pub normal: Row,
    /// With the coefficient of restitution.
    pub tangent: Row,
    /// From each centre of mass to the centre. The first comes with the patch's mean radius, and
    /// the second with the preload of its springs.
    pub arms: [Row; 2],
    /// From the end of the first arm to that of the second, with how far its springs have crept.
    pub span: Row,
    /// Of each point, along `t` and `b`.
    pub levers: [Row; 2],
    /// Of each point. The solver keeps them up to date for as long as the patch is kept.
    pub separations: Row,
    /// On each point in the last substep, to start the next step from.
    pub pushes: Row,
    /// Likewise friction: along `t` and `b`, and the torque about `n` over the radius.
    pub drag: Row,
    /// On each point, averaged over the step.
    pub mean_pushes: Row,
    /// Along `t` and `b`, averaged over the step.
    pub mean_drag: Row,
    /// Of each point.
    pub approach_speeds: Row,
    /// The belt's velocity along `t` and `b`, and the arm of the resistance to rolling.
    pub surface: Row,
    /// The torque against rolling in the last substep.
    pub rolling: Row,
}

/// Where a manifold was found.
pub struct Meeting {
    /// The centres of mass at that time.
    pub centers: [Vec3; 2],
    /// How far the second moves against the first until then.
    pub travel: Vec3,
    /// How far the place of the manifold moves until then.
    pub drift: Vec3,
}

impl Patch {
    /// The patch of a manifold that has points.
    #[inline]
    pub fn new(manifold: &Manifold, meeting: &Meeting, surface: &MixedSurface) -> Self {
        let MixedSurface { friction, restitution, rolling_arm, belt_velocity: belt, .. } = *surface;
        let normal = manifold.normal;
        let tangent = math::perpendicular(normal);
        let bitangent = normal.cross(tangent);
        let (center, separation, radius) = middle(manifold);
        let to_surface = normal * (0.5 * separation);
        let mut patch = Self {
            center: center + meeting.drift,
            count: manifold.points.len() as u16,
            special: rolling_arm > 0.0 || belt != Vec3::ZERO,
            normal: Row::new(normal, friction),
            tangent: Row::new(tangent, restitution),
            arms: [
                Row::new(center - meeting.centers[0] - to_surface, radius),
                Row::new(center - meeting.centers[1] + to_surface, 0.0),
            ],
            span: (to_surface * 2.0 - meeting.travel).into(),
            separations: Row([ABSENT; MAX_POINTS]),
            surface: Row([belt.dot(tangent), belt.dot(bitangent), rolling_arm, 0.0]),
            ..Self::default()
        };
        for (index, point) in manifold.points.iter().enumerate() {
            // (o × n)·t = o·b, and (o × n)·b = −o·t
            patch.levers[0].0[index] = (point.position - center).dot(bitangent);
            patch.levers[1].0[index] = -(point.position - center).dot(tangent);
            patch.separations.0[index] = point.separation - meeting.travel.dot(normal);
        }
        patch
    }

    /// Leaves its forces to the one of `heirs` that faces most as it does.
    #[inline]
    pub fn bequeath(&self, heirs: &mut [Self]) {
        let likeness = |heir: &Self| heir.normal.xyz().dot(self.normal.xyz());
        let heir = heirs.iter_mut().max_by(|one, other| likeness(one).total_cmp(&likeness(other)));
        heir.into_iter().for_each(|heir| heir.inherit(self));
    }

    /// Takes over the forces of the `old` patch. Each push goes to the nearest new point, so none
    /// is lost when the points change.
    #[inline]
    pub fn inherit(&mut self, old: &Self) {
        if old.count == 0 || old.normal.xyz().dot(self.normal.xyz()) < INHERIT_COSINE {
            return;
        }
        let ([tangent, bitangent], [old_tangent, old_bitangent]) =
            (self.tangents(), old.tangents());
        let drag = old_tangent * old.drag.0[0] + old_bitangent * old.drag.0[1];
        let twist = if self.count > 1 { old.drag.0[2] } else { 0.0 };
        let drag = Vec3::new(drag.dot(tangent), drag.dot(bitangent), twist);
        self.drag = (self.drag.xyz() + drag).into();
        self.arms[1].0[3] = self.arms[1].0[3].max(old.arms[1].0[3]);
        self.span.0[3] = self.span.0[3].max(old.span.0[3]);
        if self.surface.0[2] > 0.0 {
            self.rolling = (self.rolling.xyz() + old.rolling.xyz()).into();
        }
        if self.count == 1 {
            self.pushes.0[0] += old.pushes.0.iter().sum::<f32>();
            return;
        }
        // Places are compared on the second body, which is the smaller and so carries them along.
        for from in (0..old.count as usize).filter(|&from| old.pushes.0[from] > 0.0) {
            let offset = old.arms[1].xyz() + old.offset(from) - self.arms[1].xyz();
            let lever = [offset.dot(bitangent), -offset.dot(tangent)];
            let distance = |to: usize| {
                (self.levers[0].0[to] - lever[0]).abs() + (self.levers[1].0[to] - lever[1]).abs()
            };
            let nearest = (1..self.count as usize)
                .fold(0, |best, to| if distance(to) < distance(best) { to } else { best });
            self.pushes.0[nearest] += old.pushes.0[from];
        }
    }

    /// The points as a game reads them. Friction is shared out as the pushes are.
    pub fn points(&self) -> impl Iterator<Item = ContactPoint> {
        let [tangent, bitangent] = self.tangents();
        let push: f32 = self.mean_pushes.0.iter().sum();
        let drag = tangent * self.mean_drag.0[0] + bitangent * self.mean_drag.0[1];
        let per_push = self.normal.xyz() + if push > 0.0 { drag / push } else { Vec3::ZERO };
        (0..self.count as usize).map(move |index| {
            let mut point = ContactPoint::new(
                self.center + self.offset(index),
                self.normal.xyz(),
                self.separations.0[index],
            );
            point.force = per_push * self.mean_pushes.0[index];
            point.approach_speed = self.approach_speeds.0[index];
            point
        })
    }

    #[inline]
    fn tangents(&self) -> [Vec3; 2] {
        [self.tangent.xyz(), self.normal.xyz().cross(self.tangent.xyz())]
    }

    #[inline]
    fn offset(&self, index: usize) -> Vec3 {
        let [tangent, bitangent] = self.tangents();
        bitangent * self.levers[0].0[index] - tangent * self.levers[1].0[index]
    }
}

/// The centre of the points that are likely to bear the load, their mean separation, and the
/// mean distance of all points from that centre.
#[inline]
fn middle(manifold: &Manifold) -> (Vec3, f32, f32) {
    let (points, first) = (&manifold.points, manifold.points[0]);
    if points.len() == 1 {
        return (first.position, first.separation, 0.0);
    }
    let least = points.iter().map(|point| point.separation).fold(f32::MAX, f32::min);
    let weighted = || {
        points
            .iter()
            .map(|point| (point, (1.0 - (point.separation - least) / FRICTION_FALLOFF).max(0.0)))
    };
    let total: f32 = weighted().map(|(_, weight)| weight).sum();
    let center = first.position
        + weighted()
            .map(|(point, weight)| (point.position - first.position) * weight)
            .sum::<Vec3>()
            / total;
    let separation: f32 = weighted().map(|(point, weight)| point.separation * weight).sum();
    let radius: f32 = points.iter().map(|point| point.position.distance(center)).sum();
    (center, separation / total, radius / points.len() as f32)
}
