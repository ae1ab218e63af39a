use glam::Vec3;
use physics_core::{Aabb, Error, Filter, Material, Pose, Shape, TerrainEdit};

use crate::api::WorldState;
use crate::persist::format::ColliderCall;
use crate::types::Handle;
use crate::world::{ColliderRecord, colliders, terrain};
use crate::{BodyId, ColliderDef, ColliderId, Iter, Party};

super::views!(
    "collider", Collider, ColliderRef, ColliderMut, ColliderId,
    ColliderRecord, in front.store.colliders, recorded as ColliderCall
);

/// What can be read of a collider. This trait is sealed.
pub trait Collider: sealed::Sealed {
    /// Its handle.
    fn id(&self) -> ColliderId {
        self.view().record.id
    }

    /// The body that carries it.
    fn body(&self) -> BodyId {
        self.view().record.body
    }

    /// Its definition as it is now. Adding that to a body makes the same collider.
    fn def(&self) -> ColliderDef {
        self.view().record.def.clone()
    }

    /// Its shape.
    fn shape(&self) -> &Shape {
        self.view().shape()
    }

    /// Its pose relative to its body.
    fn local_pose(&self) -> Pose {
        self.view().record.def.pose()
    }

    /// Its pose in the world.
    fn pose(&self) -> Pose {
        self.view().store().pose_of(self.view().record).seen_from(self.view().store().origin)
    }

    /// A box in world axes that holds it: the least one, except for a turned mesh or heightfield.
    fn bounds(&self) -> Aabb {
        self.shape().bounds(&self.pose())
    }

    /// In kg/m³.
    fn density(&self) -> f32 {
        self.view().record.def.density
    }

    /// Its surface.
    fn material(&self) -> Material {
        self.view().record.def.material
    }

    /// The materials that its triangles name.
    fn palette(&self) -> &[Material] {
        self.view().palette()
    }

    /// The unit vector out of its only solid side, if it is [one-way](crate::ColliderDef::one_way).
    fn one_way(&self) -> Option<Vec3> {
        self.view().record.def.one_way
    }

    /// What it meets.
    fn filter(&self) -> Filter {
        self.view().record.def.filter
    }

    /// Whether it is a sensor.
    fn is_sensor(&self) -> bool {
        self.view().record.def.sensor
    }

    /// The rise in impulse above which it reports [hits](crate::ContactEventKind::Hit), in N·s.
    fn hit_threshold(&self) -> Option<f32> {
        self.view().record.def.hit_threshold
    }

    /// The impulse above which it [gives way](crate::ColliderDef::gives_way_above), in N·s.
    fn gives_way_above(&self) -> Option<f32> {
        self.view().record.def.gives_way_above
    }

    /// Its user data.
    fn user_data(&self) -> u64 {
        self.view().record.def.user_data
    }

    /// For a sensor, what has entered and not left. For a solid collider, the sensors it is in.
    fn overlaps(&self) -> Iter<'_, Party> {
        self.view().overlaps()
    }
}

/// What these return outlives the view, for as long as the world is borrowed.
impl<'a> ColliderRef<'a> {
    /// As [`Collider::shape`].
    pub fn shape(self) -> &'a Shape {
        &self.record.def.shape
    }

    /// As [`Collider::palette`].
    pub fn palette(self) -> &'a [Material] {
        &self.record.def.palette
    }

    /// As [`Collider::overlaps`].
    pub fn overlaps(self) -> Iter<'a, Party> {
        let partners = self.world.front.sensors.overlaps.partners(self.record.id.dense());
        Iter::new(partners.map(move |other| self.store().party(other)))
    }
}

