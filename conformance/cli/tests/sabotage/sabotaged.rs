//! The native backend with one fault injected.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU32, Ordering};

use physics_api::backend::glam::{DVec3, Vec3};
use physics_api::backend::*;
use physics_backend_native::NativeBackend;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    None,
    WrongGravity,
    WrongMass,
    WrongInertia,
    IgnoredCenterOfMass,
    WrongDamping,
    IgnoredLocks,
    SpeedCap,
    /// Every moving body is reported 10 cm from where it is.
    OffsetReports,
    PersistentForces,
    NoFriction,
    NoRestitution,
    IgnoredMixRules,
    IgnoredBounceThreshold,
    IgnoredFilter,
    LostBeginEvents,
    LostEndEvents,
    FlippedNormal,
    WrongContactForce,
    NeverSleeps,
    NeverWakes,
    StaleQueries,
    /// A search in a box misses every other collider.
    BlindQueries,
    IgnoredJoints,
    IgnoredLimits,
    ReversedMotor,
    WrongStiffness,
    NoJointFriction,
    WrongReaction,
    JointedBodiesCollide,
    DependsOnThreads,
    DependsOnOtherWorlds,
    /// Every body slows at this rate, in 1/s.
    Drag(f32),
    /// Gravity has this much more along X, in m/s².
    Wind(f32),
    /// A wind that blows only in worlds of more than eight bodies.
    WindInCrowds,
    PullToOrigin,
    /// Nothing collides with a mesh or a heightfield.
    IgnoredTriangles,
    /// Each collider that is off its body's Y axis is 5 cm too high.
    Seams,
    /// These three happen in the step of this number, counted from one.
    NanIn(u32),
    PanicIn(u32),
    FailureIn(u32),
    PanicOnInsert,
    Missing(Ability),
}

#[derive(Clone)]
pub struct Sabotaged {
    inner: NativeBackend,
    fault: Fault,
    threads: usize,
    steps: u32,
    bodies: usize,
    last_loads: Vec<Load>,
    /// The colliders that were inserted since the last step.
    fresh: HashSet<ColliderIndex>,
}

impl Sabotaged {
    pub fn new(settings: &Settings, fault: Fault) -> Result<Self, Error> {
        let mut settings = *settings;
        match fault {
            Fault::NeverSleeps => settings.sleeping = false,
            Fault::IgnoredBounceThreshold => settings.bounce_threshold = 0.0,
            _ => {}
        }
        let (inner, threads) = (NativeBackend::new(&settings)?, settings.threads);
        Ok(Self {
            inner,
            fault,
            threads,
            steps: 0,
            bodies: 0,
            last_loads: Vec::new(),
            fresh: HashSet::new(),
        })
    }

    fn body(&self, spec: &BodySpec) -> BodySpec {
        let mut spec = *spec;
        match self.fault {
            Fault::WrongMass => spec.mass.mass *= 1.05,
            Fault::WrongInertia => spec.mass.principal_inertia *= 1.2,
            Fault::IgnoredCenterOfMass => spec.mass.center = Vec3::ZERO,
            // What 1 / (1 + c dt) amounts to at 60 Hz.
            Fault::WrongDamping => {
                spec.linear_damping = (spec.linear_damping / 60.0).ln_1p() * 60.0
            }
            Fault::IgnoredLocks => spec.locked_axes = LockedAxes::empty(),
            _ => {}
        }
        spec
    }

    fn material(&self, mut material: Material) -> Material {
        match self.fault {
            Fault::NoFriction => material.friction = 0.0,
            Fault::NoRestitution => material.restitution = 0.0,
            Fault::IgnoredMixRules => {
                (material.friction_rule, material.restitution_rule) = (None, None)
            }
            _ => {}
        }
        material
    }

    fn joint(&self, spec: &JointSpec) -> JointSpec {
        let mut spec = *spec;
        spec.collide |= self.fault == Fault::JointedBodiesCollide;
        for &axis in JointAxis::ALL {
            let freedom = &mut spec.freedoms[axis];
            let locked = freedom.is_locked();
            match (self.fault, &mut freedom.motor) {
                (Fault::IgnoredLimits, _) if !locked => freedom.limits = None,
                (Fault::NoJointFriction, _) => freedom.friction = 0.0,
                (Fault::ReversedMotor, Some(motor)) => motor.speed = -motor.speed,
                (Fault::WrongStiffness, Some(motor)) => {
                    motor.spring.iter_mut().for_each(|spring| spring.stiffness *= 1.1)
                }
                _ => {}
            }
        }
        spec
    }

