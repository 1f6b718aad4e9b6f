//! Damaged files give a scene or a message, and never a panic or a hang.
//!
//! `OCTARAY_FUZZ_INPUTS` says how many to try. Each input depends only on its number.

use crate::specimens;
use crate::support::LINEAR;
use fastrand::Rng;
use octaray::{Script, Source, View, World};
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

const DEFAULT_INPUTS: u64 = 4000;
/// Thousands of times what any input takes, so that only a hang reaches it.
const PATIENCE: Duration = Duration::from_secs(60);

const NUMBERS: &str = "0 0 1 2 3 -1 -0 0.5 255 256 65536 2147483648 4294967295 4294967296 18446744073709551615 \
    -9223372036854775808 1e-30 1e-45 1e-320 1e15 1e29 1e30 -1e30 1e39 1e999 nan inf (0/0)";
const MARKS: [&str; 14] =
    ["(", ")", "\n", "\r", "\0", "#", "/", "\\", "\"", "-", "^", "é", "\u{feff}", "\nend\n"];

fn mutate(bytes: &mut Vec<u8>, donor: &[u8], random: &mut Rng) {
    let (at, length) = (random.usize(..=bytes.len()), bytes.len());
    let end = (at + random.usize(1..12)).min(length);
    let mut replace = |range, with: &[u8]| drop(bytes.splice(range, with.iter().copied()));
    match random.u8(..16) {
        0 => replace(at..length, &[]),
        1 => replace(at..end, &[]),
        2 | 3 => replace(at..(at + 1).min(length), &[random.u8(..)]),
        4 => replace(at..(at + 4).min(length), &[[0xff; 4], [0; 4], [0, 0, 0x80, 0x7f]][random.usize(..3)]),
        5 => replace(at..at, random.choice(MARKS).unwrap().repeat([1, 1, 300][random.usize(..3)]).as_bytes()),
        6..=8 => {
            let spare: Vec<_> = donor.split_inclusive(|&byte| byte == b'\n').collect();
            let mut lines: Vec<_> = bytes.split_inclusive(|&byte| byte == b'\n').collect();
            let place = random.usize(..=lines.len());
            if place < lines.len() && random.bool() {
                lines.remove(place);
            } else {
                lines.insert(place, random.choice(spare).unwrap());
            }
            *bytes = lines.concat();
        }
        // Swapping whole numbers gets past the syntax, to the code that trusts them.
        _ => {
            let is_numeric = |byte: &u8| byte.is_ascii_digit() || b".-".contains(byte);
            let start = at + bytes[at..].iter().take_while(|byte| !is_numeric(byte)).count();
            let end = start + bytes[start..].iter().take_while(|byte| is_numeric(byte)).count();
            let numbers: Vec<_> = NUMBERS.split_whitespace().collect();
            bytes.splice(start..end, random.choice(numbers).unwrap().bytes());
        }
    }
}

/// Says whether the input was rendered.
fn try_input(folder: &Path, name: &str, bytes: &[u8]) -> bool {
    let source = if name.ends_with(".mtl") {
        std::fs::write(folder.join("damaged.mtl"), bytes).unwrap();
        let user = std::fs::read_to_string(folder.join("square.obj")).unwrap();
        Source::new(folder.join("user.obj"), user.replace("square.mtl", "damaged.mtl"))
    } else if name.ends_with(".model") {
        // Damage to the archive seldom gets past its checksums.
        Source::new(folder.join("damaged.3mf"), specimens::three_mf(bytes))
    } else {
        Source::new(folder.join(name), bytes)
    };
    let scene = match Script::new(source).at(1.0) {
        Ok(parsed) => parsed.scene,
        Err(error) => {
            assert!(!error.message.is_empty());
            return false;
        }
    };
    // A valid scene may rightly ask for hours of work.
    let max_depth = Some(scene.view.max_depth.map_or(4, |depth| depth.min(4)));
    let view = View { size: [8, 8], samples: 1, light_samples: 1, max_depth, ..scene.view.clone() };
    scene.primitive_count() < 5000
        && World::new(&scene).is_ok_and(|world| world.render(&view, &LINEAR).is_ok())
}

#[test]
fn every_specimen_is_valid_before_it_is_damaged() {
    let folder = specimens::folder();
    for (name, bytes) in specimens::all() {
        let parse = || Source::new(folder.path().join(name), &bytes[..]).parse().err();
        assert!(try_input(folder.path(), name, &bytes), "{name}: {:?}", parse());
    }
}

#[test]
fn damaged_files_never_panic_or_hang() {
    let inputs = std::env::var("OCTARAY_FUZZ_INPUTS").map_or(DEFAULT_INPUTS, |count| count.parse().unwrap());
    let (sender, receiver) = channel();
    let worker = std::thread::spawn(move || {
        let (folder, specimens, mut rendered, mut panics) =
            (specimens::folder(), specimens::all(), 0, Vec::new());
        for number in 0..inputs {
            let (random, (name, original)) =
                (&mut Rng::with_seed(number), &specimens[number as usize % specimens.len()]);
            let mut bytes = original.clone();
            (0..random.u8(1..4)).for_each(|_| mutate(&mut bytes, original, random));
            let description = format!("input {number}, {name}: {}", bytes.escape_ascii());
            sender.send(description.clone()).unwrap();
            match std::panic::catch_unwind(|| try_input(folder.path(), name, &bytes)) {
                Ok(was_rendered) => rendered += u64::from(was_rendered),
                Err(_) => panics.push(description),
            }
        }
        (rendered, panics)
    });
    let mut last = String::new();
    loop {
        match receiver.recv_timeout(PATIENCE) {
            Ok(description) => last = description,
            Err(RecvTimeoutError::Timeout) => panic!("this hangs: {last}"),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    let (rendered, panics) = worker.join().unwrap();
    assert!(panics.is_empty(), "{} inputs panic, first {}", panics.len(), panics[0]);
    assert!(rendered >= inputs / 10, "only {rendered} of {inputs} inputs got past the readers");
}
