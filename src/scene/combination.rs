//! Gathers the operands of unions, intersections and differences. However deeply they nest, they
//! make one object with one tree of terms.

use super::geometry::{Form, Geometry, Item, Placement, Primitive};
use super::shell::Shell;
use super::solid::{Operation, Solid, Term};
use super::{InvalidScene, limits, require};
use crate::math::Bounds;
use glam::{DAffine3, DVec3};

type Added = Result<(), InvalidScene>;

/// A combination that has not yet ended.
#[derive(Clone, Debug, Default)]
pub struct Combination {
    /// The operations that are open, outermost first.
    open: Vec<u32>,
    /// Triangles so far that are to be one operand, and its term.
    shell: Option<(Shell, u32)>,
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
        let shallow = self.check_overlap();
        let (object, transform) = (self.end_object(), self.add_transform(DAffine3::IDENTITY)?);
        closed.and(shallow)?;
        self.add_single(Form::Instance { object, repaint: false }, Placement { transform, material: 0 })
    }

    /// Makes the triangles since the last operand one operand, if they enclose a space.
    pub fn end_shell(&mut self) -> Added {
        if let Some((shell, _)) = self.combination.as_mut().and_then(|combination| combination.shell.take()) {
            require!(
                shell.is_closed(),
                "the triangles before this do not make a closed mesh with all its faces wound one way, so they have no inside to combine"
            );
        }
        Ok(())
    }

    /// Ends the operand if the triangles typed so far have closed it.
    pub fn end_shell_if_closed(&mut self) {
        if let Some(combination) = &mut self.combination {
            combination.shell.take_if(|(shell, _)| shell.is_paired());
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
            Form::Faces(mesh) => return self.add_to_shell(mesh, item),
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

    fn add_to_shell(&mut self, mesh: u32, item: Item) -> Added {
        let (mut shell, term) =
            match self.combination.as_mut().and_then(|combination| combination.shell.take()) {
                Some(begun) => begun,
                None => (Shell::default(), self.add_term(None)?),
            };
        let outline = self.outlines.of(&self.meshes[mesh as usize], item.range.clone());
        shell.add(&outline, self.transform_of(item.placement));
        self.combination.get_or_insert_default().shell = Some((shell, term));
        self.push(Item { term, ..item })
    }

    /// A ray is sorted against every operand that it crosses, so too many must not lie in one place.
    /// This counts those whose own boxes hold the centres of a few.
    fn check_overlap(&mut self) -> Added {
        const PROBES: usize = 16;
        if self.root.terms.len() <= limits::OVERLAP || self.root.is_convex() {
            return Ok(());
        }
        let unit = Bounds::around(DVec3::ZERO, DVec3::ONE);
        let (mut boxes, mut planes) = (Vec::new(), 0);
        for item in self.root.items.chunk_by(|a, b| a.term == b.term).map(|operand| &operand[0]) {
            let transform = *self.transform_of(item.placement);
            match item.form {
                Form::Solid(Solid::Plane) => planes += 1,
                Form::Faces(mesh) => boxes.push((
                    transform,
                    self.outlines.of(&self.meshes[mesh as usize], item.range.clone()).bounds,
                )),
                _ => match self.primitive(item, item.range.start) {
                    Some(Primitive::Ellipsoid(placed)) => boxes.push((placed, unit)),
                    _ => boxes.push((transform, unit)),
                },
            }
        }
        let probes = boxes.iter().step_by(boxes.len().div_ceil(PROBES).max(1));
        let mut probes: Vec<_> =
            probes.map(|(transform, bounds)| (transform.transform_point3(bounds.centre()), 0)).collect();
        for (inverse, bounds) in boxes.iter().map(|(transform, bounds)| (transform.inverse(), bounds)) {
            for (probe, count) in &mut probes {
                let point = inverse.transform_point3(*probe);
                *count += usize::from(point.cmpge(bounds.low).all() && point.cmple(bounds.high).all());
            }
        }
        require!(
            planes + probes.iter().map(|probe| probe.1).max().unwrap_or(0) <= limits::OVERLAP,
            "at most {} of a combination's operands may overlap at one point; opaque shapes need no `union`",
            limits::OVERLAP
        );
        Ok(())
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
