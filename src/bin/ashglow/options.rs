//! The options that every command shares. Their limits are checked here, before anything is allocated.

use std::path::PathBuf;

use ashglow::Extent;
use ashglow::draw::{DrawPath, Painter};
use ashglow::gpu::{Device, DeviceDesc, Format};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;

pub const MOST_PIXELS_A_SIDE: u32 = 16_384;
pub const MOST_SPRITES: u32 = 20_000_000;
pub const MOST_BUFFERS: u32 = 16;
pub const MOST_FRAMES: u32 = 10_000_000;

pub const PATHS: [(&str, DrawPath); 3] =
    [("auto", DrawPath::Auto), ("raster", DrawPath::Raster), ("compute", DrawPath::Compute)];
const HISTORIES: [(&str, Format); 3] =
    [("rgba32f", Format::Rgba32Float), ("rgba16f", Format::Rgba16Float), ("rgba8", Format::Rgba8)];

/// Which device to use, and how.
#[derive(Clone, Debug, clap::Args)]
pub struct DeviceOptions {
    /// The device, by index or by a part of its name [default: ASHGLOW_DEVICE, or the best]
    #[arg(long, value_name = "NAME|INDEX")]
    pub device: Option<String>,
    /// Turn on the Vulkan validation layer. Any message, or a missing layer, fails the run
    #[arg(long)]
    pub validate: bool,
}

impl DeviceOptions {
    pub fn desc(&self) -> DeviceDesc<'_> {
        DeviceDesc { selector: self.device.as_deref(), validate: self.validate, ..DeviceDesc::default() }
    }
}

/// What shapes a scene. A scene ignores those that mean nothing to it.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Scene options")]
pub struct SceneOptions {
    /// The size in pixels, up to 16384 a side [default: the scene's own]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<Extent>,
    /// How many sprites, up to 20000000 [default: the scene's own]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(MOST_SPRITES)))]
    pub count: Option<u32>,
    /// An image file to use in place of the built-in art
    #[arg(long, value_name = "FILE")]
    pub image: Option<PathBuf>,
    /// The level of an LDtk project [default: its first]
    #[arg(long, value_name = "NAME")]
    pub level: Option<String>,
    /// The seed of everything random
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Samples in a pixel: 1, 2, 4 or 8, as far as the device has them
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = parse_samples)]
    pub samples: u32,
    /// The depth of the scene's ping-pong, from 2 to 16 [default: the scene's own]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..=i64::from(MOST_BUFFERS)))]
    pub buffers: Option<u32>,
    /// Steps in a second of the scene's time, from 1 to 1000 [default: 60, or the clock in a window]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1000))]
    pub fps: Option<u32>,
    /// Give a value to a uniform of a shader file, such as speed=2 or tint=1,0.5,0. It may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_setting)]
    pub set: Vec<Setting>,
    /// What a shader file's earlier frames are kept in [default: rgba32f]
    #[arg(long, value_name = "FORMAT", value_parser = one_of(&HISTORIES))]
    pub history: Option<Format>,
    /// Whether the scene is for a window, which a file need not fit in.
    #[arg(skip)]
    pub in_window: bool,
    /// How sprites are drawn: by rasterising, by the compute compositor, or by whichever suits the device and the scene
    #[arg(long, value_name = "HOW", default_value = "auto", value_parser = one_of(&PATHS))]
    pub path: DrawPath,
    #[command(flatten)]
    pub gpu: DeviceOptions,
}

impl SceneOptions {
    /// A painter that draws by `--path`.
    pub fn painter(&self, device: &Device) -> ashglow::Result<Painter> {
        let mut painter = Painter::new(device)?;
        painter.set_path(self.path);
        Ok(painter)
    }
}

/// Parses one of the names in `table`, which the help lists.
pub fn one_of<T: Copy + Send + Sync>(table: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    let find = |given: String| table.iter().find(|(name, _)| *name == given).map(|&(_, value)| value).ok_or(given);
    PossibleValuesParser::new(table.iter().map(|&(name, _)| name)).try_map(find)
}

/// One `--set`.
#[derive(Clone, Debug)]
pub struct Setting {
    pub name: String,
    pub values: Vec<f64>,
}

fn parse_setting(text: &str) -> Result<Setting, String> {
    let parts = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
    let (name, value) = parts.ok_or("give a name, = and a value, such as speed=2 or tint=1,0.5,0")?;
    // People paste what the shader says: vec3(1.0, 0.5, 0.0).
    let value = value.trim().strip_suffix(')').and_then(|call| call.split_once('(')).map_or(value, |(_, list)| list);
    let number = |word: &str| match word.trim() {
        "true" => Ok(1.0),
        "false" => Ok(0.0),
        word => {
            word.parse().map_err(|_| format!("'{word}' is not a number, true or false; put commas between several"))
        }
    };
    Ok(Setting { name: name.trim().into(), values: value.split(',').map(number).collect::<Result<_, _>>()? })
}

fn parse_size(text: &str) -> Result<Extent, String> {
    let side = |part: &str| part.trim().parse::<u32>().ok().filter(|side| (1..=MOST_PIXELS_A_SIDE).contains(side));
    let extent =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some(Extent::new(side(width)?, side(height)?)));
    extent.ok_or(format!("give a width and a height from 1 to {MOST_PIXELS_A_SIDE}, such as 1280x720"))
}

fn parse_samples(text: &str) -> Result<u32, String> {
    text.parse().ok().filter(|samples| [1, 2, 4, 8].contains(samples)).ok_or("use 1, 2, 4 or 8".into())
}

pub fn parse_frames() -> clap::builder::RangedI64ValueParser<u32> {
    value_parser!(u32).range(1..=i64::from(MOST_FRAMES))
}
