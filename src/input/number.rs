//! Numbers as scene and mesh files write them.

use crate::scene::limits::MAGNITUDE;

/// Whether `byte` can follow a word.
#[inline]
pub fn ends_word(byte: u8) -> bool {
    byte <= b' ' || byte == b'#'
}

#[inline]
pub fn skip_blanks(text: &mut &[u8]) {
    while let [b' ' | b'\t', rest @ ..] = text {
        *text = rest;
    }
}

/// Takes a number of a size that can be traced, and the blanks before it.
#[inline(always)]
pub fn take_number(text: &mut &[u8]) -> Option<f64> {
    skip_blanks(text);
    let (value, length) = text.first_chunk().and_then(short_decimal).or_else(|| any_number(text))?;
    *text = &text[length..];
    Some(value)
}

fn any_number(text: &[u8]) -> Option<(f64, usize)> {
    let (value, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
    // C programmers write 1.0f.
    let length = length + usize::from(matches!(text.get(length), Some(b'f' | b'F')));
    (text.get(length).is_none_or(|&byte| ends_word(byte)) && value.abs() <= MAGNITUDE)
        .then_some((value, length))
}

/// Numbers such as `-12.3456` make up most of a large file, and take half as long this way. With so
/// few digits, one division rounds correctly (Clinger, 1990).
#[inline(always)]
fn short_decimal(text: &[u8; 24]) -> Option<(f64, usize)> {
    const POWERS: [u32; 8] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000];
    let sign = usize::from(text[0] == b'-');
    let (whole, length) = digits(text[sign..].first_chunk()?)?;
    let point = sign + length;
    let (fraction, places) =
        if text[point] == b'.' { digits(text[point + 1..].first_chunk()?)? } else { (0, 0) };
    let end = point + places + usize::from(places > 0);
    let scaled = i64::from(whole) * i64::from(POWERS[places]) + i64::from(fraction);
    let size = scaled as f64 / f64::from(POWERS[places]);
    ends_word(text[end]).then_some((f64::from_bits(size.to_bits() | (sign as u64) << 63), end))
}

/// The value and length of one to seven leading digits, read all at once.
#[inline(always)]
fn digits(text: &[u8; 8]) -> Option<(u32, usize)> {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    let digits = u64::from_le_bytes(*text) ^ (ONES * b'0' as u64);
    let others = (digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80);
    let length = others.trailing_zeros() as usize / 8;
    if !(1..8).contains(&length) {
        return None;
    }
    // Join neighbours into pairs, the pairs into fours, and the fours into one.
    let digits = digits << (64 - 8 * length);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, length))
}

/// Takes up to seven plain digits, whatever follows them.
#[inline(always)]
pub fn take_digits(text: &mut &[u8]) -> Option<u32> {
    let (value, length) = digits(text.first_chunk()?)?;
    *text = &text[length..];
    Some(value)
}

/// Takes a whole number from 0 up, however it is spelled, and the blanks before it.
#[inline(always)]
pub fn take_index(text: &mut &[u8]) -> Option<u32> {
    skip_blanks(text);
    let mut rest = *text;
    if let Some(index) = take_digits(&mut rest)
        && rest.first().is_some_and(|&byte| ends_word(byte))
    {
        *text = rest;
        return Some(index);
    }
    let (value, length) = any_number(text)?;
    *text = &text[length..];
    as_index(value)
}

pub fn as_index(value: f64) -> Option<u32> {
    (f64::from(value as u32) == value).then_some(value as u32)
}
