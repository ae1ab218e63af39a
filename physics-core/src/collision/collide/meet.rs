//! One way to ask about any pair of shapes.

use glam::Vec3;

use super::{Placed, Region, Regions, predict, predict_surface};

/// Everywhere that two shapes of any kind touch or will, as the second moves by `travel` relative
/// to the first. As with [`predict`], normals point at the second, and that is the one advanced.
pub fn meet(first: &Placed<'_>, second: &Placed<'_>, travel: Vec3, margin: f32) -> Regions {
    let mut regions = Regions::new();
    if first.shape.geometry().surface().is_some() {
        predict_surface(first, second, travel, margin, &mut regions);
    } else if second.shape.geometry().surface().is_some() {
        predict_surface(second, first, -travel, margin, &mut regions);
        for Region { manifold, share, .. } in &mut regions {
            manifold.normal = -manifold.normal;
            manifold.points.iter_mut().for_each(|point| point.position += travel * *share);
        }
    } else {
        let (manifold, share) = predict(first, second, travel, margin);
        if !manifold.points.is_empty() {
            regions.push(Region { manifold, share, material_index: 0 });
        }
    }
    regions
}
