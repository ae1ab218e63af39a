use glam::{DVec3, Quat, Vec3};
use physics_core::limits::MAX_COEFFICIENT;
use physics_core::{
    Ability, BodyKind, BodySpec, BodyState, DBodyState, DPose, Error, LockedAxes, Pose, Velocity,
};

use crate::{ColliderDef, MassDef, check};

/// Describes a body.
///
/// ```
/// # use physics_api::prelude::*;
/// let hammer = BodyDef::dynamic()
///     .collider(ColliderDef::new(Shape::capsule(0.02, 0.3)).density(700.0))
///     .collider(ColliderDef::new(Shape::cuboid(Vec3::new(0.1, 0.04, 0.04))).position(Vec3::Y * 0.17))
///     .position(Vec3::Y);
/// ```
#[doc(alias = "RigidBodyBuilder")]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(
    feature = "save",
    derive(serde::Serialize, serde::Deserialize),
    serde(default = "BodyDef::dynamic", deny_unknown_fields)
)]
pub struct BodyDef {
    /// How it moves.
    pub kind: BodyKind,
    /// Its colliders, in the order in which [`Body::colliders`](crate::Body::colliders) lists them.
    pub colliders: Vec<ColliderDef>,
    /// Where its origin is.
    pub position: Vec3,
    /// How it is turned.
    pub rotation: Quat,
    /// The velocity of its centre of mass, in m/s.
    pub linear_velocity: Vec3,
    /// In rad/s, about world axes.
    pub angular_velocity: Vec3,
    /// The mass properties that do not come from its colliders.
    pub mass: MassDef,
    /// Each step scales the linear velocity by `exp(−linear_damping · dt)`. The default is 0.
    pub linear_damping: f32,
    /// Each step scales the angular velocity by `exp(−angular_damping · dt)`. The default is 0.
    pub angular_damping: f32,
    /// The share of gravity that it feels. The default is 1.
    pub gravity_scale: f32,
    /// The world axes along or about which it cannot move while it is dynamic.
    pub locked_axes: LockedAxes,
    /// Whether it may fall asleep. The default is that it may.
    pub can_sleep: bool,
    /// A bullet does not pass through moving bodies, however fast. No body passes through fixed
    /// ones. The default is that it is none.
    #[doc(alias = "ccd", alias = "continuous")]
    pub bullet: bool,
    /// Whether it takes part in the world. The default is that it does.
    pub enabled: bool,
    /// Anything that the game likes. Events carry it.
    pub user_data: u64,
    /// Where its origin is, from the world's centre and in double precision, in place of `position`.
    /// In a [`Chunk`](crate::Chunk), it is from the chunk's origin.
    pub exact_position: Option<DVec3>,
    /// Whether it starts [asleep](crate::BodyMut::sleep), at rest and without waking what it touches.
    pub asleep: bool,
    /// In a contact of two dynamic bodies, the one with more dominance is not pushed. The default is 0.
    pub dominance: i8,
    /// While it is dynamic, a greater speed is cut down to this, in m/s. The default is no cap.
    pub max_linear_speed: Option<f32>,
    /// Likewise for its spin, in rad/s.
    pub max_angular_speed: Option<f32>,
}

/// A definition that has been checked, with all that follows from it in any world.
pub(crate) struct PreparedBody {
    pub def: BodyDef,
    pub state: DBodyState,
    pub spec: BodySpec,
}

impl PreparedBody {
    pub fn abilities(&self) -> impl Iterator<Item = Ability> {
        let of_colliders = self.def.colliders.iter().flat_map(ColliderDef::abilities);
        of_colliders.chain(BodyDef::abilities(&self.spec))
    }
}

impl BodyDef {
    /// A body of this kind, at rest at the origin, without colliders.
    pub fn new(kind: BodyKind) -> Self {
        Self { kind, ..Self::from_parts(&BodySpec::default(), &BodyState::default()) }
    }

