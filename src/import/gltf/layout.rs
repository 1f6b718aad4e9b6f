//! Which of a primitive's vertex data its materials need.

use super::material::Recipe;
use crate::scene::UvSet;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Layout {
    /// The file's numbers for the mesh's first and second sets.
    pub uv_sets: [Option<usize>; 2],
    /// Whether the alpha of its colours counts.
    pub has_alpha: bool,
}

impl Layout {
    /// For a primitive that may have any of these materials.
    pub fn new<'a>(recipes: impl Iterator<Item = &'a Recipe> + Clone, has_colours: bool) -> Self {
        let mut sets = recipes.clone().flat_map(|recipe| &recipe.maps).map(|map| map.uv_set);
        let first = sets.next().unwrap_or(0);
        Self {
            uv_sets: [Some(first), sets.find(|&set| set != first)],
            has_alpha: has_colours && recipes.into_iter().any(|recipe| !recipe.is_opaque),
        }
    }

    pub fn place_of(&self, set: usize) -> Option<UvSet> {
        let place = self.uv_sets.iter().position(|&kept| kept == Some(set));
        place.map(|place| [UvSet::First, UvSet::Second][place])
    }
}
