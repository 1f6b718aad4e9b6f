//! Tables of records, read a record to a lane.

use super::lanes::{F32, U32};
use super::register::{MOST_LANES, ROW_WIDTH, Simd};
use bytemuck::Pod;

/// The first `N` rows of the records that start every `stride` floats in `table`.
#[inline(always)]
fn gather_rows<S: Simd, const N: usize>(
    table: &[f32],
    indices: U32<S>,
    stride: usize,
) -> [[F32<S>; ROW_WIDTH]; N] {
    let mut rows = [[F32::default(); ROW_WIDTH]; N];
    for (index, row) in rows.iter_mut().enumerate() {
        *row = F32::gather(table, indices, stride, index * ROW_WIDTH);
    }
    rows
}

/// The most records that are kept in columns too.
const MOST_IN_COLUMNS: usize = 64;

/// A small table's words, each in a column of its own. A permutation then reads a word for every lane.
#[derive(Default)]
pub struct Columns {
    /// Each word of the first [`MOST_LANES`] records, then each word of the next.
    blocks: Vec<Block>,
    words: usize,
    count: usize,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Block([f32; MOST_LANES]);

impl Columns {
    /// Keeps nothing if there is only one record, or too many.
    pub fn new(table: &[f32], count: usize, stride: usize) -> Self {
        let words =
            if (2..=MOST_IN_COLUMNS).contains(&count) { stride.next_multiple_of(ROW_WIDTH) } else { 0 };
        let block = |index: usize| {
            let (first, word) = (index / words * MOST_LANES, index % words % stride);
            Block(std::array::from_fn(|lane| {
                if first + lane < count { table[(first + lane) * stride + word] } else { 0.0 }
            }))
        };
        Self { blocks: (0..count.div_ceil(MOST_LANES) * words).map(block).collect(), words, count }
    }

    /// What [`gather_rows`] gives for the table that these are the columns of.
    #[inline(always)]
    pub fn gather<S: Simd, const N: usize>(
        &self,
        table: &[f32],
        indices: U32<S>,
        stride: usize,
    ) -> [[F32<S>; ROW_WIDTH]; N] {
        // One record for every lane is quicker still.
        let suits =
            self.count <= S::LANES || (self.count * N <= 4 * S::LANES && !indices.equals(indices[0]).all());
        let Some(words) = self
            .blocks
            .get(..N * ROW_WIDTH)
            .filter(|_| S::PERMUTES_QUICKLY && suits && N * ROW_WIDTH <= self.words)
        else {
            return gather_rows(table, indices, stride);
        };
        let mut rows = [[F32::default(); ROW_WIDTH]; N];
        for (word, column) in rows.as_flattened_mut().iter_mut().zip(words) {
            *word = F32::load(&column.0).permute(indices);
        }
        for first in (S::LANES..self.count).step_by(S::LANES) {
            let is_earlier = indices.less(first as u32);
            let words = &self.blocks[first / MOST_LANES * self.words..][..N * ROW_WIDTH];
            for (word, column) in rows.as_flattened_mut().iter_mut().zip(words) {
                *word = is_earlier.select(*word, F32::load(&column.0[first % MOST_LANES..]).permute(indices));
            }
        }
        rows
    }
}

/// Records, and enough spare ones after them that a whole row can be read from the last.
#[derive(Default)]
pub struct RecordTable<T> {
    records: Vec<T>,
    columns: Columns,
}

impl<T: Pod> RecordTable<T> {
    /// The records that [`RecordTable::new`] appends.
    pub const SPARE: usize = (ROW_WIDTH * size_of::<f32>()).div_ceil(size_of::<T>());
    const WORDS: usize = size_of::<T>() / size_of::<f32>();

    pub fn new(mut records: Vec<T>) -> Self {
        let columns = Columns::new(bytemuck::cast_slice(&records), records.len(), Self::WORDS);
        records.resize(records.len() + Self::SPARE, T::zeroed());
        Self { records, columns }
    }

    /// The first `N` rows of some records.
    #[inline(always)]
    pub fn gather<S: Simd, const N: usize>(&self, indices: U32<S>) -> [[F32<S>; ROW_WIDTH]; N] {
        self.columns.gather(bytemuck::cast_slice(&self.records), indices, Self::WORDS)
    }
}

impl<T> std::ops::Deref for RecordTable<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.records[..self.columns.count]
    }
}

/// A type that a `record!` can hold.
pub trait Field {
    /// One for each lane.
    type Wide<S: Simd>: Copy + Default;

    fn from_words<S: Simd>(words: &[F32<S>]) -> Self::Wide<S>;
    fn splat<S: Simd>(self) -> Self::Wide<S>;
}

impl Field for f32 {
    type Wide<S: Simd> = F32<S>;

    #[inline(always)]
    fn from_words<S: Simd>(words: &[F32<S>]) -> F32<S> {
        words[0]
    }

    #[inline(always)]
    fn splat<S: Simd>(self) -> F32<S> {
        F32::splat(self)
    }
}

impl Field for u32 {
    type Wide<S: Simd> = U32<S>;

    #[inline(always)]
    fn from_words<S: Simd>(words: &[F32<S>]) -> U32<S> {
        words[0].to_bits()
    }

    #[inline(always)]
    fn splat<S: Simd>(self) -> U32<S> {
        U32::splat(self)
    }
}

/// Defines a record as it is stored, and its twin that holds one for each lane.
/// Rows that the caller does not use cost nothing.
#[doc(hidden)]
#[macro_export]
macro_rules! record {
    ($(#[$doc:meta])* pub struct $stored:ident / $wide:ident { $($(#[$about:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $stored { $($(#[$about])* pub $field: $type,)* }

        #[doc = concat!("A [`", stringify!($stored), "`] for each lane.")]
        #[derive(Clone, Copy, Default)]
        pub struct $wide<S: $crate::simd::Simd> { $(pub $field: <$type as $crate::simd::Field>::Wide<S>,)* }

        #[allow(dead_code, reason = "not every record is read both ways")]
        impl<S: $crate::simd::Simd> $wide<S> {
            #[inline(always)]
            pub fn gather(table: &$crate::simd::RecordTable<$stored>, indices: $crate::simd::U32<S>) -> Self {
                const WORDS: usize = size_of::<$stored>() / size_of::<f32>();
                const ROWS: usize = WORDS.div_ceil($crate::simd::ROW_WIDTH);
                let rows = table.gather::<S, ROWS>(indices);
                let words = rows.as_flattened();
                Self { $($field: <$type as $crate::simd::Field>::from_words(&words[std::mem::offset_of!($stored, $field) / 4..]),)* }
            }

            #[inline(always)]
            pub fn splat(stored: &$stored) -> Self {
                Self { $($field: $crate::simd::Field::splat(stored.$field),)* }
            }
        }
    };
}