    /// A body that stays where it is put.
    #[doc(alias = "static")]
    pub fn fixed() -> Self {
        Self::new(BodyKind::Fixed)
    }

    /// A body that the game moves.
    pub fn kinematic() -> Self {
        Self::new(BodyKind::Kinematic)
    }

    /// A body that gravity, forces, contacts and joints move.
    pub fn dynamic() -> Self {
        Self::new(BodyKind::Dynamic)
    }

    /// Adds a collider: a [`ColliderDef`], or just a [`Shape`](crate::Shape).
    pub fn collider(mut self, collider: impl Into<ColliderDef>) -> Self {
        self.colliders.push(collider.into());
        self
    }

    /// Adds several colliders.
    pub fn colliders(
        mut self,
        colliders: impl IntoIterator<Item = impl Into<ColliderDef>>,
    ) -> Self {
        self.colliders.extend(colliders.into_iter().map(Into::into));
        self
    }

    /// Sets where its origin is.
    pub fn position(self, position: Vec3) -> Self {
        Self { position, exact_position: None, ..self }
    }

    /// Sets its position and rotation.
    pub fn pose(self, pose: Pose) -> Self {
        self.position(pose.position).rotation(pose.rotation)
    }

    /// Sets its mass in kg. The colliders still say how that mass is spread.
    pub fn mass(mut self, mass: f32) -> Self {
        self.mass.mass = Some(mass);
        self
    }

    /// Sets its centre of mass, from its origin and in its own axes.
    pub fn center_of_mass(mut self, center: Vec3) -> Self {
        self.mass.center = Some(center);
        self
    }

    /// Sets its moments of inertia about the centre of mass, in kg·m².
    pub fn inertia(mut self, moments: Vec3) -> Self {
        self.mass.inertia = Some(moments);
        self
    }

    /// Turns the axes of [`inertia`](Self::inertia) away from the body's own.
    pub fn inertia_axes(mut self, axes: Quat) -> Self {
        self.mass.inertia_axes = axes;
        self
    }

    super::builders! {
        /// Sets where its origin is, from the world's centre and in double precision.
        exact_position: DVec3,
        /// Sets whether it starts asleep.
        asleep: bool,
        /// Sets how it is turned.
        rotation: Quat,
        /// Sets the velocity of its centre of mass.
        linear_velocity: Vec3,
        /// Sets its angular velocity.
        angular_velocity: Vec3,
        /// Sets the damping of its linear velocity, in 1/s.
        linear_damping: f32,
        /// Sets the damping of its angular velocity, in 1/s.
        angular_damping: f32,
        /// Sets the share of gravity that it feels.
        gravity_scale: f32,
        /// Sets where it cannot move.
        locked_axes: LockedAxes,
        /// Sets whether it may fall asleep.
        can_sleep: bool,
        /// Sets whether it is a bullet.
        bullet: bool,
        /// Sets its dominance.
        dominance: i8,
        /// Caps its speed.
        max_linear_speed: f32,
        /// Caps its spin.
        max_angular_speed: f32,
        /// Sets whether it takes part in the world.
        enabled: bool,
        /// Sets its user data.
        user_data: u64,
    }

    pub(crate) fn state(&self) -> Result<BodyState, Error> {
        let velocity = Velocity { linear: self.linear_velocity, angular: self.angular_velocity };
        Ok(BodyState {
            pose: check::pose(["position", "rotation"], Pose::new(self.position, self.rotation))?,
            velocity: check::velocity(velocity)?,
        })
    }

