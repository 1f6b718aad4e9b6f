//! Writes shapes in the core language.

use glam::DVec3;
use std::fmt::Display;
use std::io::{Result, Write};

pub struct Writer<'a> {
    /// `None` only counts.
    stream: Option<&'a mut dyn Write>,
    vertices: usize,
}

impl<'a> Writer<'a> {
    pub fn new(stream: Option<&'a mut dyn Write>) -> Self {
        Self { stream, vertices: 0 }
    }

    pub fn vertex_count(&self) -> usize {
        self.vertices
    }

    pub fn line(&mut self, text: impl Display) -> Result<()> {
        self.stream.as_mut().map_or(Ok(()), |stream| writeln!(stream, "{text}"))
    }

    pub fn sphere(&mut self, DVec3 { x, y, z }: DVec3, radius: f64) -> Result<()> {
        self.line(format_args!("sphere {x:.7} {y:.7} {z:.7} {radius:.7}"))
    }

    pub fn vertex(&mut self, DVec3 { x, y, z }: DVec3) -> Result<usize> {
        self.vertices += 1;
        self.line(format_args!("vertex {x:.5} {y:.5} {z:.5}")).map(|()| self.vertices - 1)
    }

    pub fn triangle(&mut self, [a, b, c]: [usize; 3]) -> Result<()> {
        self.line(format_args!("tri {a} {b} {c}"))
    }

    /// Two triangles in each cell of a surface over the unit square. It faces along du x dv.
    pub fn surface(&mut self, [rows, columns]: [usize; 2], point: impl Fn(f64, f64) -> DVec3) -> Result<()> {
        let first = self.vertices;
        for index in 0..(rows + 1) * (columns + 1) {
            let (u, v) = ((index / (columns + 1)) as f64, (index % (columns + 1)) as f64);
            self.vertex(if self.stream.is_some() {
                point(u / rows as f64, v / columns as f64)
            } else {
                DVec3::ZERO
            })?;
        }
        for cell in 0..rows * columns {
            let here = first + cell + cell / columns;
            let next = here + columns + 1;
            self.triangle([here, next, next + 1])?;
            self.triangle([here, next + 1, here + 1])?;
        }
        Ok(())
    }

    /// A parallelogram that faces along `first` x `second`.
    pub fn panel(&mut self, corner: DVec3, first: DVec3, second: DVec3) -> Result<()> {
        self.surface([1, 1], |u, v| corner + first * u + second * v)
    }

    /// A matt square at height 0.
    pub fn floor(&mut self, reach: f64) -> Result<()> {
        self.line("ambient .05 .05 .06\ndiffuse .5 .5 .52\nspecular 0 0 0")?;
        self.panel(DVec3::new(-reach, 0.0, -reach), DVec3::Z * 2.0 * reach, DVec3::X * 2.0 * reach)
    }
}

/// Rows and columns that give about `triangles`, with about `aspect` rows to a column.
pub fn cells(triangles: usize, aspect: f64, fewest_columns: usize) -> [usize; 2] {
    let columns = ((triangles as f64 / 2.0 / aspect).sqrt().round() as usize).max(fewest_columns);
    [((triangles + columns) / (2 * columns)).max(1), columns]
}
