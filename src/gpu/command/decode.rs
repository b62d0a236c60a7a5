//! Turns the bytes of a readback into pixels. It needs no device.

use bytemuck::Pod;
use half::f16;

use crate::bitmap::Bitmap;
use crate::color::Color;
use crate::error::{Result, ensure};
use crate::geometry::Extent;
use crate::gpu::format::{Encoding, Format, Numeric};
use crate::gpu::host_memory::{try_collect, try_vec};

const PURPOSE: &str = "the data of a readback";
/// There are this many half floats. For more pixels than that, a table of them all is less work.
const HALF_FLOATS: u64 = 1 << 16;

/// What the tightly packed bytes of a readback stand for.
#[derive(Clone, Copy, Debug)]
pub(super) struct PixelLayout {
    pub extent: Extent,
    pub format: Format,
    pub linear_light: bool,
    /// Depth in the low 24 bits of each word, rather than as a float.
    pub packed_depth: bool,
}

/// `bytes`, which must be a whole number of `T` but need not be aligned, as values.
pub(super) fn copy_as<T: Pod>(bytes: &[u8]) -> Result<Vec<T>> {
    let Ok(aligned) = bytemuck::try_cast_slice(bytes) else {
        return try_collect(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned), PURPOSE);
    };
    let mut values = try_vec(aligned.len(), PURPOSE)?;
    values.extend_from_slice(aligned);
    Ok(values)
}

/// 24-bit depths as the bytes of floats. The top byte of each word is undefined.
pub(super) fn unpack_depth(bytes: &[u8]) -> Result<Vec<u8>> {
    let unpack = |&word: &[u8; 4]| unorm(u32::from_ne_bytes(word), 0, 24).to_ne_bytes();
    Ok(try_collect(bytes.as_chunks().0.iter().map(unpack), PURPOSE)?.into_flattened())
}

/// The normalised field of `word` that has so many bits, from `first_bit` up.
fn unorm(word: u32, first_bit: u32, bits: u32) -> f32 {
    let most = (1 << bits) - 1;
    ((word >> first_bit) & most) as f32 / most as f32
}

/// The unsigned float at `first_bit` of `word`. With its five bits of exponent, it is a half float cut short.
fn small_float(word: u32, first_bit: u32, bits: u32) -> f32 {
    const HALF_BITS_WITHOUT_SIGN: u32 = 15;
    let field = (word >> first_bit) & ((1 << bits) - 1);
    f16::from_bits((field << (HALF_BITS_WITHOUT_SIGN - bits)) as u16).to_f32()
}

/// The colour of three 9-bit mantissas below a shared exponent.
fn shared_exponent_color(word: u32) -> [f32; 4] {
    const MANTISSA_BITS: u32 = 9;
    const EXPONENT_BIAS: i32 = 15;
    let exponent = (word >> (3 * MANTISSA_BITS)) as i32 - EXPONENT_BIAS - MANTISSA_BITS as i32;
    let mantissa = |index: u32| (word >> (index * MANTISSA_BITS)) & ((1 << MANTISSA_BITS) - 1);
    let [r, g, b] = [0, 1, 2].map(|index| mantissa(index) as f32 * 2_f32.powi(exponent));
    [r, g, b, 1.0]
}

/// A pixel whose components do not lie on byte boundaries, if the format is one of those.
fn unpack(format: Format, pixel: &[u8]) -> Option<[f32; 4]> {
    let word = u32::from_ne_bytes(pixel.try_into().ok()?);
    match format {
        Format::Rgb10A2 => Some([unorm(word, 0, 10), unorm(word, 10, 10), unorm(word, 20, 10), unorm(word, 30, 2)]),
        Format::Rg11B10Float => {
            Some([small_float(word, 0, 11), small_float(word, 11, 11), small_float(word, 22, 10), 1.0])
        }
        Format::Rgb9E5Float => Some(shared_exponent_color(word)),
        _ => None,
    }
}

/// One component of a format that holds floats.
fn decode_component(encoding: Encoding, bytes: &[u8]) -> f32 {
    match (encoding, bytes) {
        // The lowest integer is one step past -1, and also stands for it.
        (Encoding::Snorm, &[byte]) => (f32::from(byte as i8) / 127.0).max(-1.0),
        (Encoding::Snorm, &[first, second]) => (f32::from(i16::from_ne_bytes([first, second])) / 32767.0).max(-1.0),
        (Encoding::Unorm, &[first, second]) => f32::from(u16::from_ne_bytes([first, second])) / 65535.0,
        (_, &[byte]) => f32::from(byte) / 255.0,
        (_, &[first, second]) => f16::from_ne_bytes([first, second]).to_f32(),
        _ => bytemuck::pod_read_unaligned(bytes),
    }
}

