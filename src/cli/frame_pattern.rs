//! File names with a place for a frame's number: a run of `#`, or `%04d`.

/// What comes before the frame's number in a name, its width, and what comes after.
pub fn frame_pattern(name: &str) -> Option<(&str, usize, &str)> {
    let hashes = name.split_once('#').map(|(before, rest)| {
        let after = rest.trim_start_matches('#');
        (before, 1 + rest.len() - after.len(), after)
    });
    hashes.or_else(|| {
        let (before, rest) = name.split_once('%')?;
        let (width, after) = rest.split_once('d')?;
        Some((before, if width.is_empty() { 1 } else { width.parse::<u8>().ok()?.into() }, after))
    })
}
