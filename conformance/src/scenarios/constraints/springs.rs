//! Springs, position motors, soft limits and friction, on every kind of axis.

use crate::scenarios::helpers::*;

scenarios! { "springs" in "springs.rs":
    Contract sag "Stiffness is in N/m or N·m/rad: a load F moves a spring by F / k.",
    Contract period "A spring swings in 2π √(m / k).",
    Contract frequency "A spring by frequency rings at it whatever the bodies weigh, also after that changes.",
    Contract servo "A position motor goes to its target, also turns away, with no more than its effort.",
    Contract preload "A spring that presses on a stop lies still there, until a load outdoes it.",
    Contract soft_limits "A soft limit does nothing within its range, and is a spring beyond it.",
    Contract friction "Friction holds a lesser load, takes its share of a greater, and works against a motor.",
    Fidelity damping "A damper gives the overshoot of its damping ratio, and a steady speed of F / c.",
}

/// A body that moves along the main axis of a joint, with a mass or moment of 2.
struct Rig {
    scene: Scene,
    body: BodyId,
    joint: JointId,
    axis: JointAxis,
    /// Its initial position along the axis.
    zero: f32,
}

const KINDS: [JointKind; 4] =
    [JointKind::Slider, JointKind::Distance, JointKind::Hinge, JointKind::Ball];

impl Rig {
    /// `equip` gets the joint's initial position. Half of the hinged body's moment of inertia comes
    /// from its lever arm.
    fn new(
        trial: &Trial,
        kind: JointKind,
        equip: impl FnOnce(JointDef, f32) -> JointDef,
    ) -> Fallible<Self> {
        let mut scene = space(trial)?;
        let moment = if kind == JointKind::Hinge { 1.0 } else { 2.0 };
        let body = scene
            .add_body(dynamic(sphere(0.5), Vec3::ZERO).mass(2.0).inertia(Vec3::splat(moment)))?;
        let world = Attachment::World;
        let (def, zero) = match kind {
            JointKind::Slider => (JointDef::slider(world, body, Vec3::ZERO, Vec3::Z), 0.0),
            JointKind::Distance => {
                (JointDef::distance(world, body, [Vec3::Z * -20.0, Vec3::ZERO]), 20.0)
            }
            JointKind::Hinge => {
                (JointDef::hinge(world, body, Vec3::X * 0.5_f32.sqrt(), Vec3::Z), 0.0)
            }
            _ => (JointDef::cone(world, body, Vec3::ZERO, Vec3::Z, 1.0), 0.0),
        };
        let joint = scene.add_joint(equip(def, zero))?;
        Ok(Self { scene, body, joint, axis: kind.main_axis(), zero })
    }

    /// Pushes it with `effort`, and returns its positions.
    fn run(&mut self, seconds: f32, effort: f32) -> Fallible<Vec<f32>> {
        let step = |_| {
            let mut body = self.scene.body_mut(self.body)?;
            match self.axis.is_angular() {
                true => body.apply_torque(Vec3::Z * effort)?,
                false => body.apply_force(Vec3::Z * effort)?,
            }
            self.scene.step(DT)?;
            Ok(self.scene.joint(self.joint)?.position(self.axis) - self.zero)
        };
        (0..(seconds / DT).round() as usize).map(step).collect()
    }

    fn plot(&mut self, name: String, closed_form: impl Fn(f32) -> f32 + Send + Sync + 'static) {
        let Self { joint, axis, zero, .. } = *self;
        let position = move |world: &dyn World| Ok(world.joint(joint)?.position(axis) - zero);
        self.scene.plot(name, if axis.is_angular() { "rad" } else { "m" }, position, closed_form);
    }

    fn end(&mut self, seconds: f32, effort: f32) -> Fallible<f32> {
        Ok(self.run(seconds, effort)?.pop().ok_or("it took no step")?)
    }

    fn speed(&self) -> Fallible<f32> {
        Ok(self.scene.joint(self.joint)?.speed(self.axis))
    }
}

/// The mean time between the moments at which `positions` rise through `level`.
fn period_of(positions: &[f32], level: f32) -> f32 {
    let rises = positions.windows(2).enumerate().filter(|(_, at)| at[0] < level && at[1] >= level);
    let times: Vec<_> =
        rises.map(|(step, at)| (step as f32 + (level - at[0]) / (at[1] - at[0])) * DT).collect();
    (greatest(times.clone()) - least(times.clone())) / (times.len() as f32 - 1.0)
}

