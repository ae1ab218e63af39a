//! Shorthand methods for reading a scene and its log.

use physics_api::prelude::*;
use physics_api::{ColliderMut, Error};

use crate::{Fallible, Log, Scene};

pub fn kinetic_energy(body: &impl Body) -> f32 {
    let linear = body.mass() * body.linear_velocity().length_squared();
    0.5 * (linear + body.angular_velocity().dot(spin_momentum(body)))
}

impl Scene {
    pub(crate) fn position(&self, body: BodyId) -> Fallible<Vec3> {
        Ok(self.body(body)?.position())
    }

    pub(crate) fn rotation(&self, body: BodyId) -> Fallible<Quat> {
        Ok(self.body(body)?.rotation())
    }

    pub(crate) fn velocity(&self, body: BodyId) -> Fallible<Vec3> {
        Ok(self.body(body)?.linear_velocity())
    }

    pub(crate) fn spin(&self, body: BodyId) -> Fallible<Vec3> {
        Ok(self.body(body)?.angular_velocity())
    }

    pub(crate) fn angle(&self, joint: JointId) -> Fallible<f32> {
        Ok(self.joint(joint)?.angle())
    }

    pub(crate) fn travel(&self, joint: JointId) -> Fallible<f32> {
        Ok(self.joint(joint)?.travel())
    }

    pub(crate) fn reaction(&self, joint: JointId) -> Fallible<Wrench> {
        Ok(self.joint(joint)?.reaction()?)
    }

    /// The attachments of a joint that holds `body` in one of the ways of
    /// [`JOINT_SIDES`](super::JOINT_SIDES).
    pub(crate) fn sides(
        &mut self,
        by_body: bool,
        body: BodyId,
        sign: f32,
    ) -> Fallible<[Attachment; 2]> {
        let post = BodyDef::fixed().position(Vec3::ONE).rotation(super::askew());
        let post = if by_body { self.add_body(post)?.into() } else { Attachment::World };
        Ok(if sign > 0.0 { [post, body.into()] } else { [body.into(), post] })
    }

    /// The world's frame, relative to each side.
    pub(crate) fn frames_at_origin(&self, sides: [Attachment; 2]) -> Fallible<[Pose; 2]> {
        let [first, second] = sides.map(|side| {
            side.body().map_or(Ok(Pose::IDENTITY), |body| self.body(body).map(|body| body.pose()))
        });
        Ok([first?, second?].map(|pose| Pose::IDENTITY.relative_to(&pose)))
    }

    /// The distance between a joint's two anchors.
    pub(crate) fn stretch(&self, joint: JointId) -> Fallible<f32> {
        let [first, second] = self.joint(joint)?.frames();
        Ok(first.position.distance(second.position))
    }

    /// The sum of the contact forces on a body.
    pub(crate) fn contact_force(&self, body: BodyId) -> Fallible<Vec3> {
        Ok(self.body(body)?.contacts().map(|contact| contact.force()).sum())
    }

    /// A body's first collider.
    pub(crate) fn collider_of(&self, body: BodyId) -> Result<ColliderId, Error> {
        Ok(self.body(body)?.colliders()[0])
    }

    /// A body's first collider, to change.
    pub(crate) fn surface(&mut self, body: BodyId) -> Result<ColliderMut<'_>, Error> {
        let collider = self.collider_of(body)?;
        self.collider_mut(collider)
    }

    pub(crate) fn sleepers(&self) -> usize {
        self.bodies().filter(Body::is_sleeping).count()
    }

    /// Runs until every dynamic body sleeps, and returns the time that took.
    pub(crate) fn settle(&mut self) -> Fallible<f32> {
        self.run_until("every body sleeps", 10.0, |scene| {
            Ok(scene.bodies().all(|body| body.kind() != BodyKind::Dynamic || body.is_sleeping()))
        })
    }

    /// Runs until a contact begins, and returns its impact.
    pub(crate) fn await_impact(&mut self) -> Fallible<Impact> {
        let impact = |scene: &Self| scene.contact_events().iter().find_map(ContactEvent::impact);
        self.run_until("a contact begins", 5.0, |scene| Ok(impact(scene).is_some()))?;
        Ok(impact(self).ok_or("the impact is gone")?)
    }

    pub(crate) fn momentum(&self) -> Vec3 {
        self.bodies().map(|body| body.linear_velocity() * body.mass()).sum()
    }

    /// The total angular momentum about the world's origin.
    pub(crate) fn angular_momentum(&self) -> Vec3 {
        let parts = self.bodies().map(|body| {
            body.center_of_mass().cross(body.linear_velocity()) * body.mass() + spin_momentum(&body)
        });
        parts.sum()
    }

    pub(crate) fn kinetic_energy(&self) -> f32 {
        self.bodies().map(|body| kinetic_energy(&body)).sum()
    }

    /// The bits of every body's pose and velocity, and whether it sleeps.
    pub(crate) fn state_bits(&self) -> Vec<u32> {
        let numbers = self.bodies().flat_map(|body| {
            let vectors = [body.position(), body.linear_velocity(), body.angular_velocity()];
            let rest = body.rotation().to_array().into_iter().chain([body.is_sleeping().into()]);
            vectors.into_iter().flat_map(|vector| vector.to_array()).chain(rest)
        });
        numbers.map(f32::to_bits).collect()
    }
}

/// L = R I Rᵀ ω
fn spin_momentum(body: &impl Body) -> Vec3 {
    let rotation = body.rotation();
    rotation * (body.mass_properties().inertia() * (rotation.inverse() * body.angular_velocity()))
}

impl Log {
    /// A letter for each contact event: `B` for a beginning, `H` for a hit, `E` for an end.
    pub(crate) fn contact_sequence(&self) -> String {
        let letter = |event: &ContactEvent| match event.kind {
            ContactEventKind::Began(_) => 'B',
            ContactEventKind::Hit(_) => 'H',
            ContactEventKind::Ended => 'E',
            _ => '?',
        };
        self.contacts.iter().map(letter).collect()
    }

    /// A letter for each sensor event: `E` for entering, `L` for leaving.
    pub(crate) fn sensor_sequence(&self) -> String {
        let entered = |event: &SensorEvent| event.kind == SensorEventKind::Entered;
        self.sensors.iter().map(|event| if entered(event) { 'E' } else { 'L' }).collect()
    }

    /// The kinds of the events of one body.
    pub(crate) fn events_of(&self, body: BodyId) -> Vec<BodyEventKind> {
        self.bodies.iter().filter(|event| event.body == body).map(|event| event.kind).collect()
    }
}