    fn gravity_factor(&self) -> f32 {
        static STEPS_OF_ALL_WORLDS: AtomicU32 = AtomicU32::new(0);
        match self.fault {
            Fault::WrongGravity => 1.02,
            Fault::DependsOnThreads => 1.0 + f32::EPSILON * (self.threads - 1) as f32,
            Fault::DependsOnOtherWorlds => {
                1.0 + f32::EPSILON
                    * (STEPS_OF_ALL_WORLDS.fetch_add(1, Ordering::Relaxed) % 2) as f32
            }
            _ => 1.0,
        }
    }

    fn wind(&self) -> f32 {
        match self.fault {
            Fault::Wind(acceleration) => acceleration,
            Fault::WindInCrowds if self.bodies > 8 => 5.0,
            _ => 0.0,
        }
    }

    fn change_velocities(&mut self, report: &mut Report, change: impl Fn(&BodyState) -> Velocity) {
        for Motion { body, state, .. } in &mut report.motions {
            state.velocity = change(state);
            self.inner.set_velocity(*body, state.velocity);
        }
    }

    fn corrupt_report(&mut self, dt: f32, report: &mut Report) {
        match self.fault {
            Fault::LostBeginEvents => report.began.clear(),
            Fault::LostEndEvents => report.ended.clear(),
            Fault::NanIn(step) if step == self.steps => {
                let first = report.motions.iter_mut().min_by_key(|motion| motion.body);
                first.into_iter().for_each(|motion| motion.state.pose.position.x = f32::NAN);
            }
            Fault::OffsetReports => {
                report.motions.iter_mut().for_each(|motion| motion.state.pose.position.z += 0.1)
            }
            Fault::SpeedCap => self.change_velocities(report, |&BodyState { velocity, .. }| {
                Velocity { angular: velocity.angular.clamp_length_max(47.0), ..velocity }
            }),
            Fault::Drag(rate) => {
                self.change_velocities(report, |BodyState { velocity, .. }| {
                    let kept = (-rate * dt).exp();
                    Velocity { linear: velocity.linear * kept, angular: velocity.angular * kept }
                })
            }
            Fault::PullToOrigin => {
                self.change_velocities(report, |&BodyState { pose, velocity, .. }| Velocity {
                    linear: velocity.linear - 0.01 * dt * pose.position,
                    ..velocity
                })
            }
            _ => {}
        }
    }
}

