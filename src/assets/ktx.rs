//! Reading KTX2 files: textures as the GPU holds them, with their mip levels, layers and faces.

use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use ::ktx2::{Header, LevelIndex, ParseError, SupercompressionScheme};
use ash::vk;

use super::file;
use super::pixels::MAX_IMAGE_SIDE;
use crate::gpu::{Format, ImageDesc, ImageKind};
use crate::{Error, Extent, Result};

/// The most bytes that the texture in a KTX2 file may take, once any Zstandard or zlib compression is undone.
pub const MAX_KTX2_BYTES: u64 = 1 << 30;

const CUBE_FACES: u32 = 6;

/// The texture in a KTX2 file, ready for [`Image::with_data`](crate::gpu::Image::with_data).
#[derive(Clone)]
pub struct Ktx2 {
    name: String,
    /// But for its label, which is `name`.
    desc: ImageDesc<'static>,
    data: Vec<u8>,
}

impl Ktx2 {
    /// An image that fits the data, named after the file.
    pub fn desc(&self) -> ImageDesc<'_> {
        ImageDesc { label: &self.name, ..self.desc }
    }

    /// Tightly packed rows, then layers, then mip levels from the largest.
    pub fn data(&self) -> &[u8] {
        &self.data
    }
}

impl std::fmt::Debug for Ktx2 {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Ktx2").field(&self.desc()).finish()
    }
}

/// Reads a KTX2 file of any colour [`Format`], plain or compressed with Zstandard or zlib. Basis Universal is refused.
///
/// The texels are those stored: alpha is not premultiplied, and the keys for orientation and swizzle are not applied. A
/// file that asks for its mip levels to be generated has one. A size past [`MAX_IMAGE_SIDE`] or [`MAX_KTX2_BYTES`] is
/// refused from the header.
///
/// ```no_run
/// # use ashglow::{assets, gpu::*};
/// # let device = Device::new(&DeviceDesc::default())?;
/// let file = assets::ktx2("sky.ktx2")?;
/// let sky = Image::with_data(&device, &file.desc(), file.data())?;
/// # Ok::<(), ashglow::Error>(())
/// ```
pub fn ktx2(path: impl AsRef<Path>) -> Result<Ktx2> {
    let path = path.as_ref();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let texture = file::open(path).and_then(|file| decode(&name, BufReader::new(file)));
    texture.map_err(|problem| Error::file(path, problem))
}

/// As [`ktx2()`], for a file that is already in memory. The image and any errors are called `name`.
pub fn decode_ktx2(name: &str, bytes: &[u8]) -> Result<Ktx2> {
    decode(name, Cursor::new(bytes)).map_err(|problem| Error::file(name, problem))
}

/// Only the header and the level index are parsed, since the Vulkan format says all that is needed about the texels.
fn decode(name: &str, mut source: impl Read + Seek) -> Result<Ktx2, String> {
    let header = read_header(&mut source)?;
    let desc = describe(&header)?;
    let mut index = Vec::new();
    for _ in 0..desc.levels {
        index.push(LevelIndex::from_bytes(&read_array(&mut source).map_err(damaged)?));
    }

    let mut data = Vec::new();
    for (level, entry) in (0..).zip(index) {
        let wanted = desc.level_bytes(level);
        let got = read_level(&mut source, header.supercompression_scheme, entry, wanted, &mut data)?;
        if got != wanted {
            return Err(damaged(format!("mip level {level} does not have the {wanted} bytes that it needs")));
        }
    }
    Ok(Ktx2 { name: name.into(), desc, data })
}

fn read_header(source: &mut impl Read) -> Result<Header, String> {
    const NOT_KTX2: &str = "is not a KTX2 file; make one with `ktx create`, or from a KTX 1 file with `ktx2ktx2`";
    match read_array(source).map(|bytes| Header::from_bytes(&bytes)) {
        Ok(Ok(header)) => Ok(header),
        Ok(Err(ParseError::BadMagic)) => Err(NOT_KTX2.into()),
        Ok(Err(error)) => Err(damaged(error)),
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(NOT_KTX2.into()),
        Err(error) => Err(format!("cannot be read: {error}")),
    }
}

