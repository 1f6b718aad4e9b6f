//! Tables of records, read a record to a lane.

use super::lanes::{F32, U32};
use super::register::{ROW_WIDTH, Simd};
use bytemuck::Pod;

/// The first `N` rows of the records that start every `stride` floats in `table`.
#[inline(always)]
pub fn gather_rows<S: Simd, const N: usize>(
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

/// Records, and enough spare ones after them that a whole row can be read from the last.
#[derive(Default)]
pub struct RecordTable<T> {
    records: Vec<T>,
    count: usize,
}

impl<T: Pod> RecordTable<T> {
    /// The records that [`RecordTable::new`] appends.
    pub const SPARE: usize = (ROW_WIDTH * size_of::<f32>()).div_ceil(size_of::<T>());

    pub fn new(mut records: Vec<T>) -> Self {
        let count = records.len();
        records.resize(count + Self::SPARE, T::zeroed());
        Self { records, count }
    }

    #[inline(always)]
    pub fn words(&self) -> &[f32] {
        bytemuck::cast_slice(&self.records)
    }
}

impl<T> std::ops::Deref for RecordTable<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.records[..self.count]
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
                let rows = $crate::simd::gather_rows::<S, ROWS>(table.words(), indices, WORDS);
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
