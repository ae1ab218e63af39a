//! Checking that invalid calls are refused, and change nothing.

use physics_api::Error;

use super::*;

/// A world on which invalid calls are tried: a floor, a sleeping cube, and a swinging flap.
pub struct Refusals<'a> {
    trial: &'a Trial,
    pub scene: Scene,
    /// The expected messages so far. Several calls may give the same one.
    messages: Vec<String>,
    pub floor: BodyId,
    pub cube: BodyId,
    pub hinge: JointId,
}

impl<'a> Refusals<'a> {
    pub fn new(trial: &'a Trial) -> Fallible<Self> {
        let mut scene = earth(trial)?;
        let (floor, cube) = (scene.add_body(floor())?, scene.add_body(block(Vec3::ZERO))?);
        scene.settle()?;
        let flap = scene.add_body(block(Vec3::new(1.0, 5.0, 0.0)))?;
        let hinge = scene.add_joint(JointDef::hinge(Attachment::World, flap, up(5.0), Vec3::Z))?;
        Ok(Self { trial, scene, messages: Vec::new(), floor, cube, hinge })
    }

    /// Checks that `call` is refused, with a message that starts with `message`.
    pub fn refuses<T>(&mut self, message: &str, call: impl FnOnce(&mut Scene) -> Result<T, Error>) {
        let said =
            call(&mut self.scene).map_or_else(|error| error.to_string(), |_| "accepted".into());
        let start = if said.starts_with(message) { message } else { &said };
        self.messages.push(message.to_owned());
        match self.messages.iter().filter(|earlier| *earlier == message).count() {
            1 => self.trial.equal(message, start, message),
            count => self.trial.equal(format!("{message} (call {count})"), start, message),
        }
    }

    /// Checks that the world goes on exactly as one that never got the invalid calls.
    pub fn finish(mut self) -> Fallible {
        let mut spared = Refusals::new(self.trial)?.scene;
        let [tried, spared] = [&mut self.scene, &mut spared].map(|scene| -> Fallible<_> {
            let newcomer = scene.add_body(block(Vec3::X * 5.0))?;
            let handles = (newcomer, scene.collider_of(newcomer)?, scene.joints().count());
            scene.run(0.25)?;
            let masses: Vec<_> = scene.bodies().map(|body| body.mass_properties()).collect();
            Ok((handles, masses, scene.state_bits(), scene.take_log()))
        });
        self.trial.holds("the world is unchanged", tried? == spared?);
        Ok(())
    }
}
