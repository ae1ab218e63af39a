//! The substeps that the steady loads on an island's constraints need.
//!
//! Deflections add up along the path of a load, and a stack of flat faces buckles if they are too
//! soft. So a constraint's own [tolerance](substeps::for_load) is tight. It is relaxed in three cases:
//!
//! - A *loose* constraint, such as a ball's contact, gives no stack its stiffness. It need only
//!   look closed.
//! - So few contacts may be loaded that their deflections add up to a *sag* that nobody would see.
//! - Where thousands are loaded, the tolerance widens smoothly. It does so later for a wall or a
//!   chain than for a pile, which has nothing to lose.
//!
//! Idle constraints count in none of these, so bystanders change nothing.

use physics_core::fallback::substeps::{self, Rate};

use super::crush::Strength;
use crate::bodies::Body;
use crate::tuning::{
    LOOSE_TOLERANCE, MAX_LOOSE_DEFLECTION, MAX_SAG, MAX_WIDENING, NET_CROWD, PILE_CROWD,
    STACK_CROWD,
};

/// What a body may bear.
#[derive(Clone, Copy, Default)]
pub struct Support {
    /// The most that all the contacts of its island may add up to, in m.
    sag: f32,
    /// Whether a contact pushed it in the step. This is found only where there are joints.
    pub is_pressed: bool,
    /// If it is kinematic.
    pub strength: Strength,
}

impl Support {
    /// Of a dynamic body, or of what does not give way.
    #[inline]
    pub fn of(body: Option<&Body>) -> Self {
        let sag = body.map_or(f32::MAX, |body| {
            let [length, of_radius, of_critical] = MAX_SAG;
            // A post of half width `a` and height `H` topples on a spring that deflects by `a² / H`.
            let critical = body.half_thickness * body.half_thickness / body.spec.reach;
            length.min(of_radius * body.spec.reach).min(of_critical * critical)
        });
        Self { sag, ..Self::default() }
    }

    /// For a constraint between two bodies, of which only the first may be kinematic.
    #[inline]
    pub fn with(self, other: Self) -> Self {
        Self {
            sag: self.sag.min(other.sag),
            is_pressed: self.is_pressed | other.is_pressed,
            ..self
        }
    }
}

/// The load on one constraint.
pub struct Load {
    /// The deflection that it would settle at, and the tolerance for that, in m.
    pub deflection: f32,
    pub tolerance: f32,
    /// The load over the weight of the lighter body.
    pub ratio: f32,
    /// From zero to one, for a constraint that is wholly loose.
    pub looseness: f32,
    pub support: Support,
}

/// The loads on the contacts of an island, or on its joints. The sums are of whole numbers, which
/// are the same in any order.
#[derive(Clone, Copy, Default)]
pub struct Loads {
    /// How many of the tight and of the loose would need more than the base rate, were all tight.
    counts: [u32; 2],
    /// Of the third and fourth powers of what each needs above the base rate, in eighths.
    powers: [u64; 2],
    /// Of their deflections at one substep in 1/60 s, each over its sag.
    sags: u64,
}

impl Loads {
    /// Adds a load that was borne at this `rate`.
    pub fn add(&mut self, load: &Load, rate: f32) {
        let Load { deflection, tolerance, ratio, looseness, support } = *load;
        let tight = rate * substeps::for_load(deflection, tolerance, ratio);
        let loose = looseness * (LOOSE_TOLERANCE * tolerance).min(MAX_LOOSE_DEFLECTION);
        let wanted = tight.min(rate * (deflection / loose).sqrt());
        let excess = (8.0 * (wanted - Rate::BASE.get())).min(8192.0) as u64;
        self.counts[usize::from(looseness == 1.0)] += u32::from(tight > Rate::BASE.get());
        for (sum, power) in self.powers.iter_mut().zip([3, 4]) {
            *sum = sum.saturating_add(excess.pow(power));
        }
        self.sags += (rate * rate * deflection / support.sag.max(loose)).min(1e9) as u64;
    }

    /// The substeps in 1/60 s that they need, if they are on contacts.
    pub fn on_contacts(&self) -> f32 {
        let [tight, loose] = self.counts.map(|count| count as f32);
        let (stack, pile) = (tight / STACK_CROWD, loose / PILE_CROWD);
        self.widened(stack * stack + pile, MAX_WIDENING[0]).min((self.sags as f32).sqrt())
    }

    /// Likewise on joints.
    pub fn on_joints(&self) -> f32 {
        let net = (self.counts[0] + self.counts[1]) as f32 / NET_CROWD;
        self.widened(net * net, MAX_WIDENING[1])
    }

    /// A mean that leans to the greatest needs, for a tolerance that is up to `most` times as wide.
    fn widened(&self, crowd: f32, most: f32) -> f32 {
        if self.powers[0] == 0 {
            return 0.0;
        }
        // For loads that rise evenly, as down a tower, the mean is four fifths of the greatest.
        let excess = 1.25 * self.powers[1] as f32 / (8.0 * self.powers[0] as f32);
        (Rate::BASE.get() + excess) / (1.0 + (most - 1.0) * crowd / (1.0 + crowd)).sqrt()
    }
}