fn read_array<const N: usize>(source: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    source.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// The image that `header` describes, if that is possible and within the limits.
fn describe(header: &Header) -> Result<ImageDesc<'static>, String> {
    // In a header, 0 means that there is no such dimension.
    let &Header { pixel_width: width, pixel_height: height, pixel_depth: depth, face_count: faces, .. } = header;
    let array_layers = header.layer_count.max(1);
    let (kind, layers) = match (height, depth, faces) {
        (0, 0, 1) => (ImageKind::D1, array_layers),
        (_, 0, 1) => (ImageKind::D2, array_layers),
        (_, 0, CUBE_FACES) if width == height => (ImageKind::Cube, array_layers.saturating_mul(CUBE_FACES)),
        (1.., _, 1) if array_layers == 1 => (ImageKind::D3, depth),
        (1.., _, 1) => return Err("is an array of 3D images, which Vulkan does not have; save each apart".into()),
        _ => return Err(damaged(format!("no texture is {width}x{height}x{depth} with {faces} face(s)"))),
    };
    let extent = Extent::new(width, height.max(1));
    let desc =
        ImageDesc { kind, layers, levels: header.level_count.max(1), ..ImageDesc::new("", extent, format(header)?) };

    let most_levels = desc.mipmapped().levels;
    if desc.levels > most_levels {
        return Err(damaged(format!("it claims {} mip levels, where {most_levels} are possible", desc.levels)));
    }
    let bytes = (0..desc.levels).map(|level| desc.level_bytes(level)).fold(0, u64::saturating_add);
    if width.max(height).max(depth) > MAX_IMAGE_SIDE || bytes > MAX_KTX2_BYTES {
        return Err(format!(
            "is {extent} with {layers} layer(s), and the limits are {MAX_IMAGE_SIDE} pixels a side and \
             {MAX_KTX2_BYTES} bytes; make it smaller"
        ));
    }
    Ok(desc)
}

fn format(header: &Header) -> Result<Format, String> {
    let Some(raw) = header.format else {
        return Err("has no Vulkan format, as with Basis Universal; convert it with `ktx transcode`".into());
    };
    let raw = vk::Format::from_raw(raw.value() as i32);
    let format = Format::from_raw(raw).filter(|format| !format.is_depth());
    format.ok_or_else(|| format!("has the format {raw:?}, which cannot be loaded; save it as R8G8B8A8 or BC7"))
}

/// Appends one level to `data`, and returns how many bytes that was. It stops one byte past `wanted`, and `data` grows
/// only as bytes arrive, so a header that lies costs nothing.
fn read_level(
    source: &mut (impl Read + Seek),
    scheme: Option<SupercompressionScheme>,
    entry: LevelIndex,
    wanted: u64,
    data: &mut Vec<u8>,
) -> Result<u64, String> {
    source.seek(SeekFrom::Start(entry.byte_offset)).map_err(damaged)?;
    let stored = source.take(entry.byte_length);
    let level: Box<dyn Read> = match scheme {
        None => Box::new(stored),
        Some(SupercompressionScheme::Zstandard) => Box::new(zstd::Decoder::new(stored).map_err(damaged)?),
        Some(SupercompressionScheme::ZLIB) => Box::new(flate2::read::ZlibDecoder::new(stored)),
        Some(other) => return Err(format!("is compressed with {other:?}; save it plain, or with Zstandard or zlib")),
    };
    match level.take(wanted + 1).read_to_end(data) {
        Ok(count) => Ok(count as u64),
        Err(error) if error.kind() == io::ErrorKind::OutOfMemory => Err(format!("cannot be read: {error}")),
        Err(error) => Err(damaged(error)),
    }
}

