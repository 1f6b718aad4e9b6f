//! Primitives of one kind, in the order of their tree's leaves.

use super::attributes::VertexAttributes;
use super::layout::{HEADER, LeafRows, LoweredPrimitives, SoupLayout};
use crate::bvh::{Bvh, Cells, Centres, LEAF_WIDTH, Leaf, MOST_ROWS, Quality, SubtreeBuilder};
use crate::parallel::map_with_scratch;
use crate::simd::{Columns, F32, Mask, ROW_WIDTH, Simd, U32, vectorized};
use std::ops::Range;

/// Primitives that can be lowered in any order, on any thread.
pub trait PrimitiveSource<S: Simd>: Sync {
    fn count(&self) -> usize;
    /// Roughly twice the centres of some primitives.
    fn centres(&self, numbers: Range<usize>, centres: &mut Centres);
    /// Appends the primitives with these rising numbers.
    fn lower(&self, numbers: &[u32], lowered: &mut LoweredPrimitives);
}

pub struct Soup {
    pub tree: Bvh,
    /// Only triangles have any. Each record then ends with its face's number in them.
    pub attributes: Option<VertexAttributes>,
    /// Each leaf's primitives as a structure of arrays, with rows as long as the leaf: no padding.
    rows: Vec<f32>,
    /// What a hit needs to know of each primitive, in one place.
    records: Vec<f32>,
    record_size: usize,
    columns: Columns,
}

impl Soup {
    pub(super) fn build<S: Simd, P: SoupLayout>(
        source: &dyn PrimitiveSource<S>,
        has_attributes: bool,
        leaf_size: usize,
        quality: Quality,
    ) -> Self {
        let count = source.count();

        let first_row = HEADER + P::FIRST_ROW;
        let lowered_size = P::LOWERED;
        let record_size = HEADER + P::RECORD + usize::from(has_attributes);

        let boxes = |numbers: &[u32]| {
            let mut lowered = LoweredPrimitives::default();
            source.lower(numbers, &mut lowered);
            lowered.boxes
        };
        let cells = Cells::new::<S>(count, &boxes, &|numbers, centres| source.centres(numbers, centres));

        log::debug!("sorted {count} primitives into cells");

        // The tails let a full register be read from the last leaf and the last record.
        let mut rows = vec![0.0; (count + ROW_WIDTH) * P::ROWS + 3 * ROW_WIDTH];
        let mut records = vec![0.0; count * record_size + ROW_WIDTH];
        let (mut other_rows, mut other_records, mut first) = (&mut rows[..], &mut records[..], 0);
        let mut jobs = Vec::new();
        for cell in cells.iter() {
            let rows = other_rows.split_off_mut(..cell.len() * P::ROWS).unwrap_or_default();
            let records = other_records.split_off_mut(..cell.len() * record_size).unwrap_or_default();
            jobs.push((cell, first, rows, records));
            first += cell.len();
        }
        let subtrees =
            map_with_scratch(jobs, |(builder, lowered): &mut (SubtreeBuilder, LoweredPrimitives), job| {
                let (cell, first, rows, records) = job;
                lowered.boxes.clear();
                lowered.values.clear();
                source.lower(cell, lowered);
                let subtree = builder.build::<S::Narrow>(&mut lowered.boxes, first, leaf_size, quality);
                lowered.values.extend([0.0; ROW_WIDTH]);
                vectorized!(S, {
                    for (record, &index) in records.chunks_exact_mut(record_size).zip(&builder.order) {
                        let (plain, values) = (
                            HEADER + P::RECORD,
                            &lowered.values[index as usize * lowered_size..][..lowered_size],
                        );
                        record[..plain].copy_from_slice(&values[..plain]);
                        if has_attributes {
                            record[plain] = values[lowered_size - 1];
                        }
                    }
                    // Each row is written whole, over the spare lanes of the one before.
                    let mut leaf_rows = [0.0; (MOST_ROWS + 1) * ROW_WIDTH];
                    for leaf in &builder.leaves {
                        let indices = U32::<S::Narrow>::load(&builder.order[leaf.first..])
                            .only(Mask::first(leaf.count));
                        for start in (0..P::ROWS).step_by(ROW_WIDTH) {
                            let columns =
                                F32::gather_unlike(&lowered.values, indices, lowered_size, first_row + start);
                            for (row, column) in (start..P::ROWS).zip(columns) {
                                column.store(&mut leaf_rows[row * leaf.count.min(ROW_WIDTH)..]);
                            }
                        }
                        rows[leaf.first * P::ROWS..][..leaf.count * P::ROWS]
                            .copy_from_slice(&leaf_rows[..leaf.count * P::ROWS]);
                    }
                });
                subtree
            });
        let subtrees: Vec<_> = subtrees.into_iter().flatten().collect();
        drop(cells);
        log::debug!("built {} subtrees", subtrees.len());
        let tree = SubtreeBuilder::default().join::<S::Narrow>(&subtrees);
        log::debug!("joined them into {} nodes, {} deep", tree.nodes.len(), tree.depth);
        Self {
            tree,
            attributes: None,
            rows,
            columns: Columns::new(&records, count, record_size),
            records,
            record_size,
        }
    }

