//! Frames and movies.

use crate::folder::{Folder, MOVING, SCENE};
use base64::prelude::{BASE64_STANDARD, Engine};
use image::AnimationDecoder;
use image::codecs::png::PngDecoder;
use std::io::Cursor;

#[test]
fn each_frame_is_the_still_of_its_moment() {
    let folder = Folder::with(MOVING);
    folder.run("scene.txt").says("scene_0000.png to scene_0004.png");
    for frame in 0..5 {
        folder.write("still.txt", format!("{SCENE}sphere {} 1 1 0.4\n", f64::from(frame) / 2.0 - 1.0));
        assert!(folder.read(&format!("scene_000{frame}.png")) == folder.render("still.txt"), "frame {frame}");
    }
}

#[test]
fn a_range_of_frames_keeps_its_numbers() {
    let folder = Folder::with(MOVING);
    folder.run("scene.txt --frames 1..2 -o 'a##.png'");
    folder.run("scene.txt --frames 2.. -o b%03d.png");
    assert_eq!(folder.names(), ["a01.png", "a02.png", "b002.png", "b003.png", "b004.png", "scene.txt"]);
    assert_eq!(folder.read("a02.png"), folder.read("b002.png"));
}

#[test]
fn half_a_turntable_looks_from_the_other_side() {
    let folder = Folder::with("sphere 1.2 0 1 0.3\n");
    folder.run("scene.txt --turntable 4");
    assert!(folder.read("scene_0000.png") == folder.render("scene.txt"));
    folder.write("behind.txt", folder.text("scene.txt").replace("camera 0 2 6", "camera 0 2 -6"));
    folder.run("behind.txt");
    folder.run("diff behind.png scene_0002.png --threshold 3");
    folder.fail("diff behind.png scene_0001.png --threshold 3", 1);
}

#[test]
fn an_apng_holds_the_frames_at_their_rate() {
    let folder = Folder::with(MOVING);
    folder.run("scene.txt -o %d.png");
    let decoder = PngDecoder::new(Cursor::new(folder.render("scene.txt --format apng"))).unwrap();
    let frames = decoder.apng().unwrap().into_frames().collect_frames().unwrap();
    assert_eq!(frames.len(), 5);
    for (number, frame) in frames.iter().enumerate() {
        assert_eq!(frame.delay().numer_denom_ms(), (100, 1));
        assert!(*frame.buffer() == folder.image(&format!("{number}.png")), "frame {number}");
    }
}

#[test]
fn a_gif_keeps_time_though_its_delays_are_hundredths() {
    assert_eq!(gif_delays(6, 30.0), [3, 4, 3, 3, 4, 3]);
}

fn gif_delays(frames: u32, rate: f64) -> Vec<u16> {
    let movie =
        Folder::with(&format!("frames {frames} {rate}\n")).render("scene.txt --size 8x8 --format gif");
    gif::Decoder::new(&movie[..]).unwrap().into_iter().map(|frame| frame.unwrap().delay).collect()
}

#[test]
fn a_fast_gif_drops_frames_and_keeps_its_length() {
    assert_eq!(gif_delays(6, 50.0), [2; 6]);
    assert_eq!(gif_delays(6, 60.0), [2; 5]);
    assert_eq!(gif_delays(7, 100.0), [2, 2, 3]);
    assert_eq!(gif_delays(2, 1000.0), [2]);
    for (frames, rate) in [(101, 50.5), (59, 59.94), (37, 144.0), (333, 1000.0)] {
        let delays = gif_delays(frames, rate);
        assert!(delays.iter().all(|delay| (2..=3).contains(delay)), "{rate}: {delays:?}");
        assert_eq!(f64::from(delays.iter().sum::<u16>()), (f64::from(frames) * 100.0 / rate).round());
    }
}

#[test]
fn y4m_has_a_header_and_three_planes_for_each_frame() {
    let movie = Folder::with(MOVING).render("scene.txt --format y4m");
    let frames =
        movie.strip_prefix(b"YUV4MPEG2 W70 H50 F10000:1000 Ip A1:1 C444 XCOLORRANGE=LIMITED\n").unwrap();
    assert_eq!(frames.len(), 5 * (6 + 3 * 70 * 50));
    // The first pixel is black, which is 16.
    assert!(frames.chunks(frames.len() / 5).all(|frame| frame.starts_with(b"FRAME\n\x10")));
}

#[test]
fn wif_holds_raw_frames_in_binary_or_base64() {
    let folder = Folder::with(MOVING);
    folder.run("scene.txt -o %d.png");
    let frame = |number| {
        let pixels = image::open(folder.path(&format!("{number}.png"))).unwrap().into_bytes();
        [&[70, 0, 0, 0, 50, 0, 0, 0], &pixels[..]].concat()
    };
    let blocks: Vec<_> = (0..5).map(frame).chain([vec![0; 4]]).collect();
    assert!(folder.render("scene.txt --format wif") == blocks.concat());
    let text: Vec<_> =
        blocks.iter().map(|block| format!("<<<\n{}\n>>>\n", BASE64_STANDARD.encode(block))).collect();
    assert!(folder.render("scene.txt --format wif64") == text.concat().as_bytes());
}

#[test]
fn motion_blur_leaves_a_streak_of_the_known_brightness() {
    // A white bar 2 pixels wide moves 8 pixels while the shutter is open, so it covers each pixel
    // on its way for a quarter of the time.
    let folder = Folder::new();
    folder.write(
        "streak.txt",
        "size 20 4\ncamera 0 0 5 0 0 0 0 1 0 40\nprojection orthographic 4\nframes 2\nshutter 1 16\n\
         ambient 1 1 1\nbox (8 * frame - 5) -9 0 (8 * frame - 3) 9 1\n",
    );
    folder.run("streak.txt --frames 0 -o %d.png");
    let image = folder.image("0.png");
    let row: Vec<u8> = (0..20).map(|x| image[(x, 1)][0]).collect();
    assert_eq!(row, [0, 0, 0, 0, 0, 15, 47, 63, 63, 63, 63, 63, 63, 47, 15, 0, 0, 0, 0, 0]);
}
