//! Steadies the light bodies that joints hold under a heavy load.
//!
//! A force `F` at an arm `r` turns a body back like a spring of stiffness `k = F r`. The solver
//! takes the arm as fixed through a substep `h`, so that spring is explicit, and blows up if the
//! body's inertia is below `k h² / 4`. Such a body gets the inertia `k h²` for the next step. The
//! idea is from Andrews, Teichmann and Kry, "Geometric Stiffness for Real-time Constrained
//! Multibody Dynamics", 2017.

use physics_core::{BodyIndex, JointIndex};

use crate::bodies::Bodies;

/// The inertia that one joint needs of one of its bodies.
pub struct Strain {
    pub body: BodyIndex,
    pub joint: JointIndex,
    pub inertia: f32,
}

impl Bodies {
    pub fn steady_strained(&mut self) {
        for body in self.steadied.drain(..) {
            self.all.get_mut(body).into_iter().for_each(|body| body.least_inertia = 0.0);
        }
        for strain in self.strains.drain_sorted(|strain| (strain.body, strain.joint)) {
            self.all[strain.body].least_inertia += strain.inertia;
            self.steadied.push(strain.body);
        }
    }
}
