//! The families of generated scenes.

use super::writer::Writer;
use super::{fractals, surfaces};
use std::io::{self, Write};
use std::str::FromStr;

/// The fewest and the most primitives that a generated scene may be asked for.
pub const SIZES: std::ops::RangeInclusive<usize> = 10..=10_000_000;

/// The standard suite's version. It changes whenever the suite's scenes or rays do.
pub const SUITE_VERSION: u32 = 1;

/// A family of generated scenes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    /// A scaled, crested serpent tied in a knot: one detailed, glossy mesh.
    Dragon,
    /// Mirror spheres, each bearing nine smaller ones.
    Sphereflake,
    /// Sierpinski's tetrahedron.
    Tetrahedron,
    /// A cubic grid of mirror spheres.
    Grid,
    /// A tangle of thin ribbons.
    Hairball,
    /// Mountains under a low sun.
    Terrain,
    /// Rooms of columns and vases, most of them out of sight.
    Interior,
}

impl Workload {
    /// The standard suite is each of these at its [`Workload::standard_size`].
    pub const ALL: [Self; 7] = [
        Self::Dragon,
        Self::Sphereflake,
        Self::Tetrahedron,
        Self::Grid,
        Self::Hairball,
        Self::Terrain,
        Self::Interior,
    ];

    /// The name in lower case.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Its number of primitives in the standard suite.
    pub fn standard_size(self) -> usize {
        match self {
            Self::Dragon | Self::Hairball => 100_000,
            Self::Sphereflake => 7_383,
            Self::Tetrahedron => 65_538,
            Self::Grid => 1_000,
            Self::Terrain => 500_000,
            Self::Interior => 200_000,
        }
    }

    /// Writes a scene of about `primitives` shapes in the core language. It is the same every time.
    pub fn write(self, primitives: usize, stream: &mut dyn Write) -> io::Result<()> {
        if !SIZES.contains(&primitives) {
            return Err(io::Error::other(format!("the number of primitives must be in {SIZES:?}")));
        }
        let generate = match self {
            Self::Dragon => surfaces::dragon,
            Self::Sphereflake => fractals::sphereflake,
            Self::Tetrahedron => fractals::tetrahedron,
            Self::Grid => fractals::grid,
            Self::Hairball => surfaces::hairball,
            Self::Terrain => surfaces::terrain,
            Self::Interior => surfaces::interior,
        };
        // The course renderers size their arrays by `maxverts`, so a dry run counts the vertices.
        let mut counter = Writer::new(None);
        generate(&mut counter, primitives)?;
        writeln!(stream, "# octaray generate {} --primitives {primitives}", self.name())?;
        writeln!(stream, "size 800 600\nmaxverts {}", counter.vertex_count())?;
        generate(&mut Writer::new(Some(stream)), primitives)
    }

    /// The scene's text.
    pub fn source(self, primitives: usize) -> io::Result<crate::input::source::Source> {
        let mut text = Vec::new();
        self.write(primitives, &mut text)?;
        Ok(crate::input::source::Source::new(self.name(), text))
    }
}

impl FromStr for Workload {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|workload| workload.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("expected one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}
