//! Gathers the operands of unions, intersections and differences. However deeply they nest, they
//! make one object with one tree of terms.

use super::geometry::{Form, Geometry, Item, Placement, Primitive};
use super::solid::{Operation, Solid, Term};
use super::{InvalidScene, limits, require};
use glam::{DAffine3, DVec3};
use std::hash::{DefaultHasher, Hash, Hasher};

type Added = Result<(), InvalidScene>;

/// A combination that has not yet ended.
#[derive(Clone, Debug, Default)]
pub struct Combination {
    /// The operations that are open, outermost first.
    open: Vec<u32>,
    /// Triangles so far that are to be one operand.
    shell: Option<Shell>,
}

#[derive(Clone, Debug, Default)]
struct Shell {
    term: u32,
    /// Each edge adds a hash of its ends, and takes it away when walked the other way.
    open_edges: u64,
    /// The faces' areas as vectors, which cancel even where edges meet in T-junctions.
    leak: DVec3,
    area: f64,
}

impl Geometry {
    pub fn begin_operation(&mut self, operation: Operation) -> Added {
        if self.combination.is_none() {
            self.begin_object()?;
        }
        self.end_shell()?;
        let depth = self.combination.as_ref().map_or(0, |combination| combination.open.len());
        require!(depth < limits::NESTING, "combinations may be nested at most {} deep", limits::NESTING);
        let term = self.add_term(Some(operation))?;
        self.combination.get_or_insert_default().open.push(term);
        Ok(())
    }

    pub fn end_operation(&mut self) -> Added {
        let closed = self.end_shell();
        let open = &mut self.combination.get_or_insert_default().open;
        open.pop();
        if !open.is_empty() {
            return closed;
        }
        let (object, transform) = (self.end_object(), self.add_transform(DAffine3::IDENTITY)?);
        closed?;
        self.add_single(Form::Instance { object, repaint: false }, Placement { transform, material: 0 })
    }

    /// Makes the triangles since the last operand one operand, if they enclose a space.
    pub fn end_shell(&mut self) -> Added {
        if let Some(shell) = self.combination.as_mut().and_then(|combination| combination.shell.take()) {
            require!(
                shell.open_edges == 0 || shell.leak.length() <= 1e-6 * shell.area,
                "the triangles before this do not make a closed mesh, so they have no inside to combine"
            );
        }
        Ok(())
    }

    /// Ends the operand if the triangles typed so far have closed it.
    pub fn end_shell_if_closed(&mut self) {
        if let Some(combination) = &mut self.combination {
            combination.shell.take_if(|shell| shell.open_edges == 0);
        }
    }

    pub fn is_combining(&self) -> bool {
        self.combination.is_some()
    }

    fn add_term(&mut self, operation: Option<Operation>) -> Result<u32, InvalidScene> {
        let terms = &mut self.root.terms;
        require!(terms.len() < limits::TERMS, "a combination may have at most {} parts", limits::TERMS);
        let parent = self.combination.as_ref().and_then(|combination| combination.open.last().copied());
        let place = parent.map_or(0, |parent| {
            terms[parent as usize].children += 1;
            terms[parent as usize].children - 1
        });
        terms.push(Term { operation, parent: parent.unwrap_or(0), place, children: 0 });
        Ok(terms.len() as u32 - 1)
    }

    pub(super) fn add_operands(&mut self, item: Item) -> Added {
        match item.form {
            Form::Faces(_) => return self.add_to_shell(item),
            Form::Solid(Solid::Disk) => {
                return Err(InvalidScene("a disk has no inside to combine; use a thin cylinder".into()));
            }
            Form::Instance { object, repaint } => return self.spell_out(object, item.placement, repaint),
            Form::Spheres | Form::Solid(_) => self.end_shell()?,
        }
        item.range.clone().try_for_each(|index| {
            let term = self.add_term(None)?;
            self.push(Item { range: index..index + 1, term, ..item })
        })
    }

    fn add_to_shell(&mut self, item: Item) -> Added {
        let mut shell = match self.combination.as_mut().and_then(|combination| combination.shell.take()) {
            Some(shell) => shell,
            None => Shell { term: self.add_term(None)?, ..Shell::default() },
        };
        for face in item.range.clone() {
            let Some(Primitive::Triangle([a, b, c])) = self.primitive(&item, face) else { continue };
            for (from, to) in [(a, b), (b, c), (c, a)] {
                shell.open_edges =
                    shell.open_edges.wrapping_add(edge_hash(from, to)).wrapping_sub(edge_hash(to, from));
            }
            let area = (b - a).cross(c - a);
            (shell.leak, shell.area) = (shell.leak + area, shell.area + area.length());
        }
        let term = shell.term;
        self.combination.get_or_insert_default().shell = Some(shell);
        self.push(Item { term, ..item })
    }

    /// Copies an object in, as the union of its shapes.
    fn spell_out(&mut self, object: u32, outer: Placement, repaint: bool) -> Added {
        let object = self.objects[object as usize].clone();
        let parts = self.root.terms.len() as u64 + object.instances + object.terms.len() as u64;
        require!(parts < limits::TERMS as u64, "a combination may have at most {} parts", limits::TERMS);
        self.copied += object.items.len() + object.terms.len();
        require!(
            self.copied <= limits::TERMS,
            "instances may copy at most {} parts into combinations, in all",
            limits::TERMS
        );
        self.begin_operation(
            object.terms.first().and_then(|root| root.operation).unwrap_or(Operation::Union),
        )?;
        let base = self.root.terms.len() as u32 - 1;
        if let Some((root, rest)) = object.terms.split_first() {
            self.root.terms[base as usize].children = root.children;
            self.root.terms.extend(rest.iter().map(|term| Term { parent: base + term.parent, ..*term }));
        }
        for item in object.items {
            let transform =
                self.add_transform(*self.transform_of(outer) * *self.transform_of(item.placement))?;
            let placement = Placement {
                transform,
                material: if repaint { outer.material } else { item.placement.material },
            };
            match item.form {
                Form::Instance { object, repaint: inner } => {
                    self.spell_out(object, placement, repaint || inner)?
                }
                _ if object.terms.is_empty() => self.add_operands(Item { placement, ..item })?,
                _ => self.push(Item { placement, term: base + item.term, ..item })?,
            }
        }
        self.end_operation()
    }
}

/// Rounds a little first, since transforms leave shared corners a few units in the last place apart.
fn edge_hash(from: DVec3, to: DVec3) -> u64 {
    let grid = (from - to).length().max(1e-300).log2();
    // The odd offsets keep round numbers away from the places where rounding flips.
    let grid = (grid + 0.31).floor().exp2() / 4096.0;
    let mut hasher = DefaultHasher::new();
    [from, to].map(|end| (end / grid + 0.31).floor().as_i64vec3()).hash(&mut hasher);
    hasher.finish()
}