fn damaged(why: impl std::fmt::Display) -> String {
    format!("this KTX2 file is damaged or cut short ({why}); save it again")
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    const R8: u32 = vk::Format::R8_UNORM.as_raw() as u32;

    /// A file with these fields of the header, from the format to the compression. Its smallest level is stored first.
    fn file(fields: [u32; 9], levels: &[&[u8]]) -> Vec<u8> {
        let mut file = ::ktx2::MAGIC.to_vec();
        file.extend(fields.iter().flat_map(|field| field.to_le_bytes()));
        file.resize(Header::LENGTH, 0);
        let mut end = Header::LENGTH + levels.iter().map(|level| LevelIndex::LENGTH + level.len()).sum::<usize>();
        for level in levels {
            end -= level.len();
            file.extend([end, level.len(), 0].iter().flat_map(|&field| (field as u64).to_le_bytes()));
        }
        file.extend(levels.iter().rev().copied().flatten());
        file
    }

    fn problem(fields: [u32; 9], levels: &[&[u8]]) -> String {
        decode_ktx2("bad.ktx2", &file(fields, levels)).unwrap_err().to_string()
    }

    #[test]
    fn each_shape_is_read_with_its_largest_level_first() {
        let bc1 = vk::Format::BC1_RGB_SRGB_BLOCK.as_raw() as u32;
        for (fields, sizes, kind, layers) in [
            ([R8, 1, 2, 0, 0, 3, 1, 2, 0], [6, 3], ImageKind::D1, 3),
            ([bc1, 1, 6, 4, 0, 0, 1, 2, 0], [16, 8], ImageKind::D2, 1),
            ([R8, 1, 2, 2, 0, 2, 6, 2, 0], [48, 12], ImageKind::Cube, 12),
            ([R8, 1, 2, 2, 4, 0, 1, 2, 0], [16, 2], ImageKind::D3, 4),
        ] {
            let (large, small) = (vec![1; sizes[0]], vec![2; sizes[1]]);
            let texture = decode_ktx2("good", &file(fields, &[&large, &small])).unwrap();
            let desc = texture.desc();
            assert_eq!((desc.label, desc.kind, desc.layers, desc.levels), ("good", kind, layers, 2));
            assert_eq!(texture.data(), [large, small].concat());
        }
    }

    #[test]
    fn zstandard_and_zlib_are_undone_and_held_to_the_size() {
        let texels: Vec<u8> = (0..64).collect();
        let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        zlib.write_all(&texels).unwrap();
        for (scheme, packed) in [(2, zstd::encode_all(&texels[..], 1).unwrap()), (3, zlib.finish().unwrap())] {
            assert_eq!(
                decode_ktx2("good", &file([R8, 1, 8, 8, 0, 0, 1, 0, scheme], &[&packed])).unwrap().data(),
                texels
            );
            assert!(problem([R8, 1, 8, 7, 0, 0, 1, 0, scheme], &[&packed]).contains("56 bytes"));
        }
    }

    #[test]
    fn what_cannot_be_loaded_is_named() {
        for (fields, words) in [
            ([0, 1, 4, 4, 0, 0, 1, 1, 1], "Basis Universal"),
            ([23, 1, 4, 4, 0, 0, 1, 1, 0], "R8G8B8_UNORM"),
            ([126, 4, 4, 4, 0, 0, 1, 1, 0], "D32_SFLOAT"),
            ([R8, 1, 4, 2, 0, 0, 6, 1, 0], "4x2x0 with 6 face"),
            ([R8, 1, 4, 4, 4, 2, 1, 1, 0], "array of 3D"),
            ([R8, 1, 4, 4, 0, 0, 1, u32::MAX, 0], "3 are possible"),
            ([R8, 1, 4, 4, 0, u32::MAX, 6, 1, 0], "make it smaller"),
            ([R8, 1, u32::MAX, u32::MAX, u32::MAX, 0, 1, 32, 0], "make it smaller"),
            ([R8, 1, 32_768, 32_768, 0, 0, 1, 1, 0], "cut short"),
        ] {
            let problem = problem(fields, &[&[0; 16]]);
            assert!(problem.starts_with("bad.ktx2: ") && problem.contains(words), "{problem}");
        }
        assert!(decode_ktx2("empty", &[]).unwrap_err().to_string().contains("not a KTX2 file"));
    }

    #[test]
    fn a_damaged_file_is_an_error_or_a_texture_of_the_size_that_it_claims() {
        let good = file([R8, 1, 2, 2, 0, 0, 6, 2, 0], &[&[1; 24], &[2; 6]]);
        assert!((0..good.len()).all(|length| decode_ktx2("cut", &good[..length]).is_err()));
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let mut bytes = good.clone();
            for _ in 0..rng.u8(1..4) {
                bytes[rng.usize(..good.len())] = [0, 1, 2, 3, 0xff, rng.u8(..)][rng.usize(..6)];
            }
            if let Ok(texture) = decode_ktx2("damaged", &bytes) {
                let desc = texture.desc();
                let claimed: u64 = (0..desc.levels).map(|level| desc.level_bytes(level)).sum();
                assert_eq!(texture.data().len() as u64, claimed);
            }
        }
    }
}
