//! A ready skeleton. Lengths are shares of the height, masses of the whole mass, and friction of
//! the weight times the height.

use glam::Vec3;

use super::skeleton::capsule;
use super::{Bone, BoneJoint, Skeleton};
use crate::BodyDef;

impl Skeleton {
    /// A person of `height` m and `mass` kg, who stands on the origin in a T-pose and faces +Z.
    ///
    /// The 14 bones are `pelvis`, `abdomen`, `chest`, `head`, and for `left` (at +X) and then
    /// `right`: `left upper arm`, `left forearm`, `left thigh`, `left shin` and `left foot`. Each
    /// is a capsule, and has the skeleton's axes.
    pub fn humanoid(height: f32, mass: f32) -> Self {
        let mut person = Person { skeleton: Self::default(), height, mass };
        let trunk =
            |y, half_width: f32| [Vec3::new(-half_width, y, 0.0), Vec3::new(half_width, y, 0.0)];
        let spine = |parent| BoneJoint::cone(parent, Vec3::Y, 0.45).limits(-0.35, 0.35);
        let neck = |parent| BoneJoint::cone(parent, Vec3::Y, 0.7).limits(-1.0, 1.0);
        let [hips, waist, ribs, collar] = [0.53, 0.585, 0.69, 0.84].map(|y| Vec3::Y * y);

        let pelvis = person.add("pelvis", hips, trunk(0.53, 0.095), 0.055, 0.142);
        let abdomen = person.add("abdomen", waist, trunk(0.635, 0.085), 0.055, 0.139);
        person.hang(spine(pelvis), 0.004);
        let chest = person.add("chest", ribs, trunk(0.755, 0.105), 0.065, 0.216);
        person.hang(spine(abdomen), 0.004);
        person.add("head", collar, [Vec3::Y * 0.86, Vec3::Y], 0.055, 0.081);
        person.hang(neck(chest), 0.001);
        for (side, sign) in [("left", 1.0), ("right", -1.0)] {
            person.add_arm(side, Vec3::X * sign, chest);
            person.add_leg(side, Vec3::X * sign, pelvis);
        }
        person.skeleton
    }
}

struct Person {
    skeleton: Skeleton,
    height: f32,
    mass: f32,
}

impl Person {
    fn add_arm(&mut self, side: &str, out: Vec3, chest: usize) {
        let [shoulder, elbow, tip] = [0.125, 0.3, 0.5].map(|x| out * x + Vec3::Y * 0.8);
        let upper =
            self.add(&format!("{side} upper arm"), shoulder, [shoulder, elbow], 0.027, 0.028);
        let reach = BoneJoint::cone(chest, out, 1.5).center(out + Vec3::new(0.0, -0.3, 0.5));
        self.hang(reach.limits(-1.0, 1.0), 0.001);
        self.add(&format!("{side} forearm"), elbow, [elbow, tip], 0.023, 0.022);
        self.hang(BoneJoint::hinge(upper, out.cross(Vec3::Z)).limits(0.0, 2.5), 0.0004);
    }

    fn add_leg(&mut self, side: &str, out: Vec3, pelvis: usize) {
        let [hip, knee, ankle, sole] =
            [0.5, 0.285, 0.045, 0.022].map(|y| out * 0.052 + Vec3::Y * y);
        let thigh = self.add(&format!("{side} thigh"), hip, [hip, knee], 0.042, 0.1);
        let reach = BoneJoint::cone(pelvis, Vec3::NEG_Y, 1.1);
        self.hang(reach.center(out * 0.25 + Vec3::new(0.0, -1.0, 0.8)).limits(-0.6, 0.6), 0.0025);
        let shin = self.add(&format!("{side} shin"), knee, [knee, ankle], 0.032, 0.0465);
        self.hang(BoneJoint::hinge(thigh, Vec3::X).limits(0.0, 2.4), 0.0012);
        let foot = [-0.03, 0.11].map(|z| sole + Vec3::Z * z);
        self.add(&format!("{side} foot"), ankle, foot, 0.022, 0.0145);
        self.hang(BoneJoint::hinge(shin, Vec3::X).limits(-0.4, 0.7), 0.0003);
    }

    fn add(&mut self, name: &str, origin: Vec3, ends: [Vec3; 2], radius: f32, mass: f32) -> usize {
        let capsule = capsule(ends.map(|end| (end - origin) * self.height), radius * self.height);
        let body = BodyDef::dynamic().position(origin * self.height).collider(capsule);
        self.skeleton.add(Bone::new(name, body.mass(mass * self.mass)))
    }

    /// Attaches the bone that was added last to its parent.
    fn hang(&mut self, joint: BoneJoint, friction: f32) {
        let joint = joint.friction(friction * self.mass * 9.81 * self.height);
        self.skeleton.bones.last_mut().expect("a bone was just added").joint = Some(joint);
    }
}
