//! Telling the game of each refusal once.

use std::fmt;
use std::sync::PoisonError;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use physics_api::Error;

use crate::PhysicsWorld;

/// A message that the world has refused something. It is also logged.
///
/// It comes once, and again only after that value has been accepted or for another cause.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PhysicsError {
    /// The entity with the bad value. Gravity, a query and the step itself have none.
    pub entity: Option<Entity>,
    /// The cause.
    pub error: Error,
    /// The entity's `Name`.
    name: Option<Name>,
    subject: Subject,
}

impl fmt::Display for PhysicsError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the {}", self.subject)?;
        if let Some(entity) = self.entity {
            write!(formatter, " of entity {entity}")?;
        }
        if let Some(name) = &self.name {
            write!(formatter, " ({name})")?;
        }
        write!(formatter, " is refused: {}", self.error)
    }
}

/// What was refused, in the words of the log.
pub(crate) type Subject = &'static str;

#[derive(Default)]
pub(crate) struct Problems {
    /// The field at fault in each refusal that has been told. The world's are under a placeholder.
    known: EntityHashMap<Vec<(Subject, &'static str)>>,
    untold: Vec<PhysicsError>,
    /// Whether a success is only the plugin's repair, after which the game may repeat its mistake.
    pub is_retrying: bool,
}

impl Problems {
    /// Notes how the last attempt at `subject` went.
    pub fn note(&mut self, entity: Option<Entity>, subject: Subject, outcome: Result<(), Error>) {
        let key = entity.unwrap_or(Entity::PLACEHOLDER);
        let Err(error) = outcome else {
            if let Some(known) = self.known.get_mut(&key).filter(|_| !self.is_retrying) {
                known.retain(|&(other, _)| other != subject);
            }
            return;
        };
        let field = if let Error::Invalid { field, .. } = error { field } else { "" };
        let known = self.known.entry(key).or_default();
        if !known.contains(&(subject, field)) {
            known.push((subject, field));
            self.untold.push(PhysicsError { entity, error, name: None, subject });
        }
    }

    pub fn has(&self, entity: Entity, subject: Subject) -> bool {
        self.known.get(&entity).is_some_and(|known| known.iter().any(|it| it.0 == subject))
    }

    pub fn forget(&mut self, entity: Entity) {
        self.known.remove(&entity);
    }
}

pub(crate) fn publish(ecs: &mut World) {
    let physics = ecs.resource_mut::<PhysicsWorld>().into_inner();
    let of_queries = physics.query_problems.get_mut().unwrap_or_else(PoisonError::into_inner);
    physics.problems.untold.append(&mut of_queries.untold);
    for mut problem in std::mem::take(&mut physics.problems.untold) {
        problem.name = problem.entity.and_then(|entity| ecs.get::<Name>(entity).cloned());
        log::error!("{problem}");
        ecs.write_message(problem);
    }
}
