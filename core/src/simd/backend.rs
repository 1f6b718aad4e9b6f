//! Which instruction set runs the kernels.

use super::portable::Portable;
use super::register::Simd;
#[cfg(target_arch = "x86_64")]
use super::{
    x86::{Features, X86},
    x86_512::X86Wide,
};
#[cfg(target_arch = "x86_64")]
use fearless_simd::{Avx2, Avx512};
use std::fmt;
use std::str::FromStr;

/// An instruction set that this CPU can run. The default is the best one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Backend(InstructionSet);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum InstructionSet {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(any(test, feature = "emulated-16"))]
    Doubled,
}

impl InstructionSet {
    /// The `only-*` features leave the other back ends out, to shorten a developer's builds.
    const fn is_compiled(self) -> bool {
        let chosen =
            [cfg!(feature = "only-portable"), cfg!(feature = "only-avx2"), cfg!(feature = "only-avx512")];
        #[cfg(any(test, feature = "emulated-16"))]
        if matches!(self, Self::Doubled) {
            return true;
        }
        chosen[self as usize] || !(chosen[0] || chosen[1] || chosen[2])
    }
}

/// Work that is written once, for any instruction set.
pub trait Kernel {
    type Output;
    fn run<S: Simd>(self) -> Self::Output;
}

impl Backend {
    /// The back end that runs on every CPU.
    pub const PORTABLE: Self = Self(InstructionSet::Portable);

    /// Every back end that this CPU can run, slowest first.
    pub fn available() -> Vec<Self> {
        let candidates = [
            Some(InstructionSet::Portable),
            #[cfg(any(test, feature = "emulated-16"))]
            Some(InstructionSet::Doubled),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(|_| InstructionSet::Avx2),
            #[cfg(target_arch = "x86_64")]
            Avx512::detect().map(|_| InstructionSet::Avx512),
        ];
        candidates.into_iter().flatten().filter(|set| set.is_compiled()).map(Self).collect()
    }

    /// `portable`, `avx2` or `avx512`.
    pub fn name(self) -> &'static str {
        match self.0 {
            InstructionSet::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => "avx512",
            #[cfg(any(test, feature = "emulated-16"))]
            InstructionSet::Doubled => "emulated-16",
        }
    }

    #[doc(hidden)]
    pub fn dispatch<K: Kernel>(self, kernel: K) -> K::Output {
        use InstructionSet as Set;
        match self.0 {
            Set::Portable if const { Set::Portable.is_compiled() } => kernel.run::<Portable>(),
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 if const { Set::Avx2.is_compiled() } => kernel.run::<X86<Avx2>>(),
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 if const { Set::Avx512.is_compiled() } => kernel.run::<X86Wide>(),
            #[cfg(any(test, feature = "emulated-16"))]
            Set::Doubled => kernel.run::<super::doubled::Doubled>(),
            _ => panic!("an `only-*` feature has left out the {self} back end"),
        }
    }
}

impl Default for Backend {
    fn default() -> Self {
        Self::available().pop().unwrap_or(Self::PORTABLE)
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Backend {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let available = Self::available();
        let found = available.iter().find(|backend| backend.name().eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| {
            let names: Vec<_> = available.iter().map(|backend| backend.name()).collect();
            format!("this CPU can run: {}", names.join(", "))
        })
    }
}

/// Compiles a block for the instruction set `S`. The block is a closure's body.
#[doc(hidden)]
#[macro_export]
macro_rules! vectorized {
    ($simd:ty, $body:expr) => {
        <$simd as $crate::simd::Simd>::run(
            #[inline(always)]
            || $body,
        )
    };
}
