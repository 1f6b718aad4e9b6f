//! Lines and words of text, with any kind of line ending.

use super::number::{ends_word, skip_blanks};

const PIECE_BYTES: usize = 64 << 10;

#[inline]
pub fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The text after the present line.
#[inline]
pub fn next_line(text: &[u8]) -> &[u8] {
    let end = match text {
        [b'\n' | b'\r', ..] => 0,
        _ => memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len()),
    };
    match &text[end..] {
        [b'\r', b'\n', rest @ ..] | [_, rest @ ..] | rest => rest,
    }
}

/// Cuts text into pieces of whole lines, each with its offset, to be read side by side.
pub fn pieces(text: &[u8]) -> Vec<(usize, &[u8])> {
    let (mut pieces, mut rest) = (Vec::new(), text);
    while !rest.is_empty() {
        let mut after = next_line(rest.get(PIECE_BYTES..).unwrap_or_default());
        // In OBJ, a backslash joins a line to the next.
        while !after.is_empty() && rest[..rest.len() - after.len()].trim_ascii_end().ends_with(b"\\") {
            after = next_line(after.trim_ascii_start());
        }
        pieces.push((text.len() - rest.len(), &rest[..rest.len() - after.len()]));
        rest = after;
    }
    pieces
}

/// Whether only blanks or a comment are left of the line.
#[inline]
pub fn at_line_end(text: &mut &[u8]) -> bool {
    skip_blanks(text);
    text.first().is_none_or(|&byte| is_line_end(byte) || byte == b'#')
}

#[inline]
pub fn take_word<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let length = text.iter().position(|&byte| ends_word(byte)).unwrap_or(text.len());
    text.split_off(..length).unwrap_or_default()
}

/// The rest of the line.
pub fn take_name(text: &[u8]) -> String {
    String::from_utf8_lossy(text[..text.len() - next_line(text).len()].trim_ascii()).into()
}
