//! Gathers the operands of unions, intersections and differences. However deeply they nest, they
//! make one object with one CSG tree.

use super::builder::{Added, GeometryBuilder, OpenObject};
use super::csg::{CsgNode, CsgRole, Operation};
use super::error::InvalidScene;
use super::limits;
use super::object::{Item, ItemKind, Placement, Primitive};
use super::shell::Shell;
use super::solid::Solid;
use crate::math::Bounds;
use crate::require;
use glam::{DAffine3, DVec3};

impl GeometryBuilder {
    /// Makes one solid of the shapes that come before [`GeometryBuilder::end_operation`].
    pub fn begin_operation(&mut self, operation: Operation) -> Added {
        if !self.is_combining() {
            self.begin_object()?;
        }
        self.end_operand()?;
        require!(
            self.innermost()?.operations.len() < limits::NESTING,
            "combinations may be nested at most {} deep",
            limits::NESTING
        );
        let node = self.add_node(Some(operation))?;
        self.innermost()?.operations.push(node);
        Ok(())
    }

    /// Ends the innermost union, intersection or difference.
    pub fn end_operation(&mut self) -> Added {
        require!(self.is_combining(), "there is no combination to end");
        let closed = self.end_operand();
        self.innermost()?.operations.pop();
        if self.is_combining() {
            return closed;
        }
        let shallow = self.check_overlap();
        let (object, placement) = (self.end_object()?, self.place(DAffine3::IDENTITY, 0)?);
        closed.and(shallow)?;
        self.add_instance(object, placement, false)
    }

    /// Makes the triangles since the last operand one operand, if they enclose a space. Outside a
    /// combination it does nothing.
    pub fn end_operand(&mut self) -> Added {
        let shell = self.open.last_mut().and_then(|open| open.shell.take());
        require!(
            shell.is_none_or(|(shell, _)| shell.is_closed()),
            "the triangles before this do not make a closed mesh with all its faces wound one way, so they have no inside to combine"
        );
        Ok(())
    }

    /// Ends the operand if every edge of its triangles has met its opposite.
    pub fn end_operand_if_closed(&mut self) {
        if let Some(open) = self.open.last_mut() {
            open.shell.take_if(|(shell, _)| shell.is_paired());
        }
    }

    /// Whether shapes are going to a combination.
    pub fn is_combining(&self) -> bool {
        self.open.last().is_some_and(|open| !open.operations.is_empty())
    }

    fn innermost(&mut self) -> Result<&mut OpenObject, InvalidScene> {
        self.open.last_mut().ok_or_else(|| InvalidScene("no combination has been begun".into()))
    }

    fn add_node(&mut self, operation: Option<Operation>) -> Result<u32, InvalidScene> {
        let OpenObject { object, operations, .. } = self.innermost()?;
        require!(object.csg.len() < limits::TERMS, "a combination may have at most {} parts", limits::TERMS);
        let mut node = CsgNode { operation, parent: 0, role: CsgRole::Adds, children: [0; 3] };
        if let Some(&index) = operations.last() {
            let parent = &mut object.csg[index as usize];
            let role = parent
                .operation
                .map_or(CsgRole::Adds, |operation| operation.role_of(parent.children == [0; 3]));
            parent.children[role as usize] += 1;
            (node.parent, node.role) = (index, role);
        }
        object.csg.push(node);
        Ok(object.csg.len() as u32 - 1)
    }

    pub(super) fn add_operands(&mut self, item: Item) -> Added {
        match item.kind {
            ItemKind::Faces(mesh) => return self.add_to_shell(mesh, item),
            ItemKind::Solid(Solid::Disk) => {
                return Err(InvalidScene("a disk has no inside to combine; use a thin cylinder".into()));
            }
            ItemKind::Instance { object, repaint } => return self.spell_out(object, item.placement, repaint),
            ItemKind::Spheres | ItemKind::Solid(_) => self.end_operand()?,
        }
        item.range.clone().try_for_each(|index| {
            let node = self.add_node(None)?;
            self.push(Item { range: index..index + 1, node, ..item })
        })
    }

    fn add_to_shell(&mut self, mesh: u32, item: Item) -> Added {
        let (mut shell, node) = match self.innermost()?.shell.take() {
            Some(begun) => begun,
            None => (Shell::default(), self.add_node(None)?),
        };
        let outline = self.outlines.of(&self.geometry.meshes[mesh as usize], item.range.clone());
        shell.add(&outline, self.geometry.transform_of(item.placement));
        self.innermost()?.shell = Some((shell, node));
        self.push(Item { node, ..item })
    }

    /// A ray is sorted against every operand that it crosses, so too many must not lie in one place.
    /// This counts those whose own boxes hold the centres of a few.
    fn check_overlap(&mut self) -> Added {
        const PROBES: usize = 16;
        let Self { geometry, open, outlines, .. } = self;
        let object = open.last().map(|open| &open.object);
        let Some(object) = object.filter(|object| object.csg.len() > limits::OVERLAP && !object.is_convex())
        else {
            return Ok(());
        };
        let unit = Bounds::around(DVec3::ZERO, DVec3::ONE);
        let (mut boxes, mut planes) = (Vec::new(), 0);
        for item in object.items.chunk_by(|a, b| a.node == b.node).map(|operand| &operand[0]) {
            let transform = *geometry.transform_of(item.placement);
            match (item.kind, geometry.primitive(item, item.range.start)) {
                (ItemKind::Solid(Solid::Plane), _) => planes += 1,
                (ItemKind::Faces(mesh), _) => boxes.push((
                    transform,
                    outlines.of(&geometry.meshes[mesh as usize], item.range.clone()).bounds,
                )),
                (_, Some(Primitive::Ellipsoid(placed))) => boxes.push((placed, unit)),
                _ => boxes.push((transform, unit)),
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
        let object = self.geometry.objects[object as usize].clone();
        let parts = self.current().csg.len() as u64 + object.instances + object.csg.len() as u64;
        require!(parts < limits::TERMS as u64, "a combination may have at most {} parts", limits::TERMS);
        self.copied += object.items.len() + object.csg.len();
        require!(
            self.copied <= limits::TERMS,
            "instances may copy at most {} parts into combinations, in all",
            limits::TERMS
        );
        self.begin_operation(object.csg.first().and_then(|root| root.operation).unwrap_or(Operation::Union))?;
        let nodes = &mut self.current().csg;
        let base = nodes.len() as u32 - 1;
        if let Some((root, rest)) = object.csg.split_first() {
            nodes[base as usize].children = root.children;
            nodes.extend(rest.iter().map(|node| CsgNode { parent: base + node.parent, ..*node }));
        }
        for item in object.items {
            let transform = *self.geometry.transform_of(outer) * *self.geometry.transform_of(item.placement);
            let placement =
                self.place(transform, if repaint { outer.material } else { item.placement.material })?;
            match item.kind {
                ItemKind::Instance { object, repaint: inner } => {
                    self.spell_out(object, placement, repaint || inner)?
                }
                _ if object.csg.is_empty() => self.add_operands(Item { placement, ..item })?,
                _ => self.push(Item { placement, node: base + item.node, ..item })?,
            }
        }
        self.end_operation()
    }
}
