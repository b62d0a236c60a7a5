//! `ashglow info`: the devices, and what each can do.

use std::io::Write;
use std::process::ExitCode;

use ashglow::gpu::{Adapter, Device, Format};

use super::Outcome;
use crate::console;
use crate::options::DeviceOptions;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    gpu: DeviceOptions,
}

pub fn run(args: &Args) -> Outcome {
    let adapters = Adapter::list()?;
    // When no device will do, the list is still printed, since it says why.
    let chosen = Device::new(&args.gpu.desc()).map(|device| device.adapter().index);
    let mut out = Vec::new();
    for adapter in &adapters {
        describe(&mut out, adapter, chosen.as_ref().is_ok_and(|&index| index == adapter.index))?;
    }
    let printed = console::print(String::from_utf8_lossy(&out));
    chosen?;
    printed?;
    Ok(ExitCode::SUCCESS)
}

fn describe(out: &mut impl Write, adapter: &Adapter, chosen: bool) -> std::io::Result<()> {
    let Adapter { index, name, driver, kind, limits, api_version: [major, minor, patch], .. } = adapter;
    writeln!(out, "{index}: {name}{}", if chosen { " (chosen)" } else { "" })?;
    writeln!(out, "  {kind:?} device, Vulkan {major}.{minor}.{patch}, driver {driver}")?;
    if let Some(why) = &adapter.unusable {
        return writeln!(out, "  cannot be used: it {why}\n");
    }
    match adapter.timestamp_bits {
        0 => writeln!(out, "  no timestamps")?,
        bits => writeln!(out, "  timestamps of {bits} bits, {} ns a tick", adapter.timestamp_period)?,
    }
    for (what, limit) in [
        ("pixels a side", limits.image_size.into()),
        ("array layers", limits.image_layers.into()),
        ("colour attachments", limits.color_attachments.into()),
        ("bytes in an allocation", limits.allocation_bytes),
        ("bytes of push constants", limits.push_constant_bytes.into()),
        ("bytes in a uniform binding", limits.uniform_bytes.into()),
        ("bytes in a storage binding", limits.storage_bytes.into()),
        ("invocations in a workgroup", limits.workgroup_invocations.into()),
    ] {
        writeln!(out, "  {what:<28}{limit}")?;
    }
    writeln!(out, "\n  {:<16}{:<27}{:<40}samples", "format", "Vulkan format", "can be")?;
    for &format in Format::ALL {
        let support = adapter.support(format);
        let uses = [support.target, support.blend, support.sampled, support.filter, support.storage];
        let names = ["target", "blended", "sampled", "filtered", "storage"].into_iter().zip(uses);
        let uses = names.filter_map(|(name, has)| has.then_some(name)).collect::<Vec<_>>().join(" ");
        let samples = support.samples().map(|count| count.to_string()).collect::<Vec<_>>().join(" ");
        writeln!(out, "  {:<16}{:<27}{uses:<40}{samples}", format!("{format:?}"), format!("{:?}", support.raw))?;
    }
    writeln!(out)
}
