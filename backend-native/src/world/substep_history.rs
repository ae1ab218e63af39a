//! What an island remembers of the substeps that it has needed. A *rate* is in substeps per 1/60 s.

#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SubstepHistory {
    /// The rate that the island wants, however its joints are solved.
    pub general: f32,
    /// The rate that its joints want, if they are solved by Gauss-Seidel.
    pub joints: f32,
    /// What each of the two has been for a while, leaving out spikes.
    pub sustained: [f32; 2],
    /// For how long each has been needed less than it is sustained, in s.
    pub quiet_times: [f32; 2],
    /// Whether the last step solved the joints directly.
    pub was_direct: bool,
    /// A direct solve finds the load on a new joint at once...
    pub has_new_joint: bool,
    /// ...and closes a joint that has drifted.
    pub has_drift: bool,
    /// A direct solve was found to cost more than this many times a tree's. The analysis is
    /// expensive for a net, so its result is kept. It decays, since the net may be cut.
    pub min_direct_cost: f32,
    /// The fraction of the island's energy that it has gained by error, and not lost again.
    pub surplus: f32,
    /// The fraction of an isolated mechanism's energy that it is still to get back, or to give up.
    pub shortfall: f32,
    /// Whether the game or a contact may have left velocities that its joints do not allow.
    pub is_jerked: bool,
}

impl SubstepHistory {
    pub fn max(self, other: Self) -> Self {
        Self {
            general: self.general.max(other.general),
            joints: self.joints.max(other.joints),
            sustained: [0, 1].map(|kind| self.sustained[kind].max(other.sustained[kind])),
            quiet_times: [0, 1].map(|kind| self.quiet_times[kind].max(other.quiet_times[kind])),
            was_direct: self.was_direct | other.was_direct,
            has_new_joint: self.has_new_joint | other.has_new_joint,
            has_drift: self.has_drift | other.has_drift,
            min_direct_cost: self.min_direct_cost.max(other.min_direct_cost),
            surplus: self.surplus.max(other.surplus),
            shortfall: self.shortfall.max(other.shortfall),
            is_jerked: self.is_jerked | other.is_jerked,
        }
    }
}