    /// Finds what every world would refuse in a body whose colliders are sound.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.state()?;
        Self::complete_spec(self.spec()?, &self.mass.checked()?, self.colliders.iter()).map(drop)
    }

    /// Checks all of it, for a game whose origin is at `origin`.
    pub(crate) fn prepare(mut self, origin: DVec3) -> Result<PreparedBody, Error> {
        let BodyState { pose, velocity } = self.state()?;
        let position = self.exact_position.unwrap_or(DPose::at(origin, pose).position);
        let pose = DPose::new(check::anywhere("position", position)?, pose.rotation);
        self.colliders =
            self.colliders.into_iter().map(ColliderDef::checked).collect::<Result<_, _>>()?;
        self.mass = self.mass.checked()?;
        let spec = Self::complete_spec(self.spec()?, &self.mass, self.colliders.iter())?;
        let state = DBodyState { pose, velocity: check::allowed_velocity(&spec, velocity)? };
        Ok(PreparedBody { def: self, state, spec })
    }

    /// Its settings as a backend takes them, without its mass. [`complete_spec`](Self::complete_spec) checks the rest.
    pub(crate) fn spec(&self) -> Result<BodySpec, Error> {
        let mut spec = BodySpec::default();
        spec.kind = self.kind;
        spec.linear_damping = self.linear_damping;
        spec.angular_damping = self.angular_damping;
        spec.gravity_scale = self.gravity_scale;
        spec.locked_axes = self.locked_axes;
        spec.can_sleep = self.can_sleep;
        spec.bullet = self.bullet;
        spec.dominance = self.dominance;
        spec.max_speeds = check::max_speeds([self.max_linear_speed, self.max_angular_speed])?;
        Ok(spec)
    }

    /// An enabled body without colliders, which has this [`spec`](Self::spec) and
    /// [`state`](Self::state).
    pub(crate) fn from_parts(spec: &BodySpec, BodyState { pose, velocity }: &BodyState) -> Self {
        let [max_linear_speed, max_angular_speed] =
            spec.max_speeds.map(|it| it.is_finite().then_some(it));
        Self {
            kind: spec.kind,
            colliders: Vec::new(),
            position: pose.position,
            rotation: pose.rotation,
            linear_velocity: velocity.linear,
            angular_velocity: velocity.angular,
            mass: MassDef::default(),
            linear_damping: spec.linear_damping,
            angular_damping: spec.angular_damping,
            gravity_scale: spec.gravity_scale,
            locked_axes: spec.locked_axes,
            can_sleep: spec.can_sleep,
            bullet: spec.bullet,
            enabled: true,
            user_data: 0,
            exact_position: None,
            asleep: false,
            dominance: spec.dominance,
            max_linear_speed,
            max_angular_speed,
        }
    }

    /// Checks `spec`, and fills in what follows from the mass settings and the colliders.
    pub(crate) fn complete_spec<'a>(
        mut spec: BodySpec,
        mass: &MassDef,
        colliders: impl Iterator<Item = &'a ColliderDef> + Clone,
    ) -> Result<BodySpec, Error> {
        check::coefficient("linear_damping", spec.linear_damping)?;
        check::coefficient("angular_damping", spec.angular_damping)?;
        check::range("gravity_scale", spec.gravity_scale, -MAX_COEFFICIENT, MAX_COEFFICIENT)?;
        if spec.kind == BodyKind::Fixed {
            (spec.mass, spec.bounding_radius) = Default::default();
            return Ok(spec);
        }
        spec.mass = mass.properties(colliders.clone());
        if spec.kind == BodyKind::Dynamic {
            colliders.clone().try_for_each(ColliderDef::check_movable)?;
            MassDef::check_movable(&spec.mass)?;
        }
        spec.bounding_radius = MassDef::bounding_radius(colliders, spec.mass.center);
        Ok(spec)
    }

    /// What a body with these settings needs of an engine.
    pub(crate) fn abilities(spec: &BodySpec) -> impl Iterator<Item = Ability> + use<> {
        super::needed([
            (spec.kind == BodyKind::Kinematic, Ability::KinematicBodies),
            (spec.linear_damping + spec.angular_damping > 0.0, Ability::Damping),
            (!spec.locked_axes.is_empty(), Ability::LockedAxes),
            (spec.bullet, Ability::Bullets),
            (spec.dominance != 0, Ability::Dominance),
        ])
    }
}
