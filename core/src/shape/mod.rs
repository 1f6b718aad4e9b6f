//! Each kind of primitive: how it is stored, bounded, hit and turned into a surface.

mod attributes;
mod beam_intersector;
mod crossings;
mod filter;
mod intersector;
mod layout;
mod polygons;
mod primitive;
mod scattered_intersector;
mod shadow_volume;
mod soup;
mod spans;
mod sphere;
mod surface_hit;
mod transformed;
mod triangle;
mod triangle_batch;
mod triangle_outline;
mod unit_shapes;
mod vast;
mod vertices;

pub use crossings::{Crossing, Crossings};
pub use filter::{Coverage, HitFilter, TentativeHits, gaps};
pub use layout::{HEADER, LoweredPrimitives};
pub use primitive::{Broadcast, Shape, ShapeKind, Values};
pub use soup::{PrimitiveSource, Soup};
pub use spans::Span;
pub use sphere::Sphere;
pub use surface_hit::{Curvature, HitAttributes, SurfaceHit, Uv};
pub use transformed::LocalSpace;
pub use triangle::Triangle;
pub use triangle_batch::TriangleBatch;
pub use vast::Vast;
pub use vertices::AttributeSource;

use crate::bvh::{
    LEAF_WIDTH, LeafJudge, PacketBits, PacketBoxes, Quality, Shadows, ShaftTraversal, Traverser,
};
use crate::math::{Query, RayPacket, Vector};
use crate::simd::{Simd, U32, vectorized};
use attributes::VertexAttributes;
use crossings::CrossingLister;
use glam::Vec4;
use intersector::SoupIntersector;
use transformed::{InstanceLayout, Transformed};

/// Up to this many shapes are always tested a packet at a time. Curved ones each get their own box.
const FEW: usize = 8;
const FEW_TRIANGLES: usize = 32;

/// Evaluates an expression with `$primitive` naming the type of a [`ShapeKind`].
macro_rules! with_shape {
    ($kind:expr, $primitive:ident => $blas:expr) => {
        with_shape!(@ $kind, $primitive, $blas,
            Triangle: Triangle,
            Sphere: Sphere,
            Ellipsoid: Transformed<unit_shapes::UnitSphere>,
            Plane: Transformed<unit_shapes::UnitPlane>,
            Disk: Transformed<unit_shapes::UnitDisk>,
            Box: Transformed<unit_shapes::UnitBox>,
            Cylinder: Transformed<unit_shapes::UnitCylinder>,
            Cone: Transformed<unit_shapes::UnitCone>,
            Vast: Vast
        )
    };
    (@ $kind:expr, $primitive:ident, $blas:expr, $($name:ident: $type:ty),*) => {
        match $kind {
            $(ShapeKind::$name => {
                type $primitive = $type;
                $blas
            })*
        }
    };
}

/// A soup of one kind of primitive.
pub struct ShapeSet {
    pub kind: ShapeKind,
    pub soup: Soup,
    few: bool,
}

impl ShapeSet {
    /// Lowers the primitives of `source`, which must not be empty, and builds their tree.
    pub fn new<S: Simd>(
        kind: ShapeKind,
        source: &dyn PrimitiveSource<S>,
        attributes: &[AttributeSource],
        quality: Quality,
    ) -> Self {
        let few = source.count() <= if kind == ShapeKind::Triangle { FEW_TRIANGLES } else { FEW };
        let leaf_size = if few && kind != ShapeKind::Triangle { 1 } else { LEAF_WIDTH };
        let soup = match kind {
            ShapeKind::Triangle => {
                let (soup, attributes) = rayon::join(
                    || Soup::build::<S, Triangle>(source, !attributes.is_empty(), leaf_size, quality),
                    || (!attributes.is_empty()).then(|| VertexAttributes::new(attributes)),
                );
                soup.with(attributes)
            }
            ShapeKind::Sphere => Soup::build::<S, Sphere>(source, false, leaf_size, quality),
            ShapeKind::Vast => Soup::build::<S, Vast>(source, false, leaf_size, quality),
            // The others are all stored alike.
            _ => Soup::build::<S, Transformed<unit_shapes::UnitSphere>>(source, false, leaf_size, quality),
        };
        Self { kind, soup, few }
    }

    /// Traces rays that `traverser` has prepared.
    pub fn trace<S: Simd>(
        &self,
        traverser: &mut Traverser,
        packets: &mut [RayPacket<S>],
        query: Query,
        filter: Option<HitFilter<S>>,
    ) {
        let Self { kind, ref soup, few } = *self;
        with_shape!(kind, P => traverser.traverse(&soup.tree, &mut SoupIntersector::<P, S>::new(soup, few, query, filter), packets));
    }

    /// Adds what it knows of the shadows of the packets that `shafts` are aimed from.
    #[inline(always)]
    pub fn judge_shadows<S: Simd>(
        &self,
        shafts: &mut ShaftTraversal<S>,
        light: Vec4,
        boxes: &PacketBoxes,
        wanted: PacketBits,
        shadows: &mut Shadows,
    ) {
        let judge = |leaf, reached, shadows: &mut Shadows| {
            vectorized!(
                S,
                match self.kind {
                    ShapeKind::Plane =>
                        shadow_volume::judge_planes::<S>(&self.soup, leaf, light, boxes, reached, shadows),
                    _ =>
                        shadow_volume::judge_triangles::<S>(&self.soup, leaf, light, boxes, reached, shadows),
                }
            )
        };
        shafts.run(
            &self.soup.tree,
            boxes,
            wanted,
            ShapeKind::is_judged(self.kind.primitive(0)).then_some(&judge as LeafJudge),
            shadows,
        );
    }

    /// Appends every crossing of rays that `traverser` has prepared.
    pub fn list_crossings<S: Simd>(
        &self,
        traverser: &mut Traverser,
        packets: &mut [RayPacket<S>],
        crossings: &mut Crossings,
    ) {
        let Self { kind, ref soup, few } = *self;
        with_shape!(kind, P => traverser.traverse(&soup.tree, &mut CrossingLister::<P>::new(soup, few, crossings), packets));
    }

    /// Appends where a packet's rays are inside each primitive.
    #[inline(always)]
    pub fn list_spans<S: Simd>(&self, packet: &RayPacket<S>, spans: &mut Vec<Span<S>>) {
        with_shape!(self.kind, P => spans::list::<S, P>(&self.soup, packet, spans));
    }

    /// The surfaces of the primitives in `slots`, at points very near them.
    #[inline(always)]
    pub fn surface_hit<S: Simd>(
        &self,
        slots: U32<S>,
        near: Vector<S>,
        attributes: Option<&mut HitAttributes<S>>,
    ) -> SurfaceHit<S> {
        with_shape!(self.kind, P => P::surface_hit(&self.soup, slots, near, attributes))
    }
}

impl Soup {
    /// A soup of instances, one to a leaf.
    pub fn of_instances<S: Simd>(source: &dyn PrimitiveSource<S>) -> Self {
        Self::build::<S, InstanceLayout>(source, false, 1, Quality::Best)
    }
}
