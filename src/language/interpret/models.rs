//! Places model files, in the pose and the variant that are in force.

use super::arguments::Arguments;
use super::budget::steps;
use super::fault::Outcome;
use super::graphics_state::Guise;
use super::state::Interpreter;
use crate::import::Model;
use crate::input::source::FileId;
use std::rc::Rc;
use std::sync::Arc;

/// Like a file's, a clip's or a variant's name may have spaces.
fn name(arguments: &mut Arguments) -> Outcome<Rc<str>> {
    let nameless = arguments.expected("no name is given");
    arguments.file_name().map(Rc::from).map_err(|_| nameless)
}

impl Interpreter<'_> {
    pub(super) fn set_pose(&mut self, arguments: &mut Arguments) -> Outcome {
        self.graphics.guise.pose = if arguments.take("none") {
            None
        } else {
            Some((self.number(arguments)?, (!arguments.is_empty()).then(|| name(arguments)).transpose()?))
        };
        Ok(())
    }

    pub(super) fn set_variant(&mut self, arguments: &mut Arguments) -> Outcome {
        let is_none =
            Arguments::clone(arguments).all().eq_ignore_ascii_case("none") && arguments.take("none");
        self.graphics.guise.variant = (!is_none).then(|| name(arguments)).transpose()?;
        Ok(())
    }

    pub(super) fn add_model(&mut self, name: &str, repaint: bool) -> Outcome {
        let file = self.files.find(&self.program.source, name)?;
        let model = self.files.load(file, |source, files| Model::read(&source, files).map(Arc::new))??;
        let (is_copy, parts) = (!self.used.insert(file), model.placed_count());
        if is_copy {
            let lines = model.nodes.len().saturating_sub(1) + model.sphere_count();
            self.budget.count_copy(steps::PART * parts as u64 + steps::LINE * lines as u64)?;
        } else {
            model.report(&mut self.warnings);
        }
        let model = self.in_guise(file, model, is_copy)?;
        model.add_to(&mut self.parsed.scene, self.graphics.transform, &self.graphics.material, repaint)?;
        // Nodes may share their faces, so a small file can make any number of them.
        if is_copy || parts > 1 { self.check_room() } else { Ok(()) }
    }

    /// A model with no animations or no variants takes no notice of those, so that props can follow a figure.
    fn in_guise(&mut self, file: FileId, model: Arc<Model>, is_copy: bool) -> Outcome<Arc<Model>> {
        let guise = Guise {
            pose: self.graphics.guise.pose.clone().filter(|_| model.clips().len() > 0),
            variant: self.graphics.guise.variant.clone().filter(|_| model.variants().len() > 0),
        };
        if guise == Guise::default() {
            return Ok(model);
        }
        if let Some((_, changed)) = self.guises.get(&file).filter(|last| last.0 == guise) {
            return Ok(changed.clone());
        }
        if is_copy {
            self.budget.count_copy(steps::LINE.saturating_mul(model.posing_work() as u64))?;
        }
        let mut changed = Model::clone(&model);
        if let Some((seconds, clip)) = &guise.pose {
            changed.set_pose(*seconds, clip.as_deref())?;
        }
        if let Some(variant) = &guise.variant {
            changed.set_variant(Some(variant))?;
        }
        let changed = Arc::new(changed);
        self.guises.insert(file, (guise, changed.clone()));
        Ok(changed)
    }
}
