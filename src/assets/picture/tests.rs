use image::codecs::bmp::BmpEncoder;
use image::codecs::jpeg::JpegEncoder;
use png::{BitDepth, ColorType};

use image::{ExtendedColorType, ImageEncoder};

use super::*;
use crate::assets::save_image;

/// One row of `samples`, packed as a PNG holds them.
fn png_file(color: ColorType, depth: BitDepth, samples: &[u16], palette: &[u8], transparency: &[u8]) -> Vec<u8> {
    let bits = depth as usize;
    let mut row = vec![0u8; (samples.len() * bits).div_ceil(8)];
    for (index, sample) in samples.iter().enumerate() {
        for bit in 0..bits {
            let at = index * bits + bit;
            row[at / 8] |= ((sample >> (bits - 1 - bit) & 1) as u8) << (7 - at % 8);
        }
    }
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, (samples.len() / color.samples()) as u32, 1);
    encoder.set_color(color);
    encoder.set_depth(depth);
    encoder.set_source_gamma(png::ScaledFloat::new(2.5));
    if !palette.is_empty() {
        encoder.set_palette(palette);
    }
    if !transparency.is_empty() {
        encoder.set_trns(transparency);
    }
    encoder.write_header().unwrap().write_image_data(&row).unwrap();
    bytes
}

const DEPTHS: [BitDepth; 5] = [BitDepth::One, BitDepth::Two, BitDepth::Four, BitDepth::Eight, BitDepth::Sixteen];

#[test]
fn every_direct_colour_type_and_depth_gives_its_stored_values_rounded() {
    let mut random = fastrand::Rng::with_seed(1);
    for color in [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba] {
        for &depth in &DEPTHS[if color == ColorType::Grayscale { 0 } else { 3 }..] {
            let top = ((1u32 << depth as u32) - 1) as u16;
            let samples: Vec<_> = (0..301 * color.samples()).map(|_| random.u16(..=top)).collect();
            let byte = |sample: u16| (f64::from(sample) * 255.0 / f64::from(top)).round() as u8;
            // Where there is no alpha channel, the first pixel's colour is the transparent one.
            let key = if color.samples() % 2 == 1 { &samples[..color.samples()] } else { &[] };
            let expected: Vec<_> = samples
                .chunks(color.samples())
                .map(|pixel| {
                    let keyed = if pixel == key { 0 } else { top };
                    match *pixel {
                        [v] => [v, v, v, keyed],
                        [v, a] => [v, v, v, a],
                        [r, g, b] => [r, g, b, keyed],
                        _ => [pixel[0], pixel[1], pixel[2], pixel[3]],
                    }
                    .map(byte)
                })
                .collect();
            let key: Vec<_> = key.iter().flat_map(|sample| sample.to_be_bytes()).collect();
            let read = decode_image("test", &png_file(color, depth, &samples, &[], &key)).unwrap();
            assert_eq!(read.pixels(), expected, "{color:?} at {depth:?}");
        }
    }
}

#[test]
fn every_palette_depth_gives_its_colours_and_alphas() {
    for &depth in &DEPTHS[..4] {
        let indices: Vec<u16> = (0..1 << depth as u32).collect();
        let palette: Vec<_> = indices.iter().flat_map(|&i| [i as u8, 7, 255 - i as u8]).collect();
        let read = decode_image("test", &png_file(ColorType::Indexed, depth, &indices, &palette, &[99])).unwrap();
        let expected = |x, _| [x as u8, 7, 255 - x as u8, if x == 0 { 99 } else { 255 }];
        assert_eq!(read, Bitmap::from_fn(Extent::new(indices.len() as u32, 1), expected), "{depth:?}");
    }
}

/// 32x16, white on the left and black on the right, to be turned a quarter clockwise.
fn turned_jpeg() -> Vec<u8> {
    let pixels: Vec<u8> = (0..32 * 16).map(|i| if i % 32 < 16 { 255 } else { 0 }).collect();
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, 100);
    encoder.set_exif_metadata(b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".to_vec()).unwrap();
    encoder.write_image(&pixels, 32, 16, ExtendedColorType::L8).unwrap();
    bytes
}

#[test]
fn a_jpeg_is_turned_upright() {
    let read = decode_image("photo", &turned_jpeg()).unwrap();
    assert_eq!(read.extent(), Extent::new(16, 32));
    assert_eq!((read.get(8, 4), read.get(8, 28)), (Some([255; 4]), Some([0, 0, 0, 255])));
}

#[test]
fn the_content_decides_the_format_and_the_name_decides_what_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let mut bmp = Vec::new();
    BmpEncoder::new(&mut bmp).write_image(&[1, 2, 3], 1, 1, ExtendedColorType::Rgb8).unwrap();
    let misnamed = folder.path().join("картинка 1.PNG");
    std::fs::write(&misnamed, bmp).unwrap();
    assert_eq!(image(&misnamed).unwrap().pixels(), [[1, 2, 3, 255]]);

    let half = Bitmap::from_fn(Extent::new(1, 1), |_, _| [200, 100, 0, 128]);
    save_image(&misnamed, &half).unwrap();
    assert_eq!(image(&misnamed).unwrap(), half);
    save_image(folder.path().join("a.ppm"), &half).unwrap();
    assert_eq!(image(folder.path().join("a.ppm")).unwrap().pixels(), [[100, 50, 0, 255]]);
    let error = save_image(folder.path().join("a.gif"), &half).unwrap_err().to_string();
    assert!(error.contains("a.gif") && error.contains(".png or .ppm"), "{error}");
}

#[test]
fn gif_webp_and_tga_are_known_by_their_content() {
    let picture = image::RgbaImage::from_fn(2, 2, |x, y| [200 * x as u8, 100 * y as u8, 0, 255].into());
    for format in [ImageFormat::Gif, ImageFormat::WebP, ImageFormat::Tga] {
        let mut bytes = Cursor::new(Vec::new());
        picture.write_to(&mut bytes, format).unwrap();
        assert_eq!(
            decode_image("art", bytes.get_ref()).unwrap().pixels().as_flattened(),
            picture.as_raw(),
            "{format:?}"
        );
    }
}

#[test]
fn bad_files_are_refused_with_their_name_and_cause() {
    let png = png_file(ColorType::Grayscale, BitDepth::Eight, &[9; 64], &[], &[]);
    let jpeg = turned_jpeg();
    let cases: [(&[u8], &str); 9] = [
        (b"8BPS\0\x01", "is a Photoshop document; images are read as PNG"),
        (b"II*\0....", "TIFF"),
        (&jpeg[..jpeg.len() - 6], "cut short"),
        (b"", "not an image"),
        (b"GIF89a......", "GIF"),
        (&png[..png.len() - 24], "cut short"),
        (b"P6\n40000 1\n255\n", "40000x1: the limit"),
        (b"P6\n20000 20000\n255\n", "20000x20000: the limit"),
        (b"P6\n0 4\n255\n", "no pixels"),
    ];
    for (bytes, cause) in cases {
        let error = decode_image("bad.png", bytes).unwrap_err().to_string();
        assert!(error.starts_with("bad.png: ") && error.contains(cause), "{error}");
    }
    assert!(image("no/such.png").unwrap_err().to_string().starts_with("no/such.png: cannot be read"));
}
