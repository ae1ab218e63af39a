//! The substeps that the steady loads on an island's constraints need.
//!
//! Deflections add up along the path of a load, and a stack of flat faces buckles if they are too
//! soft. So a constraint's own [tolerance](substeps::for_load) is tight. It is relaxed in four cases:
//!
//! - A *loose* constraint, such as a ball's contact or one that is tipping, gives no stack its stiffness. It need only
//!   look closed.
//! - So few contacts may be loaded that their deflections add up to a *sag* that nobody would see.
//! - Where thousands are loaded, the tolerance widens smoothly. It does so later for a wall or a
//!   chain than for a pile, which has nothing to lose.
//! - Where hundreds of loaded bodies *churn*, tumbling over each other, it widens further. Each load is
//!   then gone before its deflection can be seen, and the pile tightens as it comes to rest.
//!
//! Unloaded constraints count in none of these, so idle bodies change nothing.

use physics_core::fallback::substeps::{self, Rate};

use super::tables::Capacity;
use crate::tuning::{
    LARGE_CHURN, LARGE_NET, LARGE_PILE, LARGE_STACK, MAX_CHURN_WIDENING, MAX_WIDENING,
};

/// The load on one constraint.
pub struct Load {
    /// The deflection that it would settle at, and the tolerance for that, in m.
    pub deflection: f32,
    pub tolerance: f32,
    /// The load ratio: the load over the weight of the lighter body.
    pub ratio: f32,
    /// From zero for a tight constraint to one for a wholly loose one.
    pub looseness: f32,
    /// Whether its bodies tumble over each other.
    pub churns: bool,
    pub capacity: Capacity,
}

/// The loads on the contacts of an island, or on its joints. The sums are of integers, which are
/// the same in any order.
#[derive(Clone, Copy, Default)]
pub struct Loads {
    /// How many tight and how many loose constraints would need more than the base rate, were all
    /// tight.
    counts: [u32; 2],
    /// How many of those churn.
    churning: u32,
    /// The sums of the third and fourth powers of what each needs above the base rate, in eighths.
    powers: [u64; 2],
    /// The sum of their deflections at one substep in 1/60 s, each over its sag.
    sags: u64,
}

impl Loads {
    /// Adds a load that was borne at this `rate`.
    pub fn add(&mut self, load: &Load, rate: f32) {
        let Load { deflection, tolerance, ratio, looseness, churns, capacity } = *load;
        let tight = rate * substeps::for_load(deflection, tolerance, ratio);
        let loose = looseness * capacity.loose_deflection;
        let wanted = tight.min(rate * (deflection / loose).sqrt());
        let excess = (8.0 * (wanted - Rate::BASE.get())).min(8192.0) as u64;
        self.counts[usize::from(looseness == 1.0)] += u32::from(tight > Rate::BASE.get());
        self.churning += u32::from(churns && tight > Rate::BASE.get());
        for (sum, power) in self.powers.iter_mut().zip([3, 4]) {
            *sum = sum.saturating_add(excess.pow(power));
        }
        self.sags += (rate * rate * deflection / capacity.sag.max(loose)).min(1e9) as u64;
    }

    /// The rate that the loads need, if they are on contacts.
    pub fn on_contacts(&self) -> f32 {
        let [tight, loose] = self.counts.map(|count| count as f32);
        let (stack, pile) = (tight / LARGE_STACK, loose / LARGE_PILE);
        let for_churn = widening(self.churning as f32 / LARGE_CHURN, MAX_CHURN_WIDENING);
        self.widened(widening(stack * stack + pile, MAX_WIDENING[0]) * for_churn)
            .min((self.sags as f32).sqrt())
    }

    /// The rate that the loads need, if they are on joints.
    pub fn on_joints(&self) -> f32 {
        let net = (self.counts[0] + self.counts[1]) as f32 / LARGE_NET;
        self.widened(widening(net * net, MAX_WIDENING[1]))
    }

    /// A mean of the rates that leans to the greatest, for a tolerance that is wider by this `factor`.
    fn widened(&self, factor: f32) -> f32 {
        if self.powers[0] == 0 {
            return 0.0;
        }
        // For loads that rise evenly, as down a tower, the mean is four fifths of the greatest.
        let excess = 1.25 * self.powers[1] as f32 / (8.0 * self.powers[0] as f32);
        (Rate::BASE.get() + excess) / factor.sqrt()
    }
}

/// A factor that rises from one towards `max`, and is halfway at a `scale` of one.
fn widening(scale: f32, max: f32) -> f32 {
    1.0 + (max - 1.0) * scale / (1.0 + scale)
}
