//! The scene options as the user gave them: to record in a report, and to vary in a sweep.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};

use ashglow::Error;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use clap_lex::OsStrExt;
use serde_json::Value;

use crate::options::{DeviceOptions, SceneOptions};

/// The values of each scene option by its name, defaults included. It is read from clap's own description of
/// [`SceneOptions`], so that no option can be left out of a report.
#[derive(Clone)]
pub struct Given(BTreeMap<String, Vec<OsString>>);

/// One option, and the values to run it with.
#[derive(Clone)]
pub struct Sweep {
    option: String,
    values: Vec<OsString>,
}

fn parser() -> Command {
    SceneOptions::augment_args(Command::new("ashglow")).no_binary_name(true)
}

/// The id and the name of each option that takes a value and shapes the scene.
fn shaping() -> Vec<(String, String)> {
    let all = parser();
    let device = DeviceOptions::augment_args(Command::new("ashglow"));
    let own = all.get_arguments().filter(|&option| device.get_arguments().all(|other| other != option));
    let valued = own.filter(|option| option.get_action().takes_values());
    valued.filter_map(|option| Some((option.get_id().to_string(), option.get_long()?.to_owned()))).collect()
}

impl Given {
    /// The options that these values stand for, checked as the command line's are.
    fn options(&self) -> Result<SceneOptions, clap::Error> {
        let pairs = self.0.iter().flat_map(|(name, values)| values.iter().map(move |value| (name, value)));
        let words = pairs.map(|(name, value)| OsString::from_iter([format!("--{name}=").into(), value.clone()]));
        SceneOptions::from_arg_matches(&parser().try_get_matches_from(words)?)
    }

    pub fn with(&self, option: &str, value: impl Into<OsString>) -> Self {
        let mut changed = self.clone();
        changed.0.insert(option.into(), vec![value.into()]);
        changed
    }

    pub fn settings(&self) -> Vec<(String, Value)> {
        let value = |values: &[OsString]| {
            let text = values.iter().map(|value| value.to_string_lossy()).collect::<Vec<_>>().join(" ");
            text.parse::<u64>().map_or(text.into(), Value::from)
        };
        self.0.iter().map(|(name, values)| (name.clone(), value(values))).collect()
    }
}

impl FromArgMatches for Given {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let values = |(id, name): (String, String)| Some((name, matches.get_raw(&id)?.map(Into::into).collect()));
        Ok(Self(shaping().into_iter().filter_map(values).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}

/// It adds no option of its own. It must be flattened before [`SceneOptions`], which takes its values away.
impl Args for Given {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

impl Sweep {
    pub fn parse(text: OsString) -> Result<Self, String> {
        let names: Vec<_> = shaping().into_iter().map(|(_, name)| name).collect();
        let (option, values) = text.split_once("=").unwrap_or_default();
        let option = option.to_string_lossy();
        // A file's name need not be text.
        let trimmed = |value: &OsStr| value.to_str().map_or_else(|| value.to_owned(), |text| text.trim().into());
        let values: Vec<OsString> = values.split(",").map(trimmed).filter(|value| !value.is_empty()).collect();
        if values.is_empty() || !names.iter().any(|name| name == option.trim()) {
            return Err(format!(
                "give an option and its values, such as count=1000,10000; one of {}",
                names.join(", ")
            ));
        }
        Ok(Self { option: option.trim().into(), values })
    }

    /// Each run's variant, its values, and the options that those make.
    pub fn variants(&self, base: &Given) -> Result<Vec<(Option<String>, Given, SceneOptions)>, Error> {
        let variant = |value: &OsString| {
            let variant = format!("{}={}", self.option, value.display());
            let given = base.with(&self.option, value);
            let options = given.options().map_err(|error| {
                let message = error.to_string();
                let cause = message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
                Error::Unsupported(format!("--sweep {variant}: {cause}"))
            })?;
            Ok((Some(variant), given, options))
        };
        self.values.iter().map(variant).collect()
    }
}
