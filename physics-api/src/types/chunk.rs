//! A piece of a level, prepared for streaming.

use std::fmt;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use physics_core::{Aabb, Ability, BodyKind, Error, Tree};

use super::def::PreparedBody;
use crate::BodyDef;

/// Bodies that have been checked and sorted ahead of time, so that
/// [`World::add_chunk`](crate::World::add_chunk) is quick. Make it on any thread. Clones share it,
/// and it can be added to any world, any number of times.
#[doc(alias("streaming", "tile", "batch"))]
#[derive(Clone)]
pub struct Chunk(pub(crate) Arc<Contents>);

pub(crate) struct Contents {
    pub bodies: Vec<PreparedBody>,
    pub collider_count: usize,
    /// What they need of an engine, each once.
    pub abilities: Vec<Ability>,
    /// The least and the greatest coordinates of the bodies' positions.
    pub span: [DVec3; 2],
    /// The solid colliders of the enabled fixed bodies in the order of a tree, by their places among all.
    pub level: Vec<u32>,
    /// A box that holds those.
    pub level_bounds: Aabb,
}

impl Chunk {
    /// A chunk of `bodies`, whose positions are measured from the chunk's own origin.
    ///
    /// # Errors
    ///
    /// If any body is one that [`World::add_body`](crate::World::add_body) would call invalid.
    pub fn new(bodies: impl IntoIterator<Item = BodyDef>) -> Result<Self, Error> {
        let _floats = crate::world::StandardFloats::enter();
        let bodies = bodies.into_iter().map(|def| def.prepare(DVec3::ZERO));
        let bodies = bodies.collect::<Result<Vec<_>, _>>()?;
        let (mut abilities, mut span) = (Vec::new(), [DVec3::MAX, DVec3::MIN]);
        for body in &bodies {
            for ability in body.abilities() {
                abilities.extend((!abilities.contains(&ability)).then_some(ability));
            }
            span = [span[0].min(body.state.pose.position), span[1].max(body.state.pose.position)];
        }
        let all =
            bodies.iter().flat_map(|body| body.def.colliders.iter().map(move |it| (body, it)));
        let collider_count = all.clone().count();
        let solids = (0..).zip(all).filter(|(_, (body, it))| body.is_level() && !it.sensor);
        let mut leaves = Vec::from_iter(solids.map(|(place, (body, solid))| {
            (solid.shape.world_bounds(&(body.state.pose * solid.pose())), place)
        }));
        Tree::order(&mut leaves, &|&(bounds, _)| bounds);
        let bounds = Aabb::of(leaves.iter().flat_map(|(it, _)| [it.min, it.max]));
        // They were rounded where they stand now, and may be added anywhere.
        let rounding = bounds.min.abs().max(bounds.max.abs()).min(Vec3::splat(1e8)) * f32::EPSILON;
        let level_bounds = Aabb::new(bounds.min - rounding, bounds.max + rounding);
        let level = leaves.into_iter().map(|(_, place)| place).collect();
        Ok(Self(Arc::new(Contents {
            bodies,
            collider_count,
            abilities,
            span,
            level,
            level_bounds,
        })))
    }

    /// Its bodies, in the order in which [`World::add_chunk`](crate::World::add_chunk) returns them.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = &BodyDef> {
        self.0.bodies.iter().map(|body| &body.def)
    }
}

impl PreparedBody {
    pub fn is_level(&self) -> bool {
        self.def.kind == BodyKind::Fixed && self.def.enabled
    }
}

impl fmt::Debug for Chunk {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Chunk")
            .field("bodies", &self.0.bodies.len())
            .field("colliders", &self.0.collider_count)
            .finish()
    }
}
