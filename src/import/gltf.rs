//! glTF 2 and GLB: the default scene's meshes, where its nodes put them.

use super::model::{Model, Node, Submesh};
use crate::image::Image;
use crate::input::diagnostic::Diagnostic;
use crate::input::files::{Files, decode_texture};
use crate::input::source::Source;
use crate::input::warnings::Concern;
use crate::scene::{Brdf, ColourSpace, Material, Texture, TextureSlot, limits};
use base64::Engine;
use glam::{Affine2, DAffine3, DVec3, Vec2, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Accessor, Gltf, Semantic};
use octaray_core::{Attribute, Mesh};
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

const DAMAGED: &str = "a mesh's data is missing, cut short or of the wrong type";

/// Accessors may share their bytes, or have none, so a small file could ask for any number of
/// values. It may have this many, and this many more for each byte of its buffers.
const FREE_VALUES: usize = 1 << 21;
const VALUES_PER_BYTE: usize = 64;

/// The set of coordinates that a material's base colour uses, and how it transforms them.
fn uv_mapping(material: &gltf::Material) -> (u32, Affine2) {
    let Some(used) = material.pbr_metallic_roughness().base_color_texture() else {
        return (0, Affine2::IDENTITY);
    };
    used.texture_transform().map_or((used.tex_coord(), Affine2::IDENTITY), |transform| {
        // glTF's v runs downwards, which reverses the angle.
        let (scale, angle, offset) =
            (transform.scale().into(), -transform.rotation(), transform.offset().into());
        (
            transform.tex_coord().unwrap_or(used.tex_coord()),
            Affine2::from_scale_angle_translation(scale, angle, offset),
        )
    })
}

struct GltfReader<'a> {
    source: &'a Source,
    files: &'a mut Files,
    buffers: Vec<Arc<Source>>,
    images: HashMap<usize, Option<Arc<Image>>>,
    /// The model's numbers for the file's materials.
    materials: HashMap<usize, usize>,
    model: Model,
}

pub fn read(source: &Source, files: &mut Files) -> Result<Model, Diagnostic> {
    let mut model = Model::default();
    model.is_linear = true;
    let reader = GltfReader {
        source,
        files,
        buffers: Vec::new(),
        images: HashMap::new(),
        materials: HashMap::new(),
        model,
    };
    reader.read().map_err(|message| Diagnostic::about_file(source.path(), message))
}

/// The crate indexes and subtracts with these before it has checked them.
fn parse(bytes: &[u8]) -> Result<Gltf, gltf::Error> {
    let declared = bytes.get(8..12).filter(|_| bytes.starts_with(b"glTF")).map(bytemuck::pod_read_unaligned);
    if declared.is_some_and(|length: u32| u32::from_le(length) < 12) {
        return Err(gltf::Error::Io(std::io::Error::other("its header is damaged")));
    }
    let json = Gltf::from_slice_without_validation(bytes)?.document.into_json();
    let accessors = json
        .meshes
        .iter()
        .flat_map(|mesh| &mesh.primitives)
        .flat_map(|primitive| primitive.attributes.values());
    let has_no_source = |image: &gltf::json::Image| {
        image.uri.is_none() && (image.buffer_view.is_none() || image.mime_type.is_none())
    };
    if accessors.into_iter().any(|index| index.value() >= json.accessors.len())
        || json.images.iter().any(has_no_source)
    {
        return Err(gltf::Error::Io(std::io::Error::other(DAMAGED)));
    }
    Gltf::from_slice(bytes)
}

/// `meshes` are the submeshes of each of the file's meshes.
fn graph(scene: &gltf::Scene, meshes: &[Range<usize>]) -> Result<Vec<Node>, String> {
    let mut pending: Vec<_> = scene.nodes().map(|node| (node, None)).collect();
    let (mut nodes, mut seen) = (Vec::new(), HashSet::new());
    while let Some((node, parent)) = pending.pop() {
        if !seen.insert(node.index()) {
            return Err(format!("node {} has two parents, or is its own ancestor", node.index()));
        }
        pending.extend(node.children().map(|child| (child, Some(nodes.len()))));
        nodes.push(Node {
            name: node.name().map(String::from),
            parent,
            transform: DAffine3::from_mat4(
                glam::Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4(),
            ),
            submeshes: node.mesh().map_or(0..0, |mesh| meshes[mesh.index()].clone()),
            is_skinned: node.skin().is_some(),
        });
    }
    Ok(nodes)
}

fn embedded(uri: &str) -> Option<Result<Vec<u8>, String>> {
    let (_, encoded) = uri.strip_prefix("data:")?.split_once(";base64,")?;
    let decoded = base64::prelude::BASE64_STANDARD.decode(encoded);
    Some(decoded.map_err(|error| format!("its embedded data is damaged: {error}")))
}

fn file_name(uri: &str) -> Cow<'_, str> {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy()
}

