//! Copying a world. No state hides in ODE, so a copy needs none of its objects.

use std::ops::{Deref, DerefMut};

use physics_core::Error;

use crate::engine::Engine;

/// A world's own [`Engine`]. A copy of the world has none until it steps.
#[derive(Default)]
pub struct OwnEngine(Option<Engine>);

impl OwnEngine {
    pub fn start(&mut self) -> Result<(), Error> {
        if self.0.is_none() {
            self.0 = Some(Engine::new()?);
        }
        Ok(())
    }
}

impl Clone for OwnEngine {
    fn clone(&self) -> Self {
        Self(None)
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl Deref for OwnEngine {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        self.0.as_ref().expect("each step starts it")
    }
}

impl DerefMut for OwnEngine {
    fn deref_mut(&mut self) -> &mut Engine {
        self.0.as_mut().expect("each step starts it")
    }
}
