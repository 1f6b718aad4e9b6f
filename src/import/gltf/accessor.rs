//! Arrays of numbers, however the file stores them.

use super::buffers::Buffers;
use super::schema::{Sparse, SparsePart, find};
use crate::import::allowance::Allowance;
use std::borrow::Cow;

#[derive(Clone, Copy)]
pub enum Component {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
}

impl Component {
    fn from_code(code: usize) -> Result<Self, String> {
        let all = [Self::I8, Self::U8, Self::I16, Self::U16, Self::I32, Self::U32, Self::F32];
        find(&all, code.wrapping_sub(5120), "")
            .copied()
            .map_err(|_| format!("{code} is not a component type"))
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
        }
    }

    /// The whole number that stands for 1 in normalised data.
    fn full(self) -> Option<f64> {
        match self {
            Self::I8 => Some(i8::MAX.into()),
            Self::U8 => Some(u8::MAX.into()),
            Self::I16 => Some(i16::MAX.into()),
            Self::U16 => Some(u16::MAX.into()),
            Self::I32 => Some(i32::MAX.into()),
            Self::U32 => Some(u32::MAX.into()),
            Self::F32 => None,
        }
    }

    #[inline]
    fn read(self, bytes: &[u8]) -> f64 {
        let (two, four) = (|| [bytes[0], bytes[1]], || [bytes[0], bytes[1], bytes[2], bytes[3]]);
        match self {
            Self::I8 => bytes[0].cast_signed().into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes(two()).into(),
            Self::U16 => u16::from_le_bytes(two()).into(),
            Self::I32 => i32::from_le_bytes(four()).into(),
            Self::U32 => u32::from_le_bytes(four()).into(),
            Self::F32 => f32::from_le_bytes(four()).into(),
        }
    }
}

/// Elements that are known to lie within their bytes.
struct Strided<'a> {
    bytes: Cow<'a, [u8]>,
    stride: usize,
    component: Component,
}

impl<'a> Strided<'a> {
    /// `place` is a view and an offset in it.
    fn new(
        buffers: &'a Buffers,
        place: [usize; 2],
        component: Component,
        width: usize,
        count: usize,
    ) -> Result<Self, String> {
        let ([view, offset], size) = (place, width * component.size());
        let bytes = buffers.view(view)?.get(offset..).unwrap_or_default();
        let stride = Some(buffers.document.buffer_views[view].byte_stride).filter(|&stride| stride > 0);
        let stride = stride.unwrap_or(size);
        let end = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        if stride < size || end > bytes.len() {
            return Err(format!("an accessor does not fit in buffer view {view}"));
        }
        Ok(Self { bytes: bytes.into(), stride, component })
    }

    #[inline]
    fn get(&self, element: usize, lane: usize) -> f64 {
        self.component.read(&self.bytes[element * self.stride + lane * self.component.size()..])
    }
}

pub struct Accessor<'a> {
    pub count: usize,
    /// The numbers in an element.
    width: usize,
    /// With none, all are 0.
    dense: Option<Strided<'a>>,
    /// How many elements are replaced, which, and by what.
    sparse: Option<(usize, Strided<'a>, Strided<'a>)>,
    full: Option<f64>,
    is_normalised: bool,
    allowance: &'a Allowance,
}

impl<'a> Accessor<'a> {
    pub fn new(buffers: &'a Buffers, index: usize) -> Result<Self, String> {
        let about = find(&buffers.document.accessors, index, "accessor")?;
        let component = Component::from_code(about.component_type)?;
        // Nothing that is drawn takes a smaller matrix.
        let widths = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let width = widths.iter().find(|known| known.0 == about.shape).map(|known| known.1);
        let width = width.ok_or_else(|| format!("accessor {index} is of the wrong type"))?;
        let dense = |view| Strided::new(buffers, [view, about.byte_offset], component, width, about.count);
        let sparse = |Sparse { count, indices, values }: &Sparse| {
            let part = |part: &SparsePart, component, width| {
                Strided::new(buffers, [part.buffer_view, part.byte_offset], component, width, *count)
            };
            let indices = part(indices, Component::from_code(indices.component_type)?, 1)?;
            Ok::<_, String>((*count, indices, part(values, component, width)?))
        };
        Ok(Self {
            count: about.count,
            width,
            dense: about.buffer_view.map(dense).transpose()?,
            sparse: about.sparse.as_ref().map(sparse).transpose()?,
            full: component.full(),
            is_normalised: about.normalized,
            allowance: &buffers.allowance,
        })
    }

    /// Numbers that were decoded from `component`s, `width` of which make an element.
    pub fn decoded(
        numbers: &[f32],
        width: usize,
        component: Component,
        is_normalised: bool,
        allowance: &'a Allowance,
    ) -> Self {
        let bytes = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        let dense = Some(Strided { bytes, stride: 4 * width, component: Component::F32 });
        let (count, full) = (numbers.len() / width, component.full());
        Self { count, width, dense, sparse: None, full, is_normalised, allowance }
    }

    /// For data whose whole numbers can only be fractions, whether or not the exporter said so.
    pub fn normalised(self) -> Self {
        Self { is_normalised: true, ..self }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The first `N` numbers of every element, or of the `chosen` ones, which must exist and be in order.
    pub fn read<T, const N: usize>(
        &self,
        chosen: Option<&[u32]>,
        make: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, String> {
        if self.width < N {
            return Err(format!(
                "an accessor has {} numbers to an element, where {N} are needed",
                self.width
            ));
        }
        let count = chosen.map_or(self.count, <[u32]>::len);
        self.allowance.spend(count.saturating_mul(N.div_ceil(4)))?;
        let full = self.full.filter(|_| self.is_normalised);
        let element = |from: &Strided, element: usize| {
            let numbers = std::array::from_fn(|lane| from.get(element, lane));
            make(full.map_or(numbers, |full| numbers.map(|number| (number / full).max(-1.0))))
        };
        let dense = |place: usize| match &self.dense {
            Some(dense) => element(dense, chosen.map_or(place, |chosen| chosen[place] as usize)),
            None => make([0.0; N]),
        };
        let mut elements: Vec<T> = (0..count).map(dense).collect();
        if let Some((replaced, indices, values)) = &self.sparse {
            self.allowance.spend(*replaced)?;
            for entry in 0..*replaced {
                let index = indices.get(entry, 0) as usize;
                if index >= self.count {
                    return Err(format!("a sparse accessor sets element {index}, but has {}", self.count));
                }
                let place = chosen.map_or(Some(index), |chosen| chosen.binary_search(&(index as u32)).ok());
                if let Some(place) = place {
                    elements[place] = element(values, entry);
                }
            }
        }
        Ok(elements)
    }

    /// The same in single precision, with 0 for any number that is not finite.
    pub fn floats<T: From<[f32; N]>, const N: usize>(
        &self,
        chosen: Option<&[u32]>,
    ) -> Result<Vec<T>, String> {
        let finite = |number: f64| if number.is_finite() { number as f32 } else { 0.0 };
        self.read(chosen, |numbers| numbers.map(finite).into())
    }
}
