//! Greedy merging of hulls. V-HACD splits even convex parts, and keeps to no exact count.

use std::collections::BTreeMap;

use physics_core::{Error, Geometry, Shape};

use crate::ColliderDef;
use crate::MassDef;

/// Merges the two parts whose common hull adds the least volume, for as long as there are more than
/// `max_parts`, or the added volume is within `allowance`.
pub fn merge(parts: Vec<Shape>, max_parts: usize, mut allowance: f32) -> Result<Vec<Shape>, Error> {
    let mut pool = Pool::default();
    parts.into_iter().try_for_each(|part| pool.add(part))?;
    while let Some((&pair, &cost)) = pool.costs.iter().min_by(|one, other| one.1.total_cmp(other.1))
    {
        if pool.parts.len() <= max_parts && cost > allowance {
            break;
        }
        allowance -= cost.max(0.0);
        let joined = join(pair.map(|key| &pool.parts[&key]))?;
        pool.parts.retain(|key, _| !pair.contains(key));
        pool.costs.retain(|keys, _| !keys.iter().any(|key| pair.contains(key)));
        pool.add(joined)?;
    }
    Ok(pool.parts.into_values().collect())
}

#[derive(Default)]
struct Pool {
    parts: BTreeMap<usize, Shape>,
    /// The volume that joining two parts would add.
    costs: BTreeMap<[usize; 2], f32>,
}

impl Pool {
    fn add(&mut self, part: Shape) -> Result<(), Error> {
        let key = self.parts.last_key_value().map_or(0, |(last, _)| last + 1);
        for (&other_key, other) in &self.parts {
            let cost = volume(&join([other, &part])?) - volume(other) - volume(&part);
            self.costs.insert([other_key, key], cost);
        }
        self.parts.insert(key, part);
        Ok(())
    }
}

fn join(parts: [&Shape; 2]) -> Result<Shape, Error> {
    let vertices = parts.map(|part| match part.geometry() {
        Geometry::Hull(hull) => hull.vertices(),
        _ => &[],
    });
    super::hull(&vertices.concat())
}

pub fn volume(shape: &Shape) -> f32 {
    MassDef::default().properties([ColliderDef::new(shape.clone()).density(1.0)].iter()).mass
}
