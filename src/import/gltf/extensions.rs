//! Which extensions are left out, and would have changed the picture.

use super::schema::Document;
use std::collections::BTreeSet;

const READ: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// Metadata, behaviour, and other forms of what the file has anyway. A texture that has no other
/// form is warned of where it is used.
const UNSEEN: &[&str] = &[
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "EXT_texture_avif",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "MSFT_lod",
    "MSFT_texture_dds",
];

pub fn left_out(document: &Document) -> BTreeSet<&str> {
    // Exporters forget to declare those of materials.
    let of_materials = document.materials.iter().filter_map(|material| material["extensions"].as_object());
    let declared = document.extensions_used.iter().chain(&document.extensions_required);
    let names = declared.chain(of_materials.flat_map(|extensions| extensions.keys())).map(String::as_str);
    names.filter(|name| !READ.contains(name) && !UNSEEN.contains(name)).collect()
}
