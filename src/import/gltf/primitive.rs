//! A primitive's triangles and vertices.

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::draco::Decoded;
use super::layout::Layout;
use super::schema::{Attributes, Primitive};
use crate::import::deformer::{Deformer, Influences, MorphTarget};
use glam::{DVec3, Vec2, Vec3, Vec4};
use octaray_core::{Attribute, Mesh, SharedMesh};
use std::collections::BTreeSet;

const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

pub struct Shape {
    pub mesh: SharedMesh,
    pub deformer: Deformer,
}

/// A shape, if any of the primitive can be drawn, and what was left out of it.
pub type Reading = (Option<Shape>, BTreeSet<String>);

pub fn read(buffers: &Buffers, primitive: &Primitive, layout: Layout) -> Result<Reading, String> {
    let mode = primitive.mode.unwrap_or(TRIANGLES);
    if mode < TRIANGLES {
        let kind = if mode == 0 { "points" } else { "lines" };
        return Ok((None, [format!("its {kind} are not drawn")].into()));
    }
    let draco = primitive.extensions.draco.as_ref().map(|about| Decoded::new(about, buffers)).transpose()?;
    let mut vertices =
        Vertices { buffers, primitive, draco, layout, count: 0, chosen: None, left_out: BTreeSet::new() };
    Ok((vertices.shape(mode)?, vertices.left_out))
}

fn triangles(indices: &[u32], mode: usize) -> Result<Vec<[u32; 3]>, String> {
    let threes = indices.windows(3);
    match mode {
        TRIANGLES => Ok(indices.as_chunks().0.to_vec()),
        STRIP => {
            Ok(threes.enumerate().map(|(at, three)| [three[at % 2], three[1 - at % 2], three[2]]).collect())
        }
        FAN => Ok(threes.map(|three| [indices[0], three[1], three[2]]).collect()),
        _ => Err(format!("{mode} is not a primitive's mode")),
    }
}

/// The vertices that `indices` use, to which they are then made to refer.
fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    for index in indices {
        *index = used.partition_point(|vertex| vertex < index) as u32;
    }
    used
}

struct Vertices<'a> {
    buffers: &'a Buffers<'a>,
    primitive: &'a Primitive,
    draco: Option<Decoded<'a>>,
    layout: Layout,
    /// How many the accessors hold, and which are read if not all.
    count: usize,
    chosen: Option<Vec<u32>>,
    left_out: BTreeSet<String>,
}

impl<'a> Vertices<'a> {
    fn shape(&mut self, mode: usize) -> Result<Option<Shape>, String> {
        let own = &self.primitive.attributes;
        let Some(positions) = self.accessor(own, "POSITION")? else { return Ok(None) };
        self.count = positions.count;
        let mut faces = self.faces(mode)?;
        let mut positions = positions.read(self.chosen.as_deref(), DVec3::from)?;
        if !positions.iter().all(|point| point.is_finite()) {
            let before = faces.len();
            faces.retain(|face| face.iter().all(|&corner| positions[corner as usize].is_finite()));
            positions.iter_mut().filter(|point| !point.is_finite()).for_each(|point| *point = DVec3::ZERO);
            if faces.len() < before {
                self.left_out.insert("faces with corners that are not finite are not drawn".into());
            }
        }
        let normals: Vec<Vec3> = self.fractions(own, "NORMAL")?;
        // Tangents were made for the normals that came with them.
        let tangents: Vec<Vec4> =
            if normals.is_empty() { Vec::new() } else { self.fractions(own, "TANGENT")? };
        let [uvs, second_uvs] =
            self.uvs(own)?.map(|set| set.iter().map(|uv| uv.with_y(1.0 - uv.y)).collect());
        let mesh = Mesh {
            positions,
            faces,
            normals: Attribute::per_vertex(normals),
            uvs: Attribute::per_vertex(uvs),
            second_uvs: Attribute::per_vertex(second_uvs),
            colours: Attribute::per_vertex(self.fractions(own, "COLOR_0")?),
            opacities: Attribute::per_vertex(self.opacities(own)?),
            tangents: Attribute::per_vertex(tangents),
        };
        let targets = self.primitive.targets.iter().map(|target| self.target(target));
        let deformer =
            Deformer { targets: targets.collect::<Result<_, _>>()?, influences: self.influences()? };
        Ok(Some(Shape { mesh: SharedMesh::new(mesh).map_err(|error| error.0)?, deformer }))
    }