/// A change wakes what the collider touches, and the body's mass follows at once. Contacts that
/// still hold afterwards do not end.
impl ColliderMut<'_> {
    /// Replaces its shape.
    pub fn set_shape(&mut self, shape: Shape) -> Result<(), Error> {
        self.edit(ColliderCall::SetShape(shape.clone()), |def| def.shape = shape)
    }

    /// Replaces a patch of a heightfield's heights. The patch starts at the point in the row and
    /// column `first`, and has so many `columns`. Its `heights` are in m, row after row.
    ///
    /// The cost follows the patch, and only what lies near it wakes. Other colliders that share
    /// the shape stay as they are.
    ///
    /// # Errors
    ///
    /// If its shape is no heightfield, the patch is not within it, or a height is invalid.
    #[doc(alias("dig", "deform"))]
    pub fn set_heights(
        &mut self,
        first: [usize; 2],
        columns: usize,
        heights: impl Into<Vec<f32>>,
    ) -> Result<(), Error> {
        self.edit_terrain(TerrainEdit::Heights(first, columns, heights.into()))
    }

    /// Likewise, makes [holes](Shape::with_holes) of a heightfield's `cells`, or fills them.
    pub fn set_holes(
        &mut self,
        cells: impl IntoIterator<Item = [usize; 2]>,
        holes: bool,
    ) -> Result<(), Error> {
        self.edit_terrain(TerrainEdit::Holes(Vec::from_iter(cells), holes))
    }

    pub(in crate::api) fn edit_terrain(&mut self, edit: TerrainEdit) -> Result<(), Error> {
        self.change(
            ColliderCall::EditTerrain(edit.clone()),
            |WorldState { front, systems, .. }, index| terrain::edit(front, index, &edit, systems),
        )
    }

    /// Moves it on its body.
    pub fn set_local_pose(&mut self, pose: Pose) -> Result<(), Error> {
        self.edit(ColliderCall::SetPose(pose), |def| {
            (def.position, def.rotation) = (pose.position, pose.rotation)
        })
    }

    /// Sets its density, in kg/m³.
    pub fn set_density(&mut self, density: f32) -> Result<(), Error> {
        self.edit(ColliderCall::SetDensity(density), |def| def.density = density)
    }

    /// Sets its surface.
    pub fn set_material(&mut self, material: Material) -> Result<(), Error> {
        self.edit(ColliderCall::SetMaterial(material), |def| def.material = material)
    }

    /// Sets the materials that its triangles name.
    pub fn set_palette(
        &mut self,
        materials: impl IntoIterator<Item = Material>,
    ) -> Result<(), Error> {
        let palette = std::sync::Arc::from_iter(materials);
        self.edit(ColliderCall::SetPalette(palette.clone()), |def| def.palette = palette)
    }

    /// Makes it [one-way](crate::ColliderDef::one_way), or solid on all sides.
    pub fn set_one_way(&mut self, direction: Option<Vec3>) -> Result<(), Error> {
        self.edit(ColliderCall::SetOneWay(direction), |def| def.one_way = direction)
    }

    /// Sets what it meets.
    pub fn set_filter(&mut self, filter: Filter) -> Result<(), Error> {
        self.edit(ColliderCall::SetFilter(filter), |def| def.filter = filter)
    }

    /// Makes it a sensor, or solid.
    pub fn set_sensor(&mut self, sensor: bool) -> Result<(), Error> {
        self.edit(ColliderCall::SetSensor(sensor), |def| def.sensor = sensor)
    }

    /// Sets the rise in impulse above which it reports hits. This wakes nothing.
    pub fn set_hit_threshold(&mut self, threshold: Option<f32>) -> Result<(), Error> {
        self.edit(ColliderCall::SetHitThreshold(threshold), |def| def.hit_threshold = threshold)
    }

    /// Sets the impulse above which it gives way, or has it bear any.
    pub fn set_gives_way_above(&mut self, impulse: Option<f32>) -> Result<(), Error> {
        self.edit(ColliderCall::SetGivesWayAbove(impulse), |def| def.gives_way_above = impulse)
    }

    /// Sets its user data. This wakes nothing.
    pub fn set_user_data(&mut self, user_data: u64) {
        self.world.front.store.colliders[self.id.dense()].def.user_data = user_data;
        self.record(ColliderCall::SetUserData(user_data));
    }

    fn edit(
        &mut self,
        call: ColliderCall,
        edit: impl FnOnce(&mut ColliderDef),
    ) -> Result<(), Error> {
        self.change(call, |WorldState { front, systems, .. }, collider| {
            let old = front.store.colliders[collider].def.clone();
            colliders::edit(front, collider, edit)?;
            terrain::lift_bodies(front, collider, (&old.shape, old.pose()), systems);
            Ok(())
        })
    }
}
