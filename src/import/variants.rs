//! Named sets of other materials for a model's submeshes.

#[derive(Debug, Default)]
pub struct Variants {
    pub names: Vec<String>,
    pub choices: Vec<Choice>,
}

/// The materials that one submesh may have.
#[derive(Debug)]
pub struct Choice {
    pub submesh: usize,
    pub usual: Option<usize>,
    /// A variant, and its material.
    pub others: Vec<(usize, usize)>,
}

impl Choice {
    pub fn material(&self, variant: Option<usize>) -> Option<usize> {
        self.others.iter().find(|other| Some(other.0) == variant).map(|other| other.1).or(self.usual)
    }
}