    fn faces(&mut self, mode: usize) -> Result<Vec<[u32; 3]>, String> {
        let (mut indices, mode) = match (&self.draco, self.primitive.indices) {
            (Some(draco), _) => (draco.indices(), TRIANGLES),
            (None, Some(indices)) => {
                (Accessor::new(self.buffers, indices)?.read(None, |[index]| index as u32)?, mode)
            }
            (None, None) => {
                self.buffers.allowance.spend(self.count)?;
                ((0..self.count as u32).collect(), mode)
            }
        };
        if let Some(last) = indices.iter().max().filter(|&&last| last as usize >= self.count) {
            return Err(format!("a face uses vertex {last}, but there are only {}", self.count));
        }
        // Many primitives may each use a little of one long list.
        self.chosen = (indices.len() < self.count).then(|| renumber(&mut indices));
        triangles(&indices, mode)
    }

    /// `attributes` are the primitive's own or a morph target's, which Draco does not compress.
    fn accessor(&mut self, attributes: &Attributes, name: &str) -> Result<Option<Accessor<'a>>, String> {
        let Some(&index) = attributes.get(name) else { return Ok(None) };
        let draco = self.draco.as_ref().filter(|_| std::ptr::eq(attributes, &self.primitive.attributes));
        let compressed = draco.and_then(|draco| draco.attribute(name, index));
        let accessor = compressed.unwrap_or_else(|| Accessor::new(self.buffers, index))?;
        if accessor.count < self.count {
            self.left_out.insert(format!("a {name} with too few values is left out"));
            return Ok(None);
        }
        Ok(Some(accessor))
    }

    /// A value for each vertex, or none.
    fn values<T: From<[f32; N]>, const N: usize>(&self, from: Option<Accessor>) -> Result<Vec<T>, String> {
        let Some(accessor) = from else { return Ok(Vec::new()) };
        let mut values = accessor.floats(self.chosen.as_deref())?;
        values.truncate(self.count);
        Ok(values)
    }

    fn fractions<T: From<[f32; N]>, const N: usize>(
        &mut self,
        attributes: &Attributes,
        name: &str,
    ) -> Result<Vec<T>, String> {
        let accessor = self.accessor(attributes, name)?;
        self.values(accessor.map(Accessor::normalised))
    }

    /// As the file has them, with v downwards.
    fn uvs(&mut self, attributes: &Attributes) -> Result<[Vec<Vec2>; 2], String> {
        let may_be_whole =
            self.buffers.document.extensions_used.iter().any(|name| name == "KHR_mesh_quantization");
        let mut sets = [Vec::new(), Vec::new()];
        for (uvs, set) in sets.iter_mut().zip(self.layout.uv_sets) {
            let Some(set) = set else { continue };
            let name = format!("TEXCOORD_{set}");
            let name = if self.primitive.attributes.contains_key(&name) { &name } else { "TEXCOORD_0" };
            let accessor = self.accessor(attributes, name)?;
            *uvs = self.values(if may_be_whole { accessor } else { accessor.map(Accessor::normalised) })?;
        }
        Ok(sets)
    }

    fn opacities(&mut self, attributes: &Attributes) -> Result<Vec<f32>, String> {
        if !self.layout.has_alpha {
            return Ok(Vec::new());
        }
        let accessor = self.accessor(attributes, "COLOR_0")?.filter(|accessor| accessor.width() == 4);
        let colours: Vec<Vec4> = self.values(accessor.map(Accessor::normalised))?;
        Ok(colours.iter().map(|colour| colour.w).collect())
    }

    fn target(&mut self, target: &Attributes) -> Result<MorphTarget, String> {
        let positions = self.accessor(target, "POSITION")?;
        Ok(MorphTarget {
            positions: self.values(positions)?,
            normals: self.fractions(target, "NORMAL")?,
            tangents: self.fractions(target, "TANGENT")?,
            uvs: self.uvs(target)?.map(|set| set.iter().map(|uv| uv.with_y(-uv.y)).collect()),
            colours: self.fractions(target, "COLOR_0")?,
            opacities: self.opacities(target)?,
        })
    }

    fn influences(&mut self) -> Result<Vec<Influences>, String> {
        let (own, mut sets) = (&self.primitive.attributes, Vec::new());
        while let Some(joints) = self.accessor(own, &format!("JOINTS_{}", sets.len()))? {
            sets.push(Influences {
                joints: joints.read(self.chosen.as_deref(), |joints| joints.map(|joint| joint as u16))?,
                weights: self.fractions(own, &format!("WEIGHTS_{}", sets.len()))?,
            });
        }
        Ok(sets)
    }
}
