//! `ashglow diff`: a picture against its golden image.

use std::path::PathBuf;

use ashglow::harness::Difference;
use ashglow::{Error, assets};

use super::{Outcome, conclude, same_file};

#[derive(clap::Args)]
pub struct Args {
    /// The golden picture, or a .npy file of ids, depth or stencil
    a: PathBuf,
    /// The one to check against it
    b: PathBuf,
    /// By how many levels of 255 each channel may differ. Files in .npy are always compared exactly
    #[arg(long, value_name = "N", default_value_t = 0)]
    tolerance: u8,
    /// Write a PNG in which pixels that differ are red, and those within the tolerance blue
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    let difference = Difference::of_files(&args.a, &args.b, args.tolerance)?;
    if let Some(out) = &args.out {
        if same_file(out, &args.a) || same_file(out, &args.b) {
            return Err(Error::file(out, "--out would replace a file that is being compared; choose another").into());
        }
        assets::save_image(out, &difference.picture)?;
    }
    conclude(&format_args!("{difference}\n"), (!difference.matches()).into())
}
