//! Each kind of primitive: how it is stored, bounded, hit and turned into a surface.

mod contact;
mod crossings;
mod meet;
mod placed;
mod primitive;
mod soup;
mod spans;
mod sphere;
mod triangle;
mod units;
mod vast;

pub use contact::{Coat, Contact, Facet};
pub use crossings::{Crossing, Crossings};
pub use placed::Local;
pub use primitive::{HEADER, Kind, Lowered, One, Values};
pub use soup::{Soup, Source};
pub use spans::Span;
pub use sphere::Sphere;
pub use triangle::{Details, Triangle};
pub use vast::Vast;

use crate::bvh::Walker;
use crate::math::{Bundle, Query, RayPacket, Vector};
use crate::simd::{LANES, Simd, U32};
use crossings::Listing;
use meet::Meeting;
use placed::{Instance, Placed};
use primitive::Primitive;

/// Up to this many shapes are tested a packet at a time, each under its own box.
const FEW: usize = 8;

/// Evaluates an expression with `$primitive` naming the type of a [`Kind`].
macro_rules! with_primitive {
    ($kind:expr, $primitive:ident => $body:expr) => {
        with_primitive!(@ $kind, $primitive, $body,
            Triangle: Triangle,
            Sphere: Sphere,
            Ellipsoid: Placed<units::Ball>,
            Plane: Placed<units::HalfSpace>,
            Disk: Placed<units::Disk>,
            Box: Placed<units::Cube>,
            Cylinder: Placed<units::Cylinder>,
            Cone: Placed<units::Cone>,
            Vast: Vast
        )
    };
    (@ $kind:expr, $primitive:ident, $body:expr, $($name:ident: $type:ty),*) => {
        match $kind {
            $(Kind::$name => {
                type $primitive = $type;
                $body
            })*
        }
    };
}

/// A soup of one kind of primitive.
pub struct Shapes {
    pub kind: Kind,
    pub soup: Soup,
    few: bool,
}

impl Shapes {
    /// Lowers the primitives of `source`, which must not be empty, and builds their tree.
    pub fn new<S: Simd>(kind: Kind, source: &dyn Source, details: Details) -> Self {
        // Triangles never count as few: a packet meets one only when its rays share an axis.
        let few = kind != Kind::Triangle && source.count() <= FEW;
        let leaf_size = if few { 1 } else { LANES };
        let soup = match kind {
            Kind::Triangle => Soup::build::<S, Triangle>(source, details, leaf_size),
            Kind::Sphere => Soup::build::<S, Sphere>(source, details, leaf_size),
            Kind::Vast => Soup::build::<S, Vast>(source, details, leaf_size),
            // The others are all stored alike.
            _ => Soup::build::<S, Placed<units::Ball>>(source, details, leaf_size),
        };
        Self { kind, soup, few }
    }

    /// Traces rays that `walker` has prepared.
    pub fn trace<S: Simd>(&self, walker: &mut Walker, bundles: &mut [Bundle<S>], query: Query) {
        let Self { kind, ref soup, few } = *self;
        with_primitive!(kind, P => walker.walk(&soup.tree, &mut Meeting::<P>::new(soup, few, query), bundles));
    }

    /// Appends every crossing of rays that `walker` has prepared.
    pub fn list_crossings<S: Simd>(
        &self,
        walker: &mut Walker,
        bundles: &mut [Bundle<S>],
        crossings: &mut Crossings,
    ) {
        let Self { kind, ref soup, few } = *self;
        with_primitive!(kind, P => walker.walk(&soup.tree, &mut Listing::<P>::new(soup, few, crossings), bundles));
    }

    /// Appends where a packet's rays are inside each primitive.
    #[inline(always)]
    pub fn list_spans<S: Simd>(&self, packet: &RayPacket<S>, spans: &mut Vec<Span<S>>) {
        with_primitive!(self.kind, P => spans::list::<S, P>(&self.soup, packet, spans));
    }

    /// The surfaces of the primitives in `slots`, at points very near them.
    #[inline(always)]
    pub fn contact<S: Simd>(&self, slots: U32<S>, near: Vector<S>, coat: Option<&mut Coat<S>>) -> Contact<S> {
        with_primitive!(self.kind, P => P::contact(&self.soup, slots, near, coat))
    }
}

impl Soup {
    /// A soup of instances, one to a leaf.
    pub fn of_instances<S: Simd>(source: &dyn Source) -> Self {
        Self::build::<S, Instance>(source, Details::default(), 1)
    }
}
