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
#[inline]
pub fn take_number(text: &mut &[u8]) -> Option<f64> {
    skip_blanks(text);
    let (value, length) = fast_float2::parse_partial::<f64, _>(*text).ok()?;
    *text = &text[length..];
    if text.first().is_some_and(|&byte| !ends_word(byte)) {
        // C programmers write 1.0f.
        *text = text.strip_prefix(b"f").or(text.strip_prefix(b"F"))?;
        text.first().is_none_or(|&byte| ends_word(byte)).then_some(())?;
    }
    (value.abs() <= MAGNITUDE).then_some(value)
}

/// Takes up to seven plain digits, all at once. Indices are most of a large file.
#[inline]
pub fn take_digits(text: &mut &[u8]) -> Option<u32> {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    let digits = u64::from_le_bytes(*text.first_chunk()?) ^ (ONES * u64::from(b'0'));
    let others = (digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80);
    let length = others.trailing_zeros() as usize / 8;
    if !(1..8).contains(&length) {
        return None;
    }
    *text = &text[length..];
    // Join neighbours into pairs, the pairs into fours, and the fours into one.
    let digits = digits << (64 - 8 * length);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32)
}

/// Takes a whole number from 0 up, however it is spelled, and the blanks before it.
#[inline]
pub fn take_index(text: &mut &[u8]) -> Option<u32> {
    skip_blanks(text);
    let mut rest = *text;
    if let Some(index) = take_digits(&mut rest)
        && rest.first().is_some_and(|&byte| ends_word(byte))
    {
        *text = rest;
        return Some(index);
    }
    as_index(take_number(text)?)
}

pub fn as_index(value: f64) -> Option<u32> {
    (f64::from(value as u32) == value).then_some(value as u32)
}
