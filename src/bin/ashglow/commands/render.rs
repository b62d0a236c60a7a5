//! `ashglow render`: a scene without a window, written to files or streamed.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ashglow::gpu::{Device, Frame, Queue, QueueDesc, Readback};
use ashglow::harness::npy::Array;
use ashglow::{Error, Extent, Rect, Result, assets};
use indicatif::{ProgressBar, ProgressFinish, ProgressIterator};

use super::frames::Sink;
use super::{Outcome, same_file};
use crate::console;
use crate::options::{SceneOptions, parse_frames};
use crate::scenes::{self, Outputs, Tick};

/// How many of a folder's earlier files a warning names.
const NAMED: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = scenes::help())]
    scene: PathBuf,
    /// The folder for color0.png and the scene's other attachments. It is made if need be. With -, every frame goes
    /// to standard output as raw RGBA, and anything else that would be printed goes to standard error
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How many steps to run. The last one is written
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = parse_frames())]
    frames: u32,
    /// Also write each frame's picture, as frame-0001.png and so on
    #[arg(long)]
    every_frame: bool,
    /// The type of the picture files [default: png]
    #[arg(long, value_name = "TYPE", value_parser = ["png", "ppm"])]
    format: Option<String>,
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

impl Args {
    fn streams(&self) -> bool {
        self.out.as_os_str() == "-"
    }

    fn extension(&self) -> &str {
        self.format.as_deref().unwrap_or("png")
    }

    /// Whether this run writes the file called `name`, or `None` if no render writes such a file.
    fn writes(&self, name: &str, outputs: &Outputs) -> Option<bool> {
        let (stem, extension) = name.split_once('.')?;
        let number = |prefix| stem.strip_prefix(prefix)?.parse::<usize>().ok();
        match (stem, extension) {
            ("ids", "npy") => Some(outputs.ids.is_some()),
            ("depth", "npy") => Some(outputs.depth.is_some()),
            ("stencil", "npy") => Some(outputs.stencil().is_some()),
            (_, "png" | "ppm") => {
                let color = number("color").map(|index| index < outputs.colors.len());
                let frame = number("frame-").map(|frame| self.every_frame && frame <= self.frames as usize);
                Some(color.or(frame)? && extension == self.extension())
            }
            _ => None,
        }
    }

    /// Makes the folder, and returns the files in it that could be taken for this run's but are not. They may have
    /// taken hours to make, so they stay.
    fn prepare_folder(&self, outputs: &Outputs) -> Result<Vec<String>> {
        let problem = |error| Error::file(&self.out, format!("cannot be used as a folder: {error}; change --out"));
        std::fs::create_dir_all(&self.out).map_err(problem)?;
        let inputs = [self.scene.as_path()].into_iter().chain(self.options.image.as_deref());
        let inputs: Vec<_> = inputs.filter(|input| input.is_file()).collect();
        let mut left = Vec::new();
        for entry in std::fs::read_dir(&self.out).map_err(problem)? {
            let name = entry.map_err(problem)?.file_name().to_string_lossy().into_owned();
            let path = self.out.join(&name);
            match self.writes(&name, outputs) {
                Some(true) if inputs.iter().any(|input| same_file(input, &path)) => {
                    return Err(Error::file(path, "the render would replace this input; choose another --out"));
                }
                Some(false) => left.push(name),
                _ => {}
            }
        }
        left.sort();
        Ok(left)
    }

    fn check_stream(&self) -> Result<()> {
        let refuse = |why: &str| Err(Error::Unsupported(format!("--out - writes raw RGBA frames, {why}")));
        if self.format.is_some() {
            refuse("so --format means nothing; leave it out, or name a folder")
        } else if std::io::stdout().is_terminal() {
            refuse("which a terminal cannot show; pipe them to a program such as ffmpeg, or name a folder")
        } else {
            Ok(())
        }
    }
}