impl PixelLayout {
    pub fn check_holds_floats(self) -> Result<()> {
        let format = self.format;
        ensure!(format.numeric() == Numeric::Float, FormatMismatch, "{format:?} holds integers; read it with values()");
        ensure!(
            !format.is_compressed(),
            FormatMismatch,
            "{format:?} is compressed; read its blocks with bytes(), or draw it to another image to decode it"
        );
        Ok(())
    }

    /// The pixels as a shader would sample them. The format must hold floats.
    pub fn floats(self, bytes: &[u8]) -> Result<Vec<[f32; 4]>> {
        self.map_pixels(bytes, |pixel| self.sample(pixel))
    }

    pub fn bitmap(self, bytes: &[u8]) -> Result<Bitmap> {
        let pixels = match self.format {
            Format::Rgba8 | Format::Rgba8Uint if !self.linear_light => {
                return Bitmap::from_premultiplied(self.extent, copy_as(bytes)?);
            }
            Format::R8Uint => self.map_pixels(bytes, |grey| [grey[0], grey[0], grey[0], u8::MAX])?,
            Format::Rgba16Float if self.extent.area() > HALF_FLOATS => self.encode_halves(bytes)?,
            _ => {
                self.check_holds_floats()?;
                self.map_pixels(bytes, |pixel| self.encode(self.sample(pixel)))?
            }
        };
        Bitmap::new(self.extent, pixels)
    }

    fn map_pixels<T>(self, bytes: &[u8], convert: impl Fn(&[u8]) -> T) -> Result<Vec<T>> {
        try_collect(bytes.chunks_exact(self.format.bytes() as usize).map(convert), PURPOSE)
    }

    /// One pixel as a shader would sample it.
    fn sample(self, pixel: &[u8]) -> [f32; 4] {
        if let Some(rgba) = unpack(self.format, pixel) {
            return rgba;
        }
        let mut rgba = [0.0, 0.0, 0.0, 1.0];
        let component_bytes = pixel.len() / self.format.channels() as usize;
        for (value, component) in rgba.iter_mut().zip(pixel.chunks_exact(component_bytes)) {
            *value = decode_component(self.format.encoding(), component);
        }
        if matches!(self.format, Format::Bgra8 | Format::Bgra8Srgb) {
            rgba.swap(0, 2);
        }
        if self.format.is_srgb() {
            let Color { r, g, b, a } = Color::rgba(rgba[0], rgba[1], rgba[2], rgba[3]).to_linear();
            return [r, g, b, a];
        }
        rgba
    }

    /// A premultiplied sample as sRGB-encoded bytes with straight alpha.
    fn encode(self, [r, g, b, a]: [f32; 4]) -> [u8; 4] {
        let [r, g, b] = if self.format.channels() == 1 { [r; 3] } else { [r, g, b] };
        let alpha = a.clamp(0.0, 1.0);
        let straight =
            if alpha > 0.0 { Color::rgba(r / alpha, g / alpha, b / alpha, alpha) } else { Color::TRANSPARENT };
        let encoded = if self.linear_light { Color::from_linear(straight) } else { straight };
        encoded.to_bytes()
    }

    /// Like `encode` for every pixel of half floats, at the speed that video needs. Opaque pixels, which most are, are
    /// looked up in a table.
    fn encode_halves(self, bytes: &[u8]) -> Result<Vec<[u8; 4]>> {
        let level = |bits: u16| self.encode([f16::from_bits(bits).to_f32(), 0.0, 0.0, 1.0])[0];
        let levels: Vec<u8> = (0..=u16::MAX).map(level).collect();
        let encode = |pixel: &[u8; 8]| match bytemuck::cast::<_, [f16; 4]>(*pixel) {
            [r, g, b, a] if a.to_bits() == f16::ONE.to_bits() => {
                let [r, g, b] = [r, g, b].map(|half| levels[usize::from(half.to_bits())]);
                [r, g, b, u8::MAX]
            }
            halves => self.encode(halves.map(f16::to_f32)),
        };
        try_collect(bytes.as_chunks().0.iter().map(encode), PURPOSE)
    }
}
