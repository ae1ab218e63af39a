use std::sync::Arc;

use glam::{Quat, Vec3};
use physics_core::limits::{MAX_DENSITY, MAX_FORCE, MIN_DENSITY};
use physics_core::{
    Ability, BodyIndex, ColliderIndex, ColliderSpec, Error, Filter, Material, Pose, Shape, Surface,
};

use crate::check;

/// Describes a collider: a shape on a body, with its surface.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(feature = "save", derive(serde::Serialize))]
pub struct ColliderDef {
    /// Its shape.
    pub shape: Shape,
    /// Where it is, from the body's origin and in the body's axes.
    pub position: Vec3,
    /// How it is turned, relative to the body.
    pub rotation: Quat,
    /// In kg/m³. The default is 1000.
    pub density: f32,
    /// Its surface.
    pub material: Material,
    /// The materials that the triangles of a mesh or a heightfield name by index. A shape that
    /// names none has `material` all over.
    pub palette: Arc<[Material]>,
    /// What it meets.
    pub filter: Filter,
    /// Makes it solid only on the side that this points out of, in its own axes: `Vec3::Y` for a
    /// platform. What comes in from another side passes, with no contact, until it is clear.
    /// Queries and sensors see all sides.
    pub one_way: Option<Vec3>,
    /// A sensor reports what enters and leaves it, pushes nothing, and has no mass.
    #[doc(alias = "trigger")]
    pub sensor: bool,
    /// If the impulse on a pair that already touches it rises by more than this from one step to
    /// the next, in N·s, that is a [hit](crate::ContactEventKind::Hit). The default is no hits.
    pub hit_threshold: Option<f32>,
    /// Anything that the game likes. Events carry it.
    pub user_data: u64,
    /// The most impulse that it bears, in N·s. It [gives way](crate::ContactEventKind::GaveWay) to a
    /// dynamic body that would take more to stop. By default it bears any.
    #[doc(alias("breakable", "max_impulse"))]
    pub gives_way_above: Option<f32>,
}

impl ColliderDef {
    /// A solid collider at the body's origin.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            density: 1000.0,
            material: Material::default(),
            palette: Arc::default(),
            filter: Filter::default(),
            one_way: None,
            sensor: false,
            hit_threshold: None,
            user_data: 0,
            gives_way_above: None,
        }
    }

    /// Sets its material's friction.
    pub fn friction(mut self, friction: f32) -> Self {
        self.material.friction = friction;
        self
    }

    /// Sets its material's restitution.
    #[doc(alias = "bounciness")]
    pub fn restitution(mut self, restitution: f32) -> Self {
        self.material.restitution = restitution;
        self
    }

    /// Sets its material's rolling resistance.
    pub fn rolling_resistance(mut self, coefficient: f32) -> Self {
        self.material.rolling_resistance = coefficient;
        self
    }

    /// Makes its material a conveyor belt that runs at `velocity`, in the collider's axes.
    pub fn surface_velocity(mut self, velocity: Vec3) -> Self {
        self.material.surface_velocity = velocity;
        self
    }

    /// Sets the materials that its triangles name.
    pub fn palette(mut self, materials: impl IntoIterator<Item = Material>) -> Self {
        self.palette = materials.into_iter().collect();
        self
    }

    super::builders! {
        /// Sets where it is on the body.
        position: Vec3,
        /// Sets how it is turned on the body.
        rotation: Quat,
        /// Sets its density.
        density: f32,
        /// Sets its whole material.
        material: Material,
        /// Sets what it meets.
        filter: Filter,
        /// Makes it solid on one side only.
        one_way: Vec3,
        /// Sets whether it is a sensor.
        sensor: bool,
        /// Asks for hits above this impulse.
        hit_threshold: f32,
        /// Makes it give way above this impulse.
        gives_way_above: f32,
        /// Sets its user data.
        user_data: u64,
    }

    #[inline]
    pub(crate) fn pose(&self) -> Pose {
        Pose::new(self.position, self.rotation)
    }

    /// Whether its triangles take their materials from the palette.
    pub(crate) fn uses_palette(&self) -> bool {
        !self.material_indices().is_empty()
    }

    pub(crate) fn material_indices(&self) -> &[u8] {
        self.shape.geometry().surface().map_or(&[], Surface::material_indices)
    }

    /// Refuses a shape that has no inside, and so no mass.
    pub(crate) fn check_movable(&self) -> Result<(), Error> {
        let expected = "convex on a dynamic body: use `Shape::convex_hull`, or convex decomposition \
            (the feature `decompose`)";
        check::volume(&self.shape, expected)
    }

    /// All the materials that it may show.
    pub(crate) fn materials(&self) -> &[Material] {
        if self.uses_palette() { &self.palette } else { std::slice::from_ref(&self.material) }
    }

    /// What it needs of an engine.
    pub(crate) fn abilities(&self) -> impl Iterator<Item = Ability> {
        let any = |has: fn(&Material) -> bool| self.materials().iter().any(has);
        super::needed([
            (!self.sensor, self.shape.geometry().ability()),
            (self.uses_palette(), Ability::TriangleMaterials),
            (self.one_way.is_some(), Ability::OneWayColliders),
            (any(|it| it.restitution > 0.0), Ability::Restitution),
            (any(|it| it.rolling_resistance > 0.0), Ability::RollingResistance),
            (any(Material::runs), Ability::Conveyors),
            (any(|it| it.static_friction.is_some()), Ability::StaticFriction),
            (any(|it| it.axial_friction.is_some()), Ability::AxialFriction),
            (any(|it| it.softness.is_some()), Ability::SoftContacts),
            (self.gives_way_above.is_some(), Ability::ContactRules),
        ])
    }

    #[inline]
    pub(crate) fn spec(&self, body: BodyIndex, index: ColliderIndex) -> ColliderSpec {
        let mut spec = ColliderSpec::new(body, self.shape.clone());
        spec.index = index;
        spec.pose = self.pose();
        spec.material = self.material;
        spec.filter = self.filter;
        spec.one_way = self.one_way;
        if self.uses_palette() {
            spec.palette = self.palette.clone();
        }
        spec
    }

    pub(crate) fn checked(mut self) -> Result<Self, Error> {
        check::shape(&self.shape)?;
        check::offset("collider.position", self.position)?;
        self.rotation = check::rotation("collider.rotation", self.rotation)?;
        check::range("density", self.density, MIN_DENSITY, MAX_DENSITY)?;
        for &material in self.palette.iter().chain([&self.material]) {
            check::material(material)?;
        }
        if let Some(&index) = self.material_indices().iter().max()
            && usize::from(index) >= self.palette.len()
        {
            let value = format!("a list of {}", self.palette.len());
            let expected = format_args!("long enough for the shape's material index {index}");
            return Err(Error::invalid("palette", value, expected));
        }
        self.one_way = self.one_way.map(|side| check::direction("one_way", side)).transpose()?;
        check::range("hit_threshold", self.hit_threshold.unwrap_or(0.0), 0.0, MAX_FORCE)?;
        check::force("gives_way_above", self.gives_way_above.unwrap_or(0.0))?;
        Ok(self)
    }
}

impl From<Shape> for ColliderDef {
    fn from(shape: Shape) -> Self {
        Self::new(shape)
    }
}
