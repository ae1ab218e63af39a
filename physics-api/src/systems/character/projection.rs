//! The least change of a character's motion that takes it clear of several surfaces at once.
//!
//! It minimises `|x|² + Σ max(0, leastᵢ − nᵢ · x)² / complianceᵢ` over the change `x`. For
//! velocities, that is an inelastic collision with bodies whose masses are those of the character
//! over each compliance. It is exact at any ratio of masses, where Gauss-Seidel would not converge.

use glam::{DMat3, DVec3, Vec3};
use smallvec::SmallVec;

/// The compliance of what does not give way. At zero, two parallel surfaces would be singular.
pub const RIGID: f32 = 1e-9;

/// One surface's demand on the change.
#[derive(Clone, Copy)]
pub struct Row {
    /// Out of the surface.
    pub normal: Vec3,
    /// The change along the normal at which the surface would bear nothing.
    pub least: f32,
    pub compliance: f32,
}

impl Row {
    pub fn rigid(normal: Vec3, least: f32) -> Self {
        Self { normal, least, compliance: RIGID }
    }

    /// The part of `change` that this surface supplies: its impulse over the character's mass.
    pub fn push(&self, change: DVec3) -> f32 {
        (self.shortfall(change) / self.softness()).max(0.0) as f32
    }

    pub fn shortfall(&self, change: DVec3) -> f64 {
        f64::from(self.least) - self.normal.as_dvec3().dot(change)
    }

    fn softness(&self) -> f64 {
        self.compliance.max(RIGID).into()
    }
}

/// An active set method: it drops a row that would pull, or else adds the one that is most violated.
pub fn solve(rows: &[Row]) -> DVec3 {
    let (mut active, mut change) = (SmallVec::<[usize; 8]>::new(), DVec3::ZERO);
    for _ in 0..3 * rows.len() {
        let shortfall = |row: usize| rows[row].shortfall(change);
        let violated = (0..rows.len()).filter(|row| !active.contains(row) && shortfall(*row) > 0.0);
        if let Some(pulling) = active.iter().position(|&row| shortfall(row) < 0.0) {
            active.remove(pulling);
        } else if let Some(row) = violated.max_by(|&a, &b| shortfall(a).total_cmp(&shortfall(b))) {
            active.push(row);
        } else {
            break;
        }
        change = least_squares(active.iter().map(|&row| &rows[row]));
    }
    change
}

/// Treats each row as an equation, and takes them in one at a time (recursive least squares).
fn least_squares<'a>(rows: impl Iterator<Item = &'a Row>) -> DVec3 {
    let (mut change, mut freedom) = (DVec3::ZERO, DMat3::IDENTITY);
    for row in rows {
        let way = freedom * row.normal.as_dvec3();
        let gain = way / (way.dot(row.normal.as_dvec3()).max(0.0) + row.softness());
        change += gain * row.shortfall(change);
        freedom -= DMat3::from_cols(gain * way.x, gain * way.y, gain * way.z);
    }
    change
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_between_two_heavy_bodies_passes_on_their_momentum() {
        // Masses of 1, 1000 and 3000, of which the second comes at 4 m/s.
        let truck = Row { normal: Vec3::X, least: 4.0, compliance: 1e-3 };
        let rock = Row { normal: Vec3::NEG_X, least: 0.0, compliance: 1e-3 / 3.0 };
        let change = solve(&[rock, truck]);
        assert!(change.abs_diff_eq(DVec3::X * 4000.0 / 4001.0, 1e-6), "{change}");
        assert!((truck.push(change) - rock.push(change) - change.x as f32).abs() < 1e-3);
    }

    #[test]
    fn a_surface_that_is_left_behind_does_not_pull() {
        let slope = Row::rigid(Vec3::new(0.6, 0.8, 0.0), 1.1);
        let rows = [slope, Row::rigid(Vec3::X, 1.0), Row::rigid(Vec3::Y, 1.0)];
        assert!(solve(&rows).abs_diff_eq(DVec3::new(1.0, 1.0, 0.0), 1e-6));
    }
}
