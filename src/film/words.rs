//! Runs of 32-bit words in a stream.

use std::io::{self, Read, Write};

/// Writes them little-endian.
pub fn write_words(words: &[u32], stream: &mut dyn Write) -> io::Result<()> {
    words.chunks(1 << 14).try_for_each(|words| {
        stream.write_all(words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().as_flattened())
    })
}

/// Reads what [`write_words`] wrote.
pub fn read_words(words: &mut [u32], stream: &mut dyn Read) -> io::Result<()> {
    stream.read_exact(bytemuck::cast_slice_mut(words))?;
    words.iter_mut().for_each(|word| *word = u32::from_le(*word));
    Ok(())
}
