//! The processor's floating-point mode, which audio and game code often change on their thread.

/// While this lives, the thread rounds to nearest and keeps subnormal numbers, as IEEE 754 says.
/// Flush-to-zero would change results. Threads that are started meanwhile inherit the mode.
#[must_use]
pub(crate) struct StandardFloats {
    /// The mode to go back to, if it was another.
    previous: Option<register::Bits>,
}

impl StandardFloats {
    #[inline]
    pub fn enter() -> Self {
        let previous = Some(register::read()).filter(|mode| mode & register::NON_STANDARD != 0);
        previous.inspect(|mode| register::write(mode & !register::NON_STANDARD));
        Self { previous }
    }
}

impl Drop for StandardFloats {
    #[inline]
    fn drop(&mut self) {
        self.previous.into_iter().for_each(register::write);
    }
}

/// MXCSR: see Intel's Software Developer's Manual, volume 1, section 10.2.3.
#[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse"))]
#[allow(unsafe_code)]
mod register {
    use std::arch::asm;

    pub type Bits = u32;
    /// Flush-to-zero, the rounding control, and denormals-are-zeros.
    pub const NON_STANDARD: Bits = 1 << 15 | 3 << 13 | 1 << 6;

    #[inline]
    pub fn read() -> Bits {
        let mut mode = 0;
        // SAFETY: it writes four bytes to `mode`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut mode, options(nostack, preserves_flags)) };
        mode
    }

    pub fn write(mode: Bits) {
        // SAFETY: it sets the mode that Rust assumes, or else the one that the caller had.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack)) };
    }
}

/// FPCR: see Arm's Architecture Reference Manual.
#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
mod register {
    use std::arch::asm;

    pub type Bits = u64;
    /// Flush-to-zero, the rounding mode, and flushing inputs to zero.
    pub const NON_STANDARD: Bits = 1 << 24 | 3 << 22 | 1;

    #[inline]
    pub fn read() -> Bits {
        let mode;
        // SAFETY: it only reads a register.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack, preserves_flags)) };
        mode
    }

    pub fn write(mode: Bits) {
        // SAFETY: it sets the mode that Rust assumes, or else the one that the caller had.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack)) };
    }
}

/// WebAssembly has no such mode, and other processors are left as they are.
#[cfg(not(any(
    target_arch = "aarch64",
    all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse")
)))]
mod register {
    pub type Bits = u32;
    pub const NON_STANDARD: Bits = 1;

    pub fn read() -> Bits {
        0
    }

    pub fn write(_: Bits) {}
}

#[cfg(all(test, feature = "native", any(target_arch = "aarch64", target_arch = "x86_64")))]
mod tests {
    use std::hint::black_box;

    use super::register;
    use crate::prelude::*;

    /// Enough bodies for several threads, damped until their speeds are subnormal.
    fn play(threads: usize) -> (u64, Vec3) {
        let def = WorldDef::default().backend("native").threads(threads);
        let mut world = AnyWorld::new(def.gravity(Vec3::ZERO).sleeping(false)).unwrap();
        for place in (0..2000_u16).map(f32::from) {
            let ball = BodyDef::dynamic().collider(Shape::sphere(0.25)).linear_damping(60.0);
            world.add_body(ball.position(Vec3::X * place).linear_velocity(Vec3::Y)).unwrap();
        }
        (0..95).for_each(|_| world.step(0.016).unwrap());
        (world.state_hash(), world.bodies().last().unwrap().linear_velocity())
    }

    #[test]
    fn the_callers_mode_changes_nothing_and_is_kept() {
        let (hash, velocity) = play(1);
        assert!(velocity.y.is_subnormal(), "{velocity}");
        let standard = register::read();
        register::write(standard | register::NON_STANDARD);
        let hashes = [1, 3].map(|threads| play(threads).0);
        let halved = black_box(black_box(f32::MIN_POSITIVE) * 0.5);
        register::write(standard);
        assert_eq!((hashes, halved), ([hash; 2], 0.0));
    }
}
