//! A plan's picture, without what a camera writes beside it. That includes where the photograph was taken.

use img_parts::jpeg::markers::{APP1, APP2, APP14, APP15, COM, EOI, SOS};
use img_parts::{Bytes, DynImage, ImageEXIF};

/// The chunks of a PNG file that say how its pixels look.
const PNG_CHUNKS: [&[u8; 4]; 9] =
    [b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"iCCP"];

/// How stored pixels are shown.
#[derive(Clone, Copy, Default)]
pub(crate) struct Orientation {
    /// Whether the columns are shown from the last to the first, and the rows.
    pub reverses: [bool; 2],
    /// Whether columns are then shown as rows.
    pub transposes: bool,
}

impl Orientation {
    /// From the number that EXIF has for it.
    fn numbered(number: u32) -> Self {
        Self {
            reverses: [[2, 3, 7, 8].contains(&number), [3, 4, 6, 7].contains(&number)],
            transposes: (5..=8).contains(&number),
        }
    }
}

/// The pixels of a PNG or JPEG `file` alone, and how it said that they are to be shown.
pub(crate) fn bare(file: &[u8]) -> Option<(Bytes, Orientation)> {
    let mut image = DynImage::from_bytes(Bytes::copy_from_slice(file)).ok()??;
    let tags = image.exif().and_then(|exif| exif::Reader::new().read_raw(exif.into()).ok());
    let number = tags.and_then(|tags| {
        tags.get_field(exif::Tag::Orientation, exif::In::PRIMARY)?.value.get_uint(0)
    });
    match &mut image {
        DynImage::Png(png) => png.chunks_mut().retain(|chunk| PNG_CHUNKS.contains(&&chunk.kind())),
        DynImage::Jpeg(jpeg) => jpeg.segments_mut().retain(|segment| match segment.marker() {
            APP2 => segment.contents().starts_with(b"ICC_PROFILE"),
            // This one says how the colours are coded.
            APP14 => true,
            marker => !matches!(marker, APP1..=APP15 | COM),
        }),
        DynImage::WebP(_) => return None,
    }
    let is_jpeg = matches!(image, DynImage::Jpeg(_));
    let mut bytes = image.encoder().bytes();
    if is_jpeg {
        // Phones append further pictures, each with tags of its own.
        let find = |marker: u8, from: usize| {
            Some(from + bytes[from..].windows(2).position(|pair| pair == [0xff, marker])?)
        };
        let end = find(EOI, find(SOS, 0)?)?;
        bytes.truncate(end + 2);
    }
    Some((bytes, Orientation::numbered(number.unwrap_or(1))))
}
