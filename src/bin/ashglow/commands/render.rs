//! `ashglow render`: a scene without a window, written to files.

use std::collections::VecDeque;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ashglow::gpu::{Device, Format, Frame, Queue, QueueDesc, Readback};
use ashglow::harness::npy::Array;
use ashglow::{Error, Extent, Rect, Result, assets};
use indicatif::ProgressBar;

use super::Outcome;
use crate::options::{SceneOptions, parse_frames};
use crate::scenes::{self, Outputs, Tick};

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = scenes::help())]
    scene: String,
    /// The folder for color0.png and the scene's other attachments. It is made if need be
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How many steps to run. The last one is written
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = parse_frames())]
    frames: u32,
    /// Also write each frame's picture, as frame-0001.png and so on
    #[arg(long)]
    every_frame: bool,
    /// The type of the picture files
    #[arg(long, value_name = "TYPE", default_value = "png", value_parser = ["png", "ppm"])]
    format: String,
    /// Print the id at this pixel, or "none", as the last line
    #[arg(long, value_name = "X,Y", value_parser = parse_pixel, allow_hyphen_values = true)]
    pick: Option<Rect>,
    /// Print the last frame's passes with their barriers
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    options: SceneOptions,
}

fn parse_pixel(text: &str) -> Result<Rect, &'static str> {
    let pixel =
        text.split_once(',').and_then(|(x, y)| Some(Rect::new(x.trim().parse().ok()?, y.trim().parse().ok()?, 1, 1)));
    pixel.ok_or("give a column and a row, such as 640,360")
}

pub fn run(args: &Args) -> Outcome {
    let recipe = scenes::find(&args.scene, &args.options)?;
    let device = Device::new(&args.options.gpu.desc())?;
    let log = device.validation();
    let mut queue = Queue::new(&device, &QueueDesc::default())?;
    let mut scene = recipe.build(&device)?;
    if args.pick.is_some() && scene.outputs().ids.is_none() {
        return Err(
            Error::Unsupported(format!("--pick: the scene '{}' has no ids; leave the option out", args.scene)).into()
        );
    }
    std::fs::create_dir_all(&args.out)
        .map_err(|error| Error::file(&args.out, format!("cannot make this folder: {error}")))?;

    let progress = ProgressBar::new(args.frames.into());
    let mut pictures: VecDeque<Readback> = VecDeque::new();
    let save = |picture: Readback| {
        assets::save_image(args.out.join(format!("frame-{:04}.{}", picture.frame(), args.format)), &picture.bitmap()?)
    };
    for number in 1..=args.frames.into() {
        let mut frame = queue.begin_frame()?;
        scene.step(&mut frame, &Tick::fixed(number, &args.options))?;
        if args.every_frame {
            pictures.push_back(frame.read_image(scene.outputs().picture())?);
        }
        frame.submit()?;
        // One frame is written while the next is drawn.
        pictures.drain(..pictures.len().saturating_sub(1)).try_for_each(save)?;
        progress.inc(1);
    }
    pictures.into_iter().try_for_each(save)?;
    progress.finish_and_clear();

    let mut out = std::io::stdout().lock();
    let explanation = args.explain.then(|| queue.last_frame().to_string());
    let mut frame = queue.begin_frame()?;
    let attachments = Attachments::read(&mut frame, &scene.outputs(), args.pick)?;
    frame.submit()?;
    let picked = attachments.save(&args.out, &args.format)?;
    // What destroying everything reports counts too.
    drop((scene, queue, device));
    log.check()?;
    write!(out, "{}", explanation.unwrap_or_default())?;
    if args.pick.is_some() {
        writeln!(out, "{}", picked.map_or("none".into(), |id| id.to_string()))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A scene's attachments on their way back from the GPU.
struct Attachments {
    colors: Vec<Readback>,
    ids: Option<(Extent, Readback)>,
    depth: Option<(Extent, Readback)>,
    stencil: Option<(Extent, Readback)>,
    picked: Option<Readback>,
}

impl Attachments {
    fn read(frame: &mut Frame<'_>, Outputs { colors, ids, depth, .. }: &Outputs, pick: Option<Rect>) -> Result<Self> {
        let stencil = depth.as_ref().filter(|depth| depth.format() == Format::DepthStencil);
        let inside = ids.as_ref().zip(pick).filter(|(ids, pixel)| ids.extent().rect().contains(*pixel));
        Ok(Self {
            colors: colors.iter().map(|color| frame.read_image(color)).collect::<Result<_>>()?,
            ids: ids.as_ref().map(|ids| frame.read_image(ids).map(|data| (ids.extent(), data))).transpose()?,
            depth: depth
                .as_ref()
                .map(|depth| frame.read_image(depth).map(|data| (depth.extent(), data)))
                .transpose()?,
            stencil: stencil.map(|depth| frame.read_stencil(depth).map(|data| (depth.extent(), data))).transpose()?,
            picked: inside.map(|(ids, pixel)| frame.read_rect(ids, pixel)).transpose()?,
        })
    }

    /// Writes the files, and returns the id that was picked.
    fn save(self, folder: &Path, extension: &str) -> Result<Option<i32>> {
        for (index, color) in self.colors.iter().enumerate() {
            assets::save_image(folder.join(format!("color{index}.{extension}")), &color.bitmap()?)?;
        }
        if let Some((extent, ids)) = self.ids {
            Array::new(extent, ids.values::<i32>()?)?.save(folder.join("ids.npy"))?;
        }
        if let Some((extent, depth)) = self.depth {
            Array::new(extent, depth.values::<f32>()?)?.save(folder.join("depth.npy"))?;
        }
        if let Some((extent, stencil)) = self.stencil {
            Array::new(extent, stencil.values::<u8>()?)?.save(folder.join("stencil.npy"))?;
        }
        let ids = self.picked.map_or(Ok(Vec::new()), |picked| picked.values::<i32>())?;
        Ok(ids.into_iter().find(|&id| id != -1))
    }
}
