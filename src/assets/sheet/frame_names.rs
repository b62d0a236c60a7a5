//! What the names of Aseprite's exported frames say. By default they are `title (layer) number.aseprite`.

use super::schema::Layer;
use super::timeline::{MAX_FRAMES, Tag};

pub(super) fn has_default_form(name: &str) -> bool {
    name.ends_with(".aseprite") || name.ends_with(".ase")
}

/// The last number in each name, if the names differ in nothing else and the numbers rise.
pub(super) fn numbers_in(names: &[impl AsRef<str>]) -> Option<Vec<usize>> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let mut common = None;
    let mut numbers = Vec::new();
    for name in names.iter().map(AsRef::as_ref) {
        let through_number = &name[..=name.rfind(is_digit)?];
        let before = through_number.trim_end_matches(is_digit);
        let number: usize = through_number[before.len()..].parse().ok()?;
        // A sprite of one frame has no number, but its title may end in one.
        let is_number = before.ends_with(' ') || !has_default_form(name);
        // Under "Split Tags", a name has its tag's too.
        let title = before.split(" #").next();
        if !is_number
            || *common.get_or_insert(title) != title
            || number >= MAX_FRAMES
            || numbers.last() >= Some(&number)
        {
            return None;
        }
        numbers.push(number);
    }
    Some(numbers)
}

/// The layer that a frame is named for. `layers` is empty if the file does not list them.
pub(super) fn layer_of<'a>(frame: &'a str, layers: &'a [Layer], tags: &[Tag]) -> Option<&'a str> {
    if layers.is_empty() {
        let bracketed = frame.rsplit_once(')')?.0.split_once(" (")?.1;
        return Some(bracketed).filter(|_| has_default_form(frame) || !tags.is_empty());
    }
    let is_apart = |neighbour: Option<char>| neighbour.is_none_or(|letter| !letter.is_alphanumeric());
    let is_word = |name: &str| {
        let mut found = frame.match_indices(name).map(|(at, _)| (&frame[..at], &frame[at + name.len()..]));
        found.any(|(before, after)| is_apart(before.chars().next_back()) && is_apart(after.chars().next()))
    };
    let names = || layers.iter().map(|layer| &*layer.name).filter(|name| frame.contains(name));
    let bracketed = names().filter(|name| frame.contains(&format!("({name})")));
    // Frames are often named for their tags, and layers may be too.
    let bare = names().filter(|&name| is_word(name) && tags.iter().all(|tag| tag.name != name));
    bracketed.max_by_key(|name| name.len()).or_else(|| bare.max_by_key(|name| name.len()))
}