impl Backend for Sabotaged {
    fn name(&self) -> &'static str {
        "sabotaged"
    }

    fn support(&self, ability: Ability) -> Support {
        if self.fault == Fault::Missing(ability) {
            Support::Missing
        } else {
            self.inner.support(ability)
        }
    }

    fn insert_body(&mut self, body: BodyIndex, spec: &BodySpec, state: &BodyState) {
        self.insert_body_f64(body, spec, &(*state).into());
    }

    fn insert_body_f64(&mut self, body: BodyIndex, spec: &BodySpec, state: &DBodyState) {
        assert_ne!(self.fault, Fault::PanicOnInsert, "no room for a body");
        self.bodies += 1;
        self.inner.insert_body_f64(body, &self.body(spec), state);
    }

    fn update_body(&mut self, body: BodyIndex, spec: &BodySpec) {
        self.inner.update_body(body, &self.body(spec));
    }

    fn remove_body(&mut self, body: BodyIndex) {
        self.last_loads.retain(|load| load.body != body);
        self.inner.remove_body(body);
    }

    fn set_pose(&mut self, body: BodyIndex, pose: Pose) {
        self.inner.set_pose(body, pose);
    }

    fn set_pose_f64(&mut self, body: BodyIndex, pose: DPose) {
        self.inner.set_pose_f64(body, pose);
    }

    fn set_velocity(&mut self, body: BodyIndex, velocity: Velocity) {
        self.inner.set_velocity(body, velocity);
    }

    fn wake(&mut self, body: BodyIndex) {
        if self.fault != Fault::NeverWakes {
            self.inner.wake(body);
        }
    }

    fn insert_collider(&mut self, collider: ColliderIndex, spec: &ColliderSpec) {
        let mut spec = spec.clone();
        spec.material = self.material(spec.material);
        match self.fault {
            Fault::IgnoredFilter => spec.filter = Filter::ALL,
            Fault::IgnoredTriangles if spec.shape.geometry().surface().is_some() => {
                spec.filter = Filter::new(0, 0)
            }
            Fault::Seams if spec.pose.position.x != 0.0 => spec.pose.position.y += 0.05,
            _ => {}
        }
        self.fresh.insert(collider);
        self.inner.insert_collider(collider, &spec);
    }

    fn set_terrain(&mut self, collider: ColliderIndex, shape: &Shape) {
        self.inner.set_terrain(collider, shape);
    }

    fn set_material(&mut self, collider: ColliderIndex, material: Material) {
        self.inner.set_material(collider, self.material(material));
    }

    fn set_rule(&mut self, rule: &Rule) {
        self.inner.set_rule(rule);
    }

    fn remove_collider(&mut self, collider: ColliderIndex) {
        self.inner.remove_collider(collider);
    }

    fn insert_joint(&mut self, joint: JointIndex, spec: &JointSpec) {
        if self.fault != Fault::IgnoredJoints {
            self.inner.insert_joint(joint, &self.joint(spec));
        }
    }

    fn update_joint(&mut self, joint: JointIndex, spec: &JointSpec) {
        if self.fault != Fault::IgnoredJoints {
            self.inner.update_joint(joint, &self.joint(spec));
        }
    }

    fn set_machine(&mut self, joint: JointIndex, spec: &MachineSpec) {
        if self.fault != Fault::IgnoredJoints {
            self.inner.set_machine(joint, spec);
        }
    }

    fn remove_joint(&mut self, joint: JointIndex) {
        if self.fault != Fault::IgnoredJoints {
            self.inner.remove_joint(joint);
        }
    }

    fn joint_reaction(&self, joint: JointIndex) -> Wrench {
        match self.fault {
            Fault::IgnoredJoints => Wrench::ZERO,
            Fault::WrongReaction => self.inner.joint_reaction(joint) * 0.25,
            _ => self.inner.joint_reaction(joint),
        }
    }

    fn step(&mut self, step: &Step<'_>, report: &mut Report) -> Result<(), Error> {
        self.steps += 1;
        assert_ne!(self.fault, Fault::PanicIn(self.steps), "the solver gave up");
        if self.fault == Fault::FailureIn(self.steps) {
            return Err(Error::engine(self.name(), "the solver gave up"));
        }
        if self.fault != Fault::PersistentForces || !step.loads.is_empty() {
            self.last_loads = step.loads.to_vec();
        }
        self.fresh.clear();
        let gravity = step.gravity * self.gravity_factor() + Vec3::X * self.wind();
        let mut altered = Step::new(step.dt, gravity, &self.last_loads);
        altered.executor = step.executor;
        self.inner.step(&altered, report)?;
        self.corrupt_report(step.dt, report);
        Ok(())
    }

    fn duplicate(&self) -> Result<Box<dyn Backend>, Error> {
        Ok(Box::new(self.clone()))
    }

    fn blank(&self, settings: &Settings) -> Result<Box<dyn Backend>, Error> {
        Ok(Box::new(Self::new(settings, self.fault)?))
    }

    fn put_to_sleep(&mut self, bodies: &[BodyIndex]) {
        self.inner.put_to_sleep(bodies);
    }

    fn contact_points(&self, pair: Pair, points: &mut Vec<ContactPoint>) {
        self.contact_points_f64(pair, DVec3::ZERO, points);
    }

    fn contact_points_f64(&self, pair: Pair, origin: DVec3, points: &mut Vec<ContactPoint>) {
        let start = points.len();
        self.inner.contact_points_f64(pair, origin, points);
        for point in &mut points[start..] {
            match self.fault {
                Fault::FlippedNormal => *point = point.flipped(),
                Fault::WrongContactForce => point.force *= 0.9,
                _ => {}
            }
        }
    }

    fn colliders_in(&self, bounds: &Aabb, visit: &mut dyn FnMut(ColliderIndex)) {
        self.inner.colliders_in(bounds, &mut |collider| {
            if self.fault != Fault::BlindQueries || collider.slot() % 2 == 0 {
                visit(collider);
            }
        });
    }

    fn colliders_along(&self, sweep: &Sweep, visit: &mut dyn FnMut(ColliderIndex) -> f32) {
        let mut distance = sweep.ray.max_distance;
        self.inner.colliders_along(sweep, &mut |collider| {
            if self.fault != Fault::StaleQueries || !self.fresh.contains(&collider) {
                distance = visit(collider);
            }
            distance
        });
    }
}
