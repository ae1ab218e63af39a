//! Making a world from its description, by the calls that check what a game adds.

use physics_core::limits::{MAX_DT, MAX_FORCE};
use physics_core::{Ability, BodyKind, Error, Pair};

use super::describe::{Description, SavedBody, SavedJoint};
use super::motion::Drive;
use super::{Call, FrontEnd};
use crate::arena::Arena;
use crate::handle::Handle;
use crate::{ColliderId, QueryHit, WorldDef, check};

impl FrontEnd {
    pub fn load(&mut self, saved: &Description) -> Result<(), Error> {
        self.check_idle("load")?;
        *self = self.rebuild(saved)?.recording(self, saved);
        Ok(())
    }

    /// Becomes the world `old` on its own engine, and leaves that untouched if it fails.
    pub fn take_over(&mut self, old: &mut Self) -> Result<(), Error> {
        old.check_idle("switch_backend")?;
        let saved = old.describe();
        *self = self.rebuild(&saved)?.succeeding(old).recording(old, &saved);
        Ok(())
    }

    /// With what the last step of `old` told, which a description leaves out.
    pub fn succeeding(self, old: &Self) -> Self {
        Self { events: old.events.clone(), moved: old.moved.clone(), ..self }
    }

    fn recording(mut self, old: &mut Self, saved: &Description) -> Self {
        self.journal = std::mem::take(&mut old.journal);
        self.report = std::mem::take(&mut old.report);
        self.journal.note(|| Call::Load(Box::new(saved.clone())));
        self
    }

    /// On a new engine of this one's kind.
    pub fn rebuild(&self, saved: &Description) -> Result<Self, Error> {
        let Description { tag, gravity, bounds, sleeping, bounce_threshold, max_substeps, .. } =
            *saved;
        self.require(sleeping, Ability::Sleep)?;
        let threads = self.settings.threads;
        let def = WorldDef {
            backend: None,
            gravity,
            threads,
            sleeping,
            bounce_threshold,
            bounds,
            max_substeps,
        };
        let (settings, handles) = (def.settings()?, &saved.handles);
        let colliders = saved.bodies.iter().flat_map(|body| body.colliders.iter().copied());
        let mut front = Self {
            tag,
            dt: check::range("dt", saved.dt, 0.0, MAX_DT)?,
            bodies: Arena::expecting(tag, &handles.bodies, saved.bodies.iter().map(|it| it.id))?,
            colliders: Arena::expecting(tag, &handles.colliders, colliders)?,
            joints: Arena::expecting(tag, &handles.joints, saved.joints.iter().map(|it| it.id))?,
            vehicles: Arena::expecting(
                tag,
                &handles.vehicles,
                saved.vehicles.iter().map(|it| it.id),
            )?,
            characters: Arena::expecting(
                tag,
                &handles.characters,
                saved.characters.iter().map(|it| it.id),
            )?,
            actions: Arena::expecting(tag, &handles.actions, saved.actions.iter().map(|it| it.id))?,
            ..Self::new(&def, settings, self.backend.blank(&settings)?)
        };
        front.fill(saved)?;
        Ok(front)
    }

    fn fill(&mut self, saved: &Description) -> Result<(), Error> {
        for SavedBody { def, colliders, .. } in &saved.bodies {
            check::count("colliders", colliders.len(), def.colliders.len(), def.colliders.len())?;
            self.add_body(def.clone())?;
        }
        saved.joints.iter().try_for_each(|joint| self.adopt_joint(joint))?;
        saved.vehicles.iter().try_for_each(|it| self.adopt_vehicle(it.clone()))?;
        saved.characters.iter().try_for_each(|it| self.adopt_character(it.clone()))?;
        saved
            .actions
            .iter()
            .try_for_each(|it| self.add_action(it.body, it.action.clone()).map(drop))?;
        saved.bodies.iter().try_for_each(|body| self.resume_body(body))?;
        for &sides in &saved.touching {
            self.touching.insert(self.adopt_pair(sides, 0)?, ());
        }
        for &sides in &saved.sensed {
            self.sensed.insert(self.adopt_pair(sides, 1)?, ());
        }
        self.hand_over()?;
        for (_, load) in &saved.loads {
            check::vector("force", load.force, f32::MAX).and(check::vector(
                "torque",
                load.torque,
                f32::MAX,
            ))?;
        }
        self.restore_loads(&saved.loads);
        self.pending = saved.pending.clone();
        // A step removes the joints that these name, and none is ever owed.
        self.pending.joints.clear();
        Ok(())
    }

    fn adopt_joint(&mut self, saved: &SavedJoint) -> Result<(), Error> {
        let index = self.add_joint(&saved.def)?.dense();
        self.joints[index].turns.angle = check::range("angle", saved.angle, -MAX_FORCE, MAX_FORCE)?;
        self.restart_turns(index);
        self.send_joint(index);
        Ok(())
    }

    fn resume_body(&mut self, saved: &SavedBody) -> Result<(), Error> {
        let body = &mut self.bodies[saved.id.dense()];
        body.joints.sort_by_cached_key(|joint| saved.joints.iter().position(|it| it == joint));
        body.reported_asleep = saved.reported_asleep && body.is_simulated();
        body.asleep = saved.asleep && body.reported_asleep && self.settings.sleeping;
        self.sleeping_count += usize::from(body.asleep);
        match saved.drive {
            Drive::Target(target) => self.move_to(saved.id.dense(), target)?,
            Drive::Arrived if body.spec.kind == BodyKind::Kinematic => body.drive = Drive::Arrived,
            _ => {}
        }
        Ok(())
    }

    fn adopt_pair(&self, sides: [ColliderId; 2], sensors: usize) -> Result<Pair, Error> {
        let indices = [self.colliders.resolve(sides[0])?, self.colliders.resolve(sides[1])?];
        let [one, other] = indices.map(|side| self.body_of(side));
        let count = indices.iter().filter(|&&side| self.colliders[side].def.sensor).count();
        if one.id == other.id || !one.enabled || !other.enabled || count != sensors {
            return Err(Error::invalid("pair", format_args!("{sides:?}"), "two that can meet"));
        }
        Ok(Pair::new(indices[0], indices[1]))
    }

    /// What a wheel or a character stood on, unless that is gone.
    pub fn adopt_hit(&self, hit: Option<QueryHit>) -> Result<Option<QueryHit>, Error> {
        let Some((hit, collider)) = hit.and_then(|it| Some((it, self.colliders.get(it.collider)?)))
        else {
            return Ok(None);
        };
        check::vector("ground.point", hit.point, MAX_FORCE)?;
        check::vector("ground.normal", hit.normal, 1.001)?;
        check::material(hit.material)?;
        Ok(Some(QueryHit { body: collider.body, collider: collider.id, ..hit }))
    }
}