pub fn run(args: &Args) -> Outcome {
    let recipe = scenes::find(&args.scene, &args.options)?;
    let device = Device::new(&args.options.gpu.desc())?;
    let log = device.validation();
    let mut queue = Queue::new(&device, &QueueDesc::default())?;
    let mut scene = recipe.build(&device)?;
    if args.pick.is_some() && scene.outputs().ids.is_none() {
        let problem = format!("--pick: the scene '{}' has no ids; leave the option out", args.scene.display());
        return Err(Error::Unsupported(problem).into());
    }
    let left = match args.streams() {
        true => args.check_stream().map(|()| Vec::new())?,
        false => args.prepare_folder(&scene.outputs())?,
    };
    let extent = scene.outputs().picture().extent();
    let extension = args.extension();
    let sink = if args.streams() { Sink::Stream } else { Sink::Files { folder: &args.out, extension } };
    if args.streams() {
        // Raw frames have no header, so the reader must be told.
        console::note(format_args!("streaming {} frame(s) of {extent} RGBA", args.frames));
    }

    let progress = ProgressBar::new(args.frames.into()).with_finish(ProgressFinish::AndClear);
    let mut draw = |number: u32| {
        let mut frame = queue.begin_frame()?;
        scene.step(&mut frame, &Tick::fixed(number.into(), &args.options))?;
        let wanted = args.every_frame || args.streams();
        let picture = wanted.then(|| frame.read_image(scene.outputs().picture())).transpose()?;
        frame.submit()?;
        Ok(picture)
    };
    sink.write(extent, (1..=args.frames).progress_with(progress).filter_map(|number| draw(number).transpose()))?;

    let mut findings = if args.explain { queue.last_frame().to_string() } else { String::new() };
    let mut frame = queue.begin_frame()?;
    let attachments = Attachments::read(&mut frame, &scene.outputs(), args.pick)?;
    frame.submit()?;
    if args.pick.is_some() {
        findings += &attachments.picked()?.map_or("none\n".into(), |id| format!("{id}\n"));
    }
    if !args.streams() {
        attachments.save(&args.out, extension)?;
    }
    // What destroying everything reports counts too.
    drop((attachments, scene, queue, device));
    log.check()?;
    if !left.is_empty() {
        let more = if left.len() > NAMED { format!(" and {} more", left.len() - NAMED) } else { String::new() };
        let names = left[..left.len().min(NAMED)].join(", ");
        console::note(format_args!(
            "warning: {} also holds {names}{more}, from before this render",
            args.out.display()
        ));
    }
    match args.streams() {
        true => findings.lines().for_each(console::note),
        false => console::print(findings)?,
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
    fn read(frame: &mut Frame<'_>, outputs: &Outputs, pick: Option<Rect>) -> Result<Self> {
        let Outputs { colors, ids, depth, .. } = outputs;
        let stencil = outputs.stencil();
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

    fn picked(&self) -> Result<Option<i32>> {
        let ids = self.picked.as_ref().map_or(Ok(Vec::new()), Readback::values::<i32>)?;
        Ok(ids.into_iter().find(|&id| id != -1))
    }

    fn save(&self, folder: &Path, extension: &str) -> Result<()> {
        for (index, color) in self.colors.iter().enumerate() {
            assets::save_image(folder.join(format!("color{index}.{extension}")), &color.bitmap()?)?;
        }
        if let Some((extent, ids)) = &self.ids {
            Array::new(*extent, ids.values::<i32>()?)?.save(folder.join("ids.npy"))?;
        }
        if let Some((extent, depth)) = &self.depth {
            Array::new(*extent, depth.values::<f32>()?)?.save(folder.join("depth.npy"))?;
        }
        if let Some((extent, stencil)) = &self.stencil {
            Array::new(*extent, stencil.values::<u8>()?)?.save(folder.join("stencil.npy"))?;
        }
        Ok(())
    }
}