fn sag(trial: &Trial) -> Fallible {
    for kind in KINDS {
        for stiffness in [50.0_f32, 2e4] {
            let spring = Spring::new(stiffness, 2.0 * (2.0 * stiffness).sqrt());
            let mut rig = Rig::new(trial, kind, |def, zero| def.spring(zero, spring))?;
            let sag = rig.end(2.0, 20.0)?;
            trial.within(
                format!("sag of a {kind:?} at {stiffness}"),
                sag,
                20.0 / stiffness,
                0.02,
                "m or rad",
            );
        }
    }
    Ok(())
}

/// x = x₀ (1 − cos ω t), with ω = √(k / m).
fn period(trial: &Trial) -> Fallible {
    for kind in KINDS {
        let mut rig =
            Rig::new(trial, kind, |def, zero| def.spring(zero + 0.3, Spring::new(200.0, 0.0)))?;
        rig.plot(format!("{kind:?}"), |t| 0.3 * (1.0 - (10.0 * t).cos()));
        let period = period_of(&rig.run(2.5, 0.0)?, 0.3);
        trial.within(format!("period of a {kind:?}"), period, TAU * 0.1, 0.01, "s");
    }
    Ok(())
}

fn frequency(trial: &Trial) -> Fallible {
    let spring = Spring::frequency(2.0, 0.0);
    for kind in KINDS {
        let mut rig = Rig::new(trial, kind, |def, zero| def.spring(zero + 0.3, spring))?;
        let period = period_of(&rig.run(1.5, 0.0)?, 0.3);
        trial.within(format!("period of a {kind:?}"), period, 0.5, 0.01, "s");
        rig.scene.body_mut(rig.body)?.set_mass(10.0)?;
        let period = period_of(&rig.run(1.5, 0.0)?, 0.3);
        trial.within(format!("period of a {kind:?} made heavier"), period, 0.5, 0.01, "s");
    }
    let mut scene = space(trial)?;
    let light = scene.add_body(block(Vec3::ZERO).mass(0.01))?;
    let heavy = scene.add_body(block(Vec3::X * 2.0).mass(0.03))?;
    let joint =
        scene.add_joint(JointDef::slider(light, heavy, up(0.5), Vec3::X).spring(0.3, spring))?;
    let period = period_of(&scene.trace(1.5, |scene| scene.travel(joint))?, 0.3);
    trial.within("period between two free bodies", period, 0.5, 0.01, "s");
    Ok(())
}

fn servo(trial: &Trial) -> Fallible {
    let spring = Spring::frequency(2.0, 1.0);
    for kind in KINDS {
        let mut rig =
            Rig::new(trial, kind, |def, zero| def.motor(Motor::position(zero + 9.0, spring, 3.0)))?;
        rig.run(1.0, 0.0)?;
        trial.within(format!("speed of a weak {kind:?}"), rig.speed()?, 1.5, 0.02, "m/s or rad/s");
        rig.scene.joint_mut(rig.joint)?.set_motor(Some(Motor::position(
            rig.zero + 9.0,
            spring,
            1e4,
        )))?;
        trial.near(
            format!("position of a strong {kind:?}"),
            rig.end(1.5, 0.0)?,
            9.0,
            0.01,
            "m or rad",
        );
        rig.scene.joint_mut(rig.joint)?.set_target(rig.axis, rig.zero - 1.0)?;
        trial.near(
            format!("position of a {kind:?} sent back"),
            rig.end(1.5, 0.0)?,
            -1.0,
            0.01,
            "m or rad",
        );
    }
    Ok(())
}

