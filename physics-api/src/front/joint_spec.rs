//! From a joint as the game describes it to the one general joint that backends take.

use glam::Vec3;
use physics_core::{
    BodyIndex, BodyKind, Freedom, Freedoms, JointAxis, JointSpec, Mobility, Spring, Stance,
};

use super::{FrontEnd, JointRecord};
use crate::JointKind;
use crate::handle::Handle;

/// A spring whose stiffness and damping add up to less than this is slack. The reciprocals of
/// stiffer ones are finite.
const SLACK: f32 = 1e-12;

/// Those of its limits and of its motor.
pub(super) fn springs(freedom: &Freedom) -> impl Iterator<Item = Spring> + use<> {
    let limits = freedom.limits.and_then(|limits| limits.spring);
    limits.into_iter().chain(freedom.motor.and_then(|motor| motor.spring))
}

fn depends_on_mass(freedom: &Freedom) -> bool {
    springs(freedom).any(|spring| spring.per_mass)
}

/// Which of X, Y and Z, as 0, 1 or 2, the backend gets as its X. Only that can turn all the way
/// round, so it is the one that is left if the other two are locked.
pub(super) fn turning_axis(freedoms: &Freedoms) -> usize {
    match JointAxis::ANGULAR.map(|axis| freedoms[axis].is_locked()) {
        _ if freedoms[JointAxis::Swing].limits.is_some() => 0,
        [true, false, true] => 1,
        [true, true, false] => 2,
        _ => 0,
    }
}

impl FrontEnd {
    pub(super) fn joint_spec(&self, joint: &JointRecord) -> JointSpec {
        let mut spec = JointSpec::default();
        (spec.bodies, spec.collide, spec.twist_near) =
            (joint.bodies, joint.collide, joint.turns.near);
        (spec.freedoms, spec.frames) =
            joint.freedoms().shifted(joint.frames, turning_axis(joint.freedoms()));
        spec.frames.iter_mut().for_each(|it| it.position = it.transform_point(joint.shift));
        if spec.freedoms.locks(&JointAxis::LINEAR) {
            spec.freedoms[JointAxis::Distance] = Freedom::FREE;
        }
        if spec.freedoms.locks(&[JointAxis::AboutY, JointAxis::AboutZ]) {
            spec.freedoms[JointAxis::Swing] = Freedom::FREE;
        }
        let needs_mass = spec.freedoms.iter().any(|(_, freedom)| depends_on_mass(freedom));
        let scales = needs_mass.then(|| self.mobility(&spec));
        for &axis in JointAxis::ALL {
            let mass = || {
                scales.as_ref().map_or(0.0, |(stance, mobility)| mobility.mass(stance.effort(axis)))
            };
            spec.freedoms[axis] = in_real_units(spec.freedoms[axis], mass);
        }
        spec
    }

    /// A weld holds alike wherever its frames are, but no solver copes with a small body at the end
    /// of a long lever. So the backend gets them within reach of the smaller body.
    pub(super) fn weld_shift(&self, joint: &JointRecord) -> Vec3 {
        let sides = joint.bodies.into_iter().zip(joint.frames);
        let dynamic = sides.filter_map(|(body, frame)| Some((&self.bodies[body?].spec, frame)));
        let dynamic = dynamic.filter(|(spec, _)| spec.kind == BodyKind::Dynamic);
        match dynamic.min_by(|one, other| one.0.reach.total_cmp(&other.0.reach)) {
            Some((spec, frame)) if joint.kind == JointKind::Fixed => {
                let to_center = frame.inverse_transform_point(spec.mass.center);
                to_center - to_center.clamp_length_max(spec.reach)
            }
            _ => Vec3::ZERO,
        }
    }

    /// Keeps the frequencies of the springs on a body whose mass has changed.
    pub(super) fn retune_springs(&mut self, body: BodyIndex) {
        for place in 0..self.bodies[body].joints.len() {
            let joint = self.bodies[body].joints[place].dense();
            if self.joints[joint].freedoms().iter().any(|(_, freedom)| depends_on_mass(freedom)) {
                self.send_joint(joint);
            }
        }
    }

    /// How a joint stands, and how its bodies give way with its locks held.
    fn mobility(&self, spec: &JointSpec) -> (Stance, Mobility) {
        let stance = spec.stance(self.sides(spec.bodies).map(|state| state.pose));
        let bodies = spec.bodies.map(|body| body.map(|body| &self.bodies[body]));
        let sides = bodies.map(|body| body.map(|body| (&body.spec, body.state.pose)));
        let mut mobility = Mobility::new(sides, stance.frames[1].position);
        for (axis, _) in spec.freedoms.iter().filter(|(_, freedom)| freedom.is_locked()) {
            mobility.lock(stance.effort(axis));
        }
        (stance, mobility)
    }
}

/// Also drops what can have no effect.
fn in_real_units(mut freedom: Freedom, mass: impl Fn() -> f32) -> Freedom {
    if freedom.is_locked() {
        return Freedom::LOCKED;
    }
    let is_taut = |spring: &mut Option<Spring>| {
        *spring = spring.map(|spring| spring.on_mass(mass()));
        spring.is_none_or(|spring| spring.stiffness + spring.damping >= SLACK)
    };
    freedom.limits.take_if(|limits| !is_taut(&mut limits.spring));
    freedom.motor.take_if(|motor| !is_taut(&mut motor.spring) || motor.max_effort == 0.0);
    freedom
}