    pub(super) fn with(self, attributes: Option<VertexAttributes>) -> Self {
        Self { attributes, ..self }
    }

    #[inline(always)]
    pub(super) fn tables(&self) -> Tables<'_> {
        Tables { rows: &self.rows, records: &self.records, record_size: self.record_size }
    }

    #[inline(always)]
    pub(super) fn count(&self) -> usize {
        (self.records.len() - ROW_WIDTH) / self.record_size
    }

    /// One record.
    #[inline(always)]
    pub fn record(&self, slot: usize) -> &[f32] {
        &self.records[slot * self.record_size..][..self.record_size]
    }

    /// A primitive's place in the order of declaration, and its material.
    #[inline(always)]
    pub fn header(&self, slot: usize) -> [u32; HEADER] {
        [self.record(slot)[0].to_bits(), self.record(slot)[1].to_bits()]
    }

    /// The first `N` rows of the records in `slots`.
    #[inline(always)]
    pub fn gather<S: Simd, const N: usize>(&self, slots: U32<S>) -> [[F32<S>; ROW_WIDTH]; N] {
        self.columns.gather(&self.records, slots, self.record_size)
    }
}

/// What hit tests read of a soup.
#[derive(Clone, Copy)]
pub struct Tables<'a> {
    pub rows: &'a [f32],
    records: &'a [f32],
    record_size: usize,
}

impl<'a> Tables<'a> {
    #[inline(always)]
    pub(super) fn leaf_rows<P: SoupLayout>(self, leaf: Leaf) -> LeafRows<'a> {
        let first = leaf.first * P::ROWS;
        LeafRows {
            rows: &self.rows[first..first + ROW_WIDTH * (P::ROWS + 3)],
            count: (leaf.count - 1) % LEAF_WIDTH + 1,
        }
    }

    /// The first row of the record of each primitive in a leaf. Spare lanes get some other's.
    #[inline(always)]
    pub(super) fn leaf_records<S: Simd>(self, leaf: Leaf) -> [F32<S>; ROW_WIDTH] {
        let slots = U32::lane_numbers().only(Mask::first(leaf.count)) + leaf.first as u32;
        F32::gather_unlike(self.records, slots, self.record_size, 0)
    }

    /// The header, then the values that `P::span` reads.
    #[inline(always)]
    pub(super) fn record<P: SoupLayout>(self, slot: usize) -> &'a [f32] {
        let first = slot * self.record_size;
        &self.records[first..first + HEADER + P::RECORD]
    }

    #[inline(always)]
    pub(super) fn prefetch_records<S: Simd>(&self, leaf: Leaf) {
        for slot in [0, 3, 6] {
            self.prefetch_record::<S>(leaf.first + slot);
        }
    }

    #[inline(always)]
    pub(super) fn prefetch_record<S: Simd>(&self, slot: usize) {
        S::prefetch(self.records.as_ptr().wrapping_add(slot * self.record_size + HEADER).cast());
    }
}