/// A ball joint is left out: so great a torque about a fixed axis would topple its free swing.
fn preload(trial: &Trial) -> Fallible {
    for kind in KINDS.into_iter().filter(|&kind| kind != JointKind::Ball) {
        let mut rig = Rig::new(trial, kind, |def, zero| {
            def.limits(zero - 0.2, zero + 1.0).spring(zero - 1.2, Spring::new(2000.0, 120.0))
        })?;
        rig.run(0.5, 0.0)?;
        let strays =
            rig.run(0.5, 1900.0)?.into_iter().chain(rig.run(0.5, 0.0)?).map(|at| (at + 0.2).abs());
        trial.small(format!("straying of a {kind:?}"), greatest(strays), 0.005, "m or rad");
        trial.small(format!("speed of a {kind:?}"), rig.speed()?, 0.02, "m/s or rad/s");
        trial.near(
            format!("position of a loaded {kind:?}"),
            rig.end(1.0, 3000.0)?,
            0.3,
            0.01,
            "m or rad",
        );
    }
    Ok(())
}

fn soft_limits(trial: &Trial) -> Fallible {
    for kind in KINDS {
        let mut rig = Rig::new(trial, kind, |def, zero| {
            let limits = Limits::new(zero - 0.5, zero + 1.0).soft(Spring::new(200.0, 40.0));
            def.axis(kind.main_axis(), Freedom::FREE.limits(limits))
        })?;
        rig.run(0.25, 20.0)?;
        trial.within(
            format!("speed of a {kind:?} within"),
            rig.speed()?,
            2.5,
            0.01,
            "m/s or rad/s",
        );
        trial.near(
            format!("rest of a {kind:?} above"),
            rig.end(2.0, 20.0)?,
            1.1,
            0.003,
            "m or rad",
        );
        trial.near(
            format!("rest of a {kind:?} below"),
            rig.end(2.5, -40.0)?,
            -0.7,
            0.003,
            "m or rad",
        );
    }
    Ok(())
}

fn friction(trial: &Trial) -> Fallible {
    for kind in KINDS {
        let mut rig = Rig::new(trial, kind, |def, _| def.friction(4.0))?;
        trial.small(format!("creep of a {kind:?}"), rig.end(1.0, 3.8)?, 0.002, "m or rad");
        rig.run(1.0, 10.0)?;
        trial.within(
            format!("speed of a {kind:?} pushed"),
            rig.speed()?,
            3.0,
            0.02,
            "m/s or rad/s",
        );
        rig.run(1.0, 0.0)?;
        trial.within(
            format!("speed of a {kind:?} coasting"),
            rig.speed()?,
            1.0,
            0.04,
            "m/s or rad/s",
        );
        rig.scene.joint_mut(rig.joint)?.set_motor(Some(Motor::velocity(50.0, 6.0)))?;
        rig.run(1.0, 0.0)?;
        trial.within(
            format!("speed of a {kind:?} driven"),
            rig.speed()?,
            2.0,
            0.03,
            "m/s or rad/s",
        );
        rig.scene.joint_mut(rig.joint)?.set_friction(0.0)?;
        rig.run(1.0, 0.0)?;
        trial.within(format!("speed of a {kind:?} oiled"), rig.speed()?, 5.0, 0.02, "m/s or rad/s");
    }
    Ok(())
}

/// It overshoots by exp(−π ζ / √(1 − ζ²)).
fn damping(trial: &Trial) -> Fallible {
    for kind in KINDS {
        for ratio in [0.3_f32, 0.999] {
            let mut rig = Rig::new(trial, kind, |def, zero| {
                def.spring(zero + 1.0, Spring::frequency(1.0, ratio))
            })?;
            rig.plot(format!("{kind:?} at a ratio of {ratio}"), move |t| {
                let share = (1.0 - ratio * ratio).sqrt();
                let (sine, cosine) = (TAU * share * t).sin_cos();
                1.0 - (-TAU * ratio * t).exp() * (cosine + ratio / share * sine)
            });
            let overshoot = (-PI * ratio / (1.0 - ratio * ratio).sqrt()).exp();
            let reach = greatest(rig.run(1.5, 0.0)?);
            trial.near(
                format!("reach of a {kind:?} at a ratio of {ratio}"),
                reach,
                1.0 + overshoot,
                0.03,
                "m or rad",
            );
        }
        let mut rig = Rig::new(trial, kind, |def, zero| def.spring(zero, Spring::new(0.0, 20.0)))?;
        rig.run(1.0, 30.0)?;
        trial.within(
            format!("steady speed of a {kind:?}"),
            rig.speed()?,
            1.5,
            0.01,
            "m/s or rad/s",
        );
    }
    Ok(())
}
