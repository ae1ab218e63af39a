//! What happened in a step, by entity: as messages, and to observers.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use physics_api::{
    BodyEventKind, ContactEventKind, Impact, JointEventKind, Party, SensorEventKind, World as _,
    Wrench,
};

use crate::links::unordered;
use crate::{JointBroken, PhysicsWorld};

/// Defines events about two colliders, which are written as one message and triggered for each.
macro_rules! pair_events {
    ($($(#[$meta:meta])* $name:ident { $($(#[$about:meta])* $impact:ident)? })*) => {$(
        $(#[$meta])*
        ///
        /// It is written once as a message. It is triggered for each collider in turn, with that
        /// one as `collider1`.
        #[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            /// The entity of one collider.
            #[event_target]
            pub collider1: Entity,
            /// The entity of the other.
            pub collider2: Entity,
            /// The entity of the first collider's body.
            pub body1: Entity,
            /// The entity of the second collider's body.
            pub body2: Entity,
            $($(#[$about])* pub $impact: Impact,)?
        }

        impl $name {
            fn new(
                [[collider1, body1], [collider2, body2]]: [[Entity; 2]; 2],
                $($impact: Impact)?
            ) -> Self {
                Self { collider1, collider2, body1, body2, $($impact)? }
            }

            fn swapped(self) -> Self {
                let sides = [[self.collider2, self.body2], [self.collider1, self.body1]];
                Self::new(sides, $(reversed(self.$impact))?)
            }
        }
    )*};
}

pair_events! {
    /// Two solid colliders began to touch. Exactly one [`CollisionEnd`] follows.
    CollisionStart {
        /// How they met. The normal points from the first to the second.
        impact
    }
    /// Two colliders that already touched were struck together, by more than a
    /// [`HitThreshold`](crate::HitThreshold).
    CollisionHit {
        /// How hard. The normal points from the first to the second.
        impact
    }
    /// Two solid colliders ceased to touch. Either may have been despawned.
    CollisionEnd {}
}

fn reversed(mut impact: Impact) -> Impact {
    impact.normal = -impact.normal;
    impact
}

/// Defines events about a sensor, which are written as messages and triggered for the sensor.
macro_rules! sensor_events {
    ($($(#[$meta:meta])* $name:ident;)*) => {$(
        $(#[$meta])*
        #[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct $name {
            /// The entity of the sensor, for which it is triggered.
            #[event_target]
            pub sensor: Entity,
            /// The entity of the solid collider.
            pub collider: Entity,
            /// The entity of that collider's body.
            pub body: Entity,
        }
    )*};
}

sensor_events! {
    /// A solid collider began to overlap a sensor. Exactly one [`SensorExit`] follows.
    SensorEnter;
    /// A solid collider ceased to overlap a sensor. Either may have been despawned.
    SensorExit;
}

/// A joint bore more than it may. Its entity now has [`JointBroken`].
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointBreak {
    /// The joint's entity.
    pub entity: Entity,
    /// The load that broke it.
    pub reaction: Wrench,
}

/// A body fell asleep, woke or was lost. A lost body is disabled until its `Transform` is set.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RigidBodyEvent {
    /// The body's entity.
    pub entity: Entity,
    /// What happened.
    pub kind: BodyEventKind,
}

pub(crate) fn register(app: &mut App) {
    app.add_message::<CollisionStart>()
        .add_message::<CollisionHit>()
        .add_message::<CollisionEnd>()
        .add_message::<SensorEnter>()
        .add_message::<SensorExit>()
        .add_message::<JointBreak>()
        .add_message::<RigidBodyEvent>();
}

/// The events of one step. They are gathered first, as observers may change the world.
#[derive(Default)]
pub(crate) struct Events {
    starts: Vec<CollisionStart>,
    hits: Vec<CollisionHit>,
    ends: Vec<CollisionEnd>,
    entries: Vec<SensorEnter>,
    exits: Vec<SensorExit>,
    breaks: Vec<JointBreak>,
    bodies: Vec<RigidBodyEvent>,
}

impl Events {
    pub fn gather(physics: &mut PhysicsWorld) -> Self {
        let mut events = Self::default();
        events.gather_contacts(physics);
        events.gather_overlaps(physics);
        let PhysicsWorld { world, links, .. } = physics;
        let broken = world.joint_events().iter().filter(|it| it.kind == JointEventKind::Broke);
        events.breaks.extend(broken.filter_map(|event| {
            let entity = links.joint_entities.get(event.joint)?;
            Some(JointBreak { entity, reaction: event.reaction })
        }));
        events.bodies.extend(world.body_events().iter().filter_map(|event| {
            Some(RigidBodyEvent { entity: links.body_entities.get(event.body)?, kind: event.kind })
        }));
        links.forget_replaced();
        events
    }

    /// Beginnings are counted before ends, so that rolling from one part to the next is no event.
    fn gather_contacts(&mut self, PhysicsWorld { world, links, .. }: &mut PhysicsWorld) {
        let events = world.contact_events().iter();
        let (ends, others) = (
            events.clone().filter(|event| event.kind == ContactEventKind::Ended),
            events.filter(|event| event.kind != ContactEventKind::Ended),
        );
        for event in others.chain(ends) {
            let sides = [event.first, event.second].map(|it| links.entities(it.collider, it.body));
            let pair = unordered(sides.map(|[collider, _]| collider));
            match event.kind {
                ContactEventKind::Began(impact) if is_first(&mut links.contacts, pair) => {
                    self.starts.push(CollisionStart::new(sides, impact));
                }
                ContactEventKind::Hit(impact) => self.hits.push(CollisionHit::new(sides, impact)),
                ContactEventKind::Ended if is_last(&mut links.contacts, pair) => {
                    self.ends.push(CollisionEnd::new(sides));
                }
                _ => {}
            }
        }
    }

    fn gather_overlaps(&mut self, PhysicsWorld { world, links, .. }: &mut PhysicsWorld) {
        let of_kind = |kind| world.sensor_events().iter().filter(move |event| event.kind == kind);
        for event in of_kind(SensorEventKind::Entered).chain(of_kind(SensorEventKind::Left)) {
            let entities = |party: Party| links.entities(party.collider, party.body);
            let [[sensor, _], [collider, body]] = [event.sensor, event.visitor].map(entities);
            if event.kind == SensorEventKind::Entered {
                if is_first(&mut links.overlaps, [sensor, collider]) {
                    self.entries.push(SensorEnter { sensor, collider, body });
                }
            } else if is_last(&mut links.overlaps, [sensor, collider]) {
                self.exits.push(SensorExit { sensor, collider, body });
            }
        }
    }

    pub fn send(self, ecs: &mut World) {
        for event in &self.breaks {
            if let Ok(mut joint) = ecs.get_entity_mut(event.entity) {
                joint.insert(JointBroken);
            }
        }
        send(ecs, self.starts, |event| [event, event.swapped()]);
        send(ecs, self.hits, |event| [event, event.swapped()]);
        send(ecs, self.ends, |event| [event, event.swapped()]);
        send(ecs, self.entries, |event| [event]);
        send(ecs, self.exits, |event| [event]);
        send(ecs, self.breaks, |event| [event]);
        send(ecs, self.bodies, |event| [event]);
    }
}

/// Counts one more pair of parts, and returns whether it is the first.
fn is_first(counts: &mut HashMap<[Entity; 2], u32>, pair: [Entity; 2]) -> bool {
    let count = counts.entry(pair).or_default();
    *count += 1;
    *count == 1
}

/// Counts one pair of parts less, and returns whether it was the last.
fn is_last(counts: &mut HashMap<[Entity; 2], u32>, pair: [Entity; 2]) -> bool {
    let left = counts.remove(&pair).map_or(0, |count| count - 1);
    if left > 0 {
        counts.insert(pair, left);
    }
    left == 0
}

fn send<E, const N: usize>(ecs: &mut World, events: Vec<E>, triggers: fn(E) -> [E; N])
where
    E: Message + Copy + for<'a> Event<Trigger<'a>: Default>,
{
    if events.is_empty() {
        return;
    }
    ecs.write_message_batch(events.iter().copied());
    if ecs.event_key::<E>().and_then(|key| ecs.observers().try_get_observers(key)).is_some() {
        events.into_iter().flat_map(triggers).for_each(|event| ecs.trigger(event));
        ecs.flush();
    }
}
