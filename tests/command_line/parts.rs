//! Parts whose checksum is right, and whose contents are not.

use crate::folder::{Folder, MOVING};
use twox_hash::XxHash3_128;

/// Merges a part of the scene after replacing the first `old` in it, and expects a refusal.
#[track_caller]
fn assert_refused(lines: &str, old: &str, new: &str, message: &str) {
    let folder = Folder::with(lines);
    let part = folder.render("scene.txt --shard 0/1");
    let place = part.windows(old.len()).position(|bytes| bytes == old.as_bytes()).expect(old);
    let edited = [&part[..place], new.as_bytes(), &part[place + old.len()..part.len() - 16]].concat();
    folder.write("0.part", [&edited[..], &XxHash3_128::oneshot(&edited).to_le_bytes()].concat());
    folder.fail("merge 0.part -o merged.png", 1).says(message);
    assert_eq!(folder.names(), ["0.part", "scene.txt"]);
}

#[test]
fn an_impossible_header_is_refused() {
    for lines in ["", MOVING] {
        for (old, new, message) in [
            (r#""shards":1"#, r#""shards":0"#, "impossible `shard`"),
            (r#""shard":0"#, r#""shard":1"#, "impossible `shard`"),
            (r#""start":0"#, r#""start":9"#, "impossible `frames`"),
            (r#""end":"#, r#""end":40000000"#, "0.part"),
            (r#""rate":"#, r#""rate":-"#, "impossible `rate`"),
            (r#""moments":1"#, r#""moments":0"#, "impossible `moments`"),
            (r#""moments":1"#, r#""moments":99999999999"#, "impossible `moments`"),
            (r#""crop":null"#, r#""crop":[[4294967295,0],[9,9]]"#, "0.part"),
            (r#""length":"#, r#""length":99999999"#, "runs past the end"),
        ] {
            assert_refused(lines, old, new, message);
        }
    }
}

#[test]
fn records_must_agree_with_their_header() {
    assert_refused("", r#""moments":1"#, r#""moments":2"#, "unfinished");
    assert_refused("", "[70,50]", "[23000,23000]", "too small for their picture");
    assert_refused("", "[70,50]", "[0,0]", "0.part");
    assert_refused("", r#""samples":1"#, r#""samples":16"#, "another render");
    assert_refused(MOVING, r#""end":4"#, r#""end":3"#, "more records");
    assert_refused(MOVING, r#""end":4"#, r#""end":5"#, "unfinished");
    assert_refused(MOVING, r#""transparent":false"#, r#""transparent":true"#, "size or kind");
}
