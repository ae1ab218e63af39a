//! A model of the bodies that machines act on, with all that holds them in the engine.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DMat3, DVec3, Vec3};

use super::geometry::{Coordinate, Side};
use super::row::{Row, Rows, join, split};
use crate::fallback::direct::{Block, Equation, System, Vector6};
use crate::{
    BodyIndex, BodyKind, BodySpec, DBodyState, Freedom, JointIndex, JointSpec, Motor, Wrench,
};

/// The most bodies that are taken in only for touching a mechanism. Any others press on it
/// as they last did.
const MAX_TOUCHING: usize = 32;
/// A locked axis has this many times the mechanism's mass.
const LOCKED: f64 = 1e10;
/// The most steps of Newton's method. Each may settle only one point of contact.
const NEWTON_ITERATIONS: usize = 100;

/// What the machines need to know of an engine's world.
pub trait Host {
    fn body(&self, body: BodyIndex) -> (&BodySpec, DBodyState);

    /// The game's forces on a dynamic body.
    fn load(&self, body: BodyIndex) -> Wrench;

    /// The joints of a dynamic body.
    fn joints_of(&self, body: BodyIndex) -> &[JointIndex];

    fn joint(&self, joint: JointIndex) -> &JointSpec;

    /// Visits the points at which a dynamic body rigidly touches others, or is about to.
    fn touches(&self, body: BodyIndex, visit: &mut dyn FnMut(Touch));
}

/// A point of contact.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub bodies: [BodyIndex; 2],
    pub position: DVec3,
    /// From the first body to the second.
    pub normal: DVec3,
    pub separation: f64,
    /// The velocity at which conveyors carry the second body over the first.
    pub belt_velocity: Vec3,
    pub friction: f32,
    /// The force along the normal in the last solve, in N.
    pub load: f32,
}

impl Touch {
    /// Its load on one of its bodies, about that one's centre of mass.
    fn load_on(&self, host: &impl Host, body: BodyIndex) -> Wrench {
        let (spec, state) = host.body(body);
        let arm = (self.position - state.pose.position).as_vec3()
            - state.pose.transform_vector(spec.mass.center);
        let force =
            self.normal.as_vec3() * if body == self.bodies[1] { self.load } else { -self.load };
        Wrench::new(force, arm.cross(force))
    }
}

pub(super) struct Member {
    pub index: BodyIndex,
    pub spec: BodySpec,
    pub state: DBodyState,
    /// The load of the bodies that touch it and are not in the model.
    pub outside_load: Wrench,
}

/// What a constraint of the model stands for.
pub(super) enum Source {
    Joint(JointIndex),
    Contact(Box<Rows>),
}

pub(super) struct Link {
    pub source: Source,
    pub is_machine: bool,
    pub places: [Option<u32>; 2],
    /// Those of a contact's bodies have no frames.
    pub sides: [Side; 2],
}

pub(super) struct Mechanism {
    /// The dynamic bodies, in the order of elimination.
    pub members: Vec<Member>,
    pub links: Vec<Link>,
    /// Their whole mass, and the greatest of their bounding radii.
    pub mass: f64,
    pub radius: f64,
    pub system: System,
}

