//! A photograph as a floor plan.

use zoomloc_survey::{Level, Plan, Point};

const WORLD: [f64; 6] = [1.0, 0.0, 0.0, -1.0, 0.5, -0.5];

/// A JPEG file of 40 by 30 pixels, with EXIF tags, a comment and a second picture after its end.
fn photograph(orientation: u8) -> Vec<u8> {
    let segment =
        |marker: u8, body: &[u8]| [&[0xff, marker, 0, body.len() as u8 + 2], body].concat();
    let tag = [0x01, 0x12, 0, 3, 0, 0, 0, 1, 0, orientation, 0, 0, 0, 0, 0, 0];
    [
        &[0xff, 0xd8][..],
        &segment(0xe1, &[&b"Exif\0\0MM\0\x2a\0\0\0\x08\0\x01"[..], &tag, b"secret"].concat()),
        &segment(0xfe, b"secret"),
        &segment(0xc0, &[8, 0, 30, 0, 40, 1, 1, 0x11, 0]),
        &segment(0xda, &[1, 1, 0, 0, 63, 0]),
        b"pixels\xff\xd9\xff\xd8secret\xff\xd9",
    ]
    .concat()
}

#[test]
fn it_keeps_nothing_but_its_pixels_and_lies_as_a_viewer_shows_it() {
    // Where the first and the last pixel of the stored top row are shown, from the left and the top.
    let shown = [
        [(0, 0), (39, 0)],
        [(39, 0), (0, 0)],
        [(39, 29), (0, 29)],
        [(0, 29), (39, 29)],
        [(0, 0), (0, 39)],
        [(29, 0), (29, 39)],
        [(29, 39), (29, 0)],
        [(0, 39), (0, 0)],
    ];
    for (orientation, pixels) in (1..).zip(shown) {
        let plan = Plan::new(Level::default(), photograph(orientation).into(), WORLD).unwrap();
        let text = String::from_utf8_lossy(&plan.picture);
        assert!(text.contains("pixels") && !text.contains("secret") && !text.contains("Exif"));
        let expected = pixels.map(|(x, y)| Point::new(f64::from(x) + 0.5, -f64::from(y) - 0.5));
        assert_eq!([plan.point(0.5, 0.5), plan.point(39.5, 0.5)], expected, "{orientation}");
        assert_eq!(Plan::new(Level::default(), plan.picture.clone(), plan.world).unwrap(), plan);
    }
}