impl GltfReader<'_> {
    fn read(mut self) -> Result<Model, String> {
        let Gltf { document, mut blob } =
            parse(self.source.text()).map_err(|error| format!("this is not readable glTF 2: {error}"))?;
        for buffer in document.buffers() {
            let bytes = match buffer.source() {
                gltf::buffer::Source::Bin => Arc::new(Source::new("", blob.take().ok_or(DAMAGED)?)),
                gltf::buffer::Source::Uri(uri) => self.fetch(uri)?,
            };
            self.buffers.push(bytes);
        }
        // Some are not drawn, but no output may replace those either.
        for image in document.images() {
            if let gltf::image::Source::Uri { uri, .. } = image.source()
                && !uri.starts_with("data:")
            {
                let _ = self.files.find(self.source, &file_name(uri));
            }
        }
        let mut seen = HashSet::new();
        let different = self.buffers.iter().filter(|buffer| seen.insert(Arc::as_ptr(buffer)));
        let most =
            FREE_VALUES + VALUES_PER_BYTE * different.map(|buffer| buffer.bytes().len()).sum::<usize>();
        let mut values = 0usize;
        for primitive in document.meshes().flat_map(|mesh| mesh.primitives()) {
            let accessors = primitive.attributes().map(|attribute| attribute.1).chain(primitive.indices());
            values = accessors.map(|accessor| accessor.count()).fold(values, usize::saturating_add);
        }
        if values > most {
            return Err(format!("its meshes declare {values} values, but its data allows at most {most}"));
        }
        let mut meshes = Vec::new();
        for mesh in document.meshes() {
            let first = self.model.submeshes.len();
            for primitive in mesh.primitives() {
                let submesh = self.submesh(&primitive)?;
                self.model.submeshes.extend(submesh);
            }
            meshes.push(first..self.model.submeshes.len());
        }
        self.model.nodes = match document.default_scene().or_else(|| document.scenes().next()) {
            Some(scene) => graph(&scene, &meshes)?,
            None => vec![Node { submeshes: 0..self.model.submeshes.len(), ..Node::default() }],
        };
        if self.model.placed_count() > limits::TERMS {
            return Err(format!("a model may have at most {} parts", limits::TERMS));
        }
        Ok(self.model)
    }

    fn fetch(&mut self, uri: &str) -> Result<Arc<Source>, String> {
        if let Some(bytes) = embedded(uri) {
            return Ok(Arc::new(Source::new("", bytes?)));
        }
        let file = self.files.find(self.source, &file_name(uri))?;
        self.files.load(file, |source, _| Arc::new(source))
    }

    fn view(&self, view: &gltf::buffer::View) -> Option<&[u8]> {
        self.buffers[view.buffer().index()].bytes().get(view.offset()..)?.get(..view.length())
    }

    /// Whether the crate's reader can be trusted with it.
    fn is_sound(&self, accessor: &Accessor, shapes: &[Dimensions], types: &[DataType]) -> bool {
        let fits = |view: gltf::buffer::View, offset: usize, count: usize, size: usize| {
            let stride = view.stride().unwrap_or(size);
            let end = count
                .checked_sub(1)
                .and_then(|last| last.checked_mul(stride)?.checked_add(offset)?.checked_add(size));
            stride >= size && self.view(&view).zip(end).is_some_and(|(bytes, end)| end <= bytes.len())
        };
        let (count, size) = (accessor.count(), accessor.size());
        shapes.contains(&accessor.dimensions())
            && types.contains(&accessor.data_type())
            && accessor
                .view()
                .map_or((1..1 << 20).contains(&count), |view| fits(view, accessor.offset(), count, size))
            && accessor.sparse().is_none_or(|sparse| {
                let (indices, values) = (sparse.indices(), sparse.values());
                fits(indices.view(), indices.offset(), sparse.count(), indices.index_type().size())
                    && fits(values.view(), values.offset(), sparse.count(), size)
            })
    }

    /// `None` for points and lines.
    fn submesh(&mut self, primitive: &gltf::Primitive) -> Result<Option<Submesh>, String> {
        use DataType::{F32, U8, U16, U32};
        use Dimensions::{Scalar, Vec2 as Two, Vec3 as Three, Vec4 as Four};
        let (set, mapping) = uv_mapping(&primitive.material());
        let wanted: [(_, &[_], &[_]); 5] = [
            (primitive.get(&Semantic::Positions), &[Three], &[F32]),
            (primitive.get(&Semantic::Normals), &[Three], &[F32]),
            (primitive.get(&Semantic::TexCoords(set)), &[Two], &[F32, U8, U16]),
            (primitive.get(&Semantic::Colors(0)), &[Three, Four], &[F32, U8, U16]),
            (primitive.indices(), &[Scalar], &[U8, U16, U32]),
        ];
        if !wanted.iter().all(|(accessor, shapes, types)| {
            accessor.as_ref().is_none_or(|found| self.is_sound(found, shapes, types))
        }) {
            return Err(DAMAGED.into());
        }
        let reader = primitive.reader(|buffer| Some(self.buffers[buffer.index()].bytes()));
        let positions: Vec<DVec3> =
            reader.read_positions().ok_or(DAMAGED)?.map(|point| Vec3::from(point).as_dvec3()).collect();
        let indices: Vec<u32> = reader
            .read_indices()
            .map_or_else(|| (0..positions.len() as u32).collect(), |read| read.into_u32().collect());
        let threes = indices.windows(3);
        let faces = match primitive.mode() {
            Mode::Triangles => indices.as_chunks().0.to_vec(),
            Mode::TriangleStrip => threes
                .enumerate()
                .map(|(face, three)| [three[face % 2], three[1 - face % 2], three[2]])
                .collect(),
            Mode::TriangleFan => threes.map(|three| [indices[0], three[1], three[2]]).collect(),
            _ => return Ok(None),
        };
        let uvs = reader
            .read_tex_coords(set)
            .into_iter()
            .flat_map(|read| read.into_f32())
            .map(|point| mapping.transform_point2(point.into()))
            .map(|point| Vec2::new(point.x, 1.0 - point.y));
        let mesh = Mesh {
            normals: Attribute::per_vertex(
                reader.read_normals().into_iter().flatten().map(Vec3::from).collect(),
            ),
            uvs: Attribute::per_vertex(uvs.collect()),
            colours: Attribute::per_vertex(
                reader
                    .read_colors(0)
                    .into_iter()
                    .flat_map(|read| read.into_rgb_f32())
                    .map(Vec3::from)
                    .collect(),
            ),
            positions,
            faces,
            ..Mesh::default()
        };
        let material = primitive.material().index().map(|index| {
            if !self.materials.contains_key(&index) {
                let material = self.material(&primitive.material());
                self.materials.insert(index, self.model.add_material(material));
            }
            self.materials[&index]
        });
        Ok(Some(Submesh { material, ..Submesh::whole(self.source, mesh).map_err(|error| error.message)? }))
    }

    fn material(&mut self, material: &gltf::Material) -> Material {
        let model = material.pbr_metallic_roughness();
        let (base, alpha) =
            (Vec3::from_slice(&model.base_color_factor()), model.roughness_factor().clamp(0.0, 1.0).powi(2));
        let (colour, metallic_roughness) =
            (self.texture(model.base_color_texture()), self.texture(model.metallic_roughness_texture()));
        let metallic_roughness =
            metallic_roughness.map(|data| Texture { colour_space: ColourSpace::Linear, ..data });
        let textures =
            [(TextureSlot::BaseColour, colour), (TextureSlot::MetallicRoughness, metallic_roughness)];
        let clearness = material.transmission().map_or(0.0, |clear| clear.transmission_factor());
        // A glow that a texture was to confine would cover the whole surface.
        let glow = if material.emissive_texture().is_some() {
            0.0
        } else {
            material.emissive_strength().unwrap_or(1.0)
        };
        let plain = Material {
            brdf: Brdf::MetallicRoughness,
            roughness: Some(alpha),
            metallic: model.metallic_factor().clamp(0.0, 1.0),
            shininess: (2.0 / (alpha * alpha) - 2.0).clamp(1.0, 2000.0),
            emission: Vec3::from(material.emissive_factor()) * glow,
            transmission: (clearness > 0.0).then_some(base * clearness),
            refractive_index: material.ior().unwrap_or(1.5).clamp(1.0, 100.0),
            ..Material::matt(base)
        };
        let textures = textures.into_iter().filter_map(|(slot, texture)| Some((slot, texture?)));
        textures.fold(plain, |material, (slot, texture)| material.with_texture(slot, texture))
    }

    fn texture(&mut self, used: Option<gltf::texture::Info>) -> Option<Texture> {
        let image = used?.texture().source();
        if !self.images.contains_key(&image.index()) {
            let decode = |bytes: &[u8]| {
                decode_texture(bytes).map_err(|error| format!("image {}: {error}", image.index()))
            };
            let decoded = match image.source() {
                gltf::image::Source::View { view, .. } => {
                    self.view(&view).ok_or(DAMAGED.to_owned()).and_then(decode)
                }
                gltf::image::Source::Uri { uri, .. } => match embedded(uri) {
                    Some(bytes) => bytes.and_then(|bytes| decode(&bytes)),
                    None => self.files.image(self.source, &file_name(uri)),
                },
            };
            let decoded = decoded.map_err(|problem| {
                self.model.warn(
                    Concern::MissingTexture,
                    self.source,
                    format!("a texture is left out: {problem}"),
                )
            });
            self.images.insert(image.index(), decoded.ok());
        }
        self.images[&image.index()].clone().map(Texture::from)
    }
}

#[cfg(test)]
mod tests {
    use super::{Gltf, Vec2, uv_mapping};

    #[test]
    fn a_texture_is_scaled_then_turned_then_moved() {
        let file = br#"{"asset": {"version": "2.0"}, "images": [{"uri": "a.png"}], "textures": [{"source": 0}],
            "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": {
            "KHR_texture_transform": {"scale": [2, 3], "rotation": 1.5707964, "offset": [10, 20], "texCoord": 1}
            }}}}]}"#;
        let document = Gltf::from_slice(file).unwrap();
        let (set, mapping) = uv_mapping(&document.materials().next().unwrap());
        assert_eq!(set, 1);
        assert!(mapping.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(13.0, 18.0), 1e-5));
    }
}