impl Mechanism {
    /// What is connected to a dynamic body, the `seed`, and has not been `seen` before.
    pub fn gather(host: &impl Host, seed: BodyIndex, seen: &mut BTreeSet<BodyIndex>) -> Self {
        let is_dynamic = |body: BodyIndex| host.body(body).0.kind == BodyKind::Dynamic;
        let dominance = |body: BodyIndex| host.body(body).0.dominance;
        let (mut bodies, mut joints, mut touches) = (vec![seed], BTreeSet::new(), Vec::new());
        let (mut next, mut touching) = (0, 0);
        seen.insert(seed);
        while let Some(&body) = bodies.get(next) {
            for &joint in host.joints_of(body) {
                joints.insert(joint);
                let sides = host.joint(joint).bodies.into_iter().flatten();
                bodies.extend(sides.filter(|&side| is_dynamic(side) && seen.insert(side)));
            }
            host.touches(body, &mut |touch| {
                let other = touch.bodies[usize::from(touch.bodies[0] == body)];
                // Such a contact pushes only one way, which the model cannot.
                if is_dynamic(other) && dominance(other) != dominance(body) {
                    return;
                }
                if is_dynamic(other) && touching < MAX_TOUCHING && seen.insert(other) {
                    bodies.push(other);
                    touching += 1;
                }
                touches.push((body, other, touch));
            });
            next += 1;
        }

        let nodes = BTreeMap::from_iter(bodies.iter().copied().zip(0..));
        let mut outside_loads = vec![Wrench::ZERO; bodies.len()];
        touches.retain(|&(body, other, touch)| {
            let is_outside = is_dynamic(other) && !nodes.contains_key(&other);
            if is_outside {
                let load = &mut outside_loads[nodes[&body] as usize];
                *load = *load + touch.load_on(host, body);
            }
            !is_dynamic(other) || !is_outside && other < body
        });
        let link = |source, spec: &JointSpec| Link {
            source,
            is_machine: false,
            places: spec.bodies.map(|body| nodes.get(&body?).copied()),
            sides: sides(host, spec),
        };
        let joints = joints.into_iter().map(|joint| link(Source::Joint(joint), host.joint(joint)));
        let contacts = touches.iter().map(|(_, _, touch)| {
            let spec = JointSpec { bodies: touch.bodies.map(Some), ..JointSpec::default() };
            link(Source::Contact(contact_rows(touch, &sides(host, &spec)).into()), &spec)
        });
        let members = bodies.into_iter().zip(outside_loads).map(|(index, outside_load)| {
            let (&spec, state) = host.body(index);
            Member { index, spec, state, outside_load }
        });
        Self::ordered(members.collect(), joints.chain(contacts).collect())
    }

    /// The places of the `links` are those of the `members` in their list.
    fn ordered(members: Vec<Member>, mut links: Vec<Link>) -> Self {
        let mut system = System::default();
        let edges = links.iter().filter_map(|link| Some([link.places[0]?, link.places[1]?]));
        system.pattern.analyse(members.len(), edges, f32::INFINITY);
        let places = &system.pattern.places;
        for place in links.iter_mut().flat_map(|link| &mut link.places).flatten() {
            *place = places[*place as usize];
        }
        let members = Vec::from_iter(BTreeMap::from_iter(places.iter().zip(members)).into_values());
        let mass = members.iter().map(|it| f64::from(it.spec.mass.mass)).sum();
        let radius = members.iter().map(|it| it.spec.bounding_radius).fold(0.0, f32::max).into();
        Self { members, links, mass, radius, system }
    }

    /// The mass and the moment of inertia that its rows are tuned to.
    pub fn masses(&self) -> [f64; 2] {
        let moments = self.members.iter().map(|it| it.spec.mass.principal_inertia.max_element());
        [self.mass, moments.map(f64::from).sum::<f64>() + self.mass * self.radius * self.radius]
    }

    /// Solves the `equations` of each link, and returns each member's change of velocity. There is
    /// none if the engine has let a body diverge.
    pub fn solve(
        &mut self,
        mut equations: impl FnMut(usize, &Link, &mut Vec<Equation>),
    ) -> Option<Vec<Vector6>> {
        let locked = self.masses().map(|mass| LOCKED * mass);
        let Self { members, links, system, .. } = self;
        system.clear();
        system.discard_factors();
        for (at, link) in links.iter().enumerate() {
            equations(at, link, &mut system.equations);
            system.end_constraint(link.places);
        }
        system.solve(NEWTON_ITERATIONS, |place| members[place].mass(locked));
        let changes = members.iter().zip(&system.changes).map(|(it, change)| it.unlocked(change));
        system.changes.as_flattened().iter().all(|it| it.is_finite()).then(|| changes.collect())
    }

