//! Tells binary files apart by their first bytes.

use image::ImageFormat;

/// How many of a file's first bytes are enough.
pub(super) const HEAD_BYTES: u64 = 512;

/// Editors' own files and other kinds that users mistake for art: where their mark is, the mark, and what they are.
const FOREIGN: [(usize, &[u8], &str); 16] = [
    (0, b"8BPS", "a Photoshop document"),
    (0, b"gimp xcf", "a GIMP document"),
    (38, b"application/x-krita", "a Krita document"),
    (38, b"image/openraster", "an OpenRaster document"),
    (0, b"PK\x03\x04", "a zip archive"),
    (0, b"\x1f\x8b", "a gzip archive"),
    (0, b"%PDF", "a PDF document"),
    (0, b"\xabKTX", "a KTX texture"),
    (0, b"PVR\x03", "a PVR texture"),
    (0, b"ASEF", "an Adobe swatch file"),
    (0, b"bplist", "a binary property list"),
    (0, b"\0\x01\0\0\0", "a TrueType font"),
    (0, b"OTTO", "an OpenType font"),
    (8, b"WAVE", "a sound"),
    (0, b"OggS", "a sound or a video"),
    (0, b"version https://git-lfs", "a Git LFS pointer, whose content has not been pulled"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Signature {
    /// An image, in a format that is read or not.
    Image(ImageFormat),
    Aseprite,
    /// Something that no reader of images, maps or sheets takes.
    Foreign(&'static str),
}

impl Signature {
    pub fn of(head: &[u8]) -> Option<Self> {
        const ASEPRITE: &[u8] = b"\xe0\xa5";
        let has = |at: usize, mark: &[u8]| head.get(at..).is_some_and(|rest| rest.starts_with(mark));
        // An Aseprite file starts with its length, which could spell any other mark.
        if has(4, ASEPRITE) && has(20, &[0; 8]) {
            return Some(Self::Aseprite);
        }
        if let Some(&(.., what)) = FOREIGN.iter().find(|&&(at, mark, _)| has(at, mark)) {
            return Some(Self::Foreign(what));
        }
        image::guess_format(head).ok().or(is_tga(head).then_some(ImageFormat::Tga)).map(Self::Image)
    }

    /// Words to follow "is".
    pub fn describe(self) -> String {
        match self {
            Self::Image(format) => format!("an image in the {} format", format!("{format:?}").to_uppercase()),
            Self::Aseprite => "an Aseprite file".into(),
            Self::Foreign(what) => what.into(),
        }
    }
}

/// TGA has no mark, but few values make sense in its header: whether it has a palette, its type, and its depth.
fn is_tga(head: &[u8]) -> bool {
    const DEPTH_AT: usize = 16;
    matches!(head, [_, 0 | 1, 1..=3 | 9..=11, ..]) && matches!(head.get(DEPTH_AT), Some(8 | 15 | 16 | 24 | 32))
}
