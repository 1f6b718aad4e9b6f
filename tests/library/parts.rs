//! Part files, written and merged with the library alone.

use crate::support::{LINEAR, parse, render};
use octaray::part::{Header, PartSet, PartWriter, Sequence};
use octaray::{Exposure, Image, Pixels, Share, World};

#[test]
fn shares_merge_to_the_whole_render() {
    let scene = parse(
        "size 150 100\ncamera 0 0 5 0 0 0 0 1 0 20\nbackground 1 1 1\ndiffuse .8 .5 .2\nsphere 0 0 0 1\nintegrator pathtracer\nspp 3",
    );
    let (world, folder) = (World::new(&scene).unwrap(), tempfile::tempdir().unwrap());
    let paths = [2, 0, 1].map(|shard| {
        let header = Header {
            format_version: Header::FORMAT_VERSION,
            simd: world.backend().to_string(),
            digest: "ball".into(),
            shard,
            shards: 3,
            sequence: Sequence::STILL,
            crop: None,
            moments: 1,
            linear: false,
            transparent: false,
        };
        let mut exposure = Exposure::new(&scene.view, None, Share { index: shard, count: 3 }).unwrap();
        exposure.complete(&world, None).unwrap();
        let path = folder.path().join(format!("{shard}.part"));
        let mut part: PartWriter = PartWriter::new(&path, &header);
        part.add_film(exposure.film()).and_then(|()| part.finish()).unwrap();
        path
    });
    let mut set = PartSet::open(&paths).unwrap();
    assert_eq!(set.next_picture(true).unwrap().digest(), render(&scene, &LINEAR).digest());
    assert_eq!(set.next_picture(true).unwrap_err().to_string(), "there are no more pictures");
    assert_eq!(PartSet::open(&paths[1..]).err().unwrap()[0].to_string(), "missing shards: 2/3");
    assert!(PartSet::open(&[]).is_err());

    let (path, header) =
        (folder.path().join("impossible.part"), Header { shards: 0, ..set.header().clone() });
    let error = <PartWriter>::new(&path, &header).finish().unwrap_err();
    assert!(error.to_string().contains("impossible `shard`") && !path.exists(), "{error}");
}

#[test]
fn a_picture_smaller_than_the_film_is_finished_whole() {
    let scene = parse("size 16 16\ncamera 0 0 5 0 0 0 0 1 0 20");
    let exposure = Exposure::new(&scene.view, None, Share::WHOLE).unwrap();
    for (size, linear) in [([1, 1], false), ([16, 1], true), ([1, 16], false)] {
        let image = Image::new(size, Pixels::Floats(vec![0.5; 3 * (size[0] * size[1]) as usize])).unwrap();
        assert_eq!(exposure.finish(image, linear).size(), size);
    }
}