    /// The impulses of a link's equations in the last solve.
    pub fn impulses(&self, link: usize) -> impl Iterator<Item = f64> {
        let range = self.system.constraints[link].equations.clone();
        self.system.equations[range].iter().map(|equation| equation.impulse)
    }
}

impl Link {
    pub fn joint(&self) -> Option<JointIndex> {
        if let Source::Joint(joint) = self.source { Some(joint) } else { None }
    }

    /// The velocities of its sides, among those of the members.
    pub fn velocities(&self, velocities: &[Vector6]) -> [Vector6; 2] {
        self.sides_at(velocities).map(|side| side.velocity())
    }

    /// Its sides, if the members have these `velocities`.
    pub fn sides_at(&self, velocities: &[Vector6]) -> [Side; 2] {
        [0, 1].map(|side| {
            let own = self.places[side].map(|place| velocities[place as usize]);
            let [linear, angular] = split(&own.unwrap_or(self.sides[side].velocity()));
            Side { linear, angular, ..self.sides[side] }
        })
    }
}

impl Member {
    pub fn velocity(&self) -> Vector6 {
        join(self.state.velocity.linear.as_dvec3(), self.state.velocity.angular.as_dvec3())
    }

    /// `vector` without its parts on the body's locked axes.
    pub fn unlocked(&self, vector: &Vector6) -> Vector6 {
        let ([linear, angular], locked) = (split(vector), self.spec.locked_axes);
        join(
            DVec3::select(locked.translation(), DVec3::ZERO, linear),
            DVec3::select(locked.rotation(), DVec3::ZERO, angular),
        )
    }

    /// Its principal axes in the world.
    pub fn axes(&self) -> DMat3 {
        let rotation =
            self.state.pose.rotation.as_dquat() * self.spec.mass.principal_axes.as_dquat();
        DMat3::from_quat(rotation.normalize())
    }

    /// Its block of the mass matrix, with `locked` masses added on its locked axes.
    fn mass(&self, locked: [f64; 2]) -> Block {
        let (axes, moments) = (self.axes(), self.spec.mass.principal_inertia.as_dvec3());
        let inertia = axes * DMat3::from_diagonal(moments) * axes.transpose();
        let (is_free, mut block) = (self.unlocked(&[1.0; 6]), [[0.0; 6]; 6]);
        for axis in 0..3 {
            block[axis][axis] = self.spec.mass.mass.into();
            block[3 + axis][3..].copy_from_slice(&inertia.col(axis).to_array());
        }
        (0..6).for_each(|axis| block[axis][axis] += (1.0 - is_free[axis]) * locked[axis / 3]);
        block
    }
}

pub(super) fn sides(host: &impl Host, spec: &JointSpec) -> [Side; 2] {
    Side::both(spec, |body| host.body(body))
}

/// A limit on the separation, and friction along the slip and across it.
fn contact_rows(touch: &Touch, sides: &[Side; 2]) -> Rows {
    let row = |position, direction, freedom| -> Row {
        Coordinate::along(position, direction, touch.position, sides.map(|side| side.center))
            .hidden_row(false, freedom)
    };
    let mut rows = Rows::new();
    rows.push(row(touch.separation, touch.normal, Freedom::between(0.0, f32::MAX)));
    let max_friction = touch.friction * touch.load;
    if max_friction > 0.0 {
        let [first, second] =
            sides.map(|it| it.linear + it.angular.cross(touch.position - it.center));
        let belt = touch.belt_velocity.as_dvec3();
        let slip = (second - first - belt).reject_from_normalized(touch.normal);
        let is_slipping = slip.length_squared() > 1e-8;
        let along =
            if is_slipping { slip.normalize() } else { touch.normal.any_orthonormal_vector() };
        let friction = |direction: DVec3| match belt.dot(direction) as f32 {
            0.0 => Freedom::FREE.friction(max_friction),
            speed => Freedom::FREE.motor(Motor::velocity(speed, max_friction)),
        };
        rows.extend([along, touch.normal.cross(along)].map(|it| row(0.0, it, friction(it))));
    }
    rows
}
