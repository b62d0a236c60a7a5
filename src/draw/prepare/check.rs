//! Whether a target has what a scene needs. That does not depend on what is in view, so a mistake shows at once.

use crate::Result;
use crate::draw::list::Attachments;
use crate::draw::scene::{Scene, State};
use crate::error::ensure;
use crate::gpu::{Format, Image};

/// Fails if `scene` needs a depth or a stencil that the target lacks, or if a group would lose a material's output.
pub(in crate::draw) fn check_target(scene: &Scene, attachments: Attachments<'_>) -> Result<()> {
    let format = attachments.target.depth().map(Image::format);
    let state_of = |state: u32| &scene.states[state as usize];
    // A group that needs a depth or a stencil has its own.
    let spans = scene.sprites.spans.iter();
    let mut ungrouped =
        spans.map(|span| span.key).filter(|key| scene.groups.is_empty() || state_of(key.state).group.is_none());
    let fix = "set CanvasDesc::depth_stencil, or add Format::DepthStencil to the framebuffer";
    if format.is_none() {
        let tested = ungrouped.clone().any(|key| key.depth_tested);
        ensure!(!tested, MissingAttachment, "a sprite has a depth, but the target has none; {fix}");
    }
    if format != Some(Format::DepthStencil) && !scene.masks.is_empty() {
        let masked = ungrouped.any(|key| state_of(key.state).mask.is_some());
        ensure!(!masked, MissingAttachment, "a mask needs a target with a stencil; {fix}");
    }
    if !scene.groups.is_empty() {
        scene.states.iter().try_for_each(|state| check_grouped_outputs(scene, state, attachments))?;
    }
    Ok(())
}

fn check_grouped_outputs(scene: &Scene, state: &State, attachments: Attachments<'_>) -> Result<()> {
    let (Some(_), Some(material)) = (state.group, state.material) else { return Ok(()) };
    let further = (1..attachments.target.colors().len() as u32).filter(|&index| Some(index) != attachments.id_index);
    for location in further {
        ensure!(
            !scene.materials[material].shader.has_own_output(location),
            MissingAttachment,
            "a material in a group writes attachment {location}, but a group holds only colour and ids; draw those \
             sprites outside it"
        );
    }
    Ok(())
}
