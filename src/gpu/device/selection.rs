//! The choice between physical devices.

use super::adapter::Adapter;
use super::failure::no_driver;
use crate::error::{Error, Result};

/// Names a device when the program does not.
const DEVICE_VARIABLE: &str = "ASHGLOW_DEVICE";
/// A number below this is always an index. A larger one that no device has is a part of a name, such as "4090".
const ALWAYS_AN_INDEX: usize = 10;

impl Adapter {
    /// The device that `selector` names by index or by a part of its name. Without one, `ASHGLOW_DEVICE` does; and
    /// without that, it is the first usable device of the best kind.
    pub fn choose<'a>(adapters: &'a [Self], selector: Option<&str>) -> Result<&'a Self> {
        let variable = std::env::var(DEVICE_VARIABLE).ok().filter(|value| !value.is_empty());
        let wanted = selector.or(variable.as_deref());
        let candidates =
            adapters.iter().filter(|adapter| wanted.is_none_or(|text| is_named(adapter, text, adapters.len())));
        let best = candidates.min_by_key(|adapter| (adapter.unusable.is_some(), adapter.kind));

        let Some(best) = best else {
            return Err(match wanted {
                Some(text) if !adapters.is_empty() => no_match(adapters, text, selector.is_none()),
                _ => no_driver("the loader lists no device"),
            });
        };
        if let Some(why) = &best.unusable {
            return Err(Error::NoDevice(format!("{} {why}; update its driver or choose another device", best.name)));
        }
        Ok(best)
    }
}

fn is_named(adapter: &Adapter, selector: &str, adapter_count: usize) -> bool {
    match selector.parse::<usize>() {
        Ok(index) if index < adapter_count.max(ALWAYS_AN_INDEX) => adapter.index == index,
        _ => adapter.name.to_lowercase().contains(&selector.to_lowercase()),
    }
}

fn no_match(adapters: &[Adapter], selector: &str, from_variable: bool) -> Error {
    let source = if from_variable { format!(" (from {DEVICE_VARIABLE})") } else { String::new() };
    let names: Vec<String> = adapters.iter().map(|adapter| format!("{}: {}", adapter.index, adapter.name)).collect();
    Error::NoDevice(format!("no Vulkan device matches '{selector}'{source}; choose from {}", names.join(", ")))
}
