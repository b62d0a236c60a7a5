//! `ashglow compare`: two benchmark reports, as a gate for CI.

use std::path::PathBuf;

use ashglow::harness::{Comparison, Report};

use super::{Outcome, conclude};

#[derive(clap::Args)]
pub struct Args {
    /// The baseline, from `ashglow bench --json`
    #[arg(value_name = "OLD.json")]
    old: PathBuf,
    /// The run to judge
    #[arg(value_name = "NEW.json")]
    new: PathBuf,
    /// By how much a time must grow to count as a regression. The default allows for a noisy machine
    #[arg(long, value_name = "PERCENT", default_value_t = Comparison::DEFAULT_THRESHOLD)]
    #[arg(value_parser = parse_percent, allow_hyphen_values = true)]
    threshold: f64,
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').trim().parse::<f64>().ok();
    percent.filter(|percent| percent.is_finite() && *percent >= 0.0).ok_or("give a percentage of 0 or more, such as 10")
}

pub fn run(args: &Args) -> Outcome {
    let comparison = Comparison::new(&Report::load(&args.old)?, &Report::load(&args.new)?, args.threshold)?;
    conclude(&comparison, comparison.regressed().into())
}
