//! Each kind of primitive: how it is stored, bounded, hit and turned into a surface.

mod ellipsoid;
mod meet;
mod primitive;
mod soup;
mod sphere;
mod triangle;

pub use ellipsoid::Ellipsoid;
pub use primitive::{Contact, Kind, Lowered};
pub use soup::{Soup, Source};
pub use sphere::Sphere;
pub use triangle::{Details, Triangle};

use crate::bvh::Walker;
use crate::math::{Bundle, Query, Vector};
use crate::simd::{Simd, U32};
use meet::Meeting;
use primitive::Primitive;

/// Evaluates an expression with `$primitive` naming the type of a [`Kind`].
macro_rules! with_primitive {
    ($kind:expr, $primitive:ident => $body:expr) => {
        with_primitive!(@ $kind, $primitive, $body, Triangle Sphere Ellipsoid)
    };
    (@ $kind:expr, $primitive:ident, $body:expr, $($name:ident)*) => {
        match $kind {
            $(Kind::$name => {
                type $primitive = $name;
                $body
            })*
        }
    };
}

impl Soup {
    /// Lowers the primitives of `source`, which must not be empty, and builds their tree.
    pub fn new<S: Simd>(kind: Kind, source: &dyn Source, details: Details) -> Self {
        with_primitive!(kind, P => Self::build::<S, P>(source, details))
    }

    /// Traces rays that `walker` has prepared.
    pub fn trace<S: Simd>(&self, walker: &mut Walker, bundles: &mut [Bundle<S>], query: Query) {
        with_primitive!(self.kind, P => {
            walker.walk(&self.tree, &mut Meeting::<P>::new(self, query), bundles);
        });
    }

    /// The surfaces of the primitives in `slots`, at points very near them.
    #[inline(always)]
    pub fn contact<S: Simd>(&self, slots: U32<S>, near: Vector<S>) -> Contact<S> {
        with_primitive!(self.kind, P => P::contact(self, slots, near))
    }
}
