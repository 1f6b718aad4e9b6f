//! Constructive solid geometry (CSG), which the manual calls combining solids.

/// A way to make one solid of several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// What is in any of them.
    Union,
    /// What is in all of them.
    Intersection,
    /// What is in the first, and in none of the others.
    Difference,
}

/// What a child does to its parent. A point is inside the parent if it is in some child that adds,
/// in every child that restricts, and in no child that removes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CsgRole {
    Adds,
    Restricts,
    Removes,
}

impl Operation {
    /// The whole meaning of the operations. Bounds and every way of tracing go by the roles.
    pub(crate) fn role_of(self, is_first_child: bool) -> CsgRole {
        match self {
            Self::Intersection if !is_first_child => CsgRole::Restricts,
            Self::Difference if !is_first_child => CsgRole::Removes,
            _ => CsgRole::Adds,
        }
    }
}

/// A node of a CSG tree. The root is the first, and parents come before their children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CsgNode {
    /// `None` for an operand: one solid, or one closed mesh.
    pub operation: Option<Operation>,
    pub parent: u32,
    pub role: CsgRole,
    /// How many children it has in each role.
    pub children: [u32; 3],
}

impl CsgNode {
    pub fn children_that(&self, role: CsgRole) -> u32 {
        self.children[role as usize]
    }
}
